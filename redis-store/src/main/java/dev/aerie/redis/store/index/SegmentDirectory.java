package dev.aerie.redis.store.index;

import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;
import java.util.function.LongSupplier;

/**
 * The root and the directory of an index. The top {@code depth} bits of a hash pick a directory
 * entry, and a segment of lesser depth fills several adjacent entries. Look-ups read only the
 * entries, so each segment's statistics are stored separately, at the index of its first entry.
 *
 * <pre>
 * root:      size (8) | expiring items (8) | directory (8) | deepest segments (4) | depth | mark
 *            | unused (2) | bytes of the segments (8)
 * directory: segment (8) for each entry | stats (16) for each entry
 * stats:     earliest expiration time (8) | items (4) | expiring items (4)
 * </pre>
 */
final class SegmentDirectory {
    static final int SIZE = 0;
    static final int EXPIRING_SIZE = 8;
    static final int MARK = 29;
    static final int ROOT_BYTES = 40;

    /** Offset in a segment's statistics: a lower bound of its items' expiration times. */
    static final int EARLIEST_EXPIRATION = 0;

    static final int COUNT = 8;
    static final int EXPIRING_COUNT = 12;

    private static final int DIRECTORY = 16;
    private static final int DEEPEST = 24;
    private static final int DEPTH = 28;
    private static final int SEGMENT_BYTES = 32;
    private static final int ENTRY_BYTES = 8;
    private static final int STATS_BYTES = 16;

    private final Memory memory;
    private final Allocator allocator;

    SegmentDirectory(Memory memory, Allocator allocator) {
        this.memory = memory;
        this.allocator = allocator;
    }

    long create(long segment) {
        long root = allocator.allocateZeroed(ROOT_BYTES);
        memory.putLong(root + DIRECTORY, allocator.allocate(bytesAt(0)));
        memory.putInt(root + DEEPEST, 1);
        install(root, 0, segment, ItemLayout.NEVER, 0, 0);
        return root;
    }

    /** An index of {@code 1 << depth} segments, which must have that depth. */
    long create(int depth, LongSupplier segments) {
        long root = allocator.allocateZeroed(ROOT_BYTES);
        memory.putLong(root + DIRECTORY, allocator.allocate(bytesAt(depth)));
        memory.putInt(root + DEEPEST, 1 << depth);
        memory.putByte(root + DEPTH, depth);
        for (long entry = 0; entry < 1L << depth; entry++) {
            install(
                    root,
                    entry << 1 << (Long.SIZE - 1 - depth),
                    segments.getAsLong(),
                    ItemLayout.NEVER,
                    0,
                    0);
        }
        return root;
    }

    /** Returns a copy of the root and the directory, which refers to the same segments. */
    long duplicate(long root) {
        long copy = allocator.duplicate(root, ROOT_BYTES);
        memory.putLong(
                copy + DIRECTORY,
                allocator.duplicate(memory.getLong(root + DIRECTORY), bytesAt(depth(root))));
        return copy;
    }

    void free(long root) {
        allocator.free(memory.getLong(root + DIRECTORY), bytesAt(depth(root)));
        allocator.free(root, ROOT_BYTES);
    }

    /** Returns the bytes of the whole index: root, directory and segments. */
    long bytes(long root) {
        return ROOT_BYTES
                + Allocator.roundUp(bytesAt(depth(root)))
                + memory.getLong(root + SEGMENT_BYTES);
    }

    /** Stops counting the bytes of {@code segment}, which {@link #install} has replaced. */
    void uncount(long root, long segment) {
        memory.addLong(root + SEGMENT_BYTES, -IndexSegments.bytes(segment));
    }

    void relocate(long root) {
        memory.putLong(
                root + DIRECTORY,
                allocator.relocate(memory.getLong(root + DIRECTORY), bytesAt(depth(root))));
    }

    long segment(long root, long hash) {
        return memory.getLong(
                memory.getLong(root + DIRECTORY) + entryOf(hash, depth(root)) * ENTRY_BYTES);
    }

