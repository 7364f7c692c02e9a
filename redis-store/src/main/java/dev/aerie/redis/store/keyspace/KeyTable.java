package dev.aerie.redis.store.keyspace;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.store.index.HashIndex;
import dev.aerie.redis.store.key.HashSlots;
import dev.aerie.redis.store.key.PrefetchedBytes;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbVersions;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The keys of one database: one index, or one for each cluster slot.
 *
 * <p>A cursor is a partition's number followed by a position in its index, 53 bits in all, which
 * clients that hold it in a double do not round.
 */
public final class KeyTable {
    private static final int POSITION_SHIFT = Long.SIZE - HashIndex.POSITION_BITS;

    private static final long[] NO_COUNTS = {};

    private final StoreContext context;
    private final RecordLayout records;
    private final HashIndex index;
    private final TagGenerations generations;
    private final NoEvictIndex noEvictIndex;
    private final TableSampler sampler;
    private final Histograms histograms = new Histograms();

    /** Each partition's root, or 0 until it gets its first key. */
    private final long[] roots;

    /**
     * In cluster mode, the segment of each partition that has only one, which is usual. It saves a
     * lookup the cache misses on the root and the directory.
     */
    private final long[] onlySegments;

    private long size;
    private long expiringKeyCount;
    private long memberExpiringKeyCount;

    /** The number of keys of each {@linkplain RecordLayout#getFormat format}, once there is one. */
    private long[] keyCountsByFormat = NO_COUNTS;

    private boolean mark;

    /** A bit for each partition whose mark is the opposite of {@link #mark}. */
    private final long[] invertedMarks;

    private KeyspaceSnapshot.@Nullable TableScan snapshot;
    private boolean isDiscarded;
    private long snapshotRetainedBytes;

    /** The cursor at which active expiration resumes. */
    long expiryCursor;

    public KeyTable(StoreContext context, boolean clusterMode) {
        this.context = context;
        this.records = context.records();
        this.index = context.keyIndex();
        this.generations = context.generations();
        this.noEvictIndex = new NoEvictIndex(index);
        this.sampler = new TableSampler(context, this);
        this.roots = new long[clusterMode ? HashSlots.COUNT : 1];
        this.onlySegments = new long[roots.length];
        this.invertedMarks = new long[Math.ceilDiv(roots.length, Long.SIZE)];
    }

    public long size() {
        return size;
    }

    /** Whether it has never held a key, and so has no index to free. */
    public boolean isUnused() {
        return size == 0 && Arrays.stream(roots).allMatch(root -> root == 0);
    }

    public long sizeOfPartition(int partition) {
        return roots[partition] == 0 ? 0 : index.size(roots[partition]);
    }

    /** Returns the number of keys outside the hidden slots. */
    public long getVisibleSize() {
        BitSet hiddenSlots = context.hiddenSlots();
        return hiddenSlots.isEmpty()
                ? size
                : size - hiddenSlots.stream().mapToLong(this::sizeOfPartition).sum();
    }

    public boolean isHidden(int partition) {
        return roots.length > 1 && context.hiddenSlots().get(partition);
    }

    /** Returns false if no observer can be interested in any key. */
    boolean hasObservedKeys() {
        return IntStream.range(0, keyCountsByFormat.length)
                .anyMatch(format ->
                        keyCountsByFormat[format] > 0
                                && context.getEncodingOfFormat(format).isObserved());
    }

    public NoEvictIndex noEvictIndex() {
        return noEvictIndex;
    }

    public Histograms histograms() {
        return histograms;
    }

    public long expiringKeyCount() {
        return expiringKeyCount;
    }

    public long memberExpiringKeyCount() {
        return memberExpiringKeyCount;
    }

    /** Returns the lowest RDB version of {@code flavour} that can hold all values. */
    public int getRdbVersion(RdbFlavour flavour) {
        int version =
                noEvictIndex.size() > 0 ? RdbVersions.KEY_NO_EVICT : RdbFlavour.COMMON_VERSION;
        for (int format = 0; format < keyCountsByFormat.length; format++) {
            if (keyCountsByFormat[format] > 0) {
                version = RdbVersions.combine(version, context.getRdbVersion(format, flavour));
            }
        }
        return version;
    }

