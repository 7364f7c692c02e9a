package dev.aerie.redis.store.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import org.agrona.UnsafeApi;

/**
 * Reads and writes off-heap memory by address, little-endian and at any alignment.
 *
 * <p>With native access, addresses are the process's own. They are accessed through one constant
 * segment that spans the address space or, in a JVM that allows it, through {@link UnsafeApi}.
 * Otherwise, or under {@code -Daerie.memory.checked=true}, an address names a mapping and an offset
 * in it, and every access is checked against that mapping.
 */
public final class Memory {
    /** The mode, fixed once for the JVM so that the other one compiles to nothing. */
    public static final boolean CHECKED =
            Boolean.getBoolean("aerie.memory.checked")
                    || !Memory.class.getModule().isNativeAccessEnabled()
                    || !System.getProperty("os.name").equals("Linux")
                    || !System.getProperty("os.arch").matches("amd64|aarch64");

    /**
     * A segment access compiles to the same instruction, but only in the last JIT tier, and its
     * twenty nested calls exhaust the inlining budget of a command.
     */
    private static final boolean UNSAFE =
            !CHECKED
                    && Object.class
                            .getModule()
                            .isExported("jdk.internal.misc", UnsafeApi.class.getModule());

    private static final long ARRAY_BASE = UNSAFE ? UnsafeApi.arrayBaseOffset(byte[].class) : 0;

    /** Up to this length, the setup of a bulk copy costs more than copying words. */
    private static final int MAX_WORD_COPY_BYTES = 32;

    static final long MAX_MAPPING_BYTES = CHECKED ? 1L << ArenaMapper.OFFSET_BITS : Long.MAX_VALUE;

    /** Changes no address, but shows the compiler that none lies outside the segment. */
    private static final long ADDRESS_MASK = (1L << 48) - 1;

    private static final MemorySegment ADDRESS_SPACE =
            CHECKED ? MemorySegment.NULL : MemorySegment.NULL.reinterpret(Long.MAX_VALUE);
    private static final ValueLayout.OfShort SHORT =
            ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(LITTLE_ENDIAN);
    private static final ValueLayout.OfChar CHAR =
            ValueLayout.JAVA_CHAR_UNALIGNED.withOrder(LITTLE_ENDIAN);
    private static final ValueLayout.OfInt INT =
            ValueLayout.JAVA_INT_UNALIGNED.withOrder(LITTLE_ENDIAN);
    private static final ValueLayout.OfLong LONG =
            ValueLayout.JAVA_LONG_UNALIGNED.withOrder(LITTLE_ENDIAN);
    private static final ValueLayout.OfFloat FLOAT =
            ValueLayout.JAVA_FLOAT_UNALIGNED.withOrder(LITTLE_ENDIAN);
    private static final VarHandle ARRAY_LONG =
            MethodHandles.byteArrayViewVarHandle(long[].class, LITTLE_ENDIAN);

    private final ArenaMapper checked = new ArenaMapper();
    private final MemoryMapper mapper = CHECKED ? checked : new KernelMapper();

    MemoryMapper mapper() {
        return mapper;
    }

    private MemorySegment segment(long address) {
        return CHECKED ? checked.segmentOf(address) : ADDRESS_SPACE;
    }

    private static long offset(long address) {
        return CHECKED ? ArenaMapper.offsetOf(address) : address & ADDRESS_MASK;
    }

    public byte getByte(long address) {
        return UNSAFE
                ? UnsafeApi.getByte(address)
                : segment(address).get(JAVA_BYTE, offset(address));
    }

    public short getShort(long address) {
        return UNSAFE ? UnsafeApi.getShort(address) : segment(address).get(SHORT, offset(address));
    }

    public int getInt(long address) {
        return UNSAFE ? UnsafeApi.getInt(address) : segment(address).get(INT, offset(address));
    }

    public long getLong(long address) {
        return UNSAFE ? UnsafeApi.getLong(address) : segment(address).get(LONG, offset(address));
    }

    public double getDouble(long address) {
        return Double.longBitsToDouble(getLong(address));
    }

    public void putByte(long address, int value) {
        if (UNSAFE) {
            UnsafeApi.putByte(address, (byte) value);
        } else {
            segment(address).set(JAVA_BYTE, offset(address), (byte) value);
        }
    }

    public void putShort(long address, int value) {
        if (UNSAFE) {
            UnsafeApi.putShort(address, (short) value);
        } else {
            segment(address).set(SHORT, offset(address), (short) value);
        }
    }

    public void putInt(long address, int value) {
        if (UNSAFE) {
            UnsafeApi.putInt(address, value);
        } else {
            segment(address).set(INT, offset(address), value);
        }
    }

    public void putLong(long address, long value) {
        if (UNSAFE) {
            UnsafeApi.putLong(address, value);
        } else {
            segment(address).set(LONG, offset(address), value);
        }
    }

    public void putDouble(long address, double value) {
        putLong(address, Double.doubleToRawLongBits(value));
    }

    /** Adds to the int at the address, and returns the sum. */
    public int addInt(long address, int delta) {
        int sum = getInt(address) + delta;
        putInt(address, sum);
        return sum;
    }

