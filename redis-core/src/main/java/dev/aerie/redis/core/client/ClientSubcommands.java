package dev.aerie.redis.core.client;

import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.InternalFlag;

/** Declares CLIENT, to which several features add subcommands. */
public final class ClientSubcommands {
    private ClientSubcommands() {}

    /** Adds the container, which must precede its subcommands. */
    public static void addContainer(CommandTable commands) {
        commands.add(
                Command.named("client")
                        .since("2.4.0")
                        .group("connection")
                        .summary("Inspects and controls connections.")
                        .container(),
                InternalFlag.KEEPS_CACHING_CHOICE);
    }

    /** Starts the declaration of the subcommand {@code name}. */
    public static CommandBuilder declare(String name, int arity, String since) {
        return Command.named("client|" + name)
                .arity(arity)
                .since(since)
                .flags(Flag.NOSCRIPT, Flag.LOADING, Flag.STALE)
                .acl(Category.CONNECTION);
    }
}
