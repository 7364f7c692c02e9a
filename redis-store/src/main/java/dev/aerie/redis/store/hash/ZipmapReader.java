package dev.aerie.redis.store.hash;

import dev.aerie.redis.store.listpack.PackedElementReader;

/** The fields and values of a zipmap, the packed hash before Redis 2.6. */
final class ZipmapReader extends PackedElementReader {
    private static final int LONG_LENGTH = 0xfe;

    private int statedPairs;
    private int count;

    ZipmapReader() {
        super("Zipmap");
    }

    @Override
    protected void readHeader(int length) {
        statedPairs = readByte();
        count = 0;
    }

    @Override
    public boolean next() {
        int first = readByte();
        if (first == 0xff) {
            check(position == end && (2 * statedPairs == count || statedPairs >= LONG_LENGTH));
            return false;
        }
        long length = first == LONG_LENGTH ? readUnsigned(Integer.BYTES) : first;
        int unusedBytes = count++ % 2 == 0 ? 0 : readByte();
        readText(length);
        advance(unusedBytes);
        return true;
    }
}
