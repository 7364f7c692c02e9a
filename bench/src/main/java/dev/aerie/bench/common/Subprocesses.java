package dev.aerie.bench.common;

import java.io.IOException;

/** Runs external programs synchronously. */
public final class Subprocesses {
    private Subprocesses() {}

    /** Returns the standard output of {@code command}, and throws if its exit code is not 0. */
    public static String runForOutput(String... command) throws IOException {
        Process process =
                new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        try (var reader = process.inputReader()) {
            String stdout = reader.readAllAsString().strip();
            int exitCode = process.onExit().join().exitValue();
            if (exitCode != 0) {
                throw new BenchException(
                        String.join(" ", command) + " failed with exit code " + exitCode);
            }
            return stdout;
        }
    }
}
