package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.syntax.ArgumentCursor;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Doubles;
import dev.aerie.redis.api.bytes.Longs;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@code name value} arguments of one clause of FT.HYBRID. Names are in upper case. */
record OptionPairs(Map<String, Bytes> valuesByName) {
    /** Parses all of {@code arguments}, whose names must be among {@code knownNames}. */
    static OptionPairs parse(ArgumentCursor arguments, String clause, String... knownNames) {
        if (arguments.getRemainingCount() % 2 != 0) {
            throw SearchError.PARSE_ARGS.create(
                    clause
                            + " expects pairs of key value arguments, argument count must be an even number");
        }
        var values = new HashMap<String, Bytes>();
        while (arguments.hasNext()) {
            Bytes argument = arguments.nextBytes(clause);
            String name =
                    Arrays.stream(knownNames)
                            .filter(argument::is)
                            .findAny()
                            .orElseThrow(() ->
                                    SearchError.ARG_UNRECOGNIZED.create(
                                            "Unknown argument `%.128s` in %s"
                                                    .formatted(argument.toLatin1(), clause)));
            if (values.put(name, arguments.nextBytes(name)) != null) {
                throw SearchError.PARAM_DUP.create("Duplicate " + name + " argument");
            }
        }
        return new OptionPairs(values);
    }

    @Nullable Bytes find(String name) {
        return valuesByName.get(name);
    }

    /** Without a {@code defaultValue}, the option is required. */
    long getPositiveLong(String name, @Nullable Long defaultValue) {
        Bytes text = find(name);
        long number = text == null ? requireDefault(name, defaultValue) : Longs.parse(text);
        if (number < 1) {
            throw SearchError.SYNTAX.create("Invalid " + name + " value");
        }
        return number;
    }

    /** Without a {@code defaultValue}, the option is required. */
    double getDouble(String name, double min, @Nullable Double defaultValue) {
        Bytes text = find(name);
        double number = text == null ? requireDefault(name, defaultValue) : Doubles.parse(text);
        if (!(number >= min)) {
            throw SearchError.SYNTAX.create("Invalid " + name + " value");
        }
        return number;
    }

    private static <T> T requireDefault(String name, @Nullable T defaultValue) {
        if (defaultValue == null) {
            throw SearchError.PARSE_ARGS.create("Missing required argument " + name);
        }
        return defaultValue;
    }
}
