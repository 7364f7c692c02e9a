package dev.aerie.redis.commands.key;

import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.DELETE;
import static dev.aerie.redis.api.KeyFlag.RM;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.commands.key.KeyFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.Type;

/** DEL, UNLINK, EXISTS and TYPE. */
final class ExistenceCommands {
    private ExistenceCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                declareMultiKeyCommand("del", "1.0.0")
                        .summary("Deletes keys, and returns the number deleted.")
                        .flags(WRITE)
                        .keys(1, -1, 1, RM, DELETE)
                        .notifies(KeyEvent.DEL)
                        .handler(ExistenceCommands::deleteKeys),
                declareMultiKeyCommand("unlink", "4.0.0")
                        .summary("Deletes keys like DEL; both free large values incrementally.")
                        .flags(WRITE, FAST)
                        .keys(1, -1, 1, RM, DELETE)
                        .notifies(KeyEvent.DEL)
                        .handler(ExistenceCommands::deleteKeys),
                declareMultiKeyCommand("exists", "1.0.0")
                        .summary("Returns the number of the given keys that exist.")
                        .flags(READONLY, FAST)
                        .keys(1, -1, 1, RO)
                        .handler(ExistenceCommands::countExistingKeys),
                declareCommand("type", 2, "1.0.0")
                        .summary("Returns the type name of a key's value.")
                        .syntax("key")
                        .flags(READONLY, FAST)
                        .key(1, RO)
                        .handler(ExistenceCommands::type));
    }

    private static CommandBuilder declareMultiKeyCommand(String name, String since) {
        return declareCommand(name, -2, since)
                .syntax("key...")
                .complexity("O(N) for N keys")
                .tips("request_policy:multi_shard", "response_policy:agg_sum");
    }

    private static void deleteKeys(Call call, Db db, Reply reply) {
        int deleted = 0;
        for (int i = 1; i < call.count(); i++) {
            try (var value = db.forOverwrite(call.arg(i), Type.ANY)) {
                deleted += value.delete() ? 1 : 0;
            }
        }
        reply.integer(deleted);
    }

    private static void countExistingKeys(Call call, Db db, Reply reply) {
        int found = 0;
        for (int i = 1; i < call.count(); i++) {
            try (var value = db.peek(call.arg(i))) {
                found += value.exists() ? 1 : 0;
            }
        }
        reply.integer(found);
    }

    private static void type(Call call, Db db, Reply reply) {
        try (var value = db.peek(call.arg(1))) {
            reply.status(value.type().name());
        }
    }
}
