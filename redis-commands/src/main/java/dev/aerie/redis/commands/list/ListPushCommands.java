package dev.aerie.redis.commands.list;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.INSERT;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.commands.list.ListFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.ListValue.End;
import dev.aerie.redis.api.value.Type;

/** LPUSH, RPUSH, LPUSHX and RPUSHX. */
final class ListPushCommands {
    private ListPushCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                declarePush("lpush", "1.0.0", End.LEFT)
                        .summary("Inserts elements at the head of a list, creating it if needed.")
                        .handler((call, db, reply) -> push(call, db, reply, End.LEFT, true)),
                declarePush("rpush", "1.0.0", End.RIGHT)
                        .summary("Inserts elements at the tail of a list, creating it if needed.")
                        .handler((call, db, reply) -> push(call, db, reply, End.RIGHT, true)),
                declarePush("lpushx", "2.2.0", End.LEFT)
                        .summary("Inserts elements at the head of a list only if it exists.")
                        .handler((call, db, reply) -> push(call, db, reply, End.LEFT, false)),
                declarePush("rpushx", "2.2.0", End.RIGHT)
                        .summary("Inserts elements at the tail of a list only if it exists.")
                        .handler((call, db, reply) -> push(call, db, reply, End.RIGHT, false)));
    }

    private static CommandBuilder declarePush(String name, String since, End end) {
        return declareCommand(name, -3, since)
                .syntax("key element...")
                .complexity("O(N) for N elements added")
                .flags(WRITE, DENYOOM, FAST)
                .key(1, RW, INSERT)
                .member(2)
                .notifies(ListEnds.getPushEvent(end));
    }

    private static void push(Call call, Db db, Reply reply, End end, boolean creates) {
        try (var list = db.forWrite(call.arg(1), Type.LIST)) {
            if (creates || list.exists()) {
                for (int i = 2; i < call.count(); i++) {
                    list.push(end, call.arg(i));
                }
            }
            reply.integer(list.size());
        }
    }
}
