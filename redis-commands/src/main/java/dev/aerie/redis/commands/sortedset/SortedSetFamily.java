package dev.aerie.redis.commands.sortedset;

import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Registrar;

/** Registers the sorted set commands. */
public final class SortedSetFamily {
    /** The complexity of a command that searches N members and then processes M of them. */
    static final String RANGE_COMPLEXITY = "O(log(N)+M)";

    private SortedSetFamily() {}

    public static void install(Registrar registrar) {
        new ZaddCommands().install(registrar);
        ZsetMemberCommands.install(registrar);
        new ZsetRangeCommands().install(registrar);
        new ZsetRemoveCommands().install(registrar);
        ZsetPopCommands.install(registrar);
        new ZsetMoveCommands().install(registrar);
        new ZmovememberCommand().install(registrar);
        ZsetOperationCommands.install(registrar);
        ZsetIterationCommands.install(registrar);
    }

    static CommandBuilder declareCommand(String name, int arity, String since) {
        return Command.named(name).arity(arity).since(since).acl(Category.SORTEDSET);
    }
}
