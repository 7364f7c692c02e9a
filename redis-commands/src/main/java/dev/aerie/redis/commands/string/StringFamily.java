package dev.aerie.redis.commands.string;

import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Registrar;

/** Registers the string commands. */
public final class StringFamily {
    private StringFamily() {}

    public static void install(Registrar registrar) {
        GetCommands.install(registrar);
        new StringSetCommands().install(registrar);
        new MultiSetCommands().install(registrar);
        StringCompareCommands.install(registrar);
        StringCounterCommands.install(registrar);
        new IncrexCommand().install(registrar);
        StringRangeCommands.install(registrar);
        LcsCommand.install(registrar);
    }

    static CommandBuilder declareCommand(String name, int arity, String since) {
        return Command.named(name)
                .arity(arity)
                .since(since)
                .acl(Category.STRING)
                .complexity("O(1)");
    }
}
