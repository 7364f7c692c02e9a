package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.checkEqual;

import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaFunction;
import dev.aerie.lua.Values;
import dev.aerie.lua.state.LuaState;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A chunk fails only with a Lua error, and gives the same when interpreted and when compiled. */
final class LuaSourceTarget implements Target {
    private static final int INTERPRETED = Integer.MAX_VALUE;

    /**
     * Thresholds that compile everything at once, and that cause on-stack replacement in a loop.
     */
    private static final List<Integer> COMPILED = List.of(0, 4);

    /** What shows the heap or the depth of the stack. */
    private static final Pattern UNREPEATABLE = Pattern.compile("collectgarbage|gcinfo|overflow");

    private final InstructionLimit limit = new InstructionLimit();

    @Override
    public List<byte[]> seeds() throws IOException {
        List<byte[]> seeds = new ArrayList<>();
        for (String file : List.of("language.cases", "errors.cases", "libraries.cases")) {
            Inputs.lines(file).stream()
                    .filter(line -> !line.startsWith("--"))
                    .forEach(line -> seeds.add(Inputs.bytes(line)));
        }
        return seeds;
    }

    @Override
    public boolean runsPrograms() {
        return true;
    }

    @Override
    public boolean run(byte[] input) {
        String source = Inputs.text(input);
        limit.reset();
        String expected;
        try {
            expected = runChunk(source, INTERPRETED);
        } catch (LuaError _) {
            return false;
        }
        for (int compileThreshold : COMPILED) {
            String actual = runChunk(source, compileThreshold);
            if (!limit.wasChecked()
                    && !expected.equals(actual)
                    && !UNREPEATABLE.matcher(source + expected + actual).find()
                    && Stream.generate(() -> runChunk(source, INTERPRETED))
                            .limit(20)
                            .allMatch(expected::equals)) {
                checkEqual(
                        expected,
                        actual,
                        "Compiling at threshold " + compileThreshold + " changes the outcome");
            }
        }
        return true;
    }

    /** Throws if the source does not compile. */
    private String runChunk(String source, int compileThreshold) {
        LuaState lua = limit.newState(compileThreshold);
        LuaFunction chunk = lua.load(source, "=fuzz");
        String text;
        try {
            text =
                    Arrays.stream(Values.appendResults(Values.NONE, lua.run(chunk)))
                            .map(Values::toDisplayString)
                            .toList()
                            .toString();
        } catch (LuaError error) {
            text = "error: " + error.getMessage();
        }
        return text;
    }
}
