package dev.aerie.redis.commands.key;

import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Registrar;

/** Registers the generic commands, which accept keys of any type. */
public final class KeyFamily {
    static final String NONDETERMINISTIC = "nondeterministic_output";

    private KeyFamily() {}

    public static void install(Registrar registrar) {
        ExistenceCommands.install(registrar);
        KeyTransferCommands.install(registrar);
        KeyspaceCommands.install(registrar);
        KeyExpiryCommands.install(registrar);
        ObjectCommands.install(registrar);
    }

    static CommandBuilder declareCommand(String name, int arity, String since) {
        return Command.named(name)
                .arity(arity)
                .since(since)
                .acl(Category.KEYSPACE)
                .complexity("O(1)");
    }
}
