package dev.aerie.redis.store.index;

import static dev.aerie.redis.store.index.SegmentDirectory.EXPIRING_COUNT;

import dev.aerie.redis.store.memory.Memory;
import java.util.random.RandomGenerator;
import org.agrona.collections.LongArrayList;

/** Samples random items from an index: one at a time, or a whole bucket for one cache miss. */
public final class IndexSampler {
    /** The most items that a bucket holds. */
    public static final int BUCKET_ITEMS = BucketLayout.SLOTS;

    /** Only a lopsided index needs more draws, and there speed counts for more than fairness. */
    private static final int FAIR_DRAWS = 100;

    private final Memory memory;
    private final BucketLayout buckets;
    private final SegmentDirectory directories;

    IndexSampler(Memory memory, BucketLayout buckets, SegmentDirectory directories) {
        this.memory = memory;
        this.buckets = buckets;
        this.directories = directories;
    }

    /** The index must not be empty. */
    long randomItem(long root, RandomGenerator random) {
        int depth = directories.depth(root);
        for (int draws = 0; ; draws++) {
            long bits = random.nextLong();
            long segment = directories.segment(root, bits);
            // Rejection sampling: a bucket is rejected in proportion to its share of the hash
            // space, which makes the distribution uniform.
            long mostBuckets =
                    (long) IndexSegments.MAX_BUCKETS << (depth - IndexSegments.depth(segment));
            if (depth > 0
                    && draws < FAIR_DRAWS
                    && random.nextLong(mostBuckets) >= IndexSegments.bucketCount(segment)) {
                continue;
            }
            long slot =
                    IndexSegments.homeBucket(segment, bits)
                            + (((bits & 0xffff) * BucketLayout.SLOTS) >>> 16);
            if (buckets.isOccupied(slot)) {
                return buckets.item(slot);
            }
        }
    }

    /** The index must have an item with an expiration time. */
    long randomExpiringItem(long root, RandomGenerator random) {
        long bucket = bucketAt(root, findExpiringPosition(root, random.nextLong()));
        int expiring = buckets.expiringSlots(bucket);
        for (int skip = random.nextInt(Integer.bitCount(expiring)); skip > 0; skip--) {
            expiring &= expiring - 1;
        }
        return buckets.item(bucket + Integer.numberOfTrailingZeros(expiring));
    }

    /** A position near the given one whose bucket has an expiring item. The index must have one. */
    public long findExpiringPosition(long root, long from) {
        long position = from;
        long segment = directories.segment(root, position);
        while (memory.getInt(directories.statsAddress(root, position, segment) + EXPIRING_COUNT)
                == 0) {
            position = IndexSegments.end(segment, position);
            segment = directories.segment(root, position);
        }
        int number = IndexSegments.homeNumber(segment, from);
        while (buckets.expiringSlots(IndexSegments.bucket(segment, number)) == 0) {
            number = (number + 1) % IndexSegments.bucketCount(segment);
        }
        return IndexSegments.firstHash(segment, position, number);
    }

    /** The address of a position's bucket. It is valid until the next write. */
    public long bucketAt(long root, long position) {
        return IndexSegments.homeBucket(directories.segment(root, position), position);
    }

    /** Copies the bucket's items to an array from an index on, and returns the index after them. */
    public int collect(long bucket, boolean expiringOnly, long[] items, int from) {
        int end = from;
        for (long slots = buckets.findOccupiedSlots(bucket); slots != 0; slots &= slots - 1) {
            long slot = BucketLayout.firstSlot(bucket, slots);
            if (!expiringOnly || buckets.isExpiring(slot)) {
                items[end++] = buckets.item(slot);
            }
        }
        return end;
    }

    /** How many passes of {@link #collectSpread} meet every item. It is a power of two. */
    public int passCount(long root) {
        if (directories.depth(root) > 0) {
            return IndexSegments.MAX_BUCKETS;
        }
        return Integer.highestOneBit(
                2 * IndexSegments.bucketCount(directories.segment(root, 0)) - 1);
    }

    /**
     * One pass of a walk through an index that does not change meanwhile. It appends a bucket's
     * items from each segment, and the passes so far are always spread evenly over the hashes.
     *
     * <p>Such a walk often fills another index. In the order of a scan, its items would all crowd
     * into the first few buckets of that one, and each would probe past the others.
     */
    public void collectSpread(long root, int pass, LongArrayList found) {
        int number = Integer.reverse(pass) >>> 1 >>> Integer.numberOfLeadingZeros(passCount(root));
        long position = 0;
        do {
            long segment = directories.segment(root, position);
            if (number < IndexSegments.bucketCount(segment)) {
                long bucket = IndexSegments.bucket(segment, number);
                for (long slots = buckets.findOccupiedSlots(bucket);
                        slots != 0;
                        slots &= slots - 1) {
                    found.addLong(buckets.item(BucketLayout.firstSlot(bucket, slots)));
                }
            }
            position = IndexSegments.end(segment, position);
        } while (position != 0);
    }

    /** Whether the bucket holds an item at this address, which is not read and may be stale. */
    public boolean containsItem(long bucket, long item) {
        for (long slots = buckets.findOccupiedSlots(bucket); slots != 0; slots &= slots - 1) {
            if (buckets.item(BucketLayout.firstSlot(bucket, slots)) == item) {
                return true;
            }
        }
        return false;
    }
}
