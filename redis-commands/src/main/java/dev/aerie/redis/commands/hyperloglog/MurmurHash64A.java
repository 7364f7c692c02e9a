package dev.aerie.redis.commands.hyperloglog;

import dev.aerie.redis.api.bytes.Bytes;

/**
 * Austin Appleby's MurmurHash64A with Redis's seed, so that both servers update the same registers.
 */
final class MurmurHash64A {
    private static final long SEED = 0xadc83b19L;
    private static final long MULTIPLIER = 0xc6a4a7935bd1e995L;
    private static final int SHIFT = 47;

    private MurmurHash64A() {}

    static long hash(Bytes element) {
        byte[] array = element.array();
        int offset = element.offset();
        int end = offset + element.length();
        long hash = SEED ^ (element.length() * MULTIPLIER);
        for (; end - offset >= Long.BYTES; offset += Long.BYTES) {
            long word = LittleEndian.get(array, offset) * MULTIPLIER;
            hash = (hash ^ (xorShift(word) * MULTIPLIER)) * MULTIPLIER;
        }
        if (offset < end) {
            for (int i = offset; i < end; i++) {
                hash ^= (array[i] & 0xffL) << ((i - offset) * Byte.SIZE);
            }
            hash *= MULTIPLIER;
        }
        return xorShift(xorShift(hash) * MULTIPLIER);
    }

    private static long xorShift(long word) {
        return word ^ (word >>> SHIFT);
    }
}
