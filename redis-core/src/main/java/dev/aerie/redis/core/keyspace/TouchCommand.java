package dev.aerie.redis.core.keyspace;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.InternalFlag;

/** TOUCH. It is not with the other key commands because it overrides CLIENT NO-TOUCH. */
final class TouchCommand {
    private TouchCommand() {}

    static void register(CommandTable commands) {
        commands.add(
                Command.named("touch")
                        .arity(-2)
                        .since("3.2.1")
                        .summary(
                                "Updates the access time of keys, and returns the number that exist.")
                        .syntax("key...")
                        .complexity("O(N) for N keys")
                        .flags(Flag.READONLY, Flag.FAST)
                        .acl(Category.KEYSPACE)
                        .keys(1, -1, 1, KeyFlag.RO)
                        .tips("request_policy:multi_shard", "response_policy:agg_sum")
                        .handler(TouchCommand::touchKeys),
                InternalFlag.ALWAYS_TOUCHES);
    }

    private static void touchKeys(Call call, Db db, Reply reply) {
        int existingCount = 0;
        for (int i = 1; i < call.count(); i++) {
            try (var value = db.forRead(call.arg(i), Type.ANY)) {
                existingCount += value.exists() ? 1 : 0;
            }
        }
        reply.integer(existingCount);
    }
}
