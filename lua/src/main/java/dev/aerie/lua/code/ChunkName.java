package dev.aerie.lua.code;

import dev.aerie.lua.text.CStrings;

/**
 * The name of a chunk: {@code @file}, {@code =name}, or its source text. Error messages abbreviate
 * it.
 */
public record ChunkName(String source) {
    private static final int SYNTAX_ERROR_WIDTH = 80;
    private static final int RUN_TIME_ERROR_WIDTH = 60;

    public String formatSyntaxError(int line, String message) {
        return abbreviate(SYNTAX_ERROR_WIDTH) + ":" + line + ": " + message;
    }

    /** Returns the "name:line: " prefix of a runtime error message. */
    public String formatPosition(int line) {
        return abbreviate(RUN_TIME_ERROR_WIDTH) + ":" + line + ": ";
    }

    private String abbreviate(int width) {
        String name = CStrings.truncateAtNul(source);
        if (name.startsWith("=")) {
            return name.substring(1, Math.min(name.length(), width));
        }
        if (name.startsWith("@")) {
            int maxPathLength = width - 8;
            return name.length() - 1 <= maxPathLength
                    ? name.substring(1)
                    : "..." + name.substring(name.length() - maxPathLength);
        }
        String firstLine = name.lines().findFirst().orElse("");
        String prefix = firstLine.substring(0, Math.min(firstLine.length(), width - 17));
        return "[string \"" + prefix + (prefix.length() < name.length() ? "..." : "") + "\"]";
    }
}
