package dev.aerie.modules.probabilistic.topk;

import static dev.aerie.redis.api.type.Blocks.ROOT;

import dev.aerie.modules.probabilistic.common.Murmur2;
import dev.aerie.modules.probabilistic.common.PagedArray;
import dev.aerie.modules.probabilistic.common.SketchRows;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MemberLocator;
import dev.aerie.redis.api.type.MutableBlocks;

/**
 * A reusable view of a HeavyKeeper (Gong et al., 2018): {@code depth} rows of {@code width}
 * buckets, and an {@link ItemHeap}. A bucket is a {@code long}: an unsigned count above a
 * fingerprint.
 *
 * <pre>
 * root: decay (8) | width (4) | k (4) | depth (4) | buckets | heap
 * </pre>
 */
final class TopK implements MemberLocator {
    /** A lookup scans k bytes. */
    static final int MAX_K = 10_000_000;

    /** An increment draws up to its amount of random numbers in each row. */
    static final int MAX_DEPTH = 1_024;

    private static final int DECAY = 0;
    private static final int WIDTH = 8;
    private static final int K = 12;
    private static final int DEPTH = 16;
    private static final int HEADER_BYTES = 20;

    private static final int FINGERPRINT_SEED = 1919;
    private static final long MAX_COUNT = 0xffff_ffffL;

    private final PagedArray buckets = new PagedArray();
    private final ItemHeap heap = new ItemHeap();
    private final SketchRows rows = new SketchRows();
    private long width;
    private int depth;

    /** Returns whether positive dimensions are within the size limit. */
    static boolean fits(long width, long depth) {
        return width < PagedArray.MAX_BYTES / Long.BYTES / depth;
    }

    static long computeFingerprint(Bytes item) {
        return Murmur2.hash32(item, FINGERPRINT_SEED);
    }

    static double getDecay(Blocks blocks) {
        return blocks.getDouble(ROOT, DECAY);
    }

    /** Makes an empty root an empty sketch, and points this view at it. */
    void initialize(MutableBlocks blocks, int k, long newWidth, int newDepth, double decay) {
        blocks.resize(
                ROOT,
                HEADER_BYTES
                        + PagedArray.getFootprint(newWidth * newDepth * Long.BYTES)
                        + ItemHeap.getFootprint(k));
        blocks.putDouble(ROOT, DECAY, decay);
        blocks.putInt(ROOT, WIDTH, (int) newWidth);
        blocks.putInt(ROOT, K, k);
        blocks.putInt(ROOT, DEPTH, newDepth);
        wrap(blocks);
        buckets.reserve(blocks);
        heap.reserve(blocks);
    }

    TopK wrap(Blocks blocks) {
        width = Integer.toUnsignedLong(blocks.getInt(ROOT, WIDTH));
        depth = blocks.getInt(ROOT, DEPTH);
        rows.setDimensions(width, depth, Long.BYTES);
        buckets.wrap(ROOT, HEADER_BYTES, width * depth * Long.BYTES);
        heap.wrap(HEADER_BYTES + PagedArray.getFootprint(buckets.length()), blocks.getInt(ROOT, K));
        return this;
    }

    long getWidth() {
        return width;
    }

    int getDepth() {
        return depth;
    }

    PagedArray getBuckets() {
        return buckets;
    }

    ItemHeap getHeap() {
        return heap;
    }

    @Override
    public void locate(Blocks blocks, Bytes item, MemberLocator.Sink sink) {
        wrap(blocks).rows.prefetch(blocks, buckets, item, sink);
    }

    boolean contains(Blocks blocks, Bytes item) {
        return heap.indexOf(blocks, item, computeFingerprint(item)) >= 0;
    }

    /** For an item in the heap, buckets below the heap's minimum are ignored. */
    long estimate(Blocks blocks, Bytes item) {
        long fingerprint = computeFingerprint(item);
        rows.computePositions(item);
        long maxCount = 0;
        for (int row = 0; row != depth; row++) {
            long bucket = buckets.getLong(blocks, rows.getPosition(row));
            if ((int) bucket == (int) fingerprint) {
                maxCount = Math.max(maxCount, bucket >>> Integer.SIZE);
            }
        }
        return maxCount == 0
                        || maxCount >= getMinHeapCount(blocks)
                        || heap.indexOf(blocks, item, fingerprint) < 0
                ? maxCount
                : 0;
    }

    private long getMinHeapCount(Blocks blocks) {
        return ItemHeap.getCount(heap.getEntry(blocks, 0));
    }

    /**
     * Counts {@code item}, and replies with the item that it expels from the heap, or with null.
     */
    void add(MutableBlocks blocks, Bytes item, int increment, DecaySampler sampler, Reply reply) {
        long fingerprint = computeFingerprint(item);
        rows.computePositions(item);
        long maxCount = 0;
        for (int row = 0; row != depth; row++) {
            maxCount =
                    Math.max(
                            maxCount,
                            addToBucket(
                                    blocks,
                                    rows.getPosition(row),
                                    fingerprint,
                                    increment,
                                    sampler));
        }
        if (maxCount < getMinHeapCount(blocks)) {
            reply.nullValue();
            return;
        }
        int index = heap.indexOf(blocks, item, fingerprint);
        int expelledBlock =
                index >= 0 ? ItemHeap.NO_ITEM : ItemHeap.getItemBlock(heap.getEntry(blocks, 0));
        if (expelledBlock == ItemHeap.NO_ITEM) {
            reply.nullValue();
        } else {
            reply.bulk(ItemHeap.getItem(blocks, expelledBlock));
        }
        if (index < 0) {
            index = 0;
            heap.setItem(blocks, index, item, fingerprint);
        }
        heap.setCount(blocks, index, maxCount);
        heap.siftDown(blocks, index);
    }

    /**
     * Returns the bucket's count if it belongs to {@code fingerprint} afterwards, and otherwise 0.
     */
    private long addToBucket(
            MutableBlocks blocks,
            long position,
            long fingerprint,
            int increment,
            DecaySampler sampler) {
        long bucket = buckets.getLong(blocks, position);
        long count = bucket >>> Integer.SIZE;
        int remaining = increment;
        if (count != 0 && (int) bucket != (int) fingerprint) {
            // The unit that takes the last count from the other item is the first of the new one.
            for (; remaining != 0; remaining--) {
                if (sampler.decays(count) && --count == 0) {
                    break;
                }
            }
            if (count != 0) {
                if (count != bucket >>> Integer.SIZE) {
                    buckets.putLong(
                            blocks, position, (count << Integer.SIZE) | (bucket & MAX_COUNT));
                }
                return 0;
            }
        }
        count = Math.min(count + remaining, MAX_COUNT);
        buckets.putLong(blocks, position, (count << Integer.SIZE) | fingerprint);
        return count;
    }
}
