package dev.aerie.redis.store;

/**
 * The eviction pool: the best candidates sampled so far, sorted, so that most offers take one
 * comparison. A candidate owns no memory, and may be stale.
 */
final class EvictionPool {
    private static final int CAPACITY = 32;

    /** Valid until the next offer. */
    static final class Candidate {
        long rank;
        int database;
        long cursor;
        long record;
    }

    private final Candidate[] candidates = new Candidate[CAPACITY];

    /**
     * A ring buffer of indexes into {@link #candidates}: from {@link #head} on by rank, then unused
     * ones.
     */
    private final int[] order = new int[CAPACITY];

    private int head;
    private int size;

    EvictionPool() {
        for (int i = 0; i < CAPACITY; i++) {
            candidates[i] = new Candidate();
            order[i] = i;
        }
    }

    boolean isEmpty() {
        return size == 0;
    }

    void clear() {
        size = 0;
    }

    /**
     * Adds a candidate if the pool is not full or it outranks the last one, which is then dropped.
     */
    void offer(long rank, int database, long cursor, long record) {
        if (size < CAPACITY) {
            size++;
        } else if (rank >= getCandidate(size - 1).rank) {
            return;
        }
        int position = size - 1;
        int candidateIndex = order[toRingIndex(position)];
        for (; position > 0 && getCandidate(position - 1).rank > rank; position--) {
            order[toRingIndex(position)] = order[toRingIndex(position - 1)];
        }
        order[toRingIndex(position)] = candidateIndex;
        Candidate added = candidates[candidateIndex];
        added.rank = rank;
        added.database = database;
        added.cursor = cursor;
        added.record = record;
    }

    /** Takes out the candidate of the lowest rank. */
    Candidate poll() {
        Candidate best = getCandidate(0);
        head = toRingIndex(1);
        size--;
        return best;
    }

    private Candidate getCandidate(int position) {
        return candidates[order[toRingIndex(position)]];
    }

    private int toRingIndex(int position) {
        return (head + position) & (CAPACITY - 1);
    }
}
