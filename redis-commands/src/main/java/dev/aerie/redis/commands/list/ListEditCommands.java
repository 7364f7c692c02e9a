package dev.aerie.redis.commands.list;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.DELETE;
import static dev.aerie.redis.api.KeyFlag.INSERT;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.commands.list.ListFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.ListValue.End;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.IndexRange;

/** LSET, LINSERT, LREM and LTRIM. */
final class ListEditCommands {
    private static final KeyEvent LTRIM = KeyEvent.list("ltrim");

    private ListEditCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                declareCommand("lset", 4, "1.0.0")
                        .summary("Replaces the list element at an index.")
                        .syntax("key index:integer element")
                        .complexity(
                                "O(log N) for a list of N elements, unless a node must be split or merged")
                        .flags(WRITE, DENYOOM)
                        .key(1, RW, UPDATE)
                        .notifies(KeyEvent.list("lset"))
                        .handler(ListEditCommands::lset),
                declareCommand("linsert", 5, "2.2.0")
                        .summary(
                                "Inserts an element before or after the first occurrence of a pivot.")
                        .syntax("key (BEFORE|AFTER) pivot element")
                        .complexity("O(N) for N elements before the pivot")
                        .flags(WRITE, DENYOOM)
                        .key(1, RW, INSERT)
                        .notifies(KeyEvent.list("linsert"))
                        .handler(ListEditCommands::linsert),
                declareCommand("lrem", 4, "1.0.0")
                        .summary(
                                "Removes the first, the last or all occurrences of a list element.")
                        .syntax("key count:integer element")
                        .complexity("O(N) for N elements compared")
                        .flags(WRITE)
                        .key(1, RW, DELETE)
                        .notifies(KeyEvent.list("lrem"))
                        .handler(ListEditCommands::lrem),
                declareCommand("ltrim", 4, "1.0.0")
                        .summary("Removes the list elements outside an index range.")
                        .syntax("key start:integer stop:integer")
                        .complexity("O(N) for N elements removed")
                        .flags(WRITE)
                        .key(1, RW, DELETE)
                        .handler(ListEditCommands::ltrim));
    }

    private static void lset(Call call, Db db, Reply reply) {
        try (var list = db.forWrite(call.arg(1), Type.LIST)) {
            if (!list.exists()) {
                throw Errors.noSuchKey();
            }
            long index = ListReadCommands.parseIndex(list, call);
            if (index < 0) {
                throw Errors.of("index out of range");
            }
            list.set(index, call.arg(3));
            reply.ok();
        }
    }

    private static void linsert(Call call, Db db, Reply reply) {
        boolean after = call.is(2, "AFTER");
        if (!after && !call.is(2, "BEFORE")) {
            throw Errors.syntax();
        }
        try (var list = db.forWrite(call.arg(1), Type.LIST)) {
            var pivot = list.walk(End.LEFT, list.size());
            if (pivot.nextEqual(call.arg(3))) {
                list.insert(pivot.index() + (after ? 1 : 0), call.arg(4));
                reply.integer(list.size());
            } else {
                reply.integer(list.exists() ? -1 : 0);
            }
        }
    }

    private static void lrem(Call call, Db db, Reply reply) {
        long count = call.asLong(2, -Long.MAX_VALUE, Long.MAX_VALUE);
        try (var list = db.forWrite(call.arg(1), Type.LIST)) {
            End from = count < 0 ? End.RIGHT : End.LEFT;
            reply.integer(
                    list.remove(
                            call.arg(3), from, ListReadCommands.unlimitedIfZero(Math.abs(count))));
        }
    }

    private static void ltrim(Call call, Db db, Reply reply) {
        long start = call.asLong(2);
        long stop = call.asLong(3);
        try (var list = db.forWrite(call.arg(1), Type.LIST)) {
            if (list.exists()) {
                var retainedRange = IndexRange.of(start, stop, list.size());
                list.drop(End.LEFT, retainedRange.first());
                list.drop(End.RIGHT, list.size() - retainedRange.count());
                list.announce(LTRIM); // as in Redis, even if nothing was removed
            }
            reply.ok();
        }
    }
}
