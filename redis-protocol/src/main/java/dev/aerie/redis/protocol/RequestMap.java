package dev.aerie.redis.protocol;

import java.util.Arrays;

/**
 * The offsets of requests and their arguments in ranges of bytes, so that an I/O thread can parse
 * them for the command thread.
 *
 * <p>A range is parsed as if it began with a request, and only as far as it is well formed. The
 * reader uses the map if it knows that the range began with one, and parses the rest itself.
 */
public final class RequestMap {
    /** Below the least {@code proto-max-bulk-len}, so that no setting could reject a request. */
    private static final int MAX_BULK_BYTES = 1 << 16;

    private static final int END = -1;

    private final RequestParser parser = new RequestParser();
    private final ArgumentSink recorder =
            new ArgumentSink() {
                @Override
                public void clear() {}

                @Override
                public void add(byte[] array, int offset, int length) {
                    append(offset - runStart);
                    append(length);
                }
            };

    /** For each request: its end, its number of arguments, and each one's offset and length. */
    private int[] offsets = new int[1024];

    private int size;
    private int runStart;

    public RequestMap() {
        parser.setLimits(MAX_BULK_BYTES, true);
    }

    public void clear() {
        size = 0;
    }

    /**
     * Parses {@code input} from {@code from} to {@code to}, and returns the first request's index.
     */
    public int add(byte[] input, int from, int to) {
        int first = size;
        runStart = from;
        for (int position = from; position < to && input[position] == '*'; ) {
            int headerIndex = size;
            append(END);
            append(0);
            position = parser.parse(input, position, to, recorder);
            if (position < 0) {
                size = headerIndex;
                parser.reset();
                break;
            }
            offsets[headerIndex] = position - from;
            offsets[headerIndex + 1] = (size - headerIndex - 2) / 2;
        }
        append(END);
        return first;
    }

    /**
     * Returns the end offset of the request at {@code index}, or a negative number if there is
     * none.
     */
    public int getRequestEnd(int index) {
        return offsets[index];
    }

    /**
     * Passes the request at {@code index} in {@code run} to {@code sink}, and returns the next
     * index.
     */
    public int replay(int index, byte[] run, ArgumentSink sink) {
        int next = index + 2 + 2 * offsets[index + 1];
        sink.clear();
        for (int i = index + 2; i < next; i += 2) {
            sink.add(run, offsets[i], offsets[i + 1]);
        }
        return next;
    }

    private void append(int number) {
        if (size == offsets.length) {
            offsets = Arrays.copyOf(offsets, 2 * size);
        }
        offsets[size++] = number;
    }
}
