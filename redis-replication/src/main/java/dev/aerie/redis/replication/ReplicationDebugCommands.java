package dev.aerie.redis.replication;

import dev.aerie.redis.core.command.DebugSubcommands;
import dev.aerie.redis.core.propagation.CommandBuffer;
import dev.aerie.redis.replication.history.ReplicationHistory;
import dev.aerie.redis.replication.primary.ReplicationFeed;

/** DEBUG CHANGE-REPL-ID and DEBUG REPLICATE. */
final class ReplicationDebugCommands {
    private ReplicationDebugCommands() {}

    static void register(DebugSubcommands debug, ReplicationHistory history, ReplicationFeed feed) {
        debug.add(
                "CHANGE-REPL-ID",
                2,
                "Changes the replication id, which prevents partial resynchronization.",
                (_, _, reply) -> {
                    history.resetId(ReplicationHistory.generateId());
                    reply.ok();
                });
        debug.add(
                "REPLICATE command [argument...]",
                -3,
                "Sends a command to the replicas without running it.",
                (call, _, reply) -> {
                    var command = new CommandBuffer();
                    command.begin(call.arg(2).toString());
                    for (int i = 3; i < call.count(); i++) {
                        command.add(call.arg(i));
                    }
                    feed.appendCommands(command);
                    reply.ok();
                });
    }
}
