package dev.aerie.lua;

import dev.aerie.lua.library.StandardLibraries;
import dev.aerie.lua.state.LuaState;
import java.util.Arrays;
import java.util.stream.Collectors;

/** Lua states for tests. */
final class TestStates {
    static final int INTERPRETED = Integer.MAX_VALUE;
    static final int COMPILED = 0;

    /** A threshold at which every loop triggers on-stack replacement in its third iteration. */
    static final int OSR_COMPILED = 4;

    private TestStates() {}

    static LuaState createFrozen(ExecutionMonitor monitor, int compileThreshold) {
        var lua = new LuaState(monitor, compileThreshold);
        StandardLibraries.install(lua, () -> 0);
        StandardLibraries.freeze(lua);
        return lua;
    }

    /**
     * Returns the results or error of {@code source}, with unprintable bytes as decimal codes in
     * angle brackets.
     */
    static String runAndFormat(LuaState lua, String source) {
        String text;
        try {
            Object[] results =
                    Values.appendResults(Values.NONE, lua.run(lua.load(source, "=case")));
            text =
                    Arrays.stream(results)
                            .map(Values::toDisplayString)
                            .collect(Collectors.joining(", "));
        } catch (LuaError error) {
            text = "error: " + error.getMessage();
        }
        return text.chars()
                .mapToObj(c -> c >= ' ' && c <= '~' ? Character.toString(c) : "<" + c + ">")
                .collect(Collectors.joining());
    }
}
