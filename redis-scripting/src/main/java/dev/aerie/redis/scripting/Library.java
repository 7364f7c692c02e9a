package dev.aerie.redis.scripting;

import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A library of functions, created by FUNCTION LOAD.
 *
 * @param functions by their names in lower case
 */
record Library(
        String name, String source, Map<String, RegisteredFunction> functions, long codeBytes) {
    record RegisteredFunction(Script script, @Nullable String description) {}

    /** Function names are case-insensitive. */
    static String normalizeName(String functionName) {
        return functionName.toLowerCase(Locale.ROOT);
    }
}
