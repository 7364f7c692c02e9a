package dev.aerie.modules.search.syntax;

import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Flag;

/** What the declarations of the FT commands share. */
public final class SearchCommands {
    private SearchCommands() {}

    public static CommandBuilder declare(String name, int arity, String since, String summary) {
        return Command.named(name).arity(arity).since(since).group("search").summary(summary);
    }

    /** Declares a read that names no key, so that no invalidation would follow a cached reply. */
    public static CommandBuilder declareQuery(
            String name, int arity, String since, String summary) {
        return declare(name, arity, since, summary).flags(Flag.READONLY).tips("dont_cache");
    }
}
