package dev.aerie.redis.scripting;

import static dev.aerie.redis.api.Flag.NOSCRIPT;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyFlag;

/** Shared parts of the declarations of the scripting commands. */
final class ScriptDeclarations {
    private ScriptDeclarations() {}

    static CommandBuilder command(String name, int arity, String since) {
        return Command.named(name)
                .arity(arity)
                .since(since)
                .flags(NOSCRIPT)
                .acl(Category.SCRIPTING);
    }

    /** Declares a command that runs a script, which may write. */
    static CommandBuilder declareScriptCommand(String name, String since, String firstArgument) {
        return declareRunner(name, since, firstArgument)
                .flags(Flag.MAY_REPLICATE)
                .countedKeys(2, KeyFlag.RW, KeyFlag.ACCESS, KeyFlag.UPDATE);
    }

    /** Declares a command that runs a script, which must not write. */
    static CommandBuilder declareReadOnlyScriptCommand(
            String name, String since, String firstArgument) {
        return declareRunner(name, since, firstArgument)
                .flags(Flag.READONLY)
                .countedKeys(2, KeyFlag.RO, KeyFlag.ACCESS);
    }

    private static CommandBuilder declareRunner(String name, String since, String firstArgument) {
        return command(name, -3, since)
                .syntax(firstArgument + " numkeys:integer [key...] [arg...]")
                .flags(Flag.STALE, Flag.SKIP_MONITOR, Flag.NO_MANDATORY_KEYS);
    }

    /** Checks the number of keys that such a command was given. */
    static int checkKeyCount(Call call, long keyCount) {
        if (keyCount > call.count() - ScriptRunner.FIRST_KEY) {
            throw Errors.of("Number of keys can't be greater than number of args");
        }
        if (keyCount < 0) {
            throw Errors.of("Number of keys can't be negative");
        }
        return (int) keyCount;
    }

    /** Whether a FLUSH subcommand's options are valid. SYNC and ASYNC are equivalent here. */
    static boolean hasValidFlushMode(Call call) {
        return call.count() == 2
                || (call.count() == 3 && (call.is(2, "SYNC") || call.is(2, "ASYNC")));
    }
}
