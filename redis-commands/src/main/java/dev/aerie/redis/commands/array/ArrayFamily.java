package dev.aerie.redis.commands.array;

import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.Registrar;

/** Registers the array commands. */
public final class ArrayFamily {
    private ArrayFamily() {}

    public static void install(Registrar registrar) {
        ArrayReadCommands.install(registrar);
        ArrayWriteCommands.install(registrar);
        ArrayRingCommands.install(registrar);
        new ArgrepCommand().install(registrar);
        new AropCommand().install(registrar);
        ArinfoCommand.install(registrar);
    }

    static CommandBuilder declareRead(String name, int arity) {
        return declareCommand(name, arity).flags(Flag.READONLY).key(1, KeyFlag.RO, KeyFlag.ACCESS);
    }

    /** Declares a command whose keyspace event has its name. */
    static CommandBuilder declareWrite(String name, int arity, KeyFlag effect) {
        return declareCommand(name, arity)
                .flags(Flag.WRITE)
                .key(1, KeyFlag.RW, effect)
                .notifies(new KeyEvent(KeyEvent.Group.ARRAY, name));
    }

    private static CommandBuilder declareCommand(String name, int arity) {
        return Command.named(name).arity(arity).since("8.8.0").acl(Category.ARRAY);
    }
}
