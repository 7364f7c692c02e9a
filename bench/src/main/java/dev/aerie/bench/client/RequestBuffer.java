package dev.aerie.bench.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.aerie.bench.common.BenchException;
import java.nio.ByteBuffer;

/** RESP-encoded commands in a direct buffer, which a socket writes without an extra copy. */
public final class RequestBuffer {
    private static final int HEADER_BYTES = 16;

    private ByteBuffer bytes = ByteBuffer.allocateDirect(1024);
    private int commandCount;

    /** Appends a command that consists of the string representations of {@code arguments}. */
    public RequestBuffer add(Object... arguments) {
        writeHeader('*', arguments.length);
        for (Object argument : arguments) {
            byte[] text = argument.toString().getBytes(ISO_8859_1);
            writeHeader('$', text.length);
            reserve(text.length + 2L);
            bytes.put(text).put((byte) '\r').put((byte) '\n');
        }
        commandCount++;
        return this;
    }

    /** Ensures capacity for {@code additionalBytes}. */
    public void reserve(long additionalBytes) {
        if (bytes.remaining() >= additionalBytes) {
            return;
        }
        long requiredBytes = bytes.position() + additionalBytes;
        if (requiredBytes > Integer.MAX_VALUE) {
            throw new BenchException("the request buffer would exceed 2 GB; reduce --scale");
        }
        int capacity = Math.clamp(2L * bytes.capacity(), (int) requiredBytes, Integer.MAX_VALUE);
        bytes = ByteBuffer.allocateDirect(capacity).put(bytes.flip());
    }

    public void clear() {
        bytes.clear();
        commandCount = 0;
    }

    public int getCommandCount() {
        return commandCount;
    }

    public int getSizeBytes() {
        return bytes.position();
    }

    /** Returns a view of the encoded bytes, with an independent position and limit. */
    public ByteBuffer createView() {
        return bytes.slice(0, bytes.position());
    }

    private void writeHeader(char type, int number) {
        reserve(HEADER_BYTES);
        bytes.put((byte) type);
        writeDigits(number);
        bytes.put((byte) '\r').put((byte) '\n');
    }

    private void writeDigits(int number) {
        if (number >= 10) {
            writeDigits(number / 10);
        }
        bytes.put((byte) ('0' + number % 10));
    }
}