    /** Updates the counts for a record whose header has been rewritten. */
    void updateFormat(long oldHeader, long newHeader) {
        keyCountsByFormat[RecordLayout.getFormat(oldHeader)]--;
        keyCountsByFormat[RecordLayout.getFormat(newHeader)]++;
    }

    public long indexBytes() {
        long bytes = 0;
        for (long root : roots) {
            bytes += root == 0 ? 0 : index.bytes(root);
        }
        return bytes;
    }

    /** Sizes a new table's index for so many keys, which saves splitting it as they arrive. */
    public void presizeIndex(int keys) {
        if (roots.length == 1 && roots[0] == 0 && keys > 0) {
            roots[0] = index.createPresized(keys);
        }
    }

    /**
     * As {@link #presizeIndex}, for one partition. It allocates at most one segment, whatever
     * {@code keyCount}.
     */
    public void presizePartition(int partition, long keyCount) {
        if (roots[partition] == 0 && keyCount > 0) {
            roots[partition] = index.create(Math.clamp(keyCount, 1, Integer.MAX_VALUE));
            refreshOnlySegment(partition);
        }
    }

    /** The root of the index that would hold the key, or 0. */
    private long getRoot(Bytes key) {
        return roots[partitionOf(key)];
    }

    int getPartitionCount() {
        return roots.length;
    }

    public long rootOfPartition(int partition) {
        return roots[partition];
    }

    /**
     * Returns the segment of {@code partition} that would hold {@code hash}, or 0 if it has none.
     */
    public long findSegment(int partition, long hash) {
        long segment = onlySegments[partition];
        return segment != 0 || roots[partition] == 0
                ? segment
                : index.segment(roots[partition], hash);
    }

    private void refreshOnlySegment(int partition) {
        if (roots.length > 1) {
            onlySegments[partition] =
                    roots[partition] == 0 ? 0 : index.getOnlySegment(roots[partition]);
        }
    }

    public int partitionOf(Bytes key) {
        return roots.length == 1 ? 0 : HashSlots.of(key);
    }

    /** The key's record, or 0. */
    public long find(Bytes key) {
        return find(key, context.hasher().hash(key));
    }

    long find(Bytes key, long hash) {
        if (key instanceof PrefetchedBytes prefetched
                && prefetched.hasLookupResult(this, generation(hash))) {
            long candidate = prefetched.candidate();
            if (candidate == 0 || records.hasKey(candidate, key)) {
                return candidate;
            }
        }
        return search(key, hash);
    }

    /** Changes whenever a record with this hash is inserted, deleted or relocated. */
    public long generation(long hash) {
        return generations.get(hash);
    }

    private long search(Bytes key, long hash) {
        long segment = findSegment(partitionOf(key), hash);
        return segment == 0 ? 0 : index.findInSegment(segment, hash, key);
    }

    void insert(Bytes key, long hash, long record, long expirationTime, long memberExpirationTime) {
        generations.increment(hash);
        int partition = partitionOf(key);
        if (roots[partition] == 0) {
            roots[partition] = index.create(1);
        }
        index.insert(
                roots[partition],
                hash,
                record,
                RecordLayout.toIndexTime(expirationTime, memberExpirationTime));
        refreshOnlySegment(partition);
        size++;
        if (keyCountsByFormat.length == 0) {
            keyCountsByFormat = new long[context.formatCount()];
        }
        keyCountsByFormat[RecordLayout.getFormat(records.header(record))]++;
        countExpirations(expirationTime, memberExpirationTime, 1);
    }

    void replaceRecord(Bytes key, long hash, long oldRecord, long newRecord) {
        generations.increment(hash);
        index.replace(getRoot(key), hash, oldRecord, newRecord);
        if (records.isNoEvict(newRecord)) {
            noEvictIndex.replace(hash, oldRecord, newRecord);
        }
    }

