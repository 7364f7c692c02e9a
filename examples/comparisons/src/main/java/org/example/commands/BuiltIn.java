package org.example.commands;

import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;

/** Adds THROTTLE's handler as a built-in command, through Aerie's internals. */
public final class BuiltIn implements Subsystem {
    public static final String NAME = "BUILT-IN";

    @Override
    public void install(ServiceRegistry services) {
        services.get(CommandTable.class).add(copyThrottle(NAME));
    }

    static Command copyThrottle(String name) {
        Command original = Throttle.COMMAND;
        return Command.named(name)
                .arity(original.arity())
                .flags(original.flags().toArray(Flag[]::new))
                .keys(original.keySpecs().getFirst())
                .notifies(original.event())
                .handler(original.handler());
    }
}
