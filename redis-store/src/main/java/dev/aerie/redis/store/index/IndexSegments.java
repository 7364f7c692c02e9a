package dev.aerie.redis.store.index;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.memory.Allocator;
import org.agrona.collections.LongArrayList;

/**
 * A segment is a small hash table with linear probing, which holds the items whose hashes share
 * their top {@code depth} bits. The next 16 bits pick the home bucket, in order, so any number of
 * buckets will do. Growing by a half or a third, rather than doubling, keeps segments over half
 * full.
 *
 * <p>A segment is identified by one long: its address, its number of buckets and its depth.
 */
final class IndexSegments {
    static final int MAX_BUCKETS = 256;

    private static final int POSITION_BITS = 16;
    private static final int COUNT_SHIFT = 48;
    private static final int DEPTH_SHIFT = 58;

    private final Allocator allocator;
    private final BucketLayout buckets;
    private final ItemLayout items;

    /** Keeps the compiler from dropping loads that are made only to fill the cache. */
    @SuppressWarnings("UnusedVariable")
    private int prefetchChecksum;

    IndexSegments(Allocator allocator, BucketLayout buckets, ItemLayout items) {
        this.allocator = allocator;
        this.buckets = buckets;
        this.items = items;
    }

    static long address(long segment) {
        return segment & ((1L << COUNT_SHIFT) - 1);
    }

    static int bucketCount(long segment) {
        return (int) (segment >>> COUNT_SHIFT) & (2 * MAX_BUCKETS - 1);
    }

    static int depth(long segment) {
        return (int) (segment >>> DEPTH_SHIFT);
    }

    static long bytes(long segment) {
        return (long) bucketCount(segment) * BucketLayout.BYTES;
    }

    /** Past five sixths full, probes grow long. */
    static int capacity(int bucketCount) {
        return bucketCount * BucketLayout.SLOTS * 5 / 6;
    }

    static long bucket(long segment, int number) {
        return address(segment) + (long) number * BucketLayout.BYTES;
    }

    static int homeNumber(long segment, long hash) {
        return ((int) (hash << depth(segment) >>> (Long.SIZE - POSITION_BITS))
                        * bucketCount(segment))
                >>> POSITION_BITS;
    }

    static long homeBucket(long segment, long hash) {
        return bucket(segment, homeNumber(segment, hash));
    }

    static long nextBucket(long segment, long bucket) {
        long next = bucket + BucketLayout.BYTES;
        return next == address(segment) + bytes(segment) ? address(segment) : next;
    }

    /**
     * The least hash whose home is the given bucket, in the segment that holds {@code hash}. One
     * past the last bucket gives the next segment's first hash, or 0 after the last segment.
     */
    static long firstHash(long segment, long hash, int bucketNumber) {
        int depth = depth(segment);
        long position = Math.ceilDiv(bucketNumber << POSITION_BITS, bucketCount(segment));
        return (hash & ~(-1L >>> depth)) + (position << (Long.SIZE - POSITION_BITS - depth));
    }

    /** The first hash after the segment that holds {@code hash}. */
    static long end(long segment, long hash) {
        return firstHash(segment, hash, bucketCount(segment));
    }

    /** An empty segment with capacity for at least this many items. */
    long create(int depth, int itemCount) {
        int count = 1;
        while (capacity(count) < itemCount && count < MAX_BUCKETS) {
            count += Math.max(1, Integer.highestOneBit(count) / 2);
        }
        return allocator.allocateZeroed((long) count * BucketLayout.BYTES)
                | (long) count << COUNT_SHIFT
                | (long) depth << DEPTH_SHIFT;
    }

    void free(long segment) {
        allocator.free(address(segment), bytes(segment));
    }

    long duplicate(long segment) {
        return segment - address(segment) + allocator.duplicate(address(segment), bytes(segment));
    }

    long relocate(long segment) {
        return segment - address(segment) + allocator.relocate(address(segment), bytes(segment));
    }

