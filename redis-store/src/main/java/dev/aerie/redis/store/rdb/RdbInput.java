package dev.aerie.redis.store.rdb;

import com.ning.compress.lzf.LZFException;
import com.ning.compress.lzf.impl.VanillaChunkDecoder;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.BytesView;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.LongConsumer;

/**
 * RDB's primitives, read from bytes that may arrive in pieces. A reader takes all the input of one
 * step before it acts on any, and then commits; if the bytes run out, it rewinds and waits.
 */
public final class RdbInput {
    /** Where bytes come from: a file, or a socket. */
    @FunctionalInterface
    public interface Source {
        /** Reads some bytes and returns how many, which is 0 or less if there are none. */
        int read(byte[] into, int offset, int length) throws IOException;
    }

    /** Holds one string, until it is used again or more bytes arrive. */
    public static final class StringHolder {
        private final BytesView view = new BytesView();
        private final BytesBuilder decoded = new BytesBuilder();

        public StringHolder() {}
    }

    private static final int BUFFER_BYTES = 256 * 1024;
    private static final int MAX_STRING_BYTES = 1 << 30;
    private static final int MAX_BUFFER_BYTES = Integer.MAX_VALUE - 8;

    /** Three bytes of LZF stand for 264 at most. */
    private static final int MAX_LZF_RATIO = 88;

    private final VanillaChunkDecoder lzf = new VanillaChunkDecoder();
    private final LongConsumer beforeDecompressing;
    private byte[] bytes;
    private int position;
    private int committed;
    private int limit;

    /** The offset in the whole input of the array's first byte. */
    private long start;

    /** Of the bytes before the array. */
    private long checksum;

    /** An input that is filled incrementally. */
    public RdbInput() {
        beforeDecompressing = _ -> {};
        bytes = new byte[BUFFER_BYTES];
    }

    /** An input that is all there. */
    public RdbInput(Bytes whole) {
        this(whole, _ -> {});
    }

    /**
     * Passes {@code beforeDecompressing} the memory that each compressed string is about to take.
     */
    public RdbInput(Bytes whole, LongConsumer beforeDecompressing) {
        this.beforeDecompressing = beforeDecompressing;
        bytes = whole.array();
        committed = position = whole.offset();
        limit = position + whole.length();
    }

    public int fill(Source source) throws IOException {
        if (committed > 0) {
            checksum = checksum();
            System.arraycopy(bytes, committed, bytes, 0, limit - committed);
            start += committed;
            limit -= committed;
            position = committed = 0;
        }
        if (limit == bytes.length) {
            RdbException.check(limit < MAX_BUFFER_BYTES, "A record is longer than 2 GB");
            bytes = Arrays.copyOf(bytes, (int) Math.min(2L * limit, MAX_BUFFER_BYTES));
        }
        int count = source.read(bytes, limit, Math.min(bytes.length - limit, BUFFER_BYTES));
        limit += Math.max(count, 0);
        return count;
    }

    public void commit() {
        committed = position;
    }

    public void rewind() {
        position = committed;
    }

    /** How many bytes have been committed. */
    public long offset() {
        return start + committed;
    }

    /** Of the committed bytes. */
    public long checksum() {
        return Crc64.update(checksum, bytes, 0, committed);
    }

    /** The offset of the next byte to read, which stays valid when more input arrives. */
    public long position() {
        return start + position;
    }

    /** Moves to a {@link #position} that has been reached since the last commit. */
    public void seek(long target) {
        position = (int) (target - start);
    }

    /** Returns whether the next string is an integer or compressed. */
    public boolean isAtEncodedString() {
        int first = readByte();
        position--;
        return first >= RdbLengthCodes.INT8;
    }

    /** Skips a string without decompressing it. */
    public void skipString() {
        int first = readByte();
        switch (first) {
            case RdbLengthCodes.INT8, RdbLengthCodes.INT16, RdbLengthCodes.INT32 ->
                    advance(1 << (first - RdbLengthCodes.INT8));
            case RdbLengthCodes.LZF -> {
                int packedLength = checkStringLength(readLength());
                readLength();
                advance(packedLength);
            }
            default -> advance(checkStringLength(readLengthTail(first)));
        }
    }

    public int available() {
        return limit - position;
    }

    public Bytes getRemainingBytes() {
        return Bytes.of(bytes).slice(position, limit);
    }

    public int readByte() {
        return bytes[advance(1)] & 0xff;
    }

    /** A signed number, lowest byte first. */
    public long readFixed(int width) {
        return LittleEndian.signed(bytes, advance(width), width);
    }

    /** An unsigned number of up to 64 bits. */
    public long readLength() {
        return readLengthTail(readByte());
    }

    /** A number of things that follow. */
    public long readCount() {
        long count = readLength();
        RdbException.check(count >= 0, "A count is out of range");
        return count;
    }

    public Bytes readString(StringHolder into) {
        int first = readByte();
        return switch (first) {
            case RdbLengthCodes.INT8, RdbLengthCodes.INT16, RdbLengthCodes.INT32 -> {
                long number = readFixed(1 << (first - RdbLengthCodes.INT8));
                yield into.decoded.clear().appendLong(number);
            }
            case RdbLengthCodes.LZF -> readCompressed(into.decoded);
            default -> readRaw(checkStringLength(readLengthTail(first)), into);
        };
    }

    public Bytes readRaw(int length, StringHolder into) {
        return into.view.wrap(bytes, advance(length), length);
    }

    private Bytes readCompressed(BytesBuilder into) {
        int packedLength = checkStringLength(readLength());
        int length = checkStringLength(readLength());
        RdbException.check(
                length <= (long) packedLength * MAX_LZF_RATIO, "Invalid LZF compressed string");
        int from = advance(packedLength);
        beforeDecompressing.accept(2L * length); // on the heap, and then in the value
        into.clear().extend(length);
        try {
            lzf.decodeChunk(bytes, from, from + packedLength, into.array(), 0, length);
        } catch (LZFException _) {
            throw new RdbException("Invalid LZF compressed string");
        }
        return into;
    }

    private long readLengthTail(int first) {
        if (first < RdbLengthCodes.LENGTH14) {
            return first;
        } else if (first < RdbLengthCodes.LENGTH32) {
            return ((long) first - RdbLengthCodes.LENGTH14) << Byte.SIZE | readByte();
        } else if (first == RdbLengthCodes.LENGTH32) {
            return Integer.toUnsignedLong(Integer.reverseBytes((int) readFixed(Integer.BYTES)));
        }
        RdbException.check(first == RdbLengthCodes.LENGTH64, "Unknown length encoding");
        return Long.reverseBytes(readFixed(Long.BYTES));
    }

    private static int checkStringLength(long length) {
        RdbException.check(
                length >= 0 && length <= MAX_STRING_BYTES, "A string is longer than 1 GB");
        return (int) length;
    }

    private int advance(int count) {
        if (count > limit - position) {
            throw RdbException.INCOMPLETE;
        }
        position += count;
        return position - count;
    }
}
