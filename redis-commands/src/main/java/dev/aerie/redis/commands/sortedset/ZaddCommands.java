package dev.aerie.redis.commands.sortedset;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.commands.sortedset.SortedSetFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.SortedSetValue;
import dev.aerie.redis.api.value.Type;

/** ZADD, and ZINCRBY, which is ZADD with INCR. */
final class ZaddCommands {
    static final KeyEvent ZADD = KeyEvent.sortedSet("zadd");

    private static final KeyEvent ZINCR = KeyEvent.sortedSet("zincr");

    // The options, as bits in the order of their names.
    private static final String[] OPTION_NAMES = {"NX", "XX", "GT", "LT", "CH", "INCR"};
    private static final int NX = 1;
    private static final int XX = 1 << 1;
    private static final int GT = 1 << 2;
    private static final int LT = 1 << 3;
    private static final int CH = 1 << 4;
    private static final int INCR = 1 << 5;

    /** The pairs of a call, whose scores are parsed before the key changes. */
    private static final class Pairs implements SortedSetValue.Entries {
        private final Call call;
        private final int firstIndex;
        private final double[] scores;

        Pairs(Call call, int firstIndex, double[] scores) {
            this.call = call;
            this.firstIndex = firstIndex;
            this.scores = scores;
        }

        @Override
        public int count() {
            return (call.count() - firstIndex) / 2;
        }

        @Override
        public Bytes member(int index) {
            return call.arg(firstIndex + 2 * index + 1);
        }

        @Override
        public double score(int index) {
            return scores[index];
        }
    }

    /** With fewer pairs, {@link SortedSetValue#putAll} gains nothing. */
    private static final int MIN_BULK_PAIRS = 32;

    private final double[] reusedScores = new double[128];

    void install(Registrar registrar) {
        registrar.add(
                declareCommand("zadd", -4, "1.2.0")
                        .summary(
                                "Adds members to a sorted set, or sets the scores of existing members.")
                        .syntax("key [NX|XX] [GT|LT] [CH] [INCR] (score:double member)...")
                        .complexity("O(log(N)) for each member")
                        .flags(WRITE, DENYOOM, FAST)
                        .key(1, RW, UPDATE)
                        .members(3, 2)
                        .seeksScore(2)
                        .notifies(ZADD)
                        .handler((call, db, reply) -> zadd(0, call, db, reply)),
                declareCommand("zincrby", 4, "1.2.0")
                        .summary("Increments the score of a member, which defaults to 0.")
                        .syntax("key increment:integer member")
                        .complexity("O(log(N))")
                        .flags(WRITE, DENYOOM, FAST)
                        .key(1, RW, ACCESS, UPDATE)
                        .member(3)
                        .notifies(ZINCR)
                        .handler((call, db, reply) -> zadd(INCR, call, db, reply)));
    }

    private void zadd(int impliedOptions, Call call, Db db, Reply reply) {
        int options = impliedOptions;
        int first = 2;
        for (int option; first < call.count() && (option = parseOption(call.arg(first))) != 0; ) {
            options |= option;
            first++;
        }
        int pairs = validateAndCountPairs(options, call.count() - first);
        double[] scores = pairs <= reusedScores.length ? reusedScores : new double[pairs];
        for (int i = 0; i < pairs; i++) {
            scores[i] = call.asDouble(first + 2 * i);
        }
        try (var set = db.forWrite(call.arg(1), Type.SORTED_SET)) {
            if (hasOption(options, INCR)) {
                ZsetReplies.sendScore(
                        reply, incrementScore(set, call.arg(first + 1), scores[0], options));
                return;
            }
            if (pairs > 1 && (set.exists() || !hasOption(options, XX))) {
                set.expect(pairs, 0);
            }
            if (options == 0 && pairs >= MIN_BULK_PAIRS) {
                reply.integer(set.putAll(new Pairs(call, first, scores)));
                return;
            }
            int replyCount = 0;
            for (int i = 0; i < pairs; i++) {
                replyCount +=
                        putMember(set, call.arg(first + 2 * i + 1), scores[i], options) ? 1 : 0;
            }
            reply.integer(replyCount);
        }
    }

    /** Returns whether the member counts in the reply. */
    private static boolean putMember(SortedSetValue set, Bytes member, double score, int options) {
        if (hasOption(options, NX | XX | GT | LT)
                && !isConditionMet(options, set.score(member), score)) {
            return false;
        }
        double oldScore = set.put(member, score);
        return hasOption(options, CH) ? oldScore != score : Double.isNaN(oldScore);
    }

    /** Returns the new score, or NaN if NX, XX, GT or LT prevents the update. */
    private static double incrementScore(
            SortedSetValue set, Bytes member, double amount, int options) {
        double oldScore = set.score(member);
        double score = Double.isNaN(oldScore) ? amount : oldScore + amount;
        if (Double.isNaN(score) && !hasOption(options, NX)) {
            throw Errors.of("resulting score is not a number (NaN)");
        }
        if (!isConditionMet(options, oldScore, score)) {
            return Double.NaN;
        }
        if (set.put(member, score) != score) {
            set.announce(ZINCR);
        }
        return score;
    }

    private static boolean isConditionMet(int options, double oldScore, double score) {
        if (Double.isNaN(oldScore)) {
            return !hasOption(options, XX);
        }
        return !hasOption(options, NX)
                && (!hasOption(options, GT) || score > oldScore)
                && (!hasOption(options, LT) || score < oldScore);
    }

    private static int validateAndCountPairs(int options, int arguments) {
        if (arguments == 0 || arguments % 2 != 0) {
            throw Errors.syntax();
        }
        if (hasOption(options, NX) && hasOption(options, XX)) {
            throw Errors.of("XX and NX options at the same time are not compatible");
        }
        if (Integer.bitCount(options & (NX | GT | LT)) > 1) {
            throw Errors.of("GT, LT, and/or NX options at the same time are not compatible");
        }
        if (hasOption(options, INCR) && arguments > 2) {
            throw Errors.of("INCR option supports a single increment-element pair");
        }
        return arguments / 2;
    }

    private static int parseOption(Bytes keyword) {
        for (int i = 0; i < OPTION_NAMES.length; i++) {
            if (keyword.is(OPTION_NAMES[i])) {
                return 1 << i;
            }
        }
        return 0;
    }

    private static boolean hasOption(int options, int anyOf) {
        return (options & anyOf) != 0;
    }
}
