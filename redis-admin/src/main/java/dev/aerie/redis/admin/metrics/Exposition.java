package dev.aerie.redis.admin.metrics;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/** Builds a page in Prometheus's text format, in which a metric's samples must be adjacent. */
final class Exposition {
    enum Kind {
        GAUGE,
        COUNTER,
        SUMMARY
    }

    private record Family(Kind kind, Map<String, Double> valuesBySeries) {}

    private static final double MAX_EXACT_INTEGER = 0x1p53;

    private final Map<String, Family> families = new TreeMap<>();

    /** Adds a sample, unless {@code value} is NaN. {@code labels} alternates names and values. */
    void add(Kind kind, String name, double value, String... labels) {
        addWithSuffix(kind, name, "", value, labels);
    }

    /** As {@link #add}, for the {@code _sum} or {@code _count} of a summary. */
    void addWithSuffix(Kind kind, String name, String suffix, double value, String... labels) {
        if (Double.isNaN(value)) {
            return;
        }
        var joined = new StringJoiner(",", "{", "}").setEmptyValue("");
        for (int i = 0; i < labels.length; i += 2) {
            joined.add(labels[i] + "=\"" + escapeLabel(labels[i + 1]) + "\"");
        }
        families.computeIfAbsent(name, _ -> new Family(kind, new LinkedHashMap<>()))
                .valuesBySeries
                .put(name + suffix + joined, value);
    }

    String format() {
        var text = new StringBuilder();
        families.forEach((name, family) -> {
            text.append("# TYPE ").append(name).append(' ');
            text.append(family.kind.name().toLowerCase(Locale.ROOT)).append('\n');
            family.valuesBySeries.forEach((series, value) ->
                    text.append(series).append(' ').append(formatValue(value)).append('\n'));
        });
        return text.toString();
    }

    private static String formatValue(double value) {
        return value == Math.rint(value) && Math.abs(value) <= MAX_EXACT_INTEGER
                ? Long.toString((long) value)
                : Double.toString(value);
    }

    private static String escapeLabel(String value) {
        return value.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
    }
}
