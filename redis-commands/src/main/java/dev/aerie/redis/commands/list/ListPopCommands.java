package dev.aerie.redis.commands.list;

import static dev.aerie.redis.api.Flag.BLOCKING;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.DELETE;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.commands.list.ListFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Effect;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.Timeouts;
import dev.aerie.redis.api.value.ListValue;
import dev.aerie.redis.api.value.ListValue.End;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.BlockingCalls;
import dev.aerie.redis.commands.common.MultiPopArguments;

/**
 * LPOP, RPOP, LMPOP and their blocking variants. Each writes its reply before it removes elements,
 * so a reply that exceeds a limit loses no data.
 */
final class ListPopCommands {
    private static final String MULTI_POP_SYNTAX =
            "numkeys:integer key... (LEFT|RIGHT) [COUNT count:integer]";
    private static final String MULTI_POP_COMPLEXITY = "O(K + N) for K keys and N elements popped";

    /** The count when the argument is absent, and the reply is one element rather than an array. */
    private static final long NO_COUNT = -1;

    private ListPopCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                declarePop("lpop", End.LEFT),
                declarePop("rpop", End.RIGHT),
                declareBlockingPop("blpop", End.LEFT),
                declareBlockingPop("brpop", End.RIGHT),
                declareCommand("lmpop", -4, "7.0.0")
                        .summary("Pops elements from the first non-empty list.")
                        .syntax(MULTI_POP_SYNTAX)
                        .complexity(MULTI_POP_COMPLEXITY)
                        .flags(WRITE)
                        .countedKeys(1, RW, ACCESS, DELETE)
                        .handler((call, db, reply) -> multiPop(call, db, reply, false)),
                declareCommand("blmpop", -5, "7.0.0")
                        .summary(
                                "Pops elements from the first non-empty list, blocking while all are empty.")
                        .syntax("timeout:double " + MULTI_POP_SYNTAX)
                        .complexity(MULTI_POP_COMPLEXITY)
                        .flags(WRITE, BLOCKING)
                        .countedKeys(2, RW, ACCESS, DELETE)
                        .handler((call, db, reply) -> multiPop(call, db, reply, true)));
    }

    private static Command declarePop(String name, End end) {
        return declareCommand(name, -2, "1.0.0")
                .summary("Pops elements from the " + ListEnds.describe(end) + " of a list.")
                .syntax("key [count:integer]")
                .complexity("O(N) for N elements popped")
                .flags(WRITE, FAST)
                .key(1, RW, ACCESS, DELETE)
                .notifies(ListEnds.getPopEvent(end))
                .handler((call, db, reply) -> pop(call, db, reply, end));
    }

    private static Command declareBlockingPop(String name, End end) {
        return declareCommand(name, -3, "2.0.0")
                .summary(
                        "Pops an element from the "
                                + ListEnds.describe(end)
                                + " of the first non-empty list, blocking while all are empty.")
                .syntax("key... timeout:double")
                .complexity("O(K) for K keys")
                .flags(WRITE, BLOCKING)
                .keys(1, -2, 1, RW, ACCESS, DELETE)
                .handler((call, db, reply) -> blockingPop(call, db, reply, end));
    }

    private static void pop(Call call, Db db, Reply reply, End end) {
        if (call.count() > 3) {
            throw Errors.wrongArity(call.command());
        }
        long count = call.count() == 3 ? call.asCount(2) : NO_COUNT;
        try (var list = db.forWrite(call.arg(1), Type.LIST)) {
            if (list.exists()) {
                popElements(list, end, count, reply);
            } else if (count == NO_COUNT) {
                reply.nullValue();
            } else {
                reply.nullArray();
            }
        }
    }

    private static void blockingPop(Call call, Db db, Reply reply, End end) {
        int keyCount = call.count() - 2;
        long timeoutMillis = Timeouts.fromSeconds(call, keyCount + 1, db.now());
        if (!popFromFirstList(call, db, reply, 1, keyCount, end, NO_COUNT)) {
            BlockingCalls.blockOrReplyNull(call, reply, Type.LIST, 1, keyCount, timeoutMillis);
        }
    }

    private static void multiPop(Call call, Db db, Reply reply, boolean blocks) {
        int firstKey = blocks ? 3 : 2;
        int keyCount = MultiPopArguments.parseKeyCount(call, firstKey - 1);
        End end = ListEnds.parse(call, firstKey + keyCount);
        long count = MultiPopArguments.parseCount(call, firstKey + keyCount + 1);
        long timeoutMillis = blocks ? Timeouts.fromSeconds(call, 1, db.now()) : 0;
        if (popFromFirstList(call, db, reply, firstKey, keyCount, end, count)) {
            return;
        }
        if (blocks) {
            BlockingCalls.blockOrReplyNull(
                    call, reply, Type.LIST, firstKey, keyCount, timeoutMillis);
        } else {
            reply.nullArray();
        }
    }

    /** Returns false, without a reply, if none of the keys exists. */
    private static boolean popFromFirstList(
            Call call, Db db, Reply reply, int firstKey, int keyCount, End end, long count) {
        for (int i = firstKey; i < firstKey + keyCount; i++) {
            try (var list = db.forWrite(call.arg(i), Type.LIST)) {
                if (list.exists()) {
                    reply.array(2);
                    reply.bulk(list.key());
                    long poppedCount = popElements(list, end, count, reply);
                    list.announce(ListEnds.getPopEvent(end));
                    Effect pop = call.propagate(ListEnds.getPopCommand(end)).add(list.key());
                    if (count != NO_COUNT) {
                        pop.add(poppedCount);
                    }
                    return true;
                }
            }
        }
        return false;
    }

    private static long popElements(ListValue list, End end, long count, Reply reply) {
        long poppedCount = 1;
        if (count == NO_COUNT) {
            reply.bulk(list.peek(end));
        } else {
            poppedCount = Math.min(count, list.size());
            ListReadCommands.replyElements(list.walk(end, poppedCount), poppedCount, reply);
        }
        list.drop(end, poppedCount);
        return poppedCount;
    }
}
