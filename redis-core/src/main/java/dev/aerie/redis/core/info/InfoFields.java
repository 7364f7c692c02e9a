package dev.aerie.redis.core.info;

import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Collects one section of INFO. A field that is added again replaces the earlier one. */
public final class InfoFields {
    private static final String UNITS = "KMGTP";
    private static final double MAX_SCALED_VALUE = 1e13;

    private final InfoSection section;

    /** The values of the fields that the section orders, by their index there. */
    private final @Nullable String[] orderedValues;

    private final Map<String, String> otherValues = new LinkedHashMap<>();

    private final StringBuilder repeatedLines = new StringBuilder();

    InfoFields(InfoSection section) {
        this.section = section;
        orderedValues = new String[section.fieldOrder().size()];
    }

    /** Line breaks, and colons in the name, become underscores, as readers split on them. */
    public InfoFields add(String name, String value) {
        return put(name, replaceLineBreaks(value));
    }

    public InfoFields add(String name, long value) {
        return put(name, Long.toString(value));
    }

    private InfoFields put(String name, String value) {
        Integer index = section.fieldIndexes().get(name);
        if (index != null) {
            orderedValues[index] = value;
        } else {
            otherValues.put(replaceLineBreaks(name).replace(':', '_'), value);
        }
        return this;
    }

    /** Adds a line at the end, whatever lines of that name there are. */
    public void addRepeated(String name, String value) {
        writeField(repeatedLines, name, replaceLineBreaks(value));
    }

    /** Adds the number with two decimals. */
    public InfoFields add(String name, double value) {
        return put(name, formatTwoDecimals(value));
    }

    /**
     * As the format {@code %.2f}, but many times faster. Near a tie the last digit can differ by
     * one, and a negative value that rounds to zero has no sign.
     */
    public static String formatTwoDecimals(double value) {
        return Math.abs(value) < MAX_SCALED_VALUE
                ? BigDecimal.valueOf(Math.round(value * 100), 2).toString()
                : String.format(Locale.ROOT, "%.2f", value);
    }

    /** Adds the amount, and {@code name_human} with a unit. */
    public InfoFields addBytes(String name, long bytes) {
        return add(name, bytes).add(name + "_human", formatHumanBytes(bytes));
    }

    /** Writes the fields that the section orders, then the others as they came. */
    void writeTo(StringBuilder text) {
        for (int i = 0; i < orderedValues.length; i++) {
            String value = orderedValues[i];
            if (value != null) {
                writeField(text, section.fieldOrder().get(i), value);
            }
        }
        otherValues.forEach((name, value) -> writeField(text, name, value));
        text.append(repeatedLines);
    }

    private static void writeField(StringBuilder text, String name, String value) {
        text.append(name).append(':').append(value).append("\r\n");
    }

    private static String replaceLineBreaks(String text) {
        return text.replace('\r', '_').replace('\n', '_');
    }

    private static String formatHumanBytes(long bytes) {
        int power = (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes)) / 10;
        if (power == 0 || power > UNITS.length()) {
            return bytes + "B";
        }
        double amount = (double) bytes / (1L << (10 * power));
        return formatTwoDecimals(amount) + UNITS.charAt(power - 1);
    }
}
