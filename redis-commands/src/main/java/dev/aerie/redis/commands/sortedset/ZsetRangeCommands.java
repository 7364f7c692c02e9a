package dev.aerie.redis.commands.sortedset;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.OW;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.commands.sortedset.SortedSetFamily.RANGE_COMPLEXITY;
import static dev.aerie.redis.commands.sortedset.SortedSetFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.SortedSetValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.sortedset.ZsetRange.RangeType;
import dev.aerie.redis.commands.sortedset.ZsetReplies.ReplyFormat;
import org.jspecify.annotations.Nullable;

/** The ZRANGE family, ZRANGESTORE, ZCOUNT and ZLEXCOUNT. */
final class ZsetRangeCommands {
    private static final String LIMIT = "[LIMIT offset:integer count:integer]";
    private static final String RANGE_OPTIONS = "[BYSCORE|BYLEX] [REV] " + LIMIT;
    private static final long NO_LIMIT = -1;

    private final ZsetRange range = new ZsetRange();

    // The options of the call that is running.
    private boolean withScores;
    private long offset;
    private long limit;

    void install(Registrar registrar) {
        registrar.add(
                declareReadCommand("zrange", "1.2.0")
                        .summary("Returns the members in a rank, score or lexicographical range.")
                        .syntax("key start stop " + RANGE_OPTIONS + " [WITHSCORES]")
                        .seeksRank(2, "BYSCORE")
                        .handler(createRangeHandler(null, false)),
                declareDeprecated("zrevrange", "1.2.0", "`REV` argument")
                        .summary("Returns the members in a rank range, by descending score.")
                        .syntax("key start:integer stop:integer [WITHSCORES]")
                        .handler(createRangeHandler(RangeType.RANK, true)),
                declareDeprecated("zrangebyscore", "1.0.5", "`BYSCORE` argument")
                        .summary("Returns the members in a score range.")
                        .syntax("key min:double max:double [WITHSCORES] " + LIMIT)
                        .seeksScore(2)
                        .handler(createRangeHandler(RangeType.SCORE, false)),
                declareDeprecated("zrevrangebyscore", "2.2.0", "`REV` and `BYSCORE` arguments")
                        .summary("Returns the members in a score range, by descending score.")
                        .syntax("key max:double min:double [WITHSCORES] " + LIMIT)
                        .seeksScore(2)
                        .handler(createRangeHandler(RangeType.SCORE, true)),
                declareDeprecated("zrangebylex", "2.8.9", "`BYLEX` argument")
                        .summary("Returns the members in a lexicographical range.")
                        .syntax("key min max " + LIMIT)
                        .handler(createRangeHandler(RangeType.LEX, false)),
                declareDeprecated("zrevrangebylex", "2.8.9", "`REV` and `BYLEX` arguments")
                        .summary(
                                "Returns the members in a lexicographical range, in descending order.")
                        .syntax("key max min " + LIMIT)
                        .handler(createRangeHandler(RangeType.LEX, true)),
                declareCommand("zrangestore", -5, "6.2.0")
                        .summary("Stores a range of a sorted set in a destination key.")
                        .syntax("dst:key src:key min max " + RANGE_OPTIONS)
                        .complexity(RANGE_COMPLEXITY)
                        .flags(WRITE, DENYOOM)
                        .key(1, OW, UPDATE)
                        .key(2, RO, ACCESS)
                        .notifies(KeyEvent.sortedSet("zrangestore"))
                        .handler(this::zrangestore),
                declareCount("zcount", "2.0.0")
                        .summary("Returns the number of members in a score range.")
                        .syntax("key min:double max:double")
                        .seeksScore(2)
                        .handler((call, db, reply) -> countRange(RangeType.SCORE, call, db, reply)),
                declareCount("zlexcount", "2.8.9")
                        .summary("Returns the number of members in a lexicographical range.")
                        .syntax("key min max")
                        .handler((call, db, reply) -> countRange(RangeType.LEX, call, db, reply)));
    }

