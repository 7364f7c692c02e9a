package dev.aerie.redis.store.set;

import dev.aerie.redis.store.listpack.PackedElementReader;

/** The members of an intset: integers of one width, in ascending order. */
final class IntsetReader extends PackedElementReader {
    private int width;
    private int count;
    private long previous;

    IntsetReader() {
        super("Intset");
    }

    @Override
    protected void readHeader(int length) {
        width = (int) readSigned(Integer.BYTES);
        check(width == Short.BYTES || width == Integer.BYTES || width == Long.BYTES);
        check(readUnsigned(Integer.BYTES) * width == end - position);
        count = 0;
    }

    @Override
    public boolean next() {
        if (position == end) {
            return false;
        }
        long number = readSigned(width);
        check(count++ == 0 || number > previous);
        previous = number;
        setInteger(number);
        return true;
    }
}
