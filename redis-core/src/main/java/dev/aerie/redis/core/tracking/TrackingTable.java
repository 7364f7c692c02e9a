package dev.aerie.redis.core.tracking;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.function.LongConsumer;
import org.agrona.collections.Long2ObjectHashMap;
import org.agrona.collections.LongHashSet;
import org.jspecify.annotations.Nullable;

/**
 * The tracking table: the IDs of the clients that have read each key, in any database. With IDs,
 * freeing a client needs no search for its keys.
 */
final class TrackingTable {
    // The heap objects behind a key, without its text, and the mean cost of a slot in a set.
    private static final int KEY_BYTES = 112;
    private static final int READ_BYTES = 16;

    // The table is rebuilt once a larger peak has fallen to this fraction, which keeps that short.
    private static final int MAX_RETAINED_KEYS = 4096;
    private static final int SHRINK_DIVISOR = 64;

    /** Most keys have one reader, who needs no set. */
    static final class Readers {
        private final long first;
        private @Nullable LongHashSet others;

        private Readers(long first) {
            this.first = first;
        }

        private boolean add(long id) {
            if (id == first) {
                return false;
            }
            if (others == null) {
                others = new LongHashSet();
            }
            return others.add(id);
        }

        /** Returns how many ids it has removed. */
        private int retainTrackers(Long2ObjectHashMap<TrackingClient> trackers) {
            int countBefore = count();
            if (others != null) {
                others.removeIfLong(id -> !trackers.containsKey(id));
                others.compact();
            }
            return countBefore - count();
        }

        private int count() {
            return others == null ? 1 : 1 + others.size();
        }

        void forEach(LongConsumer action) {
            action.accept(first);
            if (others != null) {
                others.forEachLong(action);
            }
        }
    }

    private SequencedMap<Bytes, Readers> oldestFirst = new LinkedHashMap<>();
    private long readCount;
    private long textBytes;
    private int peakKeyCount;

    int getKeyCount() {
        return oldestFirst.size();
    }

    /** The pairs of a key and a reader. */
    long getReadCount() {
        return readCount;
    }

    /** An estimate of the memory that the table takes. */
    long estimateBytes() {
        return textBytes + (long) getKeyCount() * KEY_BYTES + readCount * READ_BYTES;
    }

    Bytes getOldestKey() {
        return oldestFirst.sequencedKeySet().getFirst();
    }

    /**
     * Adds a reader of {@code key}. Once most of the key's readers are not in {@code trackers} any
     * more, those are removed, so that a key that is never written does not accumulate them.
     */
    void add(Bytes key, long clientId, Long2ObjectHashMap<TrackingClient> trackers) {
        Readers readers = oldestFirst.get(key);
        if (readers == null) {
            oldestFirst.put(key.copy(), new Readers(clientId));
            textBytes += key.length();
            peakKeyCount = Math.max(peakKeyCount, oldestFirst.size());
            readCount++;
        } else if (readers.add(clientId)) {
            readCount++;
            if (readers.count() > 2 * trackers.size() + 1) {
                readCount -= readers.retainTrackers(trackers);
            }
        }
    }

    @Nullable Readers remove(Bytes key) {
        Readers readers = oldestFirst.remove(key);
        if (readers != null) {
            readCount -= readers.count();
            textBytes -= key.length();
            if (oldestFirst.size() < peakKeyCount / SHRINK_DIVISOR
                    && peakKeyCount > MAX_RETAINED_KEYS) {
                oldestFirst = new LinkedHashMap<>(oldestFirst); // a map's table never shrinks
                peakKeyCount = oldestFirst.size();
            }
        }
        return readers;
    }

    void clear() {
        oldestFirst = new LinkedHashMap<>(); // emptying it would keep, and wipe, its whole table
        readCount = 0;
        textBytes = 0;
        peakKeyCount = 0;
    }
}
