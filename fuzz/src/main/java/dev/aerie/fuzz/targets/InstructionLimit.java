package dev.aerie.fuzz.targets;

import dev.aerie.lua.ExecutionMonitor;
import dev.aerie.lua.LuaError;
import dev.aerie.lua.library.StandardLibraries;
import dev.aerie.lua.state.LuaState;

/** Ends a Lua run after a fixed amount of work. */
final class InstructionLimit implements ExecutionMonitor {
    private static final int MAX_CHECKS = 3;

    private int checks;

    LuaState newState(int compileThreshold) {
        var lua = new LuaState(this, compileThreshold);
        StandardLibraries.install(lua, () -> 0);
        StandardLibraries.freeze(lua);
        return lua;
    }

    void reset() {
        checks = 0;
    }

    /** Whether the run was long enough that a limit may have shaped its outcome. */
    boolean wasChecked() {
        return checks > 0;
    }

    @Override
    public void checkInterrupt() {
        if (++checks > MAX_CHECKS) {
            throw LuaError.fatal("too long");
        }
    }

    @Override
    public long getMemoryLimitBytes() {
        return 8 << 20;
    }
}
