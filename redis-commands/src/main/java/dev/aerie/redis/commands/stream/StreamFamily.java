package dev.aerie.redis.commands.stream;

import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Registrar;

/** Registers the stream commands. */
public final class StreamFamily {
    private StreamFamily() {}

    public static void install(Registrar registrar) {
        var formatter = new StreamFormatter();
        new StreamAddCommands(formatter).install(registrar);
        new StreamRangeCommands(formatter).install(registrar);
        new StreamDeleteCommands(formatter).install(registrar);
        new StreamReadCommands(formatter).install(registrar);
        new StreamGroupCommands().install(registrar);
        new StreamPendingCommands(formatter).install(registrar);
        new StreamClaimCommands(formatter).install(registrar);
        new XnackCommand().install(registrar);
        new IdempotenceCommands().install(registrar);
        new StreamInfoCommands(formatter).install(registrar);
    }

    static CommandBuilder declareCommand(String name, int arity, String since) {
        return Command.named(name)
                .arity(arity)
                .since(since)
                .acl(Category.STREAM)
                .complexity("O(1)");
    }
}