    /** The item with this key, or 0. */
    long find(long segment, long hash, Bytes key) {
        long tag = BucketLayout.tagOf(hash);
        long home = homeBucket(segment, hash);
        long bucket = home;
        do {
            for (long slots = buckets.findSlotsWithTag(bucket, tag);
                    slots != 0;
                    slots &= slots - 1) {
                long item = buckets.item(BucketLayout.firstSlot(bucket, slots));
                if (items.hasKey(item, key)) {
                    return item;
                }
            }
        } while (buckets.hasOverflowed(bucket) && (bucket = nextBucket(segment, bucket)) != home);
        return 0;
    }

    /** The first item that {@link #find} would look at, or 0. */
    long findCandidate(long segment, long hash) {
        long tag = BucketLayout.tagOf(hash);
        long home = homeBucket(segment, hash);
        long bucket = home;
        do {
            long slots = buckets.findSlotsWithTag(bucket, tag);
            if (slots != 0) {
                return buckets.item(BucketLayout.firstSlot(bucket, slots));
            }
        } while (buckets.hasOverflowed(bucket) && (bucket = nextBucket(segment, bucket)) != home);
        return 0;
    }

    /**
     * Returns the {@code ordinal}-th item with the tag of {@code hash} that lies from {@code first}
     * to {@code first + span}, or 0.
     */
    long findItemInRange(long segment, long hash, long first, long span, int ordinal) {
        long tag = BucketLayout.tagOf(hash);
        long home = homeBucket(segment, hash);
        long bucket = home;
        int remaining = ordinal;
        do {
            for (long slots = buckets.findSlotsWithTag(bucket, tag);
                    slots != 0;
                    slots &= slots - 1) {
                long item = buckets.item(BucketLayout.firstSlot(bucket, slots));
                if (Long.compareUnsigned(item - first, span) <= 0 && remaining-- == 0) {
                    return item;
                }
            }
        } while (buckets.hasOverflowed(bucket) && (bucket = nextBucket(segment, bucket)) != home);
        return 0;
    }

    /** The slot of an item that is in the segment. The item itself is not read. */
    long slotOf(long segment, long hash, long item) {
        long tag = BucketLayout.tagOf(hash);
        long home = homeBucket(segment, hash);
        long bucket = home;
        do {
            for (long slots = buckets.findSlotsWithTag(bucket, tag);
                    slots != 0;
                    slots &= slots - 1) {
                long slot = BucketLayout.firstSlot(bucket, slots);
                if (buckets.item(slot) == item) {
                    return slot;
                }
            }
        } while ((bucket = nextBucket(segment, bucket)) != home);
        throw new IllegalStateException("The item is not in its index");
    }

    /** Inserts the item into a segment that has a free slot, and returns that slot. */
    long insert(long segment, long hash, long item) {
        long bucket = homeBucket(segment, hash);
        long empty;
        while ((empty = buckets.findEmptySlots(bucket)) == 0) {
            buckets.addOverflow(bucket, 1);
            bucket = nextBucket(segment, bucket);
        }
        long slot = BucketLayout.firstSlot(bucket, empty);
        buckets.flipTag(slot, BucketLayout.tagOf(hash));
        buckets.setItem(slot, item);
        return slot;
    }

    void remove(long segment, long hash, long slot) {
        buckets.flipTag(slot, BucketLayout.tagOf(hash));
        for (long bucket = homeBucket(segment, hash);
                bucket != BucketLayout.bucketOf(slot);
                bucket = nextBucket(segment, bucket)) {
            buckets.addOverflow(bucket, -1);
        }
    }

    /** Appends all occupied slots, and loads their items into the cache. */
    void collectAndPrefetch(long segment, LongArrayList slots) {
        int first = slots.size();
        collectSlots(segment, 0, bucketCount(segment), slots);
        int sum = 0;
        for (int i = first; i < slots.size(); i++) { // a tight loop lets the cache misses overlap
            sum += items.prefetch(buckets.item(slots.getLong(i)));
        }
        prefetchChecksum = sum;
    }

    /** Appends the occupied slots of {@code count} buckets, from bucket number {@code from} on. */
    void collectSlots(long segment, int from, int count, LongArrayList slots) {
        long bucket = bucket(segment, from);
        for (int i = 0; i < count; i++, bucket = nextBucket(segment, bucket)) {
            for (long occupied = buckets.findOccupiedSlots(bucket);
                    occupied != 0;
                    occupied &= occupied - 1) {
                slots.addLong(BucketLayout.firstSlot(bucket, occupied));
            }
        }
    }
}
