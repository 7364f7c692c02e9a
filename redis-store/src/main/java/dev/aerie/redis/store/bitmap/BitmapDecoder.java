package dev.aerie.redis.store.bitmap;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.BitmapChunk;
import dev.aerie.redis.api.value.BitmapValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.rdb.RdbException;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbInput;
import dev.aerie.redis.store.rdb.ValueDecoder;
import java.nio.ByteBuffer;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the {@link PortableFormat}, one header or container a step. The string is read as it
 * arrives unless it is compressed, so it may be longer than other strings.
 */
final class BitmapDecoder implements ValueDecoder {
    private static final int MAX_BUCKET_CONTAINERS = 1 << PortableFormat.BUCKET_BITS;

    private final RdbInput.StringHolder piece = new RdbInput.StringHolder();
    private final BitmapChunk chunk = new BitmapChunk();
    private final byte[] bitset = new byte[BitmapChunk.BYTES];
    private final char[] array = new char[Containers.MAX_ARRAY_CARDINALITY];
    private long byteLength;

    /** The string, if it was compressed. */
    private @Nullable RdbInput decompressed;

    /** The position in its input at which the string ends. */
    private long endPosition;

    private long remainingBuckets;
    private long bucket;
    private long lastChunkIndex;
    private BitSet runFlags = new BitSet();
    private ByteBuffer descriptors = ByteBuffer.allocate(0);

    @Override
    public Type<?> beginValue(int rdbType, RdbFlavour flavour, RdbInput in) {
        byteLength = in.readCount();
        RdbException.check(
                byteLength <= BitmapValue.MAX_BYTE_LENGTH, "A bitmap's length is out of range");
        decompressed =
                in.isAtEncodedString()
                        ? new RdbInput(in.readString(new RdbInput.StringHolder()))
                        : null;
        RdbInput source = decompressed == null ? in : decompressed;
        long stringBytes = decompressed == null ? in.readCount() : decompressed.available();
        RdbException.check(
                stringBytes <= BitmapValue.MAX_BYTE_LENGTH, "A bitmap's string is too long");
        endPosition = source.position() + stringBytes;
        remainingBuckets = read(source, Long.BYTES).getLong();
        RdbException.check(remainingBuckets >= 0, "A bitmap's bucket count is out of range");
        bucket = -1;
        lastChunkIndex = -1;
        descriptors = ByteBuffer.allocate(0);
        return Type.BITMAP;
    }

    @Override
    public boolean decodeStep(RdbInput in, Value value) {
        var bitmap = (BitmapValue) value;
        bitmap.growTo(byteLength);
        RdbInput source = decompressed == null ? in : decompressed;
        if (descriptors.hasRemaining()) {
            readContainer(source, bitmap);
        } else if (remainingBuckets > 0) {
            readBucketHeader(source);
        }
        if (descriptors.hasRemaining() || remainingBuckets > 0) {
            return false;
        }
        RdbException.check(source.position() == endPosition, "A bitmap has trailing bytes");
        decompressed = null;
        return true;
    }

    private void readBucketHeader(RdbInput source) {
        long newBucket = Integer.toUnsignedLong(read(source, Integer.BYTES).getInt());
        RdbException.check(newBucket > bucket, "A bitmap's buckets are not in order");
        int cookie = read(source, Integer.BYTES).getInt();
        boolean hasRuns = (char) cookie == PortableFormat.COOKIE_WITH_RUNS;
        RdbException.check(
                hasRuns || cookie == PortableFormat.COOKIE_WITHOUT_RUNS,
                "A bitmap has an unknown cookie");
        int count = hasRuns ? (cookie >>> Short.SIZE) + 1 : read(source, Integer.BYTES).getInt();
        RdbException.check(
                count >= 0 && count <= MAX_BUCKET_CONTAINERS,
                "A bitmap's container count is out of range");
        BitSet flags =
                BitSet.valueOf(read(source, hasRuns ? PortableFormat.getRunFlagBytes(count) : 0));
        var copy = new byte[count * PortableFormat.DESCRIPTOR_BYTES];
        read(source, copy.length).get(copy);
        read(source, PortableFormat.hasOffsets(count, hasRuns) ? count * Integer.BYTES : 0);
        bucket = newBucket;
        runFlags = flags;
        descriptors = PortableFormat.wrap(copy, 0, copy.length);
        remainingBuckets--;
    }

    private void readContainer(RdbInput source, BitmapValue bitmap) {
        int descriptor = descriptors.position();
        long chunkIndex = bucket << PortableFormat.BUCKET_BITS | descriptors.getChar(descriptor);
        int cardinality = descriptors.getChar(descriptor + Short.BYTES) + 1;
        RdbException.check(chunkIndex > lastChunkIndex, "A bitmap's containers are not in order");
        chunk.clear();
        int lastPosition;
        if (runFlags.get(descriptor / PortableFormat.DESCRIPTOR_BYTES)) {
            lastPosition =
                    decodeRuns(
                            read(
                                    source,
                                    read(source, Short.BYTES).getChar()
                                            * PortableFormat.RUN_BYTES));
        } else if (cardinality <= Containers.MAX_ARRAY_CARDINALITY) {
            lastPosition = decodeArray(read(source, cardinality * Short.BYTES));
        } else {
            lastPosition = decodeBitset(read(source, BitmapChunk.BYTES), cardinality);
        }
        RdbException.check(
                chunkIndex * BitmapChunk.BYTES + lastPosition / Byte.SIZE < byteLength,
                "A bitmap has a bit beyond its length");
        bitmap.writeChunk(chunkIndex, chunk);
        lastChunkIndex = chunkIndex;
        descriptors.position(descriptor + PortableFormat.DESCRIPTOR_BYTES);
    }

    /** Fills the chunk and returns its last set position, as the next two methods do. */
    private int decodeRuns(ByteBuffer runs) {
        RdbException.check(runs.hasRemaining(), "A bitmap has a container without runs");
        int end = 0;
        while (runs.hasRemaining()) {
            int first = runs.getChar();
            RdbException.check(first >= end, "A bitmap's runs are not in order");
            end = first + runs.getChar() + 1;
            RdbException.check(end <= BitmapChunk.BITS, "A bitmap's run exceeds its container");
            chunk.setRange(first, end);
        }
        return end - 1;
    }

    private int decodeArray(ByteBuffer positions) {
        int count = positions.remaining() / Short.BYTES;
        positions.asCharBuffer().get(array, 0, count);
        for (int i = 1; i < count; i++) {
            RdbException.check(array[i] > array[i - 1], "A bitmap's positions are not in order");
        }
        chunk.loadPositions(array, count);
        return array[count - 1];
    }

    /** Returns a position in the last byte that is not zero. */
    private int decodeBitset(ByteBuffer words, int cardinality) {
        words.get(bitset);
        PortableFormat.reverseBitOrder(ByteBuffer.wrap(bitset));
        chunk.load(Bytes.of(bitset), 0, bitset.length);
        RdbException.check(chunk.countOnes() == cardinality, "A bitmap's cardinality is wrong");
        int lastByte = bitset.length - 1;
        while (bitset[lastByte] == 0) {
            lastByte--;
        }
        return lastByte * Byte.SIZE;
    }

    /** Returns the next {@code byteCount} bytes of the string, valid until more input arrives. */
    private ByteBuffer read(RdbInput source, int byteCount) {
        RdbException.check(byteCount <= endPosition - source.position(), "A bitmap is truncated");
        Bytes bytes = source.readRaw(byteCount, piece);
        return PortableFormat.wrap(bytes.array(), bytes.offset(), byteCount);
    }
}