    /** Adds to the long at the address, and returns the sum. */
    public long addLong(long address, long delta) {
        long sum = getLong(address) + delta;
        putLong(address, sum);
        return sum;
    }

    public void fill(long address, long count, int value) {
        segment(address).asSlice(offset(address), count).fill((byte) value);
    }

    public MemorySegment readOnlyView(long address, long count) {
        return segment(address).asSlice(offset(address), count).asReadOnly();
    }

    /** The two ranges may overlap. */
    public void copy(long from, long to, long count) {
        if (UNSAFE) {
            UnsafeApi.copyMemory(from, to, count);
        } else {
            MemorySegment.copy(segment(from), offset(from), segment(to), offset(to), count);
        }
    }

    public void read(long address, byte[] target, int targetOffset, int count) {
        if (count >= Long.BYTES && count <= MAX_WORD_COPY_BYTES) {
            readWords(address, target, targetOffset, count);
        } else if (UNSAFE) {
            Objects.checkFromIndexSize(targetOffset, count, target.length);
            UnsafeApi.copyMemory(null, address, target, ARRAY_BASE + targetOffset, count);
        } else {
            MemorySegment.copy(
                    segment(address), JAVA_BYTE, offset(address), target, targetOffset, count);
        }
    }

    /** Copies one to four words, which overlap unless {@code count} is a multiple of their size. */
    private void readWords(long address, byte[] target, int targetOffset, int count) {
        int last = count - Long.BYTES;
        ARRAY_LONG.set(target, targetOffset, getLong(address));
        if (last > Long.BYTES) {
            ARRAY_LONG.set(target, targetOffset + Long.BYTES, getLong(address + Long.BYTES));
            ARRAY_LONG.set(
                    target, targetOffset + last - Long.BYTES, getLong(address + last - Long.BYTES));
        }
        ARRAY_LONG.set(target, targetOffset + last, getLong(address + last));
    }

    /** Replaces the builder's content with these bytes. */
    public Bytes read(long address, int count, BytesBuilder into) {
        into.clear().extend(count);
        read(address, into.array(), 0, count);
        return into;
    }

    public void write(long address, Bytes source) {
        write(address, source.array(), source.offset(), source.length());
    }

    public void write(long address, byte[] source, int sourceOffset, int count) {
        if (UNSAFE) {
            Objects.checkFromIndexSize(sourceOffset, count, source.length);
            UnsafeApi.copyMemory(source, ARRAY_BASE + sourceOffset, null, address, count);
        } else {
            MemorySegment.copy(
                    source, sourceOffset, segment(address), JAVA_BYTE, offset(address), count);
        }
    }

    public void readChars(long address, char[] target, int count) {
        MemorySegment.copy(segment(address), CHAR, offset(address), target, 0, count);
    }

    public void writeChars(long address, char[] source, int count) {
        MemorySegment.copy(source, 0, segment(address), CHAR, offset(address), count);
    }

    public void readFloats(long address, float[] target, int targetOffset, int count) {
        MemorySegment.copy(segment(address), FLOAT, offset(address), target, targetOffset, count);
    }

    public void writeFloats(long address, float[] source, int sourceOffset, int count) {
        MemorySegment.copy(source, sourceOffset, segment(address), FLOAT, offset(address), count);
    }

    /** Whether the memory at the address starts with these bytes. */
    public boolean matches(long address, Bytes expected) {
        return matches(address, expected.array(), expected.offset(), expected.length());
    }

    /** Whether the memory at {@code address} starts with {@code length} bytes of {@code array}. */
    public boolean matches(long address, byte[] array, int start, int length) {
        int lastWord = length - Long.BYTES;
        if (lastWord < 0) {
            return compareBytes(address, array, start, length) == 0;
        }
        // A test of inequality keeps the compiler from unrolling a loop that runs once or twice.
        int wholeWords = (lastWord + Long.BYTES - 1) & -Long.BYTES;
        for (int i = 0; i != wholeWords; i += Long.BYTES) {
            if (getLong(address + i) != (long) ARRAY_LONG.get(array, start + i)) {
                return false;
            }
        }
        return getLong(address + lastWord) == (long) ARRAY_LONG.get(array, start + lastWord);
    }

    /** Orders the bytes at the address against others, as {@link Bytes#compareTo} would. */
    public int compare(long address, int length, Bytes other) {
        byte[] array = other.array();
        int start = other.offset();
        int common = Math.min(length, other.length());
        int same = 0;
        for (; common - same >= Long.BYTES; same += Long.BYTES) {
            long word = getLong(address + same);
            long otherWord = (long) ARRAY_LONG.get(array, start + same);
            if (word != otherWord) {
                return Long.compareUnsigned(Long.reverseBytes(word), Long.reverseBytes(otherWord));
            }
        }
        int order = compareBytes(address + same, array, start + same, common - same);
        return order != 0 ? order : length - other.length();
    }

    private int compareBytes(long address, byte[] array, int start, int count) {
        for (int i = 0; i < count; i++) {
            int order = Byte.compareUnsigned(getByte(address + i), array[start + i]);
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }
}
