package dev.aerie.redis.commands.hash;

import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.commands.hash.HashFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.value.Type;

/** HGET, HMGET, HEXISTS, HSTRLEN and HLEN. */
final class HashReadCommands {
    private HashReadCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                declareFieldRead("hget", "2.0.0")
                        .summary("Returns the value of a hash field, or null.")
                        .key(1, RO, ACCESS)
                        .handler(HashReadCommands::hget),
                declareFieldRead("hexists", "2.0.0")
                        .summary("Returns 1 if a hash field exists, else 0.")
                        .key(1, RO)
                        .handler(HashReadCommands::hexists),
                declareFieldRead("hstrlen", "3.2.0")
                        .summary("Returns the length in bytes of a hash field's value.")
                        .key(1, RO)
                        .handler(HashReadCommands::hstrlen),
                declareCommand("hmget", -3, "2.0.0")
                        .summary("Returns the values of several hash fields.")
                        .syntax("key field...")
                        .complexity(HashFamily.PER_FIELD_COMPLEXITY)
                        .flags(READONLY, FAST)
                        .key(1, RO, ACCESS)
                        .members(2, 1)
                        .handler(HashReadCommands::hmget),
                declareCommand("hlen", 2, "2.0.0")
                        .summary("Returns the field count of a hash.")
                        .syntax("key")
                        .flags(READONLY, FAST)
                        .key(1, RO)
                        .handler(HashReadCommands::hlen));
    }

    private static CommandBuilder declareFieldRead(String name, String since) {
        return declareCommand(name, 3, since).syntax("key field").flags(READONLY, FAST).member(2);
    }

    private static void hget(Call call, Db db, Reply reply) {
        try (var hash = db.forRead(call.arg(1), Type.HASH)) {
            HashFamily.replyValue(hash, call.arg(2), reply);
        }
    }

    private static void hexists(Call call, Db db, Reply reply) {
        try (var hash = db.forRead(call.arg(1), Type.HASH)) {
            reply.oneIf(hash.get(call.arg(2)) != null);
        }
    }

    private static void hstrlen(Call call, Db db, Reply reply) {
        try (var hash = db.forRead(call.arg(1), Type.HASH)) {
            ByteSource value = hash.get(call.arg(2));
            reply.integer(value == null ? 0 : value.length());
        }
    }

    private static void hmget(Call call, Db db, Reply reply) {
        try (var hash = db.forRead(call.arg(1), Type.HASH)) {
            HashFamily.removeExpired(hash, call, 2, call.count(), 1);
            reply.array(call.count() - 2);
            for (int i = 2; i < call.count(); i++) {
                HashFamily.replyValue(hash, call.arg(i), reply);
            }
        }
    }

    private static void hlen(Call call, Db db, Reply reply) {
        try (var hash = db.forRead(call.arg(1), Type.HASH)) {
            reply.integer(hash.size());
        }
    }
}
