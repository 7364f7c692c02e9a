package dev.aerie.redis.store.index;

import static dev.aerie.redis.store.index.SegmentDirectory.COUNT;
import static dev.aerie.redis.store.index.SegmentDirectory.EARLIEST_EXPIRATION;

import dev.aerie.redis.store.memory.Memory;
import java.util.Arrays;
import org.agrona.collections.LongArrayList;

/**
 * Grows, splits, shrinks and merges segments, one at a time, so that no pause grows with the data.
 */
final class SegmentResizer {
    private static final int MAX_ITEMS = IndexSegments.capacity(IndexSegments.MAX_BUCKETS);
    private static final int MAX_MERGED_ITEMS = MAX_ITEMS / 3;

    /** The flag of an expiring item in {@link #gatheredItems}. */
    private static final long EXPIRING = Long.MIN_VALUE;

    private final Memory memory;
    private final ItemLayout items;
    private final BucketLayout buckets;
    private final IndexSegments segments;
    private final SegmentDirectory directories;
    private final LongArrayList slots = new LongArrayList();

    // For each of the slots. They grow on demand, since most servers have few large indexes.
    private long[] hashes = {};
    private long[] gatheredItems = {};

    /** The number of items in each bucket of the segment that is being filled. */
    private final byte[] bucketSizes = new byte[IndexSegments.MAX_BUCKETS];

    SegmentResizer(
            Memory memory,
            ItemLayout items,
            BucketLayout buckets,
            IndexSegments segments,
            SegmentDirectory directories) {
        this.memory = memory;
        this.items = items;
        this.buckets = buckets;
        this.segments = segments;
        this.directories = directories;
    }

    /** Grows or splits the full segment that holds {@code hash}. */
    void grow(long root, long hash, long segment) {
        long earliestExpirationTime = collectItems(root, hash, segment, true);
        int depth = IndexSegments.depth(segment);
        if (IndexSegments.bucketCount(segment) < IndexSegments.MAX_BUCKETS) {
            fillSegment(
                    root, hash, segments.create(depth, slots.size() + 1), earliestExpirationTime);
        } else {
            long half = Long.MIN_VALUE >>> depth;
            int upperCount = 0;
            for (int i = 0; i < slots.size(); i++) {
                upperCount += (hashes[i] & half) == 0 ? 0 : 1;
            }
            long lower = segments.create(depth + 1, slots.size() - upperCount + 1);
            long upper = segments.create(depth + 1, upperCount + 1);
            directories.beforeSplit(root, segment);
            fillSegment(root, hash & ~half, lower, earliestExpirationTime);
            fillSegment(root, hash | half, upper, earliestExpirationTime);
        }
        freeSegment(root, segment);
    }

    /** Releases the unused capacity of the sparse segment that holds {@code hash}. */
    void shrink(long root, long hash, long segment) {
        int depth = IndexSegments.depth(segment);
        long buddyHash = hash ^ Long.MIN_VALUE >>> (depth - 1);
        long buddy = directories.segment(root, buddyHash);
        int count = countItems(root, hash, segment);
        boolean merges =
                depth > 0
                        && IndexSegments.depth(buddy) == depth
                        && count + countItems(root, buddyHash, buddy) <= MAX_MERGED_ITEMS;
        if (!merges && IndexSegments.bucketCount(segment) == 1) {
            return;
        }
        long earliestExpirationTime = collectItems(root, hash, segment, true);
        if (merges) {
            earliestExpirationTime =
                    Math.min(earliestExpirationTime, collectItems(root, buddyHash, buddy, false));
        }
        long rebuilt = segments.create(merges ? depth - 1 : depth, slots.size() * 5 / 4);
        fillSegment(root, hash, rebuilt, earliestExpirationTime);
        freeSegment(root, segment);
        if (merges) {
            freeSegment(root, buddy);
            directories.afterMerge(root, rebuilt);
            if (slots.size() <= 1) { // no further removal may come to carry on
                shrink(root, hash, rebuilt);
            }
        }
    }

    private void freeSegment(long root, long segment) {
        directories.uncount(root, segment);
        segments.free(segment);
    }

    private int countItems(long root, long hash, long segment) {
        return memory.getInt(directories.statsAddress(root, hash, segment) + COUNT);
    }

    /**
     * Lists the segment's slots and their items' hashes, and returns its earliest expiration time.
     */
    private long collectItems(long root, long hash, long segment, boolean clearsLists) {
        if (clearsLists) {
            slots.clear();
        }
        int first = slots.size();
        segments.collectAndPrefetch(segment, slots);
        int end = slots.size();
        if (hashes.length < end) {
            hashes = Arrays.copyOf(hashes, Math.max(end, 2 * hashes.length));
            gatheredItems = Arrays.copyOf(gatheredItems, hashes.length);
        }
        for (int i = first; i < end; i++) {
            long slot = slots.getLong(i);
            long item = buckets.item(slot);
            hashes[i] = items.hashOf(item) | buckets.getTag(slot);
            gatheredItems[i] = buckets.isExpiring(slot) ? item | EXPIRING : item;
        }
        return memory.getLong(directories.statsAddress(root, hash, segment) + EARLIEST_EXPIRATION);
    }

    /**
     * Installs the segment for {@code hash}, with those of the gathered items that belong in it.
     */
    private void fillSegment(long root, long hash, long segment, long earliestExpirationTime) {
        long sharedBits = ~(-1L >>> IndexSegments.depth(segment));
        int count = 0;
        int expiringCount = 0;
        Arrays.fill(bucketSizes, 0, IndexSegments.bucketCount(segment), (byte) 0);
        for (int i = 0, end = slots.size(); i < end; i++) {
            long itemHash = hashes[i];
            if (((itemHash ^ hash) & sharedBits) == 0) {
                long slot = takeSlot(segment, itemHash);
                buckets.flipTag(slot, BucketLayout.tagOf(itemHash));
                buckets.setItem(slot, gatheredItems[i] & ~EXPIRING);
                count++;
                if ((gatheredItems[i] & EXPIRING) != 0) {
                    buckets.flipExpiring(slot);
                    expiringCount++;
                }
            }
        }
        directories.install(
                root,
                hash,
                segment,
                expiringCount == 0 ? ItemLayout.NEVER : earliestExpirationTime,
                count,
                expiringCount);
    }

    /**
     * Returns the next slot for {@code hash}. A new segment's buckets fill in order, so none is
     * searched.
     */
    private long takeSlot(long segment, long hash) {
        int number = IndexSegments.homeNumber(segment, hash);
        while (bucketSizes[number] == BucketLayout.SLOTS) {
            buckets.addOverflow(IndexSegments.bucket(segment, number), 1);
            number = number + 1 == IndexSegments.bucketCount(segment) ? 0 : number + 1;
        }
        return IndexSegments.bucket(segment, number) + bucketSizes[number]++;
    }
}
