package dev.aerie.redis.store.index;

import static dev.aerie.redis.store.index.SegmentDirectory.COUNT;
import static dev.aerie.redis.store.index.SegmentDirectory.EARLIEST_EXPIRATION;
import static dev.aerie.redis.store.index.SegmentDirectory.EXPIRING_COUNT;
import static dev.aerie.redis.store.index.SegmentDirectory.EXPIRING_SIZE;
import static dev.aerie.redis.store.index.SegmentDirectory.MARK;
import static dev.aerie.redis.store.index.SegmentDirectory.SIZE;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The hash table of {@linkplain ItemLayout items}: extendible hashing over {@link IndexSegments} of
 * {@linkplain BucketLayout buckets}.
 *
 * <p>An index is entirely off-heap and is identified by the address of its root, so one instance of
 * this class serves any number of them. Items are ordered by the top bits of their hashes. A scan
 * position is therefore a hash, and stays valid across splits and merges; a scan starts and ends at
 * 0.
 *
 * <p>Items with a TTL need no separate expires table. Their slots are flagged, and each segment
 * stores their count and a lower bound of their expiration times.
 */
public final class HashIndex {
    /** How many of a position's top bits can be set. */
    public static final int POSITION_BITS = 39;

    /** The peak heap usage for each item that a scan appends to a growing list. */
    public static final int SCAN_BYTES_PER_ITEM = 3 * Long.BYTES;

    /** Every {@linkplain #tagOf tag} is below this. */
    public static final int TAGS = 1 << BucketLayout.TAG_BITS;

    private final Memory memory;
    private final Allocator allocator;
    private final ItemLayout items;
    private final BucketLayout buckets;
    private final IndexSegments segments;
    private final SegmentDirectory directories;
    private final SegmentResizer resizer;
    private final IndexSampler sampler;
    private final LongArrayList slots = new LongArrayList();

    public HashIndex(Memory memory, Allocator allocator, ItemLayout items) {
        this.memory = memory;
        this.allocator = allocator;
        this.items = items;
        this.buckets = new BucketLayout(memory);
        this.segments = new IndexSegments(allocator, buckets, items);
        this.directories = new SegmentDirectory(memory, allocator);
        this.resizer = new SegmentResizer(memory, items, buckets, segments, directories);
        this.sampler = new IndexSampler(memory, buckets, directories);
    }

    public IndexSampler sampler() {
        return sampler;
    }

    /** Creates an empty index that is about to get this many items, and returns its root. */
    public long create(int expectedItems) {
        return directories.create(segments.create(0, expectedItems));
    }

    /**
     * As {@link #create}, but with all the segments that so many items need. They must then come.
     */
    public long createPresized(long items) {
        int paddedCount = Math.clamp(items + items / 10, 1, Integer.MAX_VALUE);
        int segmentCount =
                Math.ceilDiv(paddedCount, IndexSegments.capacity(IndexSegments.MAX_BUCKETS));
        int depth = Integer.SIZE - Integer.numberOfLeadingZeros(segmentCount - 1);
        return directories.create(depth, () -> segments.create(depth, paddedCount >> depth));
    }

    public long size(long root) {
        return memory.getLong(root + SIZE);
    }

    /** The number of items that have an expiration time. */
    public long expiringSize(long root) {
        return memory.getLong(root + EXPIRING_SIZE);
    }

    /** The mark of the items that a running snapshot has saved, and of all items otherwise. */
    public boolean mark(long root) {
        return memory.getByte(root + MARK) != 0;
    }

    public void flipMark(long root) {
        memory.putByte(root + MARK, mark(root) ? 0 : 1);
    }

    /** The item with this key, or 0. */
    public long find(long root, long hash, Bytes key) {
        return findInSegment(directories.segment(root, hash), hash, key);
    }

    /** As {@link #find}, in the {@link #segment} of {@code hash}. */
    public long findInSegment(long segment, long hash, Bytes key) {
        return segments.find(segment, hash, key);
    }

    /** For prefetching: the segment that holds the hash. It is valid until the next write. */
    public long segment(long root, long hash) {
        return directories.segment(root, hash);
    }

    /** As {@link #segment}, if that is the same for every hash, and otherwise 0. */
    public long getOnlySegment(long root) {
        return directories.depth(root) == 0 ? directories.segment(root, 0) : 0;
    }

    /** For prefetching: the address at which a search of the segment starts. */
    public static long homeBucket(long segment, long hash) {
        return IndexSegments.homeBucket(segment, hash);
    }

    /** The bits of a hash that its {@link #findCandidate}'s hash is sure to share. */
    public static int tagOf(long hash) {
        return (int) BucketLayout.tagOf(hash);
    }

    /** For prefetching: the item that most likely has this hash, or 0. */
    public long findCandidate(long segment, long hash) {
        return segments.findCandidate(segment, hash);
    }

