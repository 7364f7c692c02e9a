package dev.aerie.redis.commands.sortedset;

import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.SortedSetValue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Collects the members of a union or an intersection on the heap, and stores them in sorted
 * batches. Changing a score in a tree moves its member, and sorted members are appended without a
 * search.
 */
final class ScoreAccumulator {
    private static final int MAX_BATCH_BYTES = 8 << 20;

    /** The heap cost of a member beside its bytes: its copy, its entry and its slots. */
    private static final int HEAP_BYTES_PER_MEMBER = 128;

    private static final int MAX_BATCH_MEMBERS = MAX_BATCH_BYTES / HEAP_BYTES_PER_MEMBER;

    /** A member of the current batch. */
    static final class Entry implements Comparable<Entry> {
        private final Bytes member;
        private final int hash;

        /** NaN until it is first assigned. */
        double score;

        private Entry(Bytes member, int hash, double score) {
            this.hash = hash;
            this.member = member;
            this.score = score;
        }

        /** The order of a sorted set, in which 0 and -0 are equal. */
        @Override
        public int compareTo(Entry other) {
            return score < other.score
                    ? -1
                    : score > other.score ? 1 : member.compareTo(other.member);
        }
    }

    private final SortedSetValue result;
    private final Db db;

    /** An open-addressing table, which hashes a new member once where a HashMap would twice. */
    private final @Nullable Entry[] slots;

    /** In insertion order, which is often nearly sorted. */
    private final List<Entry> entries;

    private long batchBytes;
    private boolean hasStoredBatch;

    ScoreAccumulator(SortedSetValue result, long maxMemberCount, Db db) {
        this.result = result;
        this.db = db;
        int capacity = Math.clamp(maxMemberCount, 1, MAX_BATCH_MEMBERS);
        slots = new Entry[4 * Integer.highestOneBit(capacity)];
        entries = new ArrayList<>(capacity);
    }

    /**
     * Returns the entry of {@code member}, whose score the caller must set before the next call.
     */
    Entry getOrCreateEntry(Bytes member) {
        int hash = member.hashCode();
        int slot = findSlot(member, hash);
        Entry entry = slots[slot];
        if (entry != null) {
            return entry;
        }
        long bytes = (long) member.length() + HEAP_BYTES_PER_MEMBER;
        if (batchBytes + bytes > MAX_BATCH_BYTES) {
            storeBatch();
            slot = findSlot(member, hash);
        }
        db.reserveMemory(bytes);
        batchBytes += bytes;
        entry = new Entry(member.copy(), hash, hasStoredBatch ? result.score(member) : Double.NaN);
        slots[slot] = entry;
        entries.add(entry);
        return entry;
    }

    /** Returns the slot of {@code member}, or the empty one in which it belongs. */
    private int findSlot(Bytes member, int hash) {
        for (int slot = hash & (slots.length - 1); ; slot = (slot + 1) & (slots.length - 1)) {
            Entry entry = slots[slot];
            if (entry == null || (entry.hash == hash && entry.member.equals(member))) {
                return slot;
            }
        }
    }

    /** Moves the collected members to the result. It must be called at the end. */
    void storeBatch() {
        Collections.sort(entries);
        if (hasStoredBatch) {
            entries.forEach(this::storeEntry);
        } else {
            result.replaceWith(new EntryCursor(entries), entries.size());
        }
        hasStoredBatch = true;
        entries.clear();
        Arrays.fill(slots, null);
        batchBytes = 0;
    }

    private void storeEntry(Entry entry) {
        if (entry.score == 0) {
            result.remove(entry.member); // put() treats 0 and -0 as equal
        }
        result.put(entry.member, entry.score);
    }

    private static final class EntryCursor implements SortedSetValue.Cursor {
        private final List<Entry> entries;
        private int index = -1;

        EntryCursor(List<Entry> entries) {
            this.entries = entries;
        }

        @Override
        public boolean next() {
            return ++index < entries.size();
        }

        @Override
        public double score() {
            return entries.get(index).score;
        }

        @Override
        public ByteSource member() {
            return memberBytes();
        }

        @Override
        public Bytes memberBytes() {
            return entries.get(index).member;
        }
    }
}
