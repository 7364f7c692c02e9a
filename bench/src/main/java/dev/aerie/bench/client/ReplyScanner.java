package dev.aerie.bench.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.aerie.bench.common.BenchException;
import java.nio.ByteBuffer;

/**
 * Detects reply boundaries in a RESP2 or RESP3 stream without decoding the replies.
 *
 * <p>Nesting needs no stack: each header decrements {@code pendingValueCount}, and an aggregate
 * header adds its element count. Payloads are skipped, and a read may end at any byte.
 */
public final class ReplyScanner {
    private static final byte BETWEEN_VALUES = 0;

    private long pendingValueCount;
    private int pendingPayloadBytes;
    private byte type = BETWEEN_VALUES;
    private int headerNumber;
    private boolean negative;
    private long nullCount;
    private long zeroCount;
    private boolean allowsErrors;
    private long errorCount;

    public void expectReplies(int replyCount) {
        pendingValueCount += replyCount;
    }

    /** Returns whether every expected reply has been received completely. */
    public boolean isComplete() {
        return pendingValueCount == 0 && pendingPayloadBytes == 0;
    }

    /** Returns the number of nulls and empty aggregates received, at any nesting depth. */
    public long getNullCount() {
        return nullCount;
    }

    /** Returns the number of integer zeros received, at any nesting depth. */
    public long getZeroCount() {
        return zeroCount;
    }

    /** Makes {@link #scan} count simple error replies instead of throwing. */
    public void allowErrors() {
        allowsErrors = true;
    }

    public long getErrorCount() {
        return errorCount;
    }

    public void resetCounts() {
        errorCount = 0;
        nullCount = 0;
        zeroCount = 0;
    }

    /**
     * Scans the first {@code length} bytes of {@code input}.
     *
     * @throws BenchException on an error reply or an unrequested reply
     */
    public void scan(ByteBuffer input, int length) {
        int offset = pendingPayloadBytes;
        while (offset < length) {
            if (type == BETWEEN_VALUES) {
                beginHeader(input, offset++, length);
            }
            int value = headerNumber;
            byte next = 0;
            while (offset < length && (next = input.get(offset++)) != '\n') {
                if (next >= '0') {
                    value = value * 10 + next - '0';
                } else if (next == '-') {
                    negative = true;
                }
            }
            headerNumber = value;
            if (next == '\n') {
                offset += endHeader();
            }
        }
        pendingPayloadBytes = offset - length;
    }

    private void beginHeader(ByteBuffer input, int offset, int length) {
        type = input.get(offset);
        headerNumber = 0;
        negative = false;
        if ((type == '-' && !allowsErrors) || type == '!' || pendingValueCount == 0) {
            String text = ISO_8859_1.decode(input.slice(offset, length - offset)).toString();
            throw new BenchException("unexpected reply: " + text.lines().findFirst().orElse(""));
        }
    }

    /** Counts the header line just read, and returns the length of the payload that follows it. */
    private int endHeader() {
        int payloadBytes = 0;
        switch (type) {
            case '$', '=' -> {
                if (negative) {
                    nullCount++;
                } else {
                    payloadBytes = headerNumber + 2;
                }
            }
            case '*', '~', '>', '%' -> {
                if (negative || headerNumber == 0) {
                    nullCount++;
                } else {
                    pendingValueCount += type == '%' ? 2L * headerNumber : headerNumber;
                }
            }
            case '_' -> nullCount++;
            case '-' -> errorCount++;
            case ':' -> zeroCount += headerNumber == 0 ? 1 : 0;
            case '+', ',', '#', '(' -> {}
            default -> throw new BenchException("unknown RESP type byte " + type);
        }
        pendingValueCount--;
        type = BETWEEN_VALUES;
        return payloadBytes;
    }
}
