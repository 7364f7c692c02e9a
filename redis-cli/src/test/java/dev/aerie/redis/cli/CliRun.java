package dev.aerie.redis.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;

/** The result of one run of aerie-cli in this JVM. Its streams have one character for each byte. */
record CliRun(int status, String out, String err) {
    /** {@code arguments} are separated by spaces. */
    static CliRun run(String arguments, String input) {
        return run(arguments, input, false, Map.of());
    }

    static CliRun run(
            String arguments,
            String input,
            boolean writesToTerminal,
            Map<String, String> variables) {
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        int status =
                Main.run(
                        List.of(arguments.strip().split(" +", -1)),
                        new Main.Environment(
                                new ByteArrayInputStream(input.getBytes(ISO_8859_1)),
                                out,
                                new PrintStream(err, true, ISO_8859_1),
                                false,
                                writesToTerminal,
                                variables));
        return new CliRun(status, out.toString(ISO_8859_1), err.toString(ISO_8859_1));
    }

    static CliRun succeeded(String out) {
        return new CliRun(0, out, "");
    }
}
