package dev.aerie.redis.core.net;

import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.protocol.RequestParser;

/** Finds the end of one multibulk request as its bytes arrive, without keeping any of them. */
public final class RequestSkipper {
    /** A marker, a length and the line break. */
    private static final int MAX_LINE_BYTES = Longs.MAX_BYTES + 3;

    private static final int LINE_BREAK_BYTES = 2;
    private static final long HEADER_PENDING = -1;

    private long remainingArguments = HEADER_PENDING;

    /** The rest of the current argument, with its line break. */
    private long remainingBytes;

    public boolean isComplete() {
        return remainingArguments == 0 && remainingBytes == 0;
    }

    /**
     * Skips the request's bytes in {@code input} from {@code from} up to {@code to}.
     *
     * @return the offset at which the next call must start, or {@link RequestParser#MALFORMED}
     */
    public int skip(byte[] input, int from, int to) {
        int offset = from;
        while (offset < to && !isComplete()) {
            if (remainingBytes > 0) {
                int count = (int) Math.min(remainingBytes, to - offset);
                remainingBytes -= count;
                offset += count;
                continue;
            }
            if (input[offset] != (remainingArguments == HEADER_PENDING ? '*' : '$')) {
                return RequestParser.MALFORMED;
            }
            int lineEnd = offset;
            while (lineEnd < to && input[lineEnd] != '\r') {
                if (++lineEnd - offset > MAX_LINE_BYTES) {
                    return RequestParser.MALFORMED;
                }
            }
            if (to - lineEnd < LINE_BREAK_BYTES) {
                break;
            }
            long length = Longs.parse(input, offset + 1, lineEnd);
            if (length < 0 || length > Integer.MAX_VALUE) {
                return RequestParser.MALFORMED;
            }
            if (remainingArguments == HEADER_PENDING) {
                remainingArguments = length;
            } else {
                remainingArguments--;
                remainingBytes = length + LINE_BREAK_BYTES;
            }
            offset = lineEnd + LINE_BREAK_BYTES;
        }
        return offset;
    }
}
