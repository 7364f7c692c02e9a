package dev.aerie.redis.protocol;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.api.host.Result;
import java.net.ProtocolException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads RESP2 replies from a range of bytes, which may end in the middle of one. It skips empty
 * lines between replies, since a primary sends those as a keepalive.
 */
public final class ReplyReader {
    /** The first line of a reply: its type byte, and the rest with one character for each byte. */
    public record Header(char type, String text) {
        public boolean isStatus() {
            return type == '+';
        }

        public boolean isError() {
            return type == '-';
        }

        /** Returns the line as it was sent, without its line break. */
        @Override
        public String toString() {
            return type + text;
        }
    }

    private record OpenArray(List<Result> items, int size) {}

    private static final int LINE_BREAK_BYTES = 2;

    private final Bytes input;
    private final int maxLineBytes;
    private int position;

    /** Reads {@code input}, in which a line longer than {@code maxLineBytes} is malformed. */
    public ReplyReader(Bytes input, int maxLineBytes) {
        this.input = input;
        this.maxLineBytes = maxLineBytes;
    }

    /** Reads the replies that this server has written to {@code output}, and empties it. */
    public static ReplyReader drain(OutputBuffer output) {
        return new ReplyReader(output.takeAll(), Integer.MAX_VALUE);
    }

    /** Returns how many bytes of the input have been consumed. */
    public int getPosition() {
        return position;
    }

    /**
     * Reads only the first line of the next reply, for a caller that expects a status or streams
     * the payload. Returns null if the line is incomplete.
     */
    public @Nullable Header readHeader() throws ProtocolException {
        for (int index = position; index < input.length(); index++) {
            if (input.byteAt(index) == '\n') {
                int start = position;
                int end = index > start && input.byteAt(index - 1) == '\r' ? index - 1 : index;
                position = index + 1;
                if (end > start) {
                    return new Header(
                            (char) Byte.toUnsignedInt(input.byteAt(start)),
                            input.slice(start + 1, end).toLatin1());
                }
            } else if (index - position >= maxLineBytes) {
                throw new ProtocolException(
                        "A reply line is longer than " + maxLineBytes + " bytes");
            }
        }
        return null;
    }

    /**
     * Reads the next reply, whose strings are views of the input. Returns null, and consumes
     * nothing, if it is incomplete.
     */
    public @Nullable Result readReply() throws ProtocolException {
        int start = position;
        // A stack rather than recursion, so that no depth of nesting overflows the thread's stack.
        var openArrays = new ArrayDeque<OpenArray>();
        for (Header header; (header = readHeader()) != null; ) {
            if (header.type == '*' && parseLength(header) > 0) {
                openArrays.push(new OpenArray(new ArrayList<>(), parseLength(header)));
                continue;
            }
            Result value = readLeaf(header);
            if (value == null) {
                break;
            }
            Result reply = addToOpenArrays(value, openArrays);
            if (reply != null) {
                return reply;
            }
        }
        position = start;
        return null;
    }

    /** Returns the whole reply if {@code leaf} completes it, and otherwise null. */
    private static @Nullable Result addToOpenArrays(Result leaf, ArrayDeque<OpenArray> openArrays) {
        Result value = leaf;
        for (OpenArray array; (array = openArrays.peek()) != null; openArrays.pop()) {
            array.items.add(value);
            if (array.items.size() < array.size) {
                return null;
            }
            value = new Result.Array(List.copyOf(array.items));
        }
        return value;
    }

    private @Nullable Result readLeaf(Header header) throws ProtocolException {
        return switch (header.type) {
            case '+' -> new Result.Status(header.text);
            case '-' -> new Result.Failure(header.text);
            case ':' -> new Result.Int(parseInteger(header));
            case '$' -> parseLength(header) < 0 ? new Result.Nil() : readBulk(parseLength(header));
            case '*' -> parseLength(header) < 0 ? new Result.Nil() : new Result.Array(List.of());
            default ->
                    throw new ProtocolException(
                            "Expected a RESP2 type byte, got 0x%02x".formatted((int) header.type));
        };
    }

    private @Nullable Result readBulk(int length) throws ProtocolException {
        if (length > input.length() - position - LINE_BREAK_BYTES) {
            return null;
        }
        int end = position + length;
        if (input.byteAt(end) != '\r' || input.byteAt(end + 1) != '\n') {
            throw new ProtocolException("Expected CRLF after a string of " + length + " bytes");
        }
        Bytes content = input.slice(position, end);
        position = end + LINE_BREAK_BYTES;
        return new Result.Bulk(content);
    }

    /** Returns the length of a string or an array, or -1 for a null. */
    private static int parseLength(Header header) throws ProtocolException {
        long length = parseInteger(header);
        if (length < -1 || length > Integer.MAX_VALUE) {
            throw new ProtocolException("The length " + length + " is out of range");
        }
        return (int) length;
    }

    private static long parseInteger(Header header) throws ProtocolException {
        Bytes digits = Bytes.ofLatin1(header.text);
        if (!Longs.isValid(digits)) {
            throw new ProtocolException("Expected an integer after '" + header.type + "'");
        }
        return Longs.parse(digits);
    }
}
