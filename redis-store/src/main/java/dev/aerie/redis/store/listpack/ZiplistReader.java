package dev.aerie.redis.store.listpack;

/** The elements of a ziplist, the packed layout before Redis 7. */
public final class ZiplistReader extends PackedElementReader {
    private static final int UNKNOWN_COUNT = 0xffff;

    private int statedCount;
    private int count;
    private int previousBytes;

    public ZiplistReader() {
        super("Ziplist");
    }

    @Override
    protected void readHeader(int length) {
        check(readUnsigned(Integer.BYTES) == length);
        check(readUnsigned(Integer.BYTES) < length); // where the last element starts
        statedCount = (int) readUnsigned(Short.BYTES);
        count = 0;
        previousBytes = 0;
    }

    @Override
    public boolean next() {
        int start = position;
        int first = readByte();
        if (first == 0xff) {
            check(position == end && (statedCount == count || statedCount == UNKNOWN_COUNT));
            return false;
        }
        check((first == 0xfe ? readUnsigned(Integer.BYTES) : first) == previousBytes);
        int head = readByte();
        switch (head >> 6) {
            case 0 -> readText(head);
            case 1 -> readText((head & 0x3f) << Byte.SIZE | readByte());
            case 2 ->
                    readText(
                            Integer.toUnsignedLong(
                                    Integer.reverseBytes((int) readSigned(Integer.BYTES))));
            default -> setInteger(integerAfter(head));
        }
        previousBytes = position - start;
        count++;
        return true;
    }

    private long integerAfter(int head) {
        return switch (head) {
            case 0xfe -> readSigned(1);
            case 0xc0 -> readSigned(2);
            case 0xf0 -> readSigned(3);
            case 0xd0 -> readSigned(4);
            case 0xe0 -> readSigned(8);
            default -> {
                check(head > 0xf0 && head < 0xfe);
                yield head - 0xf1;
            }
        };
    }
}
