package dev.aerie.redis.api.bytes;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Counts and finds bits in a {@link ByteSource}, most significant bit first, through a buffer that
 * fits the L1 cache. Ranges are inclusive, and must lie within the source.
 */
public final class BitScanner {
    private static final int MAX_WINDOW_BYTES = 8 * 1024;

    /** A search often ends early, so its window starts small and doubles. */
    private static final int FIRST_SEARCH_BYTES = 64;

    private static final VarHandle NATIVE_WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
    private static final VarHandle NATIVE_INTS =
            MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());
    private static final VarHandle ORDERED_WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private final byte[] window = new byte[MAX_WINDOW_BYTES + Long.BYTES];

    public BitScanner() {}

    public long countOnes(ByteSource source, long first, long last) {
        long ones = 0;
        for (long from = first >>> 3; from <= last >>> 3; from += MAX_WINDOW_BYTES) {
            ones += countWindow(loadWindow(source, from, MAX_WINDOW_BYTES, first, last, 0));
        }
        return ones;
    }

    /** The JIT vectorizes this loop over ints, but not one over longs. */
    private int countWindow(int byteCount) {
        int ones = 0;
        for (int i = 0; i < byteCount; i += Integer.BYTES) {
            ones += Integer.bitCount((int) NATIVE_INTS.get(window, i));
        }
        return ones;
    }

    /**
     * Stores {@code base} plus the offset of each bit that equals {@code bit} in {@code offsets},
     * from index {@code start} until that is full, and returns the index after the last.
     */
    public int findBits(
            ByteSource source,
            boolean bit,
            long first,
            long last,
            long base,
            long[] offsets,
            int start) {
        long skippedWord = bit ? 0 : -1;
        int count = start;
        int maxBytes = FIRST_SEARCH_BYTES;
        for (long from = first >>> 3; from <= last >>> 3 && count < offsets.length; ) {
            int byteCount = loadWindow(source, from, maxBytes, first, last, skippedWord);
            for (int i = skipWords(0, byteCount, skippedWord);
                    i < byteCount && count < offsets.length;
                    i = skipWords(i + Long.BYTES, byteCount, skippedWord)) {
                long matches = Long.reverse((long) ORDERED_WORDS.get(window, i) ^ skippedWord);
                for (; matches != 0 && count < offsets.length; matches &= matches - 1) {
                    offsets[count++] =
                            base + (from + i) * Byte.SIZE + Long.numberOfTrailingZeros(matches);
                }
            }
            from += byteCount;
            maxBytes = Math.min(2 * maxBytes, MAX_WINDOW_BYTES);
        }
        return count;
    }

    private int skipWords(int from, int byteCount, long skippedWord) {
        int index = from;
        while (index < byteCount && (long) NATIVE_WORDS.get(window, index) == skippedWord) {
            index += Long.BYTES;
        }
        return index;
    }

    /**
     * Loads up to {@code maxBytes} from byte {@code from}, and returns how many. The bits outside
     * the range, up to the end of the last word, become those of {@code padding}.
     */
    private int loadWindow(
            ByteSource source, long from, int maxBytes, long first, long last, long padding) {
        int byteCount = (int) Math.min(maxBytes, (last >>> 3) + 1 - from);
        source.copyTo((int) from, window, 0, byteCount);
        NATIVE_WORDS.set(window, byteCount, padding);
        if (from == first >>> 3) {
            padByte(0, ~(0xff >>> (first & 7)), padding);
        }
        if (from + byteCount > last >>> 3) {
            padByte(byteCount - 1, 0x7f >>> (last & 7), padding);
        }
        return byteCount;
    }

    private void padByte(int index, int mask, long padding) {
        if (mask != 0) { // a byte that has just been stored stalls the load of its word
            window[index] = (byte) ((window[index] & ~mask) | (padding & mask));
        }
    }
}
