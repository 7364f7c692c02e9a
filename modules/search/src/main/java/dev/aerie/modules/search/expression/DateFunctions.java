package dev.aerie.modules.search.expression;

import dev.aerie.redis.api.bytes.Bytes;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * The date functions of the expression language. Timestamps are Unix seconds, and dates are UTC.
 */
final class DateFunctions {
    /** About 950 million years, which {@code java.time} can represent. */
    private static final double MAX_TIMESTAMP = 3e16;

    private DateFunctions() {}

    /** Returns a function of a timestamp, which gives null unless that is a non-negative number. */
    static Function<FunctionArguments, PropertyValue> extractField(
            ToLongFunction<OffsetDateTime> field) {
        return arguments -> {
            double timestamp = arguments.evaluate(0).toNumber();
            return timestamp >= 0 && timestamp < MAX_TIMESTAMP
                    ? PropertyValue.of((double) field.applyAsLong(toDateTime(timestamp)))
                    : PropertyValue.Null.INSTANCE;
        };
    }

    static PropertyValue formatTime(FunctionArguments arguments) {
        double timestamp = arguments.evaluate(0).toNumber();
        String pattern =
                arguments.getCount() == 2 ? arguments.evaluateText(1).toLatin1() : "%FT%TZ";
        DateTimeFormatter formatter = TimePattern.compile(pattern, false);
        return formatter != null && Math.abs(timestamp) < MAX_TIMESTAMP
                ? PropertyValue.of(Bytes.ofLatin1(formatter.format(toDateTime(timestamp))))
                : PropertyValue.Null.INSTANCE;
    }

    /** As {@code strptime}: text after the pattern is ignored, and the default year is 1900. */
    static PropertyValue parseTime(FunctionArguments arguments) {
        String text = arguments.evaluateText(0).toLatin1();
        DateTimeFormatter formatter =
                TimePattern.compile(arguments.evaluateText(1).toLatin1(), true);
        try {
            TemporalAccessor fields =
                    formatter == null
                            ? null
                            : formatter.parseUnresolved(text, new ParsePosition(0));
            return fields == null
                    ? PropertyValue.Null.INSTANCE
                    : PropertyValue.of((double) toTimestamp(fields));
        } catch (DateTimeException | ArithmeticException _) {
            return PropertyValue.Null.INSTANCE;
        }
    }

    private static long toTimestamp(TemporalAccessor fields) {
        if (fields.isSupported(ChronoField.INSTANT_SECONDS)) {
            return fields.getLong(ChronoField.INSTANT_SECONDS);
        }
        int day =
                getField(
                        fields,
                        ChronoField.DAY_OF_MONTH,
                        getField(fields, ChronoField.DAY_OF_YEAR, 1));
        int month =
                fields.isSupported(ChronoField.DAY_OF_MONTH)
                                || !fields.isSupported(ChronoField.DAY_OF_YEAR)
                        ? getField(fields, ChronoField.MONTH_OF_YEAR, 1)
                        : 1;
        int clockHour =
                getField(fields, ChronoField.CLOCK_HOUR_OF_AMPM, 12) % 12
                        + 12 * getField(fields, ChronoField.AMPM_OF_DAY, 0);
        return LocalDate.of(getField(fields, ChronoField.YEAR, 1900), month, 1)
                .plusDays(day - 1)
                .atTime(
                        getField(fields, ChronoField.HOUR_OF_DAY, clockHour),
                        getField(fields, ChronoField.MINUTE_OF_HOUR, 0),
                        getField(fields, ChronoField.SECOND_OF_MINUTE, 0))
                .toEpochSecond(
                        ZoneOffset.ofTotalSeconds(getField(fields, ChronoField.OFFSET_SECONDS, 0)));
    }

    private static int getField(TemporalAccessor fields, ChronoField field, int defaultValue) {
        return fields.isSupported(field)
                ? field.checkValidIntValue(fields.getLong(field))
                : defaultValue;
    }

    private static OffsetDateTime toDateTime(double timestamp) {
        return Instant.ofEpochSecond((long) timestamp).atOffset(ZoneOffset.UTC);
    }
}
