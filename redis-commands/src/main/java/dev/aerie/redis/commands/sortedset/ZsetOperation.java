package dev.aerie.redis.commands.sortedset;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.SortedSetValue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/**
 * The parsed inputs and options of one ZUNION, ZINTER or ZDIFF variant, and the three algorithms.
 */
final class ZsetOperation {
    /** The options that a command may accept. */
    enum Option {
        WEIGHTS,
        AGGREGATE,
        WITHSCORES,
        LIMIT
    }

    /** The AGGREGATE function, which combines the scores of one member. */
    private enum Aggregate {
        SUM,
        MIN,
        MAX,
        /** Sums the weights of the inputs that contain the member, and ignores its scores. */
        COUNT;

        double applyWeight(double score, double weight) {
            return this == COUNT ? weight : zeroIfNaN(score * weight);
        }

        double apply(double accumulated, double next) {
            return switch (this) {
                case SUM, COUNT -> zeroIfNaN(accumulated + next);
                case MIN -> next < accumulated ? next : accumulated;
                case MAX -> next > accumulated ? next : accumulated;
            };
        }
    }

    private record Input(ZsetOperand operand, double weight) {}

    /** Adding a member and removing it again costs about this many lookups. */
    private static final int LOOKUPS_PER_REMOVAL = 8;

    private final List<Input> inputs = new ArrayList<>();
    private final Db db;
    private Aggregate aggregate = Aggregate.SUM;
    private boolean withScores;

    /** The LIMIT of ZINTERCARD, or 0 for no limit. */
    private long limit;

    /**
     * Opens the keys that follow {@code numkeys} at {@code countIndex}, and parses the options
     * after them.
     */
    ZsetOperation(Call call, Db db, int countIndex, Set<Option> accepted) {
        this.db = db;
        long keyCount = call.asLong(countIndex);
        if (keyCount < 1) {
            throw Errors.of(
                    "at least 1 input key is needed for '" + call.command().name() + "' command");
        }
        if (keyCount >= call.count() - countIndex) {
            throw Errors.syntax();
        }
        int index = countIndex + 1;
        while (inputs.size() < keyCount) {
            inputs.add(new Input(ZsetOperand.open(db, call.arg(index++)), 1));
        }
        while (index < call.count()) {
            index = parseOption(call, index, accepted);
        }
    }

    /** Returns the index after the option. */
    private int parseOption(Call call, int index, Set<Option> accepted) {
        Option option = parseKeyword(call, index, accepted);
        int operands =
                switch (option) {
                    case WEIGHTS -> inputs.size();
                    case AGGREGATE, LIMIT -> 1;
                    case WITHSCORES -> 0;
                };
        if (index + operands >= call.count()) {
            throw Errors.syntax();
        }
        switch (option) {
            case WEIGHTS -> {
                for (int i = 0; i < operands; i++) {
                    double weight = call.asDouble(index + 1 + i, "weight value is not a float");
                    inputs.set(i, new Input(inputs.get(i).operand(), weight));
                }
            }
            case AGGREGATE ->
                    aggregate = parseKeyword(call, index + 1, List.of(Aggregate.values()));
            case WITHSCORES -> withScores = true;
            case LIMIT ->
                    limit = call.asLong(index + 1, 0, Long.MAX_VALUE, "LIMIT can't be negative");
        }
        return index + 1 + operands;
    }

    private static <E extends Enum<E>> E parseKeyword(Call call, int index, Iterable<E> choices) {
        for (E choice : choices) {
            if (call.is(index, choice.name())) {
                return choice;
            }
        }
        throw Errors.syntax();
    }

    boolean withScores() {
        return withScores;
    }

    void computeUnion(SortedSetValue result) {
        sortBySize();
        var accumulator =
                new ScoreAccumulator(
                        result,
                        inputs.stream().mapToLong(input -> input.operand().size()).sum(),
                        db);
        for (Input input : inputs) {
            input.operand()
                    .forEach((member, score) -> {
                        double weighted = aggregate.applyWeight(score, input.weight());
                        ScoreAccumulator.Entry entry = accumulator.getOrCreateEntry(member);
                        entry.score =
                                Double.isNaN(entry.score)
                                        ? weighted
                                        : aggregate.apply(entry.score, weighted);
                        return true;
                    });
        }
        accumulator.storeBatch();
    }

