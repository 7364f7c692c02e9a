package dev.aerie.redis.store.rdb;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Longs;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * RDB's primitives, written to a growing array. Strings are written uncompressed, and the offsets
 * of those worth compressing are recorded, so that a {@link RdbCompressor} can do that on another
 * thread.
 */
public final class RdbOutput {
    /** An output that has a drain is drained at this size, even in the middle of a value. */
    public static final int CHUNK_BYTES = 128 * 1024;

    private static final int PART_BYTES = 16 * 1024;

    private static final int MIN_COMPRESSED_BYTES = 21;

    /** A string is held whole to be compressed, so longer ones are left as they are. */
    private static final int MAX_COMPRESSED_BYTES = 4 << 20;

    private static final int MAX_INT_DIGITS = 11;
    private static final int MAX_BYTES = Integer.MAX_VALUE - 8;

    private final @Nullable Consumer<RdbOutput> drain;
    private byte[] bytes;
    private int size;

    /** Where the content of each noted string starts and ends. */
    private int[] marks = new int[16];

    private int markCount;

    /** An output that grows to hold all that is written. */
    public RdbOutput(int capacity) {
        this(capacity, null);
    }

    /** An output of bounded size. {@code drain} must take its content and leave it empty. */
    public RdbOutput(int capacity, @Nullable Consumer<RdbOutput> drain) {
        this.drain = drain;
        bytes = new byte[capacity];
    }

    public byte[] array() {
        return bytes;
    }

    public int size() {
        return size;
    }

    public void clear() {
        size = 0;
        markCount = 0;
    }

    /** Drains a full output, unless a noted string is still arriving and must stay in one piece. */
    public void drainIfFull() {
        if (size >= CHUNK_BYTES
                && drain != null
                && (markCount == 0 || marks[markCount - 1] <= size)) {
            drain.accept(this);
        }
    }

    /** Trades contents with another output. */
    public void swapContents(RdbOutput other) {
        byte[] ownBytes = bytes;
        int[] ownMarks = marks;
        int ownSize = size;
        int ownMarkCount = markCount;
        bytes = other.bytes;
        marks = other.marks;
        size = other.size;
        markCount = other.markCount;
        other.bytes = ownBytes;
        other.marks = ownMarks;
        other.size = ownSize;
        other.markCount = ownMarkCount;
    }

    public void putByte(int value) {
        reserve(1);
        bytes[size++] = (byte) value;
    }

    /** The lowest bytes of a number, lowest first. */
    public void putFixed(long number, int width) {
        reserve(width);
        LittleEndian.put(bytes, size, width, number);
        size += width;
    }

    /** A number in decimal digits, for a snapshot that is written as commands. */
    public void putDecimal(long number) {
        reserve(Longs.MAX_BYTES);
        size = Longs.format(number, bytes, size);
    }

    /** An unsigned number, in as few bytes as it needs. */
    public void putLength(long length) {
        switch (lengthBytes(length)) {
            case 1 -> putByte((int) length);
            case 2 -> {
                putByte(RdbLengthCodes.LENGTH14 | (int) length >> Byte.SIZE);
                putByte((int) length);
            }
            case 5 -> {
                putByte(RdbLengthCodes.LENGTH32);
                putFixed(Integer.reverseBytes((int) length), Integer.BYTES);
            }
            default -> {
                putByte(RdbLengthCodes.LENGTH64);
                putFixed(Long.reverseBytes(length), Long.BYTES);
            }
        }
    }

    static int lengthBytes(long length) {
        return length >>> 6 == 0 ? 1 : length >>> 14 == 0 ? 2 : length >>> 32 == 0 ? 5 : 9;
    }

    public void putString(ByteSource string) {
        int length = string.length();
        beginString(length);
        if (length <= MAX_INT_DIGITS) {
            copy(string, 0, length);
            packInteger(size - length);
        } else {
            putRaw(string, 0, length);
        }
    }

    /** Starts a string, whose content follows in {@linkplain #putRaw raw} pieces. */
    public void beginString(long length) {
        drainIfFull();
        putLength(length);
        if (length >= MIN_COMPRESSED_BYTES && length <= MAX_COMPRESSED_BYTES) {
            reserve((int) length); // in one step, since the string may arrive in many pieces
            if (markCount == marks.length) {
                marks = Arrays.copyOf(marks, 2 * markCount);
            }
            marks[markCount++] = size;
            marks[markCount++] = size + (int) length;
        }
    }

    public void putRaw(ByteSource source) {
        putRaw(source, 0, source.length());
    }

    /** Writes the bytes of {@code source} from offset {@code from} up to {@code to}. */
    public void putRaw(ByteSource source, int from, int to) {
        for (int offset = from; offset < to; offset += PART_BYTES) {
            drainIfFull();
            copy(source, offset, Math.min(PART_BYTES, to - offset));
        }
    }

    private void copy(ByteSource source, int from, int length) {
        reserve(length);
        source.copyTo(from, bytes, size, length);
        size += length;
    }

    void putRaw(byte[] source, int from, int to) {
        reserve(to - from);
        System.arraycopy(source, from, bytes, size, to - from);
        size += to - from;
    }

    public int markCount() {
        return markCount;
    }

    int mark(int index) {
        return marks[index];
    }

    /** Replaces the short string that was just written by an integer, if it spells one. */
    private void packInteger(int content) {
        long number = Longs.parse(bytes, content, size);
        if (number == (int) number) {
            size = content - 1;
            int width = number == (byte) number ? 1 : number == (short) number ? 2 : 4;
            putByte(RdbLengthCodes.INT8 + width / 2);
            putFixed(number, width);
        }
    }

    private void reserve(int more) {
        if (more > bytes.length - size) {
            if (more > MAX_BYTES - size) {
                throw new OutOfMemoryError("A serialized value cannot pass 2 GB");
            }
            bytes = Arrays.copyOf(bytes, Math.clamp(size + size / 2L + more, 0, MAX_BYTES));
        }
    }
}