    /**
     * For items that are numbers, not addresses: returns the {@code ordinal}-th with {@code hash}
     * that lies from {@code first} to {@code first + span}, or 0.
     */
    public long findItemInRange(long root, long hash, long first, long span, int ordinal) {
        return segments.findItemInRange(
                directories.segment(root, hash), hash, first, span, ordinal);
    }

    /** Adds an item whose key is not there yet. */
    public void insert(long root, long hash, long item, long nextExpirationTime) {
        long segment = directories.segment(root, hash);
        long segmentStats = directories.statsAddress(root, hash, segment);
        if (memory.getInt(segmentStats + COUNT)
                >= IndexSegments.capacity(IndexSegments.bucketCount(segment))) {
            resizer.grow(root, hash, segment);
            segment = directories.segment(root, hash);
            segmentStats = directories.statsAddress(root, hash, segment);
        }
        long slot = segments.insert(segment, hash, item);
        memory.addInt(segmentStats + COUNT, 1);
        memory.addLong(root + SIZE, 1);
        if (nextExpirationTime != ItemLayout.NEVER) {
            schedule(root, segmentStats, slot, nextExpirationTime);
        }
    }

    /** Follows an item to its new address. */
    public void replace(long root, long hash, long oldItem, long newItem) {
        buckets.setItem(segments.slotOf(directories.segment(root, hash), hash, oldItem), newItem);
    }

    /** Records an item's changed expiration time, which may be {@link ItemLayout#NEVER}. */
    public void reschedule(long root, long hash, long item, long nextExpirationTime) {
        long segment = directories.segment(root, hash);
        schedule(
                root,
                directories.statsAddress(root, hash, segment),
                segments.slotOf(segment, hash, item),
                nextExpirationTime);
    }

    private void schedule(long root, long segmentStats, long slot, long nextExpirationTime) {
        boolean expiring = nextExpirationTime != ItemLayout.NEVER;
        if (expiring != buckets.isExpiring(slot)) {
            buckets.flipExpiring(slot);
            memory.addLong(root + EXPIRING_SIZE, expiring ? 1 : -1);
            if (memory.addInt(segmentStats + EXPIRING_COUNT, expiring ? 1 : -1) == 0) {
                memory.putLong(segmentStats + EARLIEST_EXPIRATION, ItemLayout.NEVER);
            }
        }
        if (nextExpirationTime < memory.getLong(segmentStats + EARLIEST_EXPIRATION)) {
            memory.putLong(segmentStats + EARLIEST_EXPIRATION, nextExpirationTime);
        }
    }

    /** Takes an item out. Freeing it is left to the caller. */
    public void remove(long root, long hash, long item) {
        long segment = directories.segment(root, hash);
        long segmentStats = directories.statsAddress(root, hash, segment);
        long slot = segments.slotOf(segment, hash, item);
        if (buckets.isExpiring(slot)) {
            schedule(root, segmentStats, slot, ItemLayout.NEVER);
        }
        segments.remove(segment, hash, slot);
        memory.addLong(root + SIZE, -1);
        if (memory.addInt(segmentStats + COUNT, -1) < 2 * IndexSegments.bucketCount(segment)) {
            try {
                resizer.shrink(root, hash, segment);
            } catch (OutOfMemoryError _) {
                // A deletion must succeed without free memory. The segment can shrink later.
            }
        }
    }

    /** Fills an empty list for one call of a scan command, and returns the next call's cursor. */
    public long scanPage(long root, long cursor, long count, LongArrayList found) {
        int shift = Long.SIZE - POSITION_BITS;
        long position = cursor << shift;
        do {
            position = scan(root, position, count - found.size(), found);
        } while (position != 0 && found.size() < count);
        return position >>> shift;
    }

    /**
     * Appends about {@code count} items from a position on, but no more than one segment's, and
     * returns the next position. A whole walk meets once each item that is there throughout.
     */
    public long scan(long root, long position, long count, LongArrayList found) {
        long segment = directories.segment(root, position);
        int total = IndexSegments.bucketCount(segment);
        int from = IndexSegments.homeNumber(segment, position);
        int homes = Math.clamp(count / (BucketLayout.SLOTS / 2 + 1), 1, total - from);
        long end = IndexSegments.firstHash(segment, position, from + homes);
        int span = homes;
        while (span < total
                && buckets.hasOverflowed(
                        IndexSegments.bucket(segment, (from + span - 1) % total))) {
            span++;
        }
        slots.clear();
        segments.collectSlots(segment, from, span, slots);
        // The items of these buckets need not be hashed: none has probed into them from outside the
        // range.
        boolean startsAtBucket = position == IndexSegments.firstHash(segment, position, from);
        int firstCertain = startsAtBucket ? from : from + 1;
        while (firstCertain < from + homes
                && !(startsAtBucket && homes == total)
                && buckets.hasOverflowed(
                        IndexSegments.bucket(segment, (firstCertain + total - 1) % total))) {
            firstCertain++;
        }
        long certainStart = IndexSegments.bucket(segment, firstCertain);
        long certainEnd = IndexSegments.bucket(segment, from + homes);
        for (int i = 0; i < slots.size(); i++) {
            long slot = slots.getLong(i);
            long item = buckets.item(slot);
            if ((slot >= certainStart && slot < certainEnd)
                    || Long.compareUnsigned(items.hashOf(item) - position, end - position - 1)
                            <= 0) {
                found.addLong(item);
            }
        }
        return end;
    }

