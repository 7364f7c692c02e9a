package dev.aerie.modules.json;

import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Generates JSON text without whitespace. */
final class Documents {
    private Documents() {}

    static String createArray(int size, IntFunction<String> element) {
        return IntStream.range(0, size)
                .mapToObj(element)
                .collect(Collectors.joining(",", "[", "]"));
    }

    /** Returns an object whose names are {@code key0} and so on. */
    static String createObject(int size, IntFunction<String> value) {
        return IntStream.range(0, size)
                .mapToObj(i -> "\"key" + i + "\":" + value.apply(i))
                .collect(Collectors.joining(",", "{", "}"));
    }

    static String createRecord(int index) {
        return "{\"id\":%1$d,\"name\":\"user %1$d\",\"active\":true,\"score\":%1$d.25,\"tags\":[\"a\\n\",\"b\"]}"
                .formatted(index);
    }

    static String createNestedArrays(int depth) {
        return "[".repeat(depth) + "]".repeat(depth);
    }
}
