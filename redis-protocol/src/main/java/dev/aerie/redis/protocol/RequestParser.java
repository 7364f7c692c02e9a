package dev.aerie.redis.protocol;

import dev.aerie.redis.api.bytes.Longs;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Parses one connection's requests in place.
 *
 * <p>Nothing is consumed until a request is whole, and a declared length reserves nothing. To keep
 * a long request that arrives in pieces from being read again and again, the parser remembers how
 * far it has checked it, and reads it from its start only once more, when the end has come.
 */
public final class RequestParser {
    public static final int INCOMPLETE = -1;
    public static final int MALFORMED = -2;

    private static final int MAX_LINE_BYTES = 64 * 1024;
    private static final int MAX_UNTRUSTED_ARGUMENTS = 10;
    private static final int MAX_UNTRUSTED_BULK_BYTES = 16 * 1024;

    private long maxBulkBytes;
    private boolean trusted;
    private int checkedBytes;
    private int missingArguments;
    private long knownBytes;
    private int parsedBytes;
    private long length;
    private String error = "";

    /**
     * Sets the limits for the requests that follow.
     *
     * @param trusted false for a client that has yet to authenticate, which gets small limits
     */
    public void setLimits(long maxBulkBytes, boolean trusted) {
        this.maxBulkBytes = maxBulkBytes;
        this.trusted = trusted;
    }

    /**
     * Parses the request that starts at {@code from}, which may have no arguments. After {@link
     * #INCOMPLETE}, the next call must be for the same request, unless {@link #reset} comes first.
     *
     * @return the position after the request, {@link #INCOMPLETE} or {@link #MALFORMED}
     */
    public int parse(byte[] input, int from, int to, ArgumentSink sink) {
        if (from == to) {
            return INCOMPLETE;
        }
        sink.clear();
        if (input[from] != '*') {
            return parseInline(input, from, to, sink);
        }
        if (missingArguments > 0) {
            int end = parseArguments(input, from, from + checkedBytes, to, missingArguments, null);
            if (end < 0) {
                return end;
            }
            reset();
        }
        int position = parseLength(input, from, to, "too big mbulk count string");
        if (position < 0) {
            return position;
        }
        if (length == Longs.INVALID || length > Integer.MAX_VALUE) {
            return failMalformed("invalid multibulk length");
        }
        if (!trusted && length > MAX_UNTRUSTED_ARGUMENTS) {
            return failMalformed("unauthenticated multibulk length");
        }
        return parseArguments(input, from, position, to, (int) Math.max(length, 0), sink);
    }

    /** How long the incomplete request is at least, by what it has declared; 0 if unknown. */
    public long getKnownBytes() {
        return knownBytes;
    }

    /** How much of the incomplete request is whole arguments and lengths. */
    public int getParsedBytes() {
        return parsedBytes;
    }

    public boolean isTrusted() {
        return trusted;
    }

    /** Forgets a request that was incomplete. */
    public void reset() {
        missingArguments = 0;
        checkedBytes = 0;
        knownBytes = 0;
        parsedBytes = 0;
    }

    /** Why the last request was malformed. */
    public String getError() {
        return "Protocol error: " + error;
    }

    private int parseArguments(
            byte[] input,
            int requestStart,
            int from,
            int to,
            int count,
            @Nullable ArgumentSink sink) {
        int position = from;
        for (int remainingCount = count; remainingCount > 0; remainingCount--) {
            int start = parseLength(input, position, to, "too big bulk count string");
            if (start == MALFORMED) {
                return start;
            }
            if (start >= 0
                    && (input[position] != '$'
                            || length < 0
                            || length > maxBulkBytes
                            || (!trusted && length > MAX_UNTRUSTED_BULK_BYTES))) {
                return failMalformedBulk(input[position]);
            }
            if (start == INCOMPLETE || length + 2 > to - start) {
                checkedBytes = position - requestStart;
                missingArguments = remainingCount;
                knownBytes = start == INCOMPLETE ? 0 : start - requestStart + length + 2;
                parsedBytes = Math.max(start, position) - requestStart;
                return INCOMPLETE;
            }
            if (sink != null) {
                sink.add(input, start, (int) length);
            }
            position = start + (int) length + 2;
        }
        return position;
    }

    /** Reads a line such as {@code $5} into {@link #length}, and returns the position after it. */
    private int parseLength(byte[] input, int position, int to, String tooLongError) {
        if (to - position > 4) { // nearly all lengths have one or two digits
            int first = input[position + 1] - '0';
            int second = input[position + 2] - '0';
            if (first > 0 && first <= 9) {
                if (second == '\r' - '0') {
                    length = first;
                    return position + 4;
                }
                if (second >= 0 && second <= 9 && input[position + 3] == '\r') {
                    length = first * 10L + second;
                    return position + 5;
                }
            }
        }
        return parseAnyLength(input, position, to, tooLongError);
    }

    private int parseAnyLength(byte[] input, int position, int to, String tooLongError) {
        int end = indexOf('\r', input, position, to);
        if (end < 0) {
            return to - position > MAX_LINE_BYTES ? failMalformed(tooLongError) : INCOMPLETE;
        }
        if (end + 2 > to) {
            return INCOMPLETE;
        }
        length = Longs.parse(input, position + 1, end);
        return end + 2;
    }

    private int parseInline(byte[] input, int from, int to, ArgumentSink sink) {
        int end = indexOf('\n', input, from + checkedBytes, to);
        if (end < 0) {
            checkedBytes = to - from;
            return checkedBytes > MAX_LINE_BYTES
                    ? failMalformed("too big inline request")
                    : INCOMPLETE;
        }
        reset();
        List<byte[]> words = InlineWords.split(input, from, end);
        if (words == null) {
            return failMalformed("unbalanced quotes in request");
        }
        words.forEach(word -> sink.add(word, 0, word.length));
        sink.setInlineBytes(end + 1 - from);
        return end + 1;
    }

    private int failMalformedBulk(byte marker) {
        if (marker != '$') {
            return failMalformed("expected '$', got '" + (char) Byte.toUnsignedInt(marker) + "'");
        }
        return failMalformed(
                length < 0 || length > maxBulkBytes
                        ? "invalid bulk length"
                        : "unauthenticated bulk length");
    }

    private int failMalformed(String cause) {
        reset();
        error = cause;
        return MALFORMED;
    }

    private static int indexOf(char expected, byte[] input, int from, int to) {
        for (int i = from; i < to; i++) {
            if (input[i] == expected) {
                return i;
            }
        }
        return -1;
    }
}
