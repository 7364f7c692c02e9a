package dev.aerie.redis.scripting;

import dev.aerie.lua.LuaFunction;
import dev.aerie.lua.state.LuaState;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Flag;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A compiled EVAL script or function.
 *
 * @param name a script's SHA-1, or a function's name
 * @param flags null for a script without a shebang line, whose commands are checked one by one
 *     instead
 */
record Script(
        Kind kind, String name, LuaState lua, LuaFunction body, @Nullable Set<ScriptFlag> flags) {
    /** Named for the command that kills it. */
    enum Kind {
        SCRIPT,
        FUNCTION;

        private final String busy =
                "BUSY Redis is busy running a script. You can only call "
                        + name()
                        + " KILL or SHUTDOWN NOSAVE.";

        /** The error for other clients while a script of this kind exceeds the busy threshold. */
        String busyError() {
            return busy;
        }
    }

    boolean declares(ScriptFlag flag) {
        return flags != null && flags.contains(flag);
    }

    /** Whether a call of the command has the flag, given the flags of the script that it runs. */
    static boolean callHasFlag(Command command, @Nullable Set<ScriptFlag> flags, Flag flag) {
        if (flags == null) {
            return flag != Flag.STALE && command.has(flag);
        }
        boolean writes = !flags.contains(ScriptFlag.NO_WRITES);
        return switch (flag) {
            case WRITE -> writes;
            case DENYOOM -> writes && !flags.contains(ScriptFlag.ALLOW_OOM);
            case STALE -> flags.contains(ScriptFlag.ALLOW_STALE);
            case MAY_REPLICATE -> false;
            default -> command.has(flag);
        };
    }
}
