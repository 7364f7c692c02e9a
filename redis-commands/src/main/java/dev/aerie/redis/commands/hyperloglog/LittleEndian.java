package dev.aerie.redis.commands.hyperloglog;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Unaligned little-endian access to 64-bit words in a byte array. */
final class LittleEndian {
    private static final VarHandle WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private LittleEndian() {}

    static long get(byte[] array, int index) {
        return (long) WORDS.get(array, index);
    }

    static void set(byte[] array, int index, long word) {
        WORDS.set(array, index, word);
    }
}
