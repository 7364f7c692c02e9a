package dev.aerie.redis.store.listpack;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.memory.OffHeapBytes;

/**
 * Reads and writes Redis's listpack layout, so that saving a small collection is a copy.
 *
 * <pre>
 * total bytes (4) | element count (2) | elements | 0xff
 * element: encoding and content | the length of those two, readable backwards (1 to 5)
 * </pre>
 *
 * Text that spells an integer is always stored as one, in the shortest encoding. A listpack is
 * identified by its address and an element by its offset, which stays valid when the block moves.
 */
public final class Listpacks {
    /** The offset of the first element, or of the end if there is none. */
    public static final int FIRST = 6;

    public static final int EMPTY_BYTES = FIRST + 1;
    public static final int NOT_FOUND = -1;

    /** The count in the header of a listpack that has at least this many elements. */
    public static final int UNKNOWN_COUNT = 0xffff;

    private static final int COUNT = 4;
    private static final int SHORT_TEXT = 0x80;
    private static final int INT13 = 0xc0;
    private static final int MEDIUM_TEXT = 0xe0;
    private static final int LONG_TEXT = 0xf0;
    private static final int INT16 = 0xf1;
    private static final int INT24 = 0xf2;
    private static final int INT32 = 0xf3;
    private static final int INT64 = 0xf4;
    private static final int END = 0xff;
    private static final int MAX_SHORT_TEXT = 63;
    private static final int MAX_MEDIUM_TEXT = 4095;

    private final Memory memory;

    public Listpacks(Memory memory) {
        this.memory = memory;
    }

    /** Writes an empty listpack of {@link #EMPTY_BYTES}. */
    public void initialize(long listpack) {
        memory.putInt(listpack, EMPTY_BYTES);
        memory.putShort(listpack + COUNT, 0);
        memory.putByte(listpack + FIRST, END);
    }

    public int bytes(long listpack) {
        return memory.getInt(listpack);
    }

    /** The offset after the last element. */
    public int end(long listpack) {
        return bytes(listpack) - 1;
    }

    public int count(long listpack) {
        int count = Short.toUnsignedInt(memory.getShort(listpack + COUNT));
        if (count == UNKNOWN_COUNT) {
            count = 0;
            for (int at = FIRST, end = end(listpack); at < end; at = next(listpack, at)) {
                count++;
            }
        }
        return count;
    }

    public int next(long listpack, int at) {
        int head = head(listpack, at);
        if (head < INT13) { // most elements: a small integer or a short text
            return at + 2 + (head < SHORT_TEXT ? 0 : head - SHORT_TEXT);
        }
        if (head == INT64) { // such as an expiration time
            return at + 2 + Long.BYTES;
        }
        return at + withTrailer(longerContentBytes(listpack + at, head));
    }

    /** The element before one that is not the first, or before the end. */
    public int previous(long listpack, int at) {
        int length = 0;
        int shift = 0;
        int position = at;
        byte part;
        do {
            part = memory.getByte(listpack + --position);
            length |= (part & 0x7f) << shift;
            shift += 7;
        } while (part < 0);
        return position - length;
    }

    /** The offset that lies {@code elements} further on or, if that is negative, further back. */
    public int skip(long listpack, int from, int elements) {
        int at = from;
        for (int i = elements; i > 0; i--) {
            at = next(listpack, at);
        }
        for (int i = elements; i < 0; i++) {
            at = previous(listpack, at);
        }
        return at;
    }

    /** The offset of the element with this index, reached from the nearer end. */
    public int seek(long listpack, int index) {
        int count = count(listpack);
        return index <= count / 2
                ? skip(listpack, FIRST, index)
                : skip(listpack, end(listpack), index - count);
    }

    /** The offset of the first equal element among every {@code stride}th from {@code from} on. */
    public int find(long listpack, int from, Bytes expected, int stride) {
        long number = Longs.parse(expected);
        boolean numeric = Longs.isValid(expected, number);
        if (!numeric && expected.length() >= Short.BYTES && expected.length() <= MAX_SHORT_TEXT) {
            return findShortText(listpack, from, expected, stride);
        }
        for (int at = from, end = end(listpack); at < end; at = skip(listpack, at, stride)) {
            if (numeric
                    ? isInteger(listpack, at) && integer(listpack, at) == number
                    : isText(listpack, at, expected)) {
                return at;
            }
        }
        return NOT_FOUND;
    }

