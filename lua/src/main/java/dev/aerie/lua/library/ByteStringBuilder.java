package dev.aerie.lua.library;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.aerie.lua.state.LuaState;
import java.util.Arrays;

/** Builds a byte string, and charges its growth to the run's memory limit. */
final class ByteStringBuilder {
    private final LuaState lua;
    private byte[] bytes = new byte[128];
    private int length;

    ByteStringBuilder(LuaState lua) {
        this.lua = lua;
    }

    int length() {
        return length;
    }

    /** Appends the low 8 bits of {@code value}. */
    ByteStringBuilder append(int value) {
        ensureCapacity(1);
        bytes[length++] = (byte) value;
        return this;
    }

    ByteStringBuilder append(String text) {
        return append(text, 0, text.length());
    }

    @SuppressWarnings("deprecation") // it discards the high byte, which is always zero
    ByteStringBuilder append(String text, int from, int to) {
        ensureCapacity(to - from);
        text.getBytes(from, to, bytes, length);
        length += to - from;
        return this;
    }

    /** Appends {@code bits} as an integer of {@code size} bytes, zero-extended beyond 8 bytes. */
    ByteStringBuilder appendInteger(long bits, int size, boolean bigEndian) {
        for (int i = 0; i < size; i++) {
            int byteIndex = bigEndian ? size - 1 - i : i;
            append(byteIndex < Long.BYTES ? (int) (bits >>> (Byte.SIZE * byteIndex)) : 0);
        }
        return this;
    }

    /** The inverse of {@link #appendInteger}. */
    static long readInteger(String data, int from, int size, boolean bigEndian) {
        long bits = 0;
        for (int i = 0; i < size; i++) {
            bits = bits << Byte.SIZE | data.charAt(from + (bigEndian ? i : size - 1 - i));
        }
        return bits;
    }

    /** Sign-extends the low {@code size} bytes of {@code bits}. */
    static long signExtend(long bits, int size) {
        int shift = Math.max(0, Long.SIZE - Byte.SIZE * size);
        return bits << shift >> shift;
    }

    private void ensureCapacity(int count) {
        if (count > bytes.length - length) {
            long capacity = Math.max((long) length + count, 2L * length);
            lua.reserveMemory(capacity);
            bytes = Arrays.copyOf(bytes, (int) capacity);
        }
    }

    @Override
    public String toString() {
        return new String(bytes, 0, length, ISO_8859_1);
    }
}