    void updateExpiration(
            Bytes key,
            long hash,
            long record,
            long oldExpirationTime,
            long oldMemberExpirationTime) {
        long expirationTime = records.expirationTime(record);
        long memberExpirationTime = records.memberExpirationTime(record);
        index.reschedule(
                getRoot(key),
                hash,
                record,
                RecordLayout.toIndexTime(expirationTime, memberExpirationTime));
        countExpirations(oldExpirationTime, oldMemberExpirationTime, -1);
        countExpirations(expirationTime, memberExpirationTime, 1);
    }

    /** Reschedules an expired record that active expiration has deferred. */
    void rescheduleExpiry(long record) {
        Bytes key = records.key(record, new BytesBuilder());
        index.reschedule(
                getRoot(key),
                context.hasher().compute(key),
                record,
                records.nextExpirationTime(record));
    }

    void remove(Bytes key, long hash, long record) {
        generations.increment(hash);
        int partition = partitionOf(key);
        index.remove(roots[partition], hash, record);
        refreshOnlySegment(partition);
        size--;
        uncountRecord(hash, record);
    }

    /** Subtracts a record that has left the index from everything but the size. */
    void uncountRecord(long hash, long record) {
        long header = records.header(record);
        keyCountsByFormat[RecordLayout.getFormat(header)]--;
        if (RecordLayout.hasNoEvictFlag(header)) {
            noEvictIndex.remove(hash, record);
        }
        countExpirations(records.expirationTime(record), records.memberExpirationTime(record), -1);
    }

    /**
     * Moves the keys of {@code partitions} to a new table. Each must yet be {@linkplain
     * #uncountRecord uncounted}.
     */
    KeyTable detachPartitions(BitSet partitions) {
        var detached = new KeyTable(context, true);
        detached.mark = mark;
        System.arraycopy(invertedMarks, 0, detached.invertedMarks, 0, invertedMarks.length);
        partitions.stream()
                .forEach(partition -> {
                    detached.size += sizeOfPartition(partition);
                    detached.roots[partition] = roots[partition];
                    roots[partition] = 0;
                    refreshOnlySegment(partition);
                });
        size -= detached.size;
        IntStream.range(0, HashIndex.TAGS).forEach(generations::increment);
        if (snapshot != null) {
            detached.snapshot = snapshot.extendTo(detached);
        }
        return detached;
    }

    private void countExpirations(long expirationTime, long memberExpirationTime, int delta) {
        expiringKeyCount += expirationTime == NO_DEADLINE ? 0 : delta;
        memberExpiringKeyCount += memberExpirationTime == NO_DEADLINE ? 0 : delta;
    }

    /** Appends about {@code count} records, and returns the next cursor; 0 at the end. */
    public long scan(long cursor, long count, LongArrayList found) {
        long root = rootAt(cursor);
        return advanceCursor(
                cursor, root == 0 ? 0 : index.scan(root, positionOf(cursor), count, found));
    }

    /** As {@link #scan}, but skips a hidden slot. */
    public long scanVisible(long cursor, long count, LongArrayList found) {
        return isHiddenAt(cursor) ? advanceCursor(cursor, 0) : scan(cursor, count, found);
    }

    /** As {@link HashIndex#scan}, in the index of {@code partition}. */
    public long scanInPartition(int partition, long position, long count, LongArrayList found) {
        return roots[partition] == 0 ? 0 : index.scan(roots[partition], position, count, found);
    }

    /** Returns the first cursor from {@code cursor} on that lies in {@code partitions}, or -1. */
    static long seekPartition(long cursor, BitSet partitions) {
        int partition = (int) (cursor >>> HashIndex.POSITION_BITS);
        long next = partitions.nextSetBit(partition);
        return next == partition ? cursor : Math.max(next << HashIndex.POSITION_BITS, -1);
    }

    /** Appends the records of one segment, and returns the next cursor. */
    long scanSegment(long cursor, LongArrayList found) {
        return scan(cursor, Long.MAX_VALUE, found);
    }

