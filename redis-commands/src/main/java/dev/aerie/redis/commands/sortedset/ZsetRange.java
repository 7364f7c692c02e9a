package dev.aerie.redis.commands.sortedset;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Effect;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesView;
import dev.aerie.redis.api.bytes.Doubles;
import dev.aerie.redis.api.value.SortedSetValue;
import dev.aerie.redis.api.value.SortedSetValue.Cursor;
import dev.aerie.redis.commands.common.IndexRange;

/**
 * A range by rank, score or lexicographical order, resolved to ranks. It is parsed before the key
 * is opened, since invalid bounds are reported before a wrong type. One instance is reused across
 * calls.
 */
final class ZsetRange {
    /** The type of the bounds. */
    enum RangeType {
        RANK,
        SCORE,
        LEX
    }

    private final BytesView text = new BytesView();
    private RangeType type = RangeType.RANK;
    private boolean reversed;
    private int minIndex;
    private int maxIndex;
    private long start;
    private long stop;
    private double minScore;
    private double maxScore;

    // The selected ranks: from <= rank < to.
    private long from;
    private long to;

    /**
     * Parses the bounds at {@code index} and {@code index + 1}. A reversed range has its maximum
     * first.
     */
    void parse(Args args, int index, RangeType type, boolean reversed) {
        this.type = type;
        this.reversed = reversed;
        minIndex = reversed ? index + 1 : index;
        maxIndex = reversed ? index : index + 1;
        switch (type) {
            case RANK -> {
                start = args.asLong(index);
                stop = args.asLong(index + 1);
            }
            case SCORE -> {
                minScore = parseScore(args.arg(minIndex));
                maxScore = parseScore(args.arg(maxIndex));
            }
            case LEX -> {
                checkLexBound(args.arg(minIndex));
                checkLexBound(args.arg(maxIndex));
            }
        }
    }

    /** Resolves the bounds that were parsed from {@code args} to ranks of {@code set}. */
    void resolveRanks(Args args, SortedSetValue set) {
        switch (type) {
            case RANK -> {
                long size = set.size();
                var indexes = IndexRange.of(start, stop, size);
                from = reversed ? size - 1 - indexes.last() : indexes.first();
                to = from + indexes.count();
            }
            case SCORE -> {
                from = set.countBelow(minScore, isExclusive(args.arg(minIndex)));
                to = set.countBelow(maxScore, !isExclusive(args.arg(maxIndex)));
            }
            case LEX -> {
                from = findLexRank(set, args.arg(minIndex), false);
                to = findLexRank(set, args.arg(maxIndex), true);
            }
        }
        to = Math.max(from, to);
    }

    /** Applies LIMIT. A negative offset selects nothing, and a negative count sets no limit. */
    void applyLimit(long offset, long count) {
        long skipped = offset < 0 ? count() : Math.min(offset, count());
        long kept = Math.min(count() - skipped, count < 0 ? Long.MAX_VALUE : count);
        from = reversed ? to - skipped - kept : from + skipped;
        to = from + kept;
    }

    /**
     * Whether another server could select other ranks for the same bounds. A lexicographical search
     * among unequal scores depends on the set's encoding and on the shape of its tree.
     */
    boolean dependsOnEncoding(SortedSetValue set) {
        long size = set.size();
        return type == RangeType.LEX && size > 1 && getScoreAt(set, 0) != getScoreAt(set, size - 1);
    }

    /** Ends a propagated command with the selected ranks, as inclusive bounds. */
    void addRanks(Effect effect) {
        effect.add(count() == 0 ? 1 : from).add(count() == 0 ? 0 : to - 1);
    }

    private static double getScoreAt(SortedSetValue set, long rank) {
        Cursor cursor = set.ascending(rank, rank + 1);
        cursor.next();
        return cursor.score();
    }

    boolean isByRank() {
        return type == RangeType.RANK;
    }

    long from() {
        return from;
    }

    long to() {
        return to;
    }

    long count() {
        return to - from;
    }

    Cursor openCursor(SortedSetValue set) {
        return reversed ? set.descending(from, to) : set.ascending(from, to);
    }

    private double parseScore(Bytes bound) {
        double score = Doubles.parseLeniently(isExclusive(bound) ? text.wrapFrom(bound, 1) : bound);
        if (Double.isNaN(score)) {
            throw Errors.of("min or max is not a float");
        }
        return score;
    }

    private static void checkLexBound(Bytes bound) {
        if (!isExclusive(bound) && !startsWith(bound, '[') && !bound.is("-") && !bound.is("+")) {
            throw Errors.of("min or max not valid string range item");
        }
    }

    private long findLexRank(SortedSetValue set, Bytes bound, boolean isMax) {
        return switch (bound.byteAt(0)) {
            case '-' -> 0;
            case '+' -> set.size();
            default -> set.countBelow(text.wrapFrom(bound, 1), isMax != isExclusive(bound));
        };
    }

    private static boolean isExclusive(Bytes bound) {
        return startsWith(bound, '(');
    }

    private static boolean startsWith(Bytes bound, char prefix) {
        return !bound.isEmpty() && bound.byteAt(0) == prefix;
    }
}
