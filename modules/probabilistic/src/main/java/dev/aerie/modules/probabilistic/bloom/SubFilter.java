package dev.aerie.modules.probabilistic.bloom;

import dev.aerie.modules.probabilistic.common.Loaders;
import dev.aerie.modules.probabilistic.common.PagedArray;
import org.jspecify.annotations.Nullable;

/**
 * The parameters and the item count of one Bloom sub-filter.
 *
 * @param log2BitCount if it is not 0, only the first 2^{@code log2BitCount} bits are used
 */
record SubFilter(
        long byteCount,
        long capacity,
        long itemCount,
        double errorRate,
        double bitsPerItem,
        int hashCount,
        int log2BitCount) {
    // Redis's approximations of ln 2 and of its square, on which the sizes depend.
    private static final double LN_2 = 0.693147180559945;
    private static final double LN_2_SQUARED = 0.480453013918201;

    /** What the smallest positive error rate needs. */
    private static final int MAX_HASH_COUNT = 1_075;

    /**
     * Sizes an empty sub-filter, or returns null if it would exceed the limits.
     *
     * @param roundsToPowerOfTwo true only for a filter from RedisBloom 2.0 or earlier
     */
    static @Nullable SubFilter create(
            double capacity, double errorRate, boolean roundsToPowerOfTwo) {
        double bitsPerItem = -StrictMath.log(errorRate) / LN_2_SQUARED;
        double minBitCount = capacity * bitsPerItem;
        int log2BitCount = roundsToPowerOfTwo ? Math.max(Math.getExponent(minBitCount) + 1, 1) : 0;
        double bitCount = roundsToPowerOfTwo ? Math.scalb(1.0, log2BitCount) : minBitCount;
        if (capacity < 1 || bitCount > PagedArray.MAX_BYTES * Byte.SIZE) {
            return null;
        }
        return new SubFilter(
                Math.ceilDiv(Math.max((long) bitCount, 1), Long.SIZE) * Long.BYTES,
                (long) capacity + (long) (Math.floor(bitCount - minBitCount) / bitsPerItem),
                0,
                errorRate,
                bitsPerItem,
                (int) computeHashCount(bitsPerItem),
                log2BitCount);
    }

    private static double computeHashCount(double bitsPerItem) {
        return Math.ceil(LN_2 * bitsPerItem);
    }

    /** Rejects parameters that a client or a file has supplied, unless they are consistent. */
    SubFilter validate() {
        Loaders.checkRange(byteCount, 1, PagedArray.MAX_BYTES, "byte count");
        Loaders.checkRange(itemCount, 0, capacity, "item count");
        Loaders.check(errorRate > 0 && errorRate < 1, "error rate");
        Loaders.checkRange(hashCount, 1, MAX_HASH_COUNT, "hash count");
        Loaders.check(hashCount == computeHashCount(bitsPerItem), "bits per item");
        Loaders.checkRange(
                log2BitCount,
                0,
                Long.SIZE - 1 - Long.numberOfLeadingZeros(getBitCount()),
                "log2 of the bit count");
        return this;
    }

    long getBitCount() {
        return byteCount * Byte.SIZE;
    }
}
