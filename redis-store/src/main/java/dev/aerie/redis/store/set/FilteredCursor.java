package dev.aerie.redis.store.set;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.SetValue;
import dev.aerie.redis.store.index.HashIndex;
import dev.aerie.redis.store.keyspace.MemberTable;
import dev.aerie.redis.store.memory.Memory;
import java.util.ConcurrentModificationException;

/**
 * Iterates over the members of a set that another set contains, or lacks. It looks them up in
 * batches, by the method that suits the two encodings.
 */
final class FilteredCursor implements SetValue.Cursor {
    /** Each batch's result is the bits of a {@code long}. */
    private static final int BATCH_SIZE = Long.SIZE;

    /** From this many members in both sets on, indexing a listpack is cheaper than searching it. */
    private static final int MIN_INDEXED_COUNT = 8;

    /**
     * A merge passes every integer of the other set, so that must not be this many times larger.
     */
    private static final int MAX_MERGE_RATIO = 32;

    private enum Lookup {
        SINGLE,
        HASHTABLE,
        INDEXED_LISTPACK,
        INTSET_MERGE
    }

    private final SetView source;
    private final Memory memory;
    private final MemberTable members;
    private final ListpackIndex listpackIndex;
    private final long[] positions = new long[BATCH_SIZE];
    private final long[] hashes = new long[BATCH_SIZE];
    private final long[] addresses = new long[BATCH_SIZE];
    private SetView other;
    private Lookup lookup = Lookup.SINGLE;
    private boolean otherExisted;
    private long otherVersion;
    private boolean contained;
    private int mergedCount;

    /** A bit for each of {@link #positions} that is yet to be visited. */
    private long selected;

    /** Keeps the compiler from dropping the loads of {@link #prefetch}. */
    @SuppressWarnings("UnusedVariable")
    private int prefetchChecksum;

    FilteredCursor(SetView source, SetType valueType) {
        this.source = source;
        other = source;
        memory = valueType.context.memory();
        members = valueType.members;
        listpackIndex = new ListpackIndex(memory, valueType.context.hasher());
    }

    /** Filters the iteration that the source has just started. */
    void start(SetView otherSet, boolean isContained) {
        other = otherSet;
        otherExisted = otherSet.exists();
        otherVersion = otherSet.getHandle().version();
        contained = isContained;
        selected = 0;
        mergedCount = 0;
        lookup = selectLookup();
        if (lookup == Lookup.INDEXED_LISTPACK) {
            listpackIndex.build(other.getHandle());
        }
    }

    private Lookup selectLookup() {
        if (!source.exists() || !other.exists() || other.hasMemberDeadlines()) {
            return Lookup.SINGLE;
        }
        return switch (other.storage()) {
            case HashtableSet _ -> Lookup.HASHTABLE;
            case ListpackSet _
                    when other.isPlainListpack()
                            && Math.min(source.size(), other.size()) >= MIN_INDEXED_COUNT ->
                    Lookup.INDEXED_LISTPACK;
            case Intset _
                    when source.storage() instanceof Intset
                            && other.size() <= MAX_MERGE_RATIO * source.size() ->
                    Lookup.INTSET_MERGE;
            default -> Lookup.SINGLE;
        };
    }

    @Override
    public boolean next() {
        // The version of a missing key changes whenever any value is created.
        if (otherExisted && other.getHandle().version() != otherVersion) {
            throw new ConcurrentModificationException(
                    "The other set was modified or closed during an iteration");
        }
        while (selected == 0) {
            int count = source.collectPositions(positions);
            if (count == 0) {
                return false;
            }
            long found = findBatch(count);
            selected = contained ? found : ~found & (-1L >>> (BATCH_SIZE - count));
        }
        source.moveTo(positions[Long.numberOfTrailingZeros(selected)]);
        selected &= selected - 1;
        return true;
    }

    /**
     * Returns a bit for each of the first {@code count} positions whose member the other set has.
     */
    private long findBatch(int count) {
        return switch (lookup) {
            case SINGLE, INDEXED_LISTPACK -> findOneByOne(count);
            case HASHTABLE -> findInHashtable(count);
            case INTSET_MERGE ->
                    mergeIntsets((Intset) source.storage(), (Intset) other.storage(), count);
        };
    }

    private long findOneByOne(int count) {
        long found = 0;
        for (int i = 0; i < count; i++) {
            Bytes member = readMember(i);
            boolean isFound =
                    lookup == Lookup.SINGLE
                            ? other.contains(member)
                            : listpackIndex.contains(member);
            found |= isFound ? 1L << i : 0;
        }
        return found;
    }

    /** Takes each step for the whole batch, so that the cache misses overlap. */
    private long findInHashtable(int count) {
        HashIndex index = members.index();
        long root = other.getHandle().body();
        if (source.storage() instanceof HashtableSet) {
            prefetch(positions, count);
        }
        for (int i = 0; i < count; i++) {
            hashes[i] = members.hash(readMember(i));
            addresses[i] = HashIndex.homeBucket(index.segment(root, hashes[i]), hashes[i]);
        }
        prefetch(addresses, count);
        for (int i = 0; i < count; i++) {
            addresses[i] = index.findCandidate(index.segment(root, hashes[i]), hashes[i]);
        }
        prefetch(addresses, count);
        long found = 0;
        for (int i = 0; i < count; i++) {
            if (addresses[i] != 0) {
                Bytes member = readMember(i);
                found |=
                        members.hasKey(addresses[i], member)
                                        || index.find(root, hashes[i], member) != 0
                                ? 1L << i
                                : 0;
            }
        }
        return found;
    }

    /** Both are ascending, and the positions consecutive. The loop has no unpredictable branch. */
    private long mergeIntsets(Intset own, Intset others, int count) {
        long found = 0;
        int first = (int) positions[0];
        int otherCount = (int) others.size();
        int ownWidth = own.width();
        int otherWidth = others.width();
        int otherIndex = mergedCount;
        for (int i = 0; i < count && otherIndex < otherCount; ) {
            long number = own.get(first + i, ownWidth);
            long otherNumber = others.get(otherIndex, otherWidth);
            int order = Long.compare(number, otherNumber);
            found |= (long) (~order & 1) << i;
            i += (order - 1) >>> (Integer.SIZE - 1);
            otherIndex += ~order >>> (Integer.SIZE - 1);
        }
        mergedCount = otherIndex;
        return found;
    }

    private void prefetch(long[] targets, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            sum += targets[i] == 0 ? 0 : memory.getByte(targets[i]);
        }
        prefetchChecksum = sum;
    }

    private Bytes readMember(int index) {
        source.moveTo(positions[index]);
        return source.member();
    }

    @Override
    public Bytes member() {
        return source.member();
    }

    @Override
    public long memberDeadline() {
        return source.memberDeadline();
    }
}