    private static CommandBuilder declareReadCommand(String name, String since) {
        return declareCommand(name, -4, since)
                .complexity(RANGE_COMPLEXITY)
                .flags(READONLY)
                .key(1, RO, ACCESS);
    }

    private static CommandBuilder declareDeprecated(String name, String since, String options) {
        return declareReadCommand(name, since).deprecated("6.2.0", "`ZRANGE` with the " + options);
    }

    private static CommandBuilder declareCount(String name, String since) {
        return declareReadCommand(name, since).arity(4).complexity("O(log(N))").flags(FAST);
    }

    private Handler createRangeHandler(@Nullable RangeType fixedType, boolean reversed) {
        return (call, db, reply) -> {
            parseArguments(call, 2, fixedType, reversed, true);
            try (var set = db.forRead(call.arg(1), Type.SORTED_SET)) {
                resolveRange(call, set);
                ReplyFormat.of(withScores, reply)
                        .sendAll(reply, range.count(), range.openCursor(set));
            }
        };
    }

    private void zrangestore(Call call, Db db, Reply reply) {
        parseArguments(call, 3, null, false, false);
        try (var source = db.forRead(call.arg(2), Type.SORTED_SET);
                var result = db.scratch(Type.SORTED_SET)) {
            resolveRange(call, source);
            // As in Redis, a range of another type starts as a listpack, which turns -0 into 0.
            if (range.isByRank() || source.countBelow(0, false) == source.countBelow(0, true)) {
                result.expect(range.count(), 0);
            }
            if (result.exists()) { // it is too large for a listpack
                result.replaceWith(source.ascending(range.from(), range.to()), range.count());
            } else {
                for (var cursor = range.openCursor(source); cursor.next(); ) {
                    result.put(cursor.memberBytes(), cursor.score());
                }
            }
            if (range.dependsOnEncoding(source)) {
                range.addRanks(call.propagate("ZRANGESTORE").add(call, 1, 3));
            }
            ZsetReplies.storeAndReplySize(result, call.arg(1), db, reply);
        }
    }

    private void countRange(RangeType type, Call call, Db db, Reply reply) {
        range.parse(call, 2, type, false);
        try (var set = db.forRead(call.arg(1), Type.SORTED_SET)) {
            range.resolveRanks(call, set);
            reply.integer(range.count());
        }
    }

    private void resolveRange(Call call, SortedSetValue set) {
        range.resolveRanks(call, set);
        range.applyLimit(offset, limit);
    }

    /**
     * Parses the bounds at {@code index} and the options after them.
     *
     * @param fixedType the range type if the command name determines it and the direction, else
     *     null
     */
    private void parseArguments(
            Call call,
            int index,
            @Nullable RangeType fixedType,
            boolean fixedReversed,
            boolean allowsWithScores) {
        RangeType type = fixedType;
        boolean reversed = fixedReversed;
        withScores = false;
        offset = 0;
        limit = NO_LIMIT;
        for (int i = index + 2; i < call.count(); i++) {
            if (allowsWithScores && call.is(i, "WITHSCORES")) {
                withScores = true;
            } else if (i + 2 < call.count() && call.is(i, "LIMIT")) {
                offset = call.asLong(++i);
                limit = call.asLong(++i);
            } else if (fixedType == null && !reversed && call.is(i, "REV")) {
                reversed = true;
            } else if (type == null && call.is(i, "BYSCORE")) {
                type = RangeType.SCORE;
            } else if (type == null && call.is(i, "BYLEX")) {
                type = RangeType.LEX;
            } else {
                throw Errors.syntax();
            }
        }
        if (type == null || type == RangeType.RANK) {
            if (limit != NO_LIMIT) {
                throw Errors.of(
                        "syntax error, LIMIT is only supported in combination with either BYSCORE"
                                + " or BYLEX");
            }
            type = RangeType.RANK;
            offset = 0;
        }
        if (withScores && type == RangeType.LEX) {
            throw Errors.of("syntax error, WITHSCORES not supported in combination with BYLEX");
        }
        range.parse(call, index, type, reversed);
    }
}
