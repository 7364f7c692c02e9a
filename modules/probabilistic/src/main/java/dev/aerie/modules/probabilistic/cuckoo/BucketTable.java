package dev.aerie.modules.probabilistic.cuckoo;

import dev.aerie.modules.probabilistic.common.Murmur2;
import dev.aerie.modules.probabilistic.common.PagedArray;
import dev.aerie.modules.probabilistic.common.SubFilterChain;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;

/**
 * A cursor over the sub-filters of a cuckoo filter, with the lookups in the current one. A slot
 * holds a fingerprint of one byte, or {@link #EMPTY}.
 */
final class BucketTable {
    static final int EMPTY = 0;

    /** The position of a slot that was not found. */
    static final long NONE = -1;

    private static final int LOG2_BUCKET_COUNT = 0;
    private static final int BUCKET_SIZE = 1;
    private static final int FIELD_BYTES = 2;

    final SubFilterChain chain;
    final PagedArray slots;

    BucketTable(int headerEnd) {
        chain = new SubFilterChain(headerEnd, FIELD_BYTES);
        slots = chain.getArray();
    }

    /** Returns the hash of an item's other bucket, from either hash or bucket index. */
    static long getAlternateHash(long hash, int fingerprint) {
        return hash ^ ((long) fingerprint * Murmur2.MULTIPLIER_32);
    }

    void append(MutableBlocks blocks, long bucketCount, int bucketSize) {
        chain.append(blocks, bucketCount * bucketSize);
        blocks.putByte(
                chain.getBlock(),
                chain.getFieldsOffset() + LOG2_BUCKET_COUNT,
                (byte) Long.numberOfTrailingZeros(bucketCount));
        blocks.putByte(chain.getBlock(), chain.getFieldsOffset() + BUCKET_SIZE, (byte) bucketSize);
    }

    long getBucketCount(Blocks blocks) {
        return 1L << blocks.getByte(chain.getBlock(), chain.getFieldsOffset() + LOG2_BUCKET_COUNT);
    }

    int getBucketSize(Blocks blocks) {
        return Byte.toUnsignedInt(
                blocks.getByte(chain.getBlock(), chain.getFieldsOffset() + BUCKET_SIZE));
    }

    /** Returns the position of the first slot in the bucket of {@code hash}. */
    long getBucketStart(Blocks blocks, long hash) {
        return (hash & (getBucketCount(blocks) - 1)) * getBucketSize(blocks);
    }

    /**
     * Returns the first slot with {@code content} in the bucket of {@code hash}, or {@link #NONE}.
     */
    long findInBucket(Blocks blocks, long hash, int content) {
        long start = getBucketStart(blocks, hash);
        return slots.indexOf(blocks, content, start, start + getBucketSize(blocks));
    }

    /**
     * As {@link #findInBucket}, in both buckets of the item with {@code hash} and {@code
     * fingerprint}.
     */
    long find(Blocks blocks, long hash, int fingerprint, int content) {
        long slot = findInBucket(blocks, hash, content);
        return slot != NONE
                ? slot
                : findInBucket(blocks, getAlternateHash(hash, fingerprint), content);
    }

    int countInBucket(Blocks blocks, long hash, int fingerprint) {
        long start = getBucketStart(blocks, hash);
        long end = start + getBucketSize(blocks);
        int count = 0;
        for (long slot = start - 1;
                (slot = slots.indexOf(blocks, fingerprint, slot + 1, end)) != NONE; ) {
            count++;
        }
        return count;
    }
}
