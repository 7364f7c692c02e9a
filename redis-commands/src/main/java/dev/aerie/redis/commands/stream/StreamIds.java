package dev.aerie.redis.commands.stream;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.MutableStreamId;
import dev.aerie.redis.api.value.StreamId;

/** Parses stream IDs and range bounds. */
final class StreamIds {
    /** The format of a parsed argument. */
    enum IdFormat {
        INVALID,
        EXPLICIT,
        /** {@code millis-*}, which only XADD takes. */
        AUTO_SEQUENCE
    }

    private static final int MAX_TEXT_BYTES = 127;
    private static final long MAX_SEQUENCE = -1;
    private static final long MAX_TENTH = Long.divideUnsigned(-1, 10);

    private StreamIds() {}

    static CommandException createInvalidIdError() {
        return Errors.of("Invalid stream ID specified as stream command argument");
    }

    /** Parses {@code millis-sequence}, or {@code millis} with sequence 0. */
    static StreamId parseId(Bytes text, MutableStreamId result) {
        if (!tryParseId(text, result)) {
            throw createInvalidIdError();
        }
        return result;
    }

    static boolean tryParseId(Bytes text, MutableStreamId result) {
        return parse(text, 0, 0, result) == IdFormat.EXPLICIT;
    }

    /** Throws an error unless all arguments from {@code from} to {@code to} are valid IDs. */
    static void validateIds(Args args, int from, int to, MutableStreamId scratch) {
        for (int i = from; i < to; i++) {
            parseId(args.arg(i), scratch);
        }
    }

    static IdFormat parseXaddId(Bytes text, MutableStreamId result) {
        return parse(text, 0, 0, result);
    }

    /** As {@link #parseId}, and also {@code -} and {@code +} for the minimum and maximum ID. */
    static void parseIdOrExtreme(Bytes text, MutableStreamId result) {
        parseBound(text, 0, 0, result);
    }

    /** Parses the start of a range, which is exclusive after a leading {@code (}. */
    static void parseRangeStart(Bytes text, MutableStreamId result) {
        boolean excluded = isExcluded(text);
        parseBound(text, excluded ? 1 : 0, 0, result);
        if (excluded && !result.setAfter(result)) {
            throw Errors.of("invalid start ID for the interval");
        }
    }

    /**
     * As {@link #parseRangeStart}, for the end, where {@code millis} alone means the maximum
     * sequence.
     */
    static void parseRangeEnd(Bytes text, MutableStreamId result) {
        boolean excluded = isExcluded(text);
        parseBound(text, excluded ? 1 : 0, MAX_SEQUENCE, result);
        if (excluded && !result.setBefore(result)) {
            throw Errors.of("invalid end ID for the interval");
        }
    }

    private static boolean isExcluded(Bytes text) {
        return text.length() > 1 && text.byteAt(0) == '(';
    }

    private static void parseBound(Bytes text, int from, long sequence, MutableStreamId result) {
        if (text.is("-")) {
            result.set(StreamId.MIN);
        } else if (text.is("+")) {
            result.set(StreamId.MAX);
        } else if (parse(text, from, sequence, result) != IdFormat.EXPLICIT) {
            throw createInvalidIdError();
        }
    }

    private static IdFormat parse(
            Bytes text, int from, long defaultSequence, MutableStreamId result) {
        int end = text.length();
        if (end - from > MAX_TEXT_BYTES) {
            return IdFormat.INVALID;
        }
        int dash = text.indexOf('-', from);
        result.set(0, defaultSequence);
        if (!parsePart(text, from, dash < 0 ? end : dash, true, result)) {
            return IdFormat.INVALID;
        }
        if (dash >= 0 && dash == end - 2 && text.byteAt(end - 1) == '*') {
            return IdFormat.AUTO_SEQUENCE;
        }
        return dash < 0 || parsePart(text, dash + 1, end, false, result)
                ? IdFormat.EXPLICIT
                : IdFormat.INVALID;
    }

    /**
     * Parses the millis or the sequence. As in Redis, leading whitespace, a plus sign and zeros are
     * accepted.
     */
    private static boolean parsePart(
            Bytes text, int from, int to, boolean isMillis, MutableStreamId result) {
        int offset = from;
        while (offset < to && isWhitespace(text.byteAt(offset))) {
            offset++;
        }
        if (offset < to && text.byteAt(offset) == '+') {
            offset++;
        }
        if (offset == to) {
            return false;
        }
        long number = 0;
        for (; offset < to; offset++) {
            int digit = text.byteAt(offset) - '0';
            if (digit < 0 || digit > 9 || Long.compareUnsigned(number, MAX_TENTH) > 0) {
                return false;
            }
            number = number * 10 + digit;
            if (Long.compareUnsigned(number, digit) < 0) {
                return false;
            }
        }
        result.set(isMillis ? number : result.millis(), isMillis ? result.sequence() : number);
        return true;
    }

    private static boolean isWhitespace(byte character) {
        return character == ' ' || (character >= '\t' && character <= '\r');
    }
}