    /** As {@link HashIndex#collectExpired}, for the cursor's segment. */
    int collectExpired(long cursor, long now, LongArrayList expiredItems) {
        long root = rootAt(cursor);
        return root == 0 || isHiddenAt(cursor)
                ? 0
                : index.collectExpired(root, positionOf(cursor), now, expiredItems);
    }

    long nextSegment(long cursor) {
        long root = rootAt(cursor);
        return advanceCursor(cursor, root == 0 ? 0 : index.nextSegment(root, positionOf(cursor)));
    }

    /** Compacts the part of the index that the cursor is in. */
    void relocateIndex(long cursor) {
        noEvictIndex.relocateSegment();
        long root = rootAt(cursor);
        if (root != 0) {
            index.relocateSegment(root, positionOf(cursor));
            refreshOnlySegment((int) (cursor >>> HashIndex.POSITION_BITS));
            if (positionOf(cursor) == 0) {
                roots[(int) (cursor >>> HashIndex.POSITION_BITS)] = index.relocateRoot(root);
            }
        }
    }

    private long rootAt(long cursor) {
        long partition = cursor >>> HashIndex.POSITION_BITS;
        return partition < roots.length ? roots[(int) partition] : 0;
    }

    private boolean isHiddenAt(long cursor) {
        return isHidden((int) (cursor >>> HashIndex.POSITION_BITS));
    }

    private static long positionOf(long cursor) {
        return cursor << POSITION_SHIFT;
    }

    private long advanceCursor(long cursor, long nextPosition) {
        long partition = cursor >>> HashIndex.POSITION_BITS;
        if (nextPosition != 0) {
            return toCursor(partition, nextPosition);
        }
        do {
            partition++;
        } while (partition < roots.length && roots[(int) partition] == 0);
        return partition < roots.length ? partition << HashIndex.POSITION_BITS : 0;
    }

    static long toCursor(long partition, long position) {
        return partition << HashIndex.POSITION_BITS | position >>> POSITION_SHIFT;
    }

    public TableSampler sampler() {
        return sampler;
    }

    /** The address of the cursor's bucket, or 0. */
    long bucketAt(long cursor) {
        long root = rootAt(cursor);
        return root == 0 || isHiddenAt(cursor)
                ? 0
                : index.sampler().bucketAt(root, positionOf(cursor));
    }

    /** The mark of the records that a running snapshot has saved, and of all records otherwise. */
    boolean getMark(int partition) {
        return mark ^ ((invertedMarks[partition >>> 6] & 1L << partition) != 0);
    }

    /** Returns the mark of the records that {@link #scanSegment} finds at {@code cursor}. */
    boolean getMarkAt(long cursor) {
        return getMark((int) (cursor >>> HashIndex.POSITION_BITS));
    }

    /** Makes the records of {@code partitions} count as unsaved, or all records if it is null. */
    void beginSnapshot(KeyspaceSnapshot.TableScan part, @Nullable BitSet partitions) {
        snapshot = part;
        if (partitions == null) {
            mark = !mark;
        } else {
            partitions.stream()
                    .forEach(partition -> invertedMarks[partition >>> 6] ^= 1L << partition);
        }
    }

    void endSnapshot() {
        snapshot = null;
        if (isDiscarded) {
            context.lazyFreeQueue().addSnapshotRetainedBytes(-snapshotRetainedBytes);
            discard();
        }
    }

    /** Saves the record for a running snapshot, unless that has been done. */
    void preserveForSnapshot(Bytes key, long record) {
        if (snapshot != null && records.mark(record) != getMark(partitionOf(key))) {
            snapshot.save(record);
        }
    }

    /** Discards the table and lazily frees all its keys, as soon as no snapshot needs them. */
    public void discard() {
        isDiscarded = true;
        if (snapshot == null) {
            context.lazyFreeQueue().addPending(size);
            context.lazyFreeQueue().free(new TableFreeTask(context, this));
        } else {
            snapshotRetainedBytes = sampler.estimateTableBytes();
            context.lazyFreeQueue().addSnapshotRetainedBytes(snapshotRetainedBytes);
        }
    }

    boolean isDiscarded() {
        return isDiscarded;
    }
}
