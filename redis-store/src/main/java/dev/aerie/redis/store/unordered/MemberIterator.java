package dev.aerie.redis.store.unordered;

import dev.aerie.redis.store.index.HashIndex;
import dev.aerie.redis.store.listpack.Listpacks;
import java.util.random.RandomGenerator;
import org.agrona.collections.LongArrayList;
import org.agrona.collections.LongHashSet;
import org.jspecify.annotations.Nullable;

/**
 * Iterates over all or some of the members of a set or hash, in any of their encodings. It yields
 * positions: indexes into an array, offsets into a listpack, or the addresses of an index's items.
 *
 * <p>One of the {@code start} methods starts it, and one of the others may then narrow it.
 */
public final class MemberIterator {
    /** The position of a missing member. */
    public static final long NOT_FOUND = -1;

    /** Below this share of an index, drawing until enough differ beats passing every item. */
    private static final int SPARSE_SAMPLE_RATIO = 8;

    /** A sparse hash table of addresses, while it doubles. */
    private static final int BYTES_PER_DRAWN_MEMBER = 40;

    private enum Source {
        ARRAY,
        LISTPACK,
        INDEX
    }

    private final Listpacks listpacks;
    private final HashIndex index;
    private final RandomGenerator random;

    /** The offsets that a listpack has been read up to, or a batch of an index's items. */
    private final LongArrayList positions = new LongArrayList();

    private Source source = Source.ARRAY;
    private long address;
    private int stride;
    private int pass;
    private int usedPositionCount;

    private long size;
    private long passed;
    private long remainingCount;
    private boolean draws;
    private @Nullable LongHashSet drawn;

    public MemberIterator(Listpacks listpacks, HashIndex index, RandomGenerator random) {
        this.listpacks = listpacks;
        this.index = index;
        this.random = random;
    }

    public void startArray(int length) {
        start(Source.ARRAY, 0, length);
    }

    /** Walks a listpack in which each member takes {@code stride} elements. */
    public void startListpack(long listpack, int stride) {
        start(Source.LISTPACK, listpack, listpacks.count(listpack) / stride);
        this.stride = stride;
        positions.addLong(Listpacks.FIRST);
    }

    public void startIndex(long root) {
        start(Source.INDEX, root, index.size(root));
    }

    private void start(Source source, long address, long size) {
        this.source = source;
        this.address = address;
        this.size = size;
        remainingCount = size;
        passed = 0;
        pass = 0;
        usedPositionCount = 0;
        draws = false;
        drawn = null;
        positions.clear();
    }

    /** Narrows the walk to {@code count} different members, each as likely as any other. */
    public void sample(long count) {
        remainingCount = Math.clamp(count, 0, size);
        if (source == Source.INDEX && remainingCount < size / SPARSE_SAMPLE_RATIO) {
            draws = true;
            drawn = new LongHashSet();
        }
    }

    /**
     * The most heap that {@link #sample} takes to remember {@code count} of {@code size} members.
     */
    public static long estimateSampleBytes(long count, long size) {
        return count < size / SPARSE_SAMPLE_RATIO ? count * BYTES_PER_DRAWN_MEMBER : 0;
    }

    /** Makes each step a draw of its own, without end. */
    public void sampleWithReplacement() {
        draws = true;
        remainingCount = size == 0 ? 0 : Long.MAX_VALUE;
    }

    /** Narrows the walk to one call of a scan, and returns the cursor of the next call. */
    public long scan(long cursor, long count) {
        if (source != Source.INDEX) {
            return 0;
        }
        long next = index.scanPage(address, cursor, count, positions);
        size = positions.size();
        remainingCount = size;
        return next;
    }

    /** The next position, or {@link #NOT_FOUND} at the end. */
    public long next() {
        if (remainingCount == 0) {
            return NOT_FOUND;
        }
        long position = draws ? nextDrawn() : nextInOrder();
        remainingCount--;
        return position;
    }

    private long nextDrawn() {
        if (source != Source.INDEX) {
            return getPackedPosition(random.nextInt((int) size));
        }
        long item;
        do {
            item = index.randomItem(address, random);
        } while (drawn != null && !drawn.add(item));
        return item;
    }

    /** Takes each member with the chance that leaves exactly enough: Knuth's selection sampling. */
    private long nextInOrder() {
        while (true) {
            long left = size - passed;
            long position = source == Source.INDEX ? nextItem() : getPackedPosition((int) passed);
            passed++;
            if (remainingCount == left || random.nextLong(left) < remainingCount) {
                return position;
            }
        }
    }

    private long nextItem() {
        while (usedPositionCount == positions.size()) {
            positions.clear();
            usedPositionCount = 0;
            index.sampler().collectSpread(address, pass++, positions);
        }
        return positions.getLong(usedPositionCount++);
    }

    private long getPackedPosition(int number) {
        if (source == Source.ARRAY) {
            return number;
        }
        for (int known = positions.size(); known <= number; known++) {
            positions.addLong(listpacks.skip(address, (int) positions.getLong(known - 1), stride));
        }
        return positions.getLong(number);
    }
}