    /**
     * After an element of the expected length, the next offset does not depend on a load, so the
     * processor can run ahead. Neighbors tend to share their first bytes, so the last two are
     * compared first.
     */
    private int findShortText(long listpack, int from, Bytes expected, int stride) {
        int length = expected.length();
        int tail =
                expected.byteAt(length - 1) << Byte.SIZE
                        | Byte.toUnsignedInt(expected.byteAt(length - 2));
        for (int at = from, end = end(listpack); at < end; at = skip(listpack, at, stride - 1)) {
            if (head(listpack, at) != SHORT_TEXT + length) {
                at = next(listpack, at);
            } else if (memory.getShort(listpack + at + length - 1) == tail
                    && memory.matches(listpack + at + 1, expected)) {
                return at;
            } else {
                at += length + 2;
            }
        }
        return NOT_FOUND;
    }

    /** Whether the element is stored as text, and equals this. */
    public boolean isText(long listpack, int at, Bytes expected) {
        int length = expected.length();
        if (length <= MAX_SHORT_TEXT) {
            // Neighbours tend to share their first bytes, so the last one rejects soonest.
            return head(listpack, at) == SHORT_TEXT + length
                    && (length == 0
                            || memory.getByte(listpack + at + length)
                                    == expected.byteAt(length - 1))
                    && memory.matches(listpack + at + 1, expected);
        }
        return !isInteger(listpack, at)
                && textLength(listpack, at) == length
                && memory.matches(textAddress(listpack, at), expected);
    }

    public boolean isInteger(long listpack, int at) {
        int head = head(listpack, at);
        return head < SHORT_TEXT || (head >= INT13 && head < MEDIUM_TEXT) || head > LONG_TEXT;
    }

    public long integer(long listpack, int at) {
        int head = head(listpack, at);
        long content = listpack + at + 1;
        return switch (head) {
            case INT16 -> memory.getShort(content);
            case INT24 -> memory.getInt(content - 1) >> 8;
            case INT32 -> memory.getInt(content);
            case INT64 -> memory.getLong(content);
            default -> head < SHORT_TEXT ? head : (head << 27 | head(listpack, at + 1) << 19) >> 19;
        };
    }

    public int textLength(long listpack, int at) {
        int head = head(listpack, at);
        if (head < INT13) {
            return head - SHORT_TEXT;
        }
        return head < LONG_TEXT
                ? (head - MEDIUM_TEXT) << 8 | head(listpack, at + 1)
                : memory.getInt(listpack + at + 1);
    }

    /**
     * Returns the length of a text that has a one-byte head and trailer, or else a negative number.
     */
    int getShortTextLength(long listpack, int at) {
        int head = head(listpack, at);
        return head < INT13 ? head - SHORT_TEXT : -1;
    }

    public long textAddress(long listpack, int at) {
        return listpack + at + textHeadBytes(textLength(listpack, at));
    }

    /** Replaces the builder's content with the element, as text. */
    public Bytes read(long listpack, int at, BytesBuilder into) {
        return isInteger(listpack, at)
                ? into.clear().appendLong(integer(listpack, at))
                : memory.read(textAddress(listpack, at), textLength(listpack, at), into);
    }

    /** The element without a copy: its text through the window, or its digits in the builder. */
    public ByteSource view(long listpack, int at, OffHeapBytes offHeapBytes, BytesBuilder digits) {
        return isInteger(listpack, at)
                ? digits.clear().appendLong(integer(listpack, at))
                : offHeapBytes.wrap(textAddress(listpack, at), textLength(listpack, at));
    }

    /** How many bytes the element takes in a listpack. */
    public static int bytesOf(Bytes element) {
        long number = Longs.parse(element);
        return Longs.isValid(element, number)
                ? bytesOf(number)
                : withTrailer(textHeadBytes(element.length()) + element.length());
    }

    public static int bytesOf(long number) {
        int bits = Long.SIZE + 1 - Long.numberOfLeadingZeros(number < 0 ? ~number : number);
        if (bits <= 13) {
            return number >= 0 && number < SHORT_TEXT ? 2 : 3;
        }
        return 2 + (bits <= Integer.SIZE ? Math.ceilDiv(bits, Byte.SIZE) : Long.BYTES);
    }

