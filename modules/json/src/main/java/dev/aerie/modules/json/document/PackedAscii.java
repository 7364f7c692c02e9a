package dev.aerie.modules.json.document;

/**
 * Stores ASCII text in seven bits for each character. A long string has no syntax to save, so this
 * is what pays for its blocks and keeps it below the size of its JSON text.
 */
public final class PackedAscii {
    /** Shorter strings would save too little for the time. */
    static final int MIN_LENGTH = 32;

    private static final int GROUP_CHARACTERS = 8;
    private static final int GROUP_BYTES = 7;

    private PackedAscii() {}

    /**
     * Packs a string into the padded {@code target}, and returns the offset after it. It returns -1
     * for one that is short, is not ASCII, or ends with a zero, which reads as unused bits.
     */
    static int tryPack(byte[] source, int offset, int length, byte[] target, int at) {
        int end = offset + length;
        if (length < MIN_LENGTH || source[end - 1] == 0) {
            return -1;
        }
        for (int from = offset, to = at; from < end; from += GROUP_CHARACTERS, to += GROUP_BYTES) {
            int missingCount = Math.max(from + GROUP_CHARACTERS - end, 0);
            long word = Buffer.getLong(source, from - missingCount) >>> (Byte.SIZE * missingCount);
            if ((word & 0x8080808080808080L) != 0) {
                return -1;
            }
            // Each step closes the gaps within pairs of the previous step's fields.
            word = (word & 0x007F007F007F007FL) | ((word & 0x7F007F007F007F00L) >>> 1);
            word = (word & 0x00003FFF00003FFFL) | ((word & 0x3FFF00003FFF0000L) >>> 2);
            Buffer.putLong(target, to, (word & 0x0FFFFFFFL) | ((word & 0x0FFFFFFF00000000L) >>> 4));
        }
        return at + length - length / GROUP_CHARACTERS;
    }

    /** Returns the length of the string that is packed in a range of {@code bytes}. */
    static int getLength(byte[] bytes, int from, int to) {
        int size = to - from;
        boolean endsWithUnusedBits = size % GROUP_BYTES == 0 && (bytes[to - 1] & 0xFE) == 0;
        return size + size / GROUP_BYTES - (endsWithUnusedBits ? 1 : 0);
    }

    /**
     * Unpacks a range into {@code target}, and returns the offset after the string. Both arrays are
     * padded.
     */
    public static int unpack(byte[] bytes, int from, int to, byte[] target, int at) {
        int end = at + getLength(bytes, from, to);
        for (int offset = from, targetOffset = at;
                offset < to;
                offset += GROUP_BYTES, targetOffset += GROUP_CHARACTERS) {
            long word = Buffer.getLong(bytes, offset);
            word = (word & 0x0FFFFFFFL) | ((word << 4) & 0x0FFFFFFF00000000L);
            word = (word & 0x00003FFF00003FFFL) | ((word << 2) & 0x3FFF00003FFF0000L);
            Buffer.putLong(
                    target,
                    targetOffset,
                    (word & 0x007F007F007F007FL) | ((word << 1) & 0x7F007F007F007F00L));
        }
        return end;
    }
}
