package dev.aerie.redis.core.propagation;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Longs;
import java.util.List;

/** Encodes one command of any size as RESP, and appends it to sinks through a bounded buffer. */
final class CommandStream {
    private static final int BUFFER_BYTES = 64 * 1024;

    /** A marker, a number and a line break. */
    private static final int MAX_LINE_BYTES = Longs.MAX_BYTES + 3;

    private final byte[] buffer = new byte[BUFFER_BYTES];
    private List<PropagationSink> sinks = List.of();
    private int size;

    void begin(List<PropagationSink> targets) {
        sinks = targets;
        size = 0;
    }

    void writeHeader(int argumentCount) {
        writeLine('*', argumentCount);
    }

    void writeEncoded(byte[] resp, int from, int to) {
        flush();
        sinks.forEach(sink -> sink.appendPart(resp, from, to));
    }

    void writeArgument(ByteSource argument) {
        int length = argument.length();
        writeLine('$', length);
        for (int offset = 0; offset < length; ) {
            ensureFree(1);
            int count = Math.min(length - offset, BUFFER_BYTES - size);
            argument.copyTo(offset, buffer, size, count);
            size += count;
            offset += count;
        }
        ensureFree(2);
        writeLineBreak();
    }

    void flush() {
        if (size > 0) {
            sinks.forEach(sink -> sink.appendPart(buffer, 0, size));
            size = 0;
        }
    }

    private void writeLine(char marker, int number) {
        ensureFree(MAX_LINE_BYTES);
        buffer[size] = (byte) marker;
        size = Longs.format(number, buffer, size + 1);
        writeLineBreak();
    }

    private void writeLineBreak() {
        buffer[size++] = '\r';
        buffer[size++] = '\n';
    }

    private void ensureFree(int bytes) {
        if (BUFFER_BYTES - size < bytes) {
            flush();
        }
    }
}
