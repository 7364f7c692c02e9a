package dev.aerie.redis.commands.list;

import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Registrar;

/** Registers the list commands. */
public final class ListFamily {
    private ListFamily() {}

    public static void install(Registrar registrar) {
        ListPushCommands.install(registrar);
        ListPopCommands.install(registrar);
        ListMoveCommands.install(registrar);
        new ListMultiMoveCommands().install(registrar);
        ListReadCommands.install(registrar);
        ListEditCommands.install(registrar);
    }

    static CommandBuilder declareCommand(String name, int arity, String since) {
        return Command.named(name).arity(arity).since(since).acl(Category.LIST).complexity("O(1)");
    }
}
