package dev.aerie.modules.timeseries.syntax;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Doubles;
import dev.aerie.redis.api.bytes.Longs;

/**
 * Reads the arguments of time series commands. As in Redis, an option is found by the first
 * occurrence of its keyword, and unknown arguments are ignored. Clients rely on that, since some
 * send options after LABELS.
 */
public final class Arguments {
    public static final int ABSENT = -1;

    private Arguments() {}

    /** Returns the first index of {@code keyword} at or after {@code from}, or {@link #ABSENT}. */
    public static int find(Args args, String keyword, int from) {
        return find(args, keyword, from, args.count());
    }

    /** As {@link #find(Args, String, int)}, before the index {@code to}. */
    public static int find(Args args, String keyword, int from, int to) {
        for (int index = from; index < to; index++) {
            if (args.arg(index).is(keyword)) {
                return index;
            }
        }
        return ABSENT;
    }

    /** Returns the argument as a timestamp, or a negative number if it is missing or is not one. */
    public static long tryParseTimestamp(Args args, int index) {
        return index < args.count() ? Longs.parse(args.arg(index)) : ABSENT;
    }

    /** Throws an error with {@code message} if the argument is missing or is not a timestamp. */
    public static long parseTimestamp(Args args, int index, String message) {
        long timestamp = tryParseTimestamp(args, index);
        if (timestamp < 0) {
            throw SeriesErrors.create(message);
        }
        return timestamp;
    }

    /** Throws an error with {@code message} if the argument is missing or is not an integer. */
    public static long parseLong(Args args, int index, String message) {
        long number = tryParseTimestamp(args, index);
        if (index >= args.count() || !Longs.isValid(args.arg(index), number)) {
            throw SeriesErrors.create(message);
        }
        return number;
    }

    /** Throws an error with {@code message} if the argument is missing or is not a number. */
    public static double parseDouble(Args args, int index, String message) {
        double number = index < args.count() ? Doubles.parse(args.arg(index)) : Double.NaN;
        if (Double.isNaN(number)) {
            throw SeriesErrors.create(message);
        }
        return number;
    }

    /** Parses the value of a sample: a finite number in JSON's syntax, or NaN. */
    public static double parseSampleValue(Bytes text) {
        int start = text.isEmpty() || text.byteAt(0) != '-' ? 0 : 1;
        int end = skipDigits(text, start);
        boolean isValid = end > start && (end == start + 1 || text.byteAt(start) != '0');
        if (isValid && end < text.length() && text.byteAt(end) == '.') {
            int fractionStart = end + 1;
            end = skipDigits(text, fractionStart);
            isValid = end > fractionStart;
        }
        if (isValid && (end == text.length() || (text.byteAt(end) | 0x20) == 'e')) {
            double value = text.indexOf('\0', end) < 0 ? Doubles.parseLeniently(text) : Double.NaN;
            if (Double.isFinite(value)) {
                return value;
            }
        } else if (text.is("NAN") || text.is("-NAN") || text.is("+NAN")) {
            return Double.NaN;
        }
        throw SeriesErrors.create("invalid value");
    }

    private static int skipDigits(Bytes text, int from) {
        int index = from;
        while (index < text.length() && text.byteAt(index) >= '0' && text.byteAt(index) <= '9') {
            index++;
        }
        return index;
    }
}
