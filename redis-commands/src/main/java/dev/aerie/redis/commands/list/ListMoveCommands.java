package dev.aerie.redis.commands.list;

import static dev.aerie.redis.api.Flag.BLOCKING;
import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.DELETE;
import static dev.aerie.redis.api.KeyFlag.INSERT;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.commands.list.ListFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.Timeouts;
import dev.aerie.redis.api.value.ListValue.End;
import dev.aerie.redis.api.value.Type;

/** LMOVE, RPOPLPUSH and their blocking variants. Source and destination may be the same key. */
final class ListMoveCommands {
    static final String KEYS = "source:key destination:key";
    static final String ENDS = " (LEFT|RIGHT) (LEFT|RIGHT)";
    static final String TIMEOUT = " timeout:double";

    private ListMoveCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                declareMove("lmove", 5, "6.2.0")
                        .summary(
                                "Pops an element from either end of a list, and pushes it to either end of another.")
                        .syntax(KEYS + ENDS)
                        .handler((call, db, reply) ->
                                moveOrReplyNull(
                                        call,
                                        db,
                                        reply,
                                        ListEnds.parse(call, 3),
                                        ListEnds.parse(call, 4))),
                declareMove("rpoplpush", 3, "1.2.0")
                        .summary("Moves the tail element of a list to the head of another.")
                        .syntax(KEYS)
                        .deprecated("6.2.0", "`LMOVE` with `RIGHT LEFT`")
                        .handler((call, db, reply) ->
                                moveOrReplyNull(call, db, reply, End.RIGHT, End.LEFT)),
                declareMove("blmove", 6, "6.2.0")
                        .summary("Moves an element like LMOVE, blocking while the source is empty.")
                        .syntax(KEYS + ENDS + TIMEOUT)
                        .flags(BLOCKING)
                        .handler((call, db, reply) ->
                                moveOrBlock(
                                        call,
                                        db,
                                        reply,
                                        ListEnds.parse(call, 3),
                                        ListEnds.parse(call, 4),
                                        "LMOVE")),
                declareMove("brpoplpush", 4, "2.2.0")
                        .summary(
                                "Moves an element like RPOPLPUSH, blocking while the source is empty.")
                        .syntax(KEYS + TIMEOUT)
                        .deprecated("6.2.0", "`BLMOVE` with `RIGHT LEFT`")
                        .flags(BLOCKING)
                        .handler((call, db, reply) ->
                                moveOrBlock(call, db, reply, End.RIGHT, End.LEFT, "RPOPLPUSH")));
    }

    static CommandBuilder declareMove(String name, int arity, String since) {
        return declareCommand(name, arity, since)
                .flags(WRITE, DENYOOM)
                .key(1, RW, ACCESS, DELETE)
                .key(2, RW, INSERT);
    }

    private static void moveOrReplyNull(Call call, Db db, Reply reply, End from, End to) {
        if (!tryMove(call, db, reply, from, to)) {
            reply.nullValue();
        }
    }

    private static void moveOrBlock(
            Call call, Db db, Reply reply, End from, End to, String propagatedCommand) {
        int timeoutIndex = call.count() - 1;
        long timeoutMillis = Timeouts.fromSeconds(call, timeoutIndex, db.now());
        if (tryMove(call, db, reply, from, to)) {
            call.propagate(propagatedCommand).add(call, 1, timeoutIndex);
        } else if (call.canBlock()) {
            call.block(Type.LIST, 1, 1, timeoutMillis);
        } else {
            reply.nullValue();
        }
    }

    /** Returns false, without a reply, if the source is missing. */
    private static boolean tryMove(Call call, Db db, Reply reply, End from, End to) {
        try (var source = db.forWrite(call.arg(1), Type.LIST)) {
            if (!source.exists()) {
                return false;
            }
            try (var destination = db.forWrite(call.arg(2), Type.LIST)) {
                reply.bulk(source.peek(from));
                source.transfer(from, destination, to);
                destination.announce(ListEnds.getPushEvent(to));
            }
            source.announce(ListEnds.getPopEvent(from));
            return true;
        }
    }
}
