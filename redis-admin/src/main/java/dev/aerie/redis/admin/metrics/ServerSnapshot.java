package dev.aerie.redis.admin.metrics;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The state of a server at one instant: sections of INFO, and the figures that INFO lacks. */
record ServerSnapshot(String info, List<Gauge> gauges, int databaseCount, boolean servesStaleData) {
    /** {@code labels} has alternating names and values. */
    record Gauge(String name, double value, List<String> labels) {}

    Map<String, String> parseFields() {
        return parsePairs(info.lines(), ':');
    }

    /** Parses a field's value such as {@code keys=1,expires=0}. */
    static Map<String, String> parseParts(String value) {
        return parsePairs(Stream.of(value.split(",", -1)), '=');
    }

    private static Map<String, String> parsePairs(Stream<String> pairs, char separator) {
        Map<String, String> values = new LinkedHashMap<>();
        pairs.forEach(pair -> {
            int index = pair.indexOf(separator);
            if (index > 0) {
                values.putIfAbsent(pair.substring(0, index), pair.substring(index + 1));
            }
        });
        return values;
    }
}
