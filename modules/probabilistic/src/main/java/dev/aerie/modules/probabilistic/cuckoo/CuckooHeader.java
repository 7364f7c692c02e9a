package dev.aerie.modules.probabilistic.cuckoo;

import dev.aerie.modules.probabilistic.common.FilterSettings;
import dev.aerie.modules.probabilistic.common.Loaders;
import dev.aerie.redis.api.bytes.Bytes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A cuckoo filter but for its buckets. It is also the first chunk of CF.SCANDUMP, where the
 * components are packed in this order, little-endian, with 8 bytes for a {@code long} and 2 for an
 * {@code int}.
 *
 * @param bucketCount that of the first sub-filter
 * @param deleteCount the deletions since the last compaction
 * @param expansion the ratio of a sub-filter's size to the previous one's, or 0 for a fixed size
 */
record CuckooHeader(
        long itemCount,
        long bucketCount,
        long deleteCount,
        long filterCount,
        int bucketSize,
        int maxIterations,
        int expansion) {
    static final int ENCODED_BYTES = 38;
    static final int MAX_FILTER_COUNT = 65_535;

    /** Redis computes the offset of a bucket in 32 bits. */
    private static final long MAX_FILTER_BYTES = 1L << 32;

    /** Describes an empty filter. The bucket count and the expansion become powers of two. */
    static CuckooHeader forCapacity(
            long capacity, int bucketSize, int maxIterations, int expansion) {
        return new CuckooHeader(
                0,
                roundUpToPowerOfTwo(capacity / bucketSize),
                0,
                1,
                bucketSize,
                maxIterations,
                (int) roundUpToPowerOfTwo(expansion));
    }

    private static long roundUpToPowerOfTwo(long number) {
        return number <= 1 ? number : Long.highestOneBit(number - 1) << 1;
    }

    /** Throws {@link IllegalArgumentException} if the {@link #ENCODED_BYTES} are invalid. */
    static CuckooHeader decode(Bytes chunk) {
        ByteBuffer in =
                ByteBuffer.wrap(chunk.array(), chunk.offset(), chunk.length())
                        .order(ByteOrder.LITTLE_ENDIAN);
        return new CuckooHeader(
                        in.getLong(),
                        in.getLong(),
                        in.getLong(),
                        in.getLong(),
                        in.getChar(),
                        in.getChar(),
                        in.getChar())
                .validate();
    }

    Bytes encode() {
        return Bytes.of(
                ByteBuffer.allocate(ENCODED_BYTES)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(itemCount)
                        .putLong(bucketCount)
                        .putLong(deleteCount)
                        .putLong(filterCount)
                        .putChar((char) bucketSize)
                        .putChar((char) maxIterations)
                        .putChar((char) expansion)
                        .array());
    }

    /** Rejects parameters that a client or a file has supplied, unless they are consistent. */
    CuckooHeader validate() {
        Loaders.checkRange(bucketSize, 1, FilterSettings.MAX_BUCKET_SIZE, "bucket size");
        Loaders.checkRange(
                maxIterations, 1, FilterSettings.MAX_ITERATIONS, "maximum of iterations");
        Loaders.checkRange(expansion, 0, FilterSettings.MAX_EXPANSION, "expansion");
        Loaders.check(Integer.bitCount(expansion) <= 1, "expansion");
        Loaders.check(bucketCount > 0 && Long.bitCount(bucketCount) == 1, "bucket count");
        Loaders.checkRange(filterCount, 1, MAX_FILTER_COUNT, "sub-filter count");
        Loaders.check(canHaveFilter((int) filterCount - 1), "size of the last sub-filter");
        return this;
    }

    /** Returns whether the sub-filter at {@code index} would be within the limits. */
    boolean canHaveFilter(int index) {
        double bytes = bucketCount * Math.pow(expansion, index) * bucketSize;
        return index < MAX_FILTER_COUNT && bytes > 0 && bytes <= MAX_FILTER_BYTES;
    }

    long getBucketCount(int filterIndex) {
        return bucketCount << (filterIndex * Integer.numberOfTrailingZeros(expansion));
    }

    long getArrayBytes() {
        long totalBytes = 0;
        for (int index = 0; index < filterCount; index++) {
            totalBytes += getBucketCount(index) * bucketSize;
        }
        return totalBytes;
    }
}
