package dev.aerie.redis.store.rdb;

/** The checksum of RDB: the reflected CRC with Jones's polynomial, sixteen bytes at a step. */
public final class Crc64 {
    private static final long POLYNOMIAL = 0x95ac9329ac4bc9b5L;
    private static final int STEP_BYTES = 2 * Long.BYTES;

    /** Entry {@code 256 * n + b} is the remainder of byte b followed by n zero bytes. */
    private static final long[] TABLE = table();

    private Crc64() {}

    /** Extends a checksum, which starts at 0. */
    public static long update(long checksum, byte[] bytes, int from, int to) {
        long crc = checksum;
        int at = from;
        for (; at <= to - STEP_BYTES; at += STEP_BYTES) {
            // Only the first word waits for the step before, so the second's look-ups overlap it.
            long second = remainder(LittleEndian.getLong(bytes, at + Long.BYTES), 0);
            crc = second ^ remainder(crc ^ LittleEndian.getLong(bytes, at), Long.BYTES);
        }
        for (; at < to; at++) {
            crc = TABLE[(int) (crc ^ bytes[at]) & 0xff] ^ crc >>> Byte.SIZE;
        }
        return crc;
    }

    /** Of a word that is followed by this many zero bytes. */
    private static long remainder(long word, int zeros) {
        return ((term(word, 0, zeros) ^ term(word, 1, zeros))
                        ^ (term(word, 2, zeros) ^ term(word, 3, zeros)))
                ^ ((term(word, 4, zeros) ^ term(word, 5, zeros))
                        ^ (term(word, 6, zeros) ^ term(word, 7, zeros)));
    }

    private static long term(long word, int index, int zeros) {
        return TABLE[256 * (zeros + 7 - index) + ((int) (word >>> (Byte.SIZE * index)) & 0xff)];
    }

    private static long[] table() {
        var table = new long[256 * STEP_BYTES];
        for (int i = 0; i < table.length; i++) {
            long crc = i < 256 ? i : table[i - 256];
            for (int bit = 0; bit < Byte.SIZE; bit++) {
                crc = crc >>> 1 ^ (-(crc & 1) & POLYNOMIAL);
            }
            table[i] = crc;
        }
        return table;
    }
}
