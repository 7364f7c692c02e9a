package dev.aerie.redis.commands.bitmap;

import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Registrar;

/** Registers the bitmap commands, which address a string or a compressed bitmap as bits. */
public final class BitmapFamily {
    private BitmapFamily() {}

    public static void install(Registrar registrar) {
        var keys = new BitmapKeys(registrar.settings());
        new BitCommands(keys).install(registrar);
        new BitRangeCommands(keys).install(registrar);
        new BitopCommand(keys).install(registrar);
        new BitfieldCommands(keys).install(registrar);
    }

    static CommandBuilder declareCommand(String name, int arity, String since) {
        return Command.named(name).arity(arity).since(since).acl(Category.BITMAP);
    }

    /** Declares a command that only a primary or the AOF sends. */
    static CommandBuilder declareInternalCommand(String name, int arity) {
        return declareCommand(name, arity, "8.12.0")
                .flags(Flag.WRITE, Flag.DENYOOM, Flag.NOSCRIPT, Flag.INTERNAL);
    }
}
