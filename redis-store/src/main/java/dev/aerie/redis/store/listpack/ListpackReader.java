package dev.aerie.redis.store.listpack;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;

/** The elements of a listpack, the packed layout since Redis 7. */
public final class ListpackReader extends PackedElementReader {
    private int statedCount;
    private int count;
    private int longest;
    private int elementStart;
    private boolean canonical;

    public ListpackReader() {
        super("Listpack");
    }

    @Override
    protected void readHeader(int length) {
        check(readUnsigned(Integer.BYTES) == length);
        statedCount = (int) readUnsigned(Short.BYTES);
        count = 0;
        longest = 0;
        canonical = true;
    }

    @Override
    public boolean next() {
        elementStart = position;
        int head = readByte();
        if (head < 0x80) {
            integer(head);
        } else if (head < 0xc0) {
            text(head - 0x80, 0);
        } else if (head < 0xe0) {
            integer((head << 27 | readByte() << 19) >> 19);
        } else if (head < 0xf0) {
            text((head - 0xe0) << Byte.SIZE | readByte(), 1 << 6);
        } else if (head == 0xf0) {
            text(readUnsigned(Integer.BYTES), 1 << 12);
        } else if (head <= 0xf4) {
            integer(readSigned(head == 0xf4 ? Long.BYTES : head - 0xef));
        } else {
            check(
                    head == 0xff
                            && position == end
                            && (statedCount == count || statedCount == Listpacks.UNKNOWN_COUNT));
            return false;
        }
        skipBackLength(position - elementStart);
        count++;
        return true;
    }

    /** The element count in the header, which may be {@link Listpacks#UNKNOWN_COUNT}. */
    int statedCount() {
        return statedCount;
    }

    /** How many elements have been passed. */
    public int count() {
        return count;
    }

    /** The length of the longest of them, as text. */
    public int longest() {
        return longest;
    }

    /** Whether each had the encoding and the back-length that the store would write. */
    public boolean isCanonical() {
        return canonical;
    }

    /** A hash of the element, equal for equal canonical ones. */
    public int hash() {
        int hash = 0;
        for (int at = elementStart; at < position; at++) {
            hash = (hash ^ array[at]) * 0x01000193;
        }
        return hash;
    }

    private void integer(long number) {
        setInteger(number);
        longest = Math.max(longest, Longs.length(number));
        canonical &= position - elementStart == getIntegerBytes(number);
    }

    private void text(long length, int minLength) {
        Bytes text = readText(length);
        longest = Math.max(longest, text.length());
        canonical &= length >= minLength && !Longs.isValid(text);
    }

    /**
     * The back-length repeats the element's {@code length} in groups of seven bits. At 2^14 - 1,
     * 2^21 - 1 and 2^28 - 1 the canonical form starts with a zero group, which Valkey 9.1.0 to
     * 9.1.2 and Redis 8.8.0 to 8.10.3 omit.
     */
    private void skipBackLength(int length) {
        int width = getBackLengthBytes(length);
        int firstByte = readByte();
        if (firstByte != 0 && getBackLengthByte(length, width, 0) == 0) {
            width--;
            canonical = false;
        }
        check(firstByte == getBackLengthByte(length, width, 0));
        for (int index = 1; index < width; index++) {
            check(readByte() == getBackLengthByte(length, width, index));
        }
    }

    /** The size of the shortest encoding of {@code number}, without its back-length. */
    public static int getIntegerBytes(long number) {
        return Listpacks.bytesOf(number) - 1;
    }

    /** The size of the canonical back-length of an element of {@code length} bytes. */
    public static int getBackLengthBytes(int length) {
        return Listpacks.withTrailer(length) - length;
    }

    public static int getBackLengthByte(int length, int width, int index) {
        return (length >> (7 * (width - 1 - index)) & 0x7f) | (index == 0 ? 0 : 0x80);
    }
}