    /**
     * Replaces the bytes between two offsets by a gap, which the caller must fill with {@link
     * #put}, and returns the gap's address. Several elements cost one move this way.
     */
    public long splice(ResizableBlock block, int from, int to, int gapBytes, int countChange) {
        long listpack = block.splice(from, to - from, gapBytes);
        memory.addInt(listpack, gapBytes - (to - from));
        int count = Short.toUnsignedInt(memory.getShort(listpack + COUNT));
        if (count != UNKNOWN_COUNT || countChange < 0) {
            // With the gap still unfilled, an unknown count can be recounted only after a deletion.
            int newCount =
                    count != UNKNOWN_COUNT
                            ? count + countChange
                            : gapBytes == 0 ? count(listpack) : count;
            memory.putShort(listpack + COUNT, Math.min(newCount, UNKNOWN_COUNT));
        }
        return listpack + from;
    }

    /** Inserts before the element at the offset, which may be the end. */
    public void insert(ResizableBlock block, int at, Bytes element) {
        put(splice(block, at, at, bytesOf(element), 1), element);
    }

    public void replace(ResizableBlock block, int at, Bytes element) {
        put(splice(block, at, next(block.address(), at), bytesOf(element), 0), element);
    }

    public void replace(ResizableBlock block, int at, long number) {
        put(splice(block, at, next(block.address(), at), bytesOf(number), 0), number);
    }

    public void delete(ResizableBlock block, int at, int count) {
        splice(block, at, skip(block.address(), at, count), 0, -count);
    }

    /** Writes an element into a gap, and returns the address after it. */
    public long put(long address, Bytes element) {
        long number = Longs.parse(element);
        if (Longs.isValid(element, number)) {
            return put(address, number);
        }
        int length = element.length();
        if (length <= MAX_SHORT_TEXT) {
            memory.putByte(address, SHORT_TEXT + length);
        } else if (length <= MAX_MEDIUM_TEXT) {
            memory.putByte(address, MEDIUM_TEXT + (length >> 8));
            memory.putByte(address + 1, length);
        } else {
            memory.putByte(address, LONG_TEXT);
            memory.putInt(address + 1, length);
        }
        memory.write(address + textHeadBytes(length), element);
        return putTrailer(address, textHeadBytes(length) + length);
    }

    /** Writes an integer into a gap, and returns the address after it. */
    public long put(long address, long number) {
        int contentBytes = bytesOf(number) - 1;
        switch (contentBytes) {
            case 1 -> memory.putByte(address, (int) number);
            case 2 -> {
                memory.putByte(address, INT13 | ((int) number >> 8 & 0x1f));
                memory.putByte(address + 1, (int) number);
            }
            case 3 -> {
                memory.putByte(address, INT16);
                memory.putShort(address + 1, (int) number);
            }
            case 4 -> memory.putInt(address, (int) number << 8 | INT24);
            case 5 -> {
                memory.putByte(address, INT32);
                memory.putInt(address + 1, (int) number);
            }
            default -> {
                memory.putByte(address, INT64);
                memory.putLong(address + 1, number);
            }
        }
        return putTrailer(address, contentBytes);
    }

    private long putTrailer(long element, int contentBytes) {
        long at = element + contentBytes;
        int parts = withTrailer(contentBytes) - contentBytes;
        for (int part = parts - 1; part >= 0; part--) {
            memory.putByte(
                    at++, (contentBytes >> (7 * part) & 0x7f) | (part == parts - 1 ? 0 : 0x80));
        }
        return at;
    }

    private int head(long listpack, int at) {
        return Byte.toUnsignedInt(memory.getByte(listpack + at));
    }

    private int longerContentBytes(long element, int head) {
        return switch (head) {
            case LONG_TEXT -> 5 + memory.getInt(element + 1);
            case INT16 -> 3;
            case INT24 -> 4;
            case INT32 -> 5;

            default -> head < MEDIUM_TEXT ? 2 : 2 + textLength(element, 0);
        };
    }

    private static int textHeadBytes(int length) {
        return length <= MAX_SHORT_TEXT ? 1 : length <= MAX_MEDIUM_TEXT ? 2 : 5;
    }

    /** Redis takes each longer trailer one value earlier than it would have to. */
    static int withTrailer(int contentBytes) {
        if (contentBytes < 1 << 7) {
            return contentBytes + 1;
        }
        return contentBytes
                + (contentBytes < (1 << 14) - 1
                        ? 2
                        : contentBytes < (1 << 21) - 1 ? 3 : contentBytes < (1 << 28) - 1 ? 4 : 5);
    }
}
