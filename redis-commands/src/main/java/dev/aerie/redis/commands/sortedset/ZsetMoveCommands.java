package dev.aerie.redis.commands.sortedset;

import static dev.aerie.redis.api.Flag.BLOCKING;
import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.DELETE;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.commands.sortedset.SortedSetFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.Timeouts;
import dev.aerie.redis.api.value.SortedSetValue;
import dev.aerie.redis.api.value.SortedSetValue.Cursor;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.BlockingCalls;
import dev.aerie.redis.commands.common.EmptyKeys;
import dev.aerie.redis.commands.common.MultiPopArguments;
import dev.aerie.redis.commands.sortedset.ZsetRange.RangeType;
import dev.aerie.redis.commands.sortedset.ZsetReplies.ReplyFormat;

/**
 * ZMOVE and BZMOVE, which move the members at one end or in a score range, with their scores. Both
 * write their reply before any change, so a reply that exceeds a limit loses no data.
 */
final class ZsetMoveCommands {
    static final KeyEvent ZREM = KeyEvent.sortedSet("zrem");

    private static final String COUNT_SYNTAX = " [COUNT count:integer]";

    private final ZsetRange range = new ZsetRange();

    void install(Registrar registrar) {
        registrar.add(
                declareMove(
                                "zmove",
                                -4,
                                "(MIN|MAX|(BYSCORE score-min:double score-max:double))"
                                        + COUNT_SYNTAX)
                        .summary(
                                "Moves the members at one end or in a score range to another sorted set.")
                        .handler(this::zmove),
                declareMove("bzmove", -5, "(MIN|MAX) timeout:double" + COUNT_SYNTAX)
                        .summary(
                                "Moves members from one end like ZMOVE, blocking while the source is empty.")
                        .flags(BLOCKING)
                        .handler(ZsetMoveCommands::bzmove));
    }

    static CommandBuilder declareMove(String name, int arity, String optionSyntax) {
        return declareCommand(name, arity, "8.12.0")
                .syntax("source:key destination:key " + optionSyntax)
                .complexity("O(log(N)) for each member moved")
                .flags(WRITE, DENYOOM)
                .key(1, RW, ACCESS, DELETE)
                .key(2, RW, UPDATE)
                .notifies(ZaddCommands.ZADD);
    }

    /** Moving to the same key does nothing, and has the reply of an empty selection. */
    static boolean isSameKey(Call call) {
        return call.arg(1).equals(call.arg(2));
    }

    private void zmove(Call call, Db db, Reply reply) {
        if (call.is(3, "BYSCORE")) {
            moveByScore(call, db, reply);
            return;
        }
        ZsetEnd end = ZsetEnd.parse(call, 3);
        if (!tryMoveFromEnd(end, parseCount(call, 4, 1), call, db, reply)) {
            reply.nullArray();
        }
    }

    private static void bzmove(Call call, Db db, Reply reply) {
        ZsetEnd end = ZsetEnd.parse(call, 3);
        long timeoutMillis = Timeouts.fromSeconds(call, 4, db.now());
        if (tryMoveFromEnd(end, parseCount(call, 5, 1), call, db, reply)) {
            call.propagate("ZMOVE").add(call, 1, 4).add(call, 5, call.count());
        } else if (isSameKey(call)) {
            reply.nullArray();
        } else {
            BlockingCalls.blockOrReplyNull(call, reply, Type.SORTED_SET, 1, 1, timeoutMillis);
        }
    }

    private static long parseCount(Call call, int index, long defaultCount) {
        if (index == call.count()) {
            return defaultCount;
        }
        if (index + 2 != call.count() || !call.is(index, "COUNT")) {
            throw Errors.syntax();
        }
        return MultiPopArguments.parsePositiveCount(call, index + 1);
    }

    /** Returns false, without a reply, if the source is missing or is the destination. */
    private static boolean tryMoveFromEnd(
            ZsetEnd end, long maxCount, Call call, Db db, Reply reply) {
        try (var source = db.forWrite(call.arg(1), Type.SORTED_SET)) {
            if (!source.exists() || isSameKey(call)) {
                return false;
            }
            try (var destination = db.forWrite(call.arg(2), Type.SORTED_SET)) {
                long count = Math.min(maxCount, source.size());
                ReplyFormat.PAIRS.sendAll(reply, count, end.openCursor(source, count));
                putAll(end.openCursor(source, count), count, destination);
                end.removeMembers(source, count);
                EmptyKeys.deleteIfEmpty(source, source.size());
            }
            return true;
        }
    }

    private void moveByScore(Call call, Db db, Reply reply) {
        if (call.count() < 6) {
            throw Errors.wrongArity(call.command());
        }
        range.parse(call, 4, RangeType.SCORE, false);
        long maxCount = parseCount(call, 6, Long.MAX_VALUE);
        try (var source = db.forWrite(call.arg(1), Type.SORTED_SET)) {
            if (!source.exists() || isSameKey(call)) {
                reply.nullArray();
                return;
            }
            try (var destination = db.forWrite(call.arg(2), Type.SORTED_SET)) {
                range.resolveRanks(call, source);
                range.applyLimit(0, maxCount);
                if (range.count() == 0) {
                    reply.nullArray();
                    return;
                }
                ReplyFormat.PAIRS.sendAll(reply, range.count(), range.openCursor(source));
                putAll(range.openCursor(source), range.count(), destination);
                source.removeRange(range.from(), range.to());
                source.announce(ZREM);
                EmptyKeys.deleteIfEmpty(source, source.size());
            }
        }
    }

    private static void putAll(Cursor members, long count, SortedSetValue destination) {
        if (!destination.exists()) {
            destination.expect(count, 0);
        }
        while (members.next()) {
            destination.put(members.memberBytes(), members.score());
        }
    }
}
