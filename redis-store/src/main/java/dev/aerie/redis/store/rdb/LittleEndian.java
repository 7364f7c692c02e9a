package dev.aerie.redis.store.rdb;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Numbers in arrays, lowest byte first. */
public final class LittleEndian {
    private static final VarHandle LONG =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private LittleEndian() {}

    public static long getLong(byte[] array, int at) {
        return (long) LONG.get(array, at);
    }

    public static long signed(byte[] array, int at, int width) {
        long number = array[at + width - 1];
        for (int i = width - 2; i >= 0; i--) {
            number = number << Byte.SIZE | (array[at + i] & 0xff);
        }
        return number;
    }

    public static long unsigned(byte[] array, int at, int width) {
        return signed(array, at, width) & -1L >>> (Long.SIZE - Byte.SIZE * width);
    }

    public static void put(byte[] array, int at, int width, long number) {
        for (int i = 0; i < width; i++) {
            array[at + i] = (byte) (number >> (Byte.SIZE * i));
        }
    }
}
