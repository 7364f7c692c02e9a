package dev.aerie.redis.store.array;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;

/** The decimal text of an integer, which is formatted straight into the buffer of its reader. */
final class IntegerText implements ByteSource {
    private long number;
    private int length;

    ByteSource wrap(long number) {
        this.number = number;
        length = Longs.length(number);
        return this;
    }

    @Override
    public int length() {
        return length;
    }

    @Override
    public void copyTo(int from, byte[] target, int targetOffset, int count) {
        if (from == 0 && count == length) {
            Longs.format(number, target, targetOffset);
        } else {
            Bytes.of(number).copyTo(from, target, targetOffset, count);
        }
    }
}