    void computeIntersection(SortedSetValue result) {
        sortBySize();
        var accumulator = new ScoreAccumulator(result, inputs.getFirst().operand().size(), db);
        forEachCommonMember((member, score) -> {
            accumulator.getOrCreateEntry(member).score = score;
            return true;
        });
        accumulator.storeBatch();
    }

    /** Returns the cardinality of the intersection, capped at the limit. */
    long countIntersection() {
        long[] count = {0};
        forEachCommonMember((_, _) -> ++count[0] != limit);
        return count[0];
    }

    private void forEachCommonMember(ZsetOperand.Visitor visitor) {
        sortBySize();
        Input smallest = inputs.getFirst();
        long lookupCount =
                limit == 0 ? smallest.operand().size() : Math.min(limit, smallest.operand().size());
        // Most lookups go to the second input, which rejects the most members.
        ToDoubleFunction<Bytes> secondScores =
                inputs.size() > 1
                        ? inputs.get(1).operand().createScoreLookup(lookupCount, db)
                        : _ -> Double.NaN;
        smallest.operand()
                .forEach((member, score) -> {
                    double aggregated = aggregate.applyWeight(score, smallest.weight());
                    for (int i = 1; i < inputs.size(); i++) {
                        double next =
                                i == 1
                                        ? secondScores.applyAsDouble(member)
                                        : inputs.get(i).operand().score(member);
                        if (Double.isNaN(next)) {
                            return true;
                        }
                        aggregated =
                                aggregate.apply(
                                        aggregated,
                                        aggregate.applyWeight(next, inputs.get(i).weight()));
                    }
                    return visitor.visit(member, aggregated);
                });
    }

    /**
     * Probes the other inputs for each member, but iterates over those that are far smaller than
     * the first.
     */
    void computeDifference(SortedSetValue result) {
        // Building the result as a listpack would take quadratic time, and lose the sign of -0.
        result.expect(Long.MAX_VALUE, 0);
        ZsetOperand first = inputs.getFirst().operand();
        var probed = new ArrayList<ToDoubleFunction<Bytes>>();
        var iterated = new ArrayList<ZsetOperand>();
        for (Input other : inputs.subList(1, inputs.size())) {
            boolean isSmall = other.operand().size() < first.size() / LOOKUPS_PER_REMOVAL;
            if (isSmall) {
                iterated.add(other.operand());
            } else {
                probed.add(other.operand().createScoreLookup(first.size(), db));
            }
        }
        if (first.set() instanceof SortedSetValue sorted) {
            result.replaceWith(new DifferenceCursor(sorted.ascending(0, sorted.size()), probed), 0);
        } else {
            first.forEach((member, score) -> {
                if (!anyContains(probed, member)) {
                    result.put(member, score);
                }
                return true;
            });
        }
        for (ZsetOperand other : iterated) {
            other.forEach((member, _) -> {
                result.remove(member);
                return result.size() > 0;
            });
        }
    }

    /** The members of {@code source} that none of {@code lookups} finds. */
    private record DifferenceCursor(
            SortedSetValue.Cursor source, List<ToDoubleFunction<Bytes>> lookups)
            implements SortedSetValue.Cursor {
        @Override
        public boolean next() {
            while (source.next()) {
                if (!anyContains(lookups, source.memberBytes())) {
                    return true;
                }
            }
            return false;
        }

        @Override
        public double score() {
            return source.score();
        }

        @Override
        public ByteSource member() {
            return source.member();
        }

        @Override
        public Bytes memberBytes() {
            return source.memberBytes();
        }
    }

    private static boolean anyContains(List<ToDoubleFunction<Bytes>> lookups, Bytes member) {
        for (ToDoubleFunction<Bytes> lookup : lookups) {
            if (!Double.isNaN(lookup.applyAsDouble(member))) {
                return true;
            }
        }
        return false;
    }

    /** Redis sums scores in this order, and another order would round differently. */
    private void sortBySize() {
        inputs.sort(Comparator.comparingLong(input -> input.operand().size()));
    }

    /** Infinity times zero counts as zero, and so does the sum of the two infinities. */
    private static double zeroIfNaN(double score) {
        return Double.isNaN(score) ? 0 : score;
    }
}
