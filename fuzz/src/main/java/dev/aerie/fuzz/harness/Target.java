package dev.aerie.fuzz.harness;

import java.io.IOException;
import java.util.List;

/** One parser, and what must hold of whatever it accepts. Any exception is a finding. */
public interface Target {
    /** Inputs to start from, of which the parser accepts some. */
    List<byte[]> seeds() throws IOException;

    /** Returns whether the input was accepted, as opposed to cleanly rejected. */
    boolean run(byte[] input) throws IOException;

    /** Whether an input is a program, which may make much garbage within its limits. */
    default boolean runsPrograms() {
        return false;
    }

    static void check(boolean condition, String message) {
        if (!condition) {
            throw new AssertionError(message);
        }
    }

    static void checkEqual(Object expected, Object actual, String message) {
        if (!expected.equals(actual)) {
            throw new AssertionError(
                    "%s%n  expected: %.3000s%n  actual:   %.3000s"
                            .formatted(message, expected, actual));
        }
    }
}
