package dev.aerie.fuzz.targets;

import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaFunction;
import dev.aerie.lua.Values;
import dev.aerie.lua.state.LuaState;
import java.io.IOException;
import java.util.List;

/**
 * Hands the input's parts to the function of this name in {@code libraries.lua}, which returns
 * whether they were accepted. It catches what may fail, so any other error is a finding.
 */
final class LuaLibraryTarget implements Target {
    private final InstructionLimit limit = new InstructionLimit();
    private final LuaState lua = limit.newState(Integer.MAX_VALUE);
    private final String name;
    private final LuaFunction driver;

    LuaLibraryTarget(String name) throws IOException {
        this.name = name;
        String source = Inputs.resource("/libraries.lua");
        driver = (LuaFunction) lua.run(lua.load(source, "=libraries"), name);
    }

    @Override
    public List<byte[]> seeds() throws IOException {
        return Inputs.seeds(name);
    }

    @Override
    public boolean run(byte[] input) {
        limit.reset();
        try {
            return Values.isTruthy(
                    Values.getFirstResult(
                            lua.run(
                                    driver,
                                    Inputs.split(input, 3).stream().map(Inputs::text).toArray())));
        } catch (LuaError error) {
            if (limit.wasChecked()) {
                return false;
            }
            throw error;
        }
    }
}
