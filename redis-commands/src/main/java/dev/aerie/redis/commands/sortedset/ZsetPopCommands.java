package dev.aerie.redis.commands.sortedset;

import static dev.aerie.redis.api.Flag.BLOCKING;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.DELETE;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.commands.sortedset.SortedSetFamily.RANGE_COMPLEXITY;
import static dev.aerie.redis.commands.sortedset.SortedSetFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.Timeouts;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.BlockingCalls;
import dev.aerie.redis.commands.common.MultiPopArguments;
import dev.aerie.redis.commands.sortedset.ZsetReplies.ReplyFormat;

/**
 * ZPOPMIN, ZPOPMAX, ZMPOP and their blocking variants. All are propagated as ZPOPMIN or ZPOPMAX.
 */
final class ZsetPopCommands {

    private static final String MULTI_POP =
            "numkeys:integer key... (MIN|MAX) [COUNT count:integer]";

    private ZsetPopCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                declareSingleKeyPop("zpopmin")
                        .summary("Removes and returns the members with the lowest scores.")
                        .handler((call, db, reply) -> pop(ZsetEnd.MIN, call, db, reply)),
                declareSingleKeyPop("zpopmax")
                        .summary("Removes and returns the members with the highest scores.")
                        .handler((call, db, reply) -> pop(ZsetEnd.MAX, call, db, reply)),
                declareBlockingPop("bzpopmin")
                        .summary(
                                "Pops the lowest-scoring member of the first non-empty key, blocking while all are empty.")
                        .handler((call, db, reply) -> popOrBlock(ZsetEnd.MIN, call, db, reply)),
                declareBlockingPop("bzpopmax")
                        .summary(
                                "Pops the highest-scoring member of the first non-empty key, blocking while all are empty.")
                        .handler((call, db, reply) -> popOrBlock(ZsetEnd.MAX, call, db, reply)),
                declarePop("zmpop", -4, "7.0.0")
                        .summary(
                                "Pops the lowest- or highest-scoring members of the first non-empty key.")
                        .syntax(MULTI_POP)
                        .countedKeys(1, RW, ACCESS, DELETE)
                        .handler((call, db, reply) -> multiPop(false, call, db, reply)),
                declarePop("bzmpop", -5, "7.0.0")
                        .summary("Pops members like ZMPOP, blocking while all keys are empty.")
                        .syntax("timeout:double " + MULTI_POP)
                        .flags(BLOCKING)
                        .countedKeys(2, RW, ACCESS, DELETE)
                        .handler((call, db, reply) -> multiPop(true, call, db, reply)));
    }

    private static CommandBuilder declarePop(String name, int arity, String since) {
        return declareCommand(name, arity, since).complexity(RANGE_COMPLEXITY).flags(WRITE);
    }

    private static CommandBuilder declareSingleKeyPop(String name) {
        return declarePop(name, -2, "5.0.0")
                .syntax("key [count:integer]")
                .flags(FAST)
                .key(1, RW, ACCESS, DELETE);
    }

    private static CommandBuilder declareBlockingPop(String name) {
        return declarePop(name, -3, "5.0.0")
                .syntax("key... timeout:double")
                .complexity("O(log(N))")
                .flags(FAST, BLOCKING)
                .keys(1, -2, 1, RW, ACCESS, DELETE);
    }

    private static void pop(ZsetEnd end, Call call, Db db, Reply reply) {
        if (call.count() > 3) {
            throw Errors.syntax();
        }
        boolean hasCount = call.count() == 3;
        long requestedCount = hasCount ? call.asCount(2) : 1;
        try (var set = db.forWrite(call.arg(1), Type.SORTED_SET)) {
            long count = Math.min(requestedCount, set.size());
            ReplyFormat format = hasCount ? ReplyFormat.of(true, reply) : ReplyFormat.FLAT;
            format.sendAll(reply, count, end.openCursor(set, count));
            if (count > 0) {
                end.removeMembers(set, count);
            }
        }
    }

    private static void popOrBlock(ZsetEnd end, Call call, Db db, Reply reply) {
        int keyCount = call.count() - 2;
        long timeoutMillis = Timeouts.fromSeconds(call, keyCount + 1, db.now());
        for (int i = 1; i <= keyCount; i++) {
            try (var set = db.forWrite(call.arg(i), Type.SORTED_SET)) {
                var cursor = end.openCursor(set, Math.min(1, set.size()));
                if (cursor.next()) {
                    reply.array(3);
                    reply.bulk(set.key());
                    ReplyFormat.FLAT.sendMember(reply, cursor);
                    end.removeMembers(set, 1);
                    call.propagate(end.getPopCommand()).add(set.key());
                    return;
                }
            }
        }
        BlockingCalls.blockOrReplyNull(call, reply, Type.SORTED_SET, 1, keyCount, timeoutMillis);
    }

    private static void multiPop(boolean blocks, Call call, Db db, Reply reply) {
        int firstKey = blocks ? 3 : 2;
        int keyCount = MultiPopArguments.parseKeyCount(call, firstKey - 1);
        int endIndex = firstKey + keyCount;
        ZsetEnd end = ZsetEnd.parse(call, endIndex);
        long requestedCount = MultiPopArguments.parseCount(call, endIndex + 1);
        long timeoutMillis = blocks ? Timeouts.fromSeconds(call, 1, db.now()) : 0;
        for (int i = firstKey; i < endIndex; i++) {
            try (var set = db.forWrite(call.arg(i), Type.SORTED_SET)) {
                long count = Math.min(requestedCount, set.size());
                if (count > 0) {
                    reply.array(2);
                    reply.bulk(set.key());
                    ReplyFormat.PAIRS.sendAll(reply, count, end.openCursor(set, count));
                    end.removeMembers(set, count);
                    call.propagate(end.getPopCommand()).add(set.key()).add(count);
                    return;
                }
            }
        }
        if (blocks && call.canBlock()) {
            call.block(Type.SORTED_SET, firstKey, keyCount, timeoutMillis);
        } else {
            reply.nullArray();
        }
    }
}