    /** As {@link #scan}, to the end of the position's segment. */
    public long scanSegment(long root, long position, LongArrayList found) {
        return scan(root, position, Long.MAX_VALUE, found);
    }

    /**
     * Appends the items of the position's segment that expired before {@code now}. The caller must
     * remove or {@link #reschedule} each of them.
     *
     * @return the number of items examined
     */
    public int collectExpired(long root, long position, long now, LongArrayList expiredItems) {
        long segment = directories.segment(root, position);
        long segmentStats = directories.statsAddress(root, position, segment);
        if (memory.getLong(segmentStats + EARLIEST_EXPIRATION) >= now) {
            return 0;
        }
        long earliest = ItemLayout.NEVER;
        for (int number = 0; number < IndexSegments.bucketCount(segment); number++) {
            long bucket = IndexSegments.bucket(segment, number);
            for (int expiring = buckets.expiringSlots(bucket);
                    expiring != 0;
                    expiring &= expiring - 1) {
                long item = buckets.item(bucket + Integer.numberOfTrailingZeros(expiring));
                long nextExpirationTime = items.nextExpirationTime(item);
                if (nextExpirationTime < now) {
                    expiredItems.addLong(item);
                } else {
                    earliest = Math.min(earliest, nextExpirationTime);
                }
            }
        }
        memory.putLong(segmentStats + EARLIEST_EXPIRATION, earliest);
        return memory.getInt(segmentStats + EXPIRING_COUNT);
    }

    /** The position at which the segment after this position's begins. */
    public long nextSegment(long root, long position) {
        return IndexSegments.end(directories.segment(root, position), position);
    }

    /**
     * A lower bound of the items' expiration times, or {@link ItemLayout#NEVER}. It reads no item.
     */
    public long earliestExpirationTime(long root) {
        long earliest = ItemLayout.NEVER;
        long position = 0;
        do {
            long segment = directories.segment(root, position);
            earliest =
                    Math.min(
                            earliest,
                            memory.getLong(
                                    directories.statsAddress(root, position, segment)
                                            + EARLIEST_EXPIRATION));
            position = IndexSegments.end(segment, position);
        } while (position != 0);
        return earliest;
    }

    /** A random item, or 0 if there is none. */
    public long randomItem(long root, RandomGenerator random) {
        return size(root) == 0 ? 0 : sampler.randomItem(root, random);
    }

    /** A roughly random item among those with an expiration time, or 0 if there is none. */
    public long randomExpiringItem(long root, RandomGenerator random) {
        return expiringSize(root) == 0 ? 0 : sampler.randomExpiringItem(root, random);
    }

    /** The bytes of the index itself, without its items. */
    public long bytes(long root) {
        return directories.bytes(root);
    }

    /** Returns the root of a copy, which has the same items. */
    public long duplicate(long root) {
        long copy = directories.duplicate(root);
        long position = 0;
        do {
            long segment = directories.segment(root, position);
            directories.setSegment(copy, position, segments.duplicate(segment));
            position = IndexSegments.end(segment, position);
        } while (position != 0);
        return copy;
    }

    /** Compacts the root and its directory, and returns the root. */
    public long relocateRoot(long root) {
        directories.relocate(root);
        return allocator.relocate(root, SegmentDirectory.ROOT_BYTES);
    }

    /** Compacts the position's segment, but not its items. */
    public void relocateSegment(long root, long position) {
        long segment = directories.segment(root, position);
        long moved = segments.relocate(segment);
        if (moved != segment) {
            directories.setSegment(root, position, moved);
        }
    }

    /**
     * Frees one segment of an index that is being discarded, after passing its items to the
     * consumer, if any. Nothing else may be done with the index once this has been called, and the
     * consumer must not use this instance.
     *
     * @return whether the index is completely freed
     */
    public boolean freeSegment(long root, @Nullable LongConsumer itemConsumer) {
        // A negative size means that freeing has begun, and that the expiring size field holds its
        // position.
        long position = size(root) < 0 ? memory.getLong(root + EXPIRING_SIZE) : 0;
        long segment = directories.segment(root, position);
        if (itemConsumer != null) {
            slots.clear();
            segments.collectAndPrefetch(segment, slots);
            for (int i = 0; i < slots.size(); i++) {
                itemConsumer.accept(buckets.item(slots.getLong(i)));
            }
        }
        segments.free(segment);
        position = IndexSegments.end(segment, position);
        if (position == 0) {
            directories.free(root);
            return true;
        }
        memory.putLong(root + SIZE, -1);
        memory.putLong(root + EXPIRING_SIZE, position);
        return false;
    }
}
