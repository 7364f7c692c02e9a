package dev.aerie.redis.store.key;

import dev.aerie.redis.api.bytes.Bytes;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Redis Cluster's slots: CRC-16/XMODEM of a key, or of its tag between braces.
 *
 * <p>Byte by byte, each look-up in the CRC's table waits for the one before. With a table for each
 * of eight positions, a word's look-ups run side by side.
 */
public final class HashSlots {
    public static final int COUNT = 16384;

    private static final int POLYNOMIAL = 0x1021;
    private static final int HAS_BRACE = -1;
    private static final long ONES = 0x0101_0101_0101_0101L;
    private static final VarHandle WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    /** At {@code 256 * n + b}: the CRC of the byte b followed by n zero bytes. */
    private static final char[] TABLE = new char[256 * Long.BYTES];

    static {
        for (int i = 0; i < TABLE.length; i++) {
            int crc = i < 256 ? i << 8 : TABLE[i - 256];
            for (int bit = 0; bit < 8; bit++) {
                crc = crc << 1 ^ ((crc & 0x8000) == 0 ? 0 : POLYNOMIAL);
            }
            TABLE[i] = (char) crc;
        }
    }

    private HashSlots() {}

    public static int of(Bytes key) {
        if (!(key instanceof PrefetchedBytes argument)) {
            return computeSlot(key);
        }
        if (argument.slot < 0) {
            argument.slot = computeSlot(key);
        }
        return argument.slot;
    }

    public static int computeCrc16(Bytes bytes) {
        return computeCrc16(bytes.array(), bytes.offset(), bytes.offset() + bytes.length(), false);
    }

    private static int computeSlot(Bytes key) {
        int crc = computeCrc16(key.array(), key.offset(), key.offset() + key.length(), true);
        return (crc == HAS_BRACE ? computeTagCrc16(key) : crc) & (COUNT - 1);
    }

    private static int computeTagCrc16(Bytes key) {
        int open = key.indexOf('{', 0);
        int close = key.indexOf('}', open + 1);
        return close > open + 1
                ? computeCrc16(key.array(), key.offset() + open + 1, key.offset() + close, false)
                : computeCrc16(key);
    }

    /**
     * With {@code stopsAtBrace}, returns {@link #HAS_BRACE} at an opening brace, so a key without
     * one is read once.
     */
    private static int computeCrc16(byte[] bytes, int from, int to, boolean stopsAtBrace) {
        int crc = 0;
        int at = from;
        for (; at + Long.BYTES <= to; at += Long.BYTES) {
            long word = (long) WORDS.get(bytes, at);
            long difference = word ^ ONES * '{';
            if (stopsAtBrace && ((difference - ONES) & ~difference & ONES << 7) != 0) {
                return HAS_BRACE;
            }
            word ^= (long) crc << 48;
            crc = 0;
            for (int n = 0; n < Long.BYTES; n++) {
                crc ^= TABLE[256 * n + ((int) (word >>> (8 * n)) & 0xff)];
            }
        }
        for (; at < to; at++) {
            if (stopsAtBrace && bytes[at] == '{') {
                return HAS_BRACE;
            }
            crc = crc << 8 ^ TABLE[(crc >> 8 ^ bytes[at]) & 0xff];
        }
        return crc & 0xffff;
    }
}
