package dev.aerie.modules.json.document;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;

/** Scans, stores and reads the UTF-8 content of strings. */
public final class Strings {
    /**
     * The longest string to which appending may lead, whatever {@code proto-max-bulk-len} allows.
     */
    public static final int MAX_BYTES = 512 << 20;

    /** The size of the leaves of an external string. */
    private static final int CHUNK_BYTES = 16 * 1024;

    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;

    private Strings() {}

    /**
     * Returns the offset of the first quote, backslash or control character, or {@code to}. With
     * {@code stopsAtNonAscii}, a byte above 127 counts too.
     */
    public static int findSpecialByte(byte[] bytes, int from, int to, boolean stopsAtNonAscii) {
        long nonAsciiMask = stopsAtNonAscii ? HIGH_BITS : 0;
        int offset = from;
        for (; offset < to && offset <= bytes.length - Long.BYTES; offset += Long.BYTES) {
            long word = Buffer.getLong(bytes, offset);
            // A subtraction sets the high bit of the lowest byte that is below its operand.
            long borrows =
                    (word - ' ' * ONES)
                            | ((word ^ ('"' * ONES)) - ONES)
                            | ((word ^ ('\\' * ONES)) - ONES);
            long found = (borrows & ~word & HIGH_BITS) | (word & nonAsciiMask);
            if (found != 0) {
                return Math.min(offset + Long.numberOfTrailingZeros(found) / Byte.SIZE, to);
            }
        }
        for (; offset < to; offset++) {
            int symbol = bytes[offset];
            if (symbol < 0 ? stopsAtNonAscii : symbol < ' ' || symbol == '"' || symbol == '\\') {
                return offset;
            }
        }
        return to;
    }

    /** Returns whether JSON text needs no escape for {@code string}. */
    static boolean isPlain(Bytes string) {
        int end = string.offset() + string.length();
        return findSpecialByte(string.array(), string.offset(), end, false) == end;
    }

    public static boolean isValidUtf8(Bytes text) {
        return isValidUtf8(text.array(), text.offset(), text.offset() + text.length());
    }

    public static boolean isValidUtf8(byte[] bytes, int from, int to) {
        for (int offset = from; offset < to; ) {
            int first = bytes[offset++] & 0xFF;
            if (first < 0x80) {
                continue;
            }
            int extraBytes = first < 0xE0 ? 1 : first < 0xF0 ? 2 : 3;
            if (first < 0xC2 || first > 0xF4 || to - offset < extraBytes) {
                return false;
            }
            int codePoint = first & (0x3F >> extraBytes);
            for (int end = offset + extraBytes; offset < end; offset++) {
                if ((bytes[offset] & 0xC0) != 0x80) {
                    return false;
                }
                codePoint = (codePoint << 6) | (bytes[offset] & 0x3F);
            }
            if (extraBytes == 2
                    ? codePoint < 0x800 || Character.isSurrogate((char) codePoint)
                    : extraBytes == 3 && !Character.isSupplementaryCodePoint(codePoint)) {
                return false;
            }
        }
        return true;
    }

    public static int countCodePoints(Bytes string) {
        int count = 0;
        for (int i = 0; i < string.length(); i++) {
            count += (string.byteAt(i) & 0xC0) == 0x80 ? 0 : 1;
        }
        return count;
    }

    /**
     * Appends the encoding of {@code string} to {@code out}. A long one is stored in {@code
     * blocks}.
     */
    static void encode(MutableBlocks blocks, Bytes string, boolean isName, Buffer out) {
        if (string.length() <= Encoding.MAX_INLINE_BYTES) {
            Encoding.appendString(
                    out, string.array(), string.offset(), string.length(), isPlain(string), isName);
        } else {
            int directory = Directory.create(blocks);
            appendToExternal(blocks, directory, string);
            Encoding.appendWord(out, Encoding.EXTERNAL_STRING, directory);
        }
    }

    static void appendToExternal(MutableBlocks blocks, int directory, Bytes suffix) {
        var chunk = new Buffer();
        int lastIndex = Directory.getLeafCount(blocks, directory) - 1;
        if (lastIndex >= 0) {
            readChunk(blocks, directory, lastIndex, chunk);
            blocks.free(Directory.getLeaf(blocks, directory, lastIndex));
            Directory.spliceEntries(blocks, directory, lastIndex, 1, 0);
        }
        var packed = new Buffer();
        for (int offset = 0; offset < suffix.length() || !chunk.isEmpty(); chunk.setLength(0)) {
            int count = Math.min(CHUNK_BYTES - chunk.length(), suffix.length() - offset);
            chunk.append(suffix.array(), suffix.offset() + offset, count);
            offset += count;
            int packedEnd =
                    PackedAscii.tryPack(
                            chunk.array(), 0, chunk.length(), packed.reserve(chunk.length()), 0);
            Directory.appendLeaf(
                    blocks,
                    directory,
                    packedEnd < 0 ? chunk : Bytes.of(packed.array()).slice(0, packedEnd),
                    chunk.length());
        }
    }

    /**
     * Appends one leaf of an external string to {@code out}. A leaf is packed if it is smaller than
     * its content.
     */
    public static void readChunk(Blocks blocks, int directory, int leafIndex, Buffer out) {
        int leaf = Directory.getLeaf(blocks, directory, leafIndex);
        int size = blocks.getSize(leaf);
        int length =
                Directory.getStart(blocks, directory, leafIndex + 1)
                        - Directory.getStart(blocks, directory, leafIndex);
        if (size == length) {
            out.appendBlock(blocks, leaf);
            return;
        }
        // The packed bytes lie far enough behind the content for it to be unpacked in place.
        byte[] bytes = out.reserve(length + Buffer.PADDING);
        int packedEnd = out.length() + length + Buffer.PADDING;
        blocks.getBytes(leaf, 0, bytes, packedEnd - size, size);
        out.setLength(PackedAscii.unpack(bytes, packedEnd - size, packedEnd, bytes, out.length()));
    }

    static Bytes readExternal(Blocks blocks, int directory) {
        var string = new Buffer();
        string.reserve(Directory.getTotal(blocks, directory) + Buffer.PADDING);
        for (int i = 0; i < Directory.getLeafCount(blocks, directory); i++) {
            readChunk(blocks, directory, i, string);
        }
        return string;
    }
}
