package dev.aerie.modules.search.expression;

import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.CommandException;
import java.time.DayOfWeek;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.SignStyle;
import java.time.format.TextStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalField;
import java.time.temporal.WeekFields;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Converts a pattern of C's {@code strftime} and {@code strptime}, in the C locale. */
final class TimePattern {
    private static final int MAX_PATTERN_BYTES = 256;

    private final DateTimeFormatterBuilder builder =
            new DateTimeFormatterBuilder().parseCaseInsensitive();
    private final boolean isForParsing;

    private TimePattern(boolean isForParsing) {
        this.isForParsing = isForParsing;
    }

    /**
     * Returns the formatter for {@code pattern}, or null if that is empty or too long.
     *
     * @throws CommandException if it has an unknown conversion
     */
    static @Nullable DateTimeFormatter compile(String pattern, boolean isForParsing) {
        if (pattern.isEmpty() || pattern.length() > MAX_PATTERN_BYTES) {
            return null;
        }
        var compiler = new TimePattern(isForParsing);
        compiler.appendPattern(pattern);
        return compiler.builder.toFormatter(Locale.US);
    }

    private void appendPattern(String pattern) {
        for (int i = 0; i < pattern.length(); i++) {
            char character = pattern.charAt(i);
            if (character == '%' && i + 1 < pattern.length()) {
                appendConversion(pattern.charAt(++i));
            } else {
                builder.appendLiteral(character);
            }
        }
    }

    private void appendConversion(char conversion) {
        switch (conversion) {
            case 'Y' ->
                    builder.appendValue(
                            ChronoField.YEAR, 1, isForParsing ? 4 : 9, SignStyle.NORMAL);
            case 'y' -> builder.appendValueReduced(ChronoField.YEAR, 2, 2, 1969);
            case 'G' -> builder.appendValue(IsoFields.WEEK_BASED_YEAR);
            case 'g' -> builder.appendValueReduced(IsoFields.WEEK_BASED_YEAR, 2, 2, 1969);
            case 'V' -> appendNumber(IsoFields.WEEK_OF_WEEK_BASED_YEAR, 2, '0');
            case 'U' -> appendNumber(WeekFields.of(DayOfWeek.SUNDAY, 7).weekOfYear(), 2, '0');
            case 'W' -> appendNumber(WeekFields.of(DayOfWeek.MONDAY, 7).weekOfYear(), 2, '0');
            case 'm' -> appendNumber(ChronoField.MONTH_OF_YEAR, 2, '0');
            case 'd' -> appendNumber(ChronoField.DAY_OF_MONTH, 2, '0');
            case 'e' -> appendNumber(ChronoField.DAY_OF_MONTH, 2, ' ');
            case 'j' -> appendNumber(ChronoField.DAY_OF_YEAR, 3, '0');
            case 'H' -> appendNumber(ChronoField.HOUR_OF_DAY, 2, '0');
            case 'k' -> appendNumber(ChronoField.HOUR_OF_DAY, 2, ' ');
            case 'I' -> appendNumber(ChronoField.CLOCK_HOUR_OF_AMPM, 2, '0');
            case 'l' -> appendNumber(ChronoField.CLOCK_HOUR_OF_AMPM, 2, ' ');
            case 'M' -> appendNumber(ChronoField.MINUTE_OF_HOUR, 2, '0');
            case 'S' -> appendNumber(ChronoField.SECOND_OF_MINUTE, 2, '0');
            case 's' -> builder.appendValue(ChronoField.INSTANT_SECONDS);
            case 'u' -> builder.appendValue(ChronoField.DAY_OF_WEEK);
            case 'w' ->
                    builder.appendText(
                            ChronoField.DAY_OF_WEEK,
                            Map.of(1L, "1", 2L, "2", 3L, "3", 4L, "4", 5L, "5", 6L, "6", 7L, "0"));
            case 'a' -> appendName(ChronoField.DAY_OF_WEEK, TextStyle.SHORT);
            case 'A' -> appendName(ChronoField.DAY_OF_WEEK, TextStyle.FULL);
            case 'b', 'h' -> appendName(ChronoField.MONTH_OF_YEAR, TextStyle.SHORT);
            case 'B' -> appendName(ChronoField.MONTH_OF_YEAR, TextStyle.FULL);
            case 'p' -> builder.appendText(ChronoField.AMPM_OF_DAY, Map.of(0L, "AM", 1L, "PM"));
            case 'P' -> builder.appendText(ChronoField.AMPM_OF_DAY, Map.of(0L, "am", 1L, "pm"));
            case 'z' ->
                    builder.parseLenient()
                            .appendOffset(
                                    isForParsing ? "+HH" : "+HHMM", isForParsing ? "Z" : "+0000")
                            .parseStrict();
            case 'Z' -> builder.appendLiteral("GMT");
            case 'c' -> appendPattern("%a %b %e %T %Y");
            case 'D', 'x' -> appendPattern("%m/%d/%y");
            case 'F' -> appendPattern("%Y-%m-%d");
            case 'r' -> appendPattern("%I:%M:%S %p");
            case 'R' -> appendPattern("%H:%M");
            case 'T', 'X' -> appendPattern("%H:%M:%S");
            case 'n' -> builder.appendLiteral('\n');
            case 't' -> builder.appendLiteral('\t');
            case '%' -> builder.appendLiteral('%');
            default ->
                    throw SearchError.PARSE_ARGS.create(
                            "Unknown time conversion '%" + conversion + "'");
        }
    }

    private void appendNumber(TemporalField field, int width, char padding) {
        if (isForParsing) {
            builder.appendPattern("[ ]").appendValue(field, 1, width, SignStyle.NOT_NEGATIVE);
        } else {
            // Appended directly, a padded number makes the builder throw at the next adjacent
            // number.
            builder.append(
                    new DateTimeFormatterBuilder()
                            .padNext(width, padding)
                            .appendValue(field)
                            .toFormatter(Locale.US));
        }
    }

    /** Lenient parsing accepts both the short and the full name. */
    private void appendName(ChronoField field, TextStyle style) {
        builder.parseLenient().appendText(field, style).parseStrict();
    }
}
