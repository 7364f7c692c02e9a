package dev.aerie.modules.probabilistic.common;

import dev.aerie.redis.api.bytes.Bytes;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Austin Appleby's MurmurHash2 and MurmurHash64A, which fix the position of every item. */
public final class Murmur2 {
    public static final long MULTIPLIER_64 = 0xc6a4a7935bd1e995L;
    public static final int MULTIPLIER_32 = 0x5bd1e995;

    private static final VarHandle INT =
            MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONG =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private Murmur2() {}

    /** Returns the hash as an unsigned number. */
    public static long hash32(Bytes item, int seed) {
        byte[] array = item.array();
        int tailStart = item.offset() + (item.length() & -Integer.BYTES);
        int hash = seed ^ item.length();
        // A test of inequality keeps the compiler from unrolling a loop that runs a few times.
        for (int i = item.offset(); i != tailStart; i += Integer.BYTES) {
            int word = (int) INT.get(array, i) * MULTIPLIER_32;
            hash = (hash * MULTIPLIER_32) ^ ((word ^ (word >>> 24)) * MULTIPLIER_32);
        }
        int tailLength = item.length() % Integer.BYTES;
        if (tailLength != 0) {
            hash = (hash ^ (int) readTail(array, tailStart, tailLength)) * MULTIPLIER_32;
        }
        hash = (hash ^ (hash >>> 13)) * MULTIPLIER_32;
        return Integer.toUnsignedLong(hash ^ (hash >>> 15));
    }

    public static long hash64(Bytes item, long seed) {
        byte[] array = item.array();
        int tailStart = item.offset() + (item.length() & -Long.BYTES);
        long hash = seed ^ (item.length() * MULTIPLIER_64);
        for (int i = item.offset(); i != tailStart; i += Long.BYTES) {
            long word = (long) LONG.get(array, i) * MULTIPLIER_64;
            hash = (hash ^ ((word ^ (word >>> 47)) * MULTIPLIER_64)) * MULTIPLIER_64;
        }
        int tailLength = item.length() % Long.BYTES;
        if (tailLength != 0) {
            hash = (hash ^ readTail(array, tailStart, tailLength)) * MULTIPLIER_64;
        }
        hash = (hash ^ (hash >>> 47)) * MULTIPLIER_64;
        return hash ^ (hash >>> 47);
    }

    /** Reads a little-endian number of 1 to 7 bytes. */
    private static long readTail(byte[] array, int start, int length) {
        if (start + length >= Long.BYTES) {
            return (long) LONG.get(array, start + length - Long.BYTES)
                    >>> (Long.SIZE - length * Byte.SIZE);
        }
        long tail = 0;
        for (int i = start + length - 1; i >= start; i--) {
            tail = (tail << Byte.SIZE) | Byte.toUnsignedLong(array[i]);
        }
        return tail;
    }
}