    /** The address of the statistics of {@code segment}, which holds {@code hash}. */
    long statsAddress(long root, long hash, long segment) {
        int depth = depth(root);
        return statsAddressAt(
                memory.getLong(root + DIRECTORY), depth, firstEntry(hash, depth, segment));
    }

    /** Points the entries that cover {@code hash} at {@code segment}. Statistics are unchanged. */
    void setSegment(long root, long hash, long segment) {
        int depth = depth(root);
        long entry =
                memory.getLong(root + DIRECTORY) + firstEntry(hash, depth, segment) * ENTRY_BYTES;
        for (long i = 0; i < 1L << (depth - IndexSegments.depth(segment)); i++) {
            memory.putLong(entry + i * ENTRY_BYTES, segment);
        }
    }

    void install(
            long root,
            long hash,
            long segment,
            long earliestExpirationTime,
            int count,
            int expiringCount) {
        setSegment(root, hash, segment);
        memory.addLong(root + SEGMENT_BYTES, IndexSegments.bytes(segment));
        long segmentStats = statsAddress(root, hash, segment);
        memory.putLong(segmentStats + EARLIEST_EXPIRATION, earliestExpirationTime);
        memory.putInt(segmentStats + COUNT, count);
        memory.putInt(segmentStats + EXPIRING_COUNT, expiringCount);
    }

    /**
     * Ensures that the directory has entries for the two halves of a segment that is about to
     * split.
     */
    void beforeSplit(long root, long segment) {
        int depth = depth(root);
        if (IndexSegments.depth(segment) == depth) {
            resize(root, ++depth);
            memory.putInt(root + DEEPEST, 0);
        }
        if (IndexSegments.depth(segment) + 1 == depth) {
            memory.addInt(root + DEEPEST, 2);
        }
    }

    /** Halves the directory once two merged segments were the last to need its full depth. */
    void afterMerge(long root, long merged) {
        int depth = depth(root) - 1;
        if (IndexSegments.depth(merged) == depth && memory.addInt(root + DEEPEST, -2) == 0) {
            resize(root, depth);
            long directory = memory.getLong(root + DIRECTORY);
            for (long entry = 0; entry < 1L << depth; entry++) {
                if (IndexSegments.depth(memory.getLong(directory + entry * ENTRY_BYTES)) == depth) {
                    memory.addInt(root + DEEPEST, 1);
                }
            }
        }
    }

    private void resize(long root, int newDepth) {
        int oldDepth = depth(root);
        long old = memory.getLong(root + DIRECTORY);
        long resized = allocator.allocate(bytesAt(newDepth));
        for (long entry = 0; entry < 1L << newDepth; entry++) {
            long source = newDepth > oldDepth ? entry / 2 : entry * 2;
            memory.putLong(
                    resized + entry * ENTRY_BYTES, memory.getLong(old + source * ENTRY_BYTES));
            memory.copy(
                    statsAddressAt(old, oldDepth, source),
                    statsAddressAt(resized, newDepth, entry),
                    STATS_BYTES);
        }
        allocator.free(old, bytesAt(oldDepth));
        memory.putLong(root + DIRECTORY, resized);
        memory.putByte(root + DEPTH, newDepth);
    }

    int depth(long root) {
        return memory.getByte(root + DEPTH);
    }

    private static long entryOf(long hash, int depth) {
        return hash >>> 1 >>> (Long.SIZE - 1 - depth); // in two steps, since a shift by 64 is none
    }

    private static long firstEntry(long hash, int depth, long segment) {
        return entryOf(hash, depth) & -1L << (depth - IndexSegments.depth(segment));
    }

    private static long statsAddressAt(long directory, int depth, long entry) {
        return directory + ((long) ENTRY_BYTES << depth) + entry * STATS_BYTES;
    }

    private static long bytesAt(int depth) {
        return (long) (ENTRY_BYTES + STATS_BYTES) << depth;
    }
}
