package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.store.index.HashIndex;
import dev.aerie.redis.store.index.ItemLayout;
import org.agrona.collections.LongArrayList;

/**
 * The records of one {@link KeyTable} that have the no-evict flag, for {@code BLESS SCAN}. It is a
 * second index on the same records, so it holds no copy of a key.
 */
public final class NoEvictIndex {
    private final HashIndex index;

    /** 0 until the first insertion. */
    private long root;

    private long compactionPosition;

    NoEvictIndex(HashIndex index) {
        this.index = index;
    }

    public long size() {
        return root == 0 ? 0 : index.size(root);
    }

    public long bytes() {
        return root == 0 ? 0 : index.bytes(root);
    }

    void insert(long hash, long record) {
        if (root == 0) {
            root = index.create(1);
        }
        index.insert(root, hash, record, ItemLayout.NEVER);
    }

    void replace(long hash, long oldRecord, long newRecord) {
        index.replace(root, hash, oldRecord, newRecord);
    }

    void remove(long hash, long record) {
        index.remove(root, hash, record);
    }

    /** Appends about {@code count} records, and returns the next cursor; 0 at the end. */
    public long scan(long cursor, long count, LongArrayList found) {
        return root == 0 ? 0 : index.scanPage(root, cursor, count, found);
    }

    /** Compacts the next segment. */
    void relocateSegment() {
        if (root != 0) {
            index.relocateSegment(root, compactionPosition);
            compactionPosition = index.nextSegment(root, compactionPosition);
            root = compactionPosition == 0 ? index.relocateRoot(root) : root;
        }
    }

    /** Frees one segment but no record, and returns whether the whole index is freed. */
    boolean freeSlice() {
        if (root != 0 && index.freeSegment(root, _ -> {})) {
            root = 0;
        }
        return root == 0;
    }
}
