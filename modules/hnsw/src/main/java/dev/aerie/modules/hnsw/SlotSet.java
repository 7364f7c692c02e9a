package dev.aerie.modules.hnsw;

import java.util.Arrays;

/** A bit set of slots that is cleared in time proportional to its size. */
final class SlotSet {
    private static final int INITIAL_CAPACITY = 1024;
    private static final int MAX_RETAINED_CAPACITY = 64 * 1024;

    private long[] words = {};
    private int[] members = new int[INITIAL_CAPACITY];
    private int size;

    /** Empties the set, and makes it ready for slots below {@code slotCount}. */
    void reset(int slotCount) {
        int wordCount = (slotCount >> 6) + 1;
        if (wordCount > words.length) {
            words = new long[wordCount + wordCount / 2];
        } else if (size > words.length / 8) {
            Arrays.fill(words, 0);
        } else {
            for (int i = 0; i < size; i++) {
                words[members[i] >> 6] = 0;
            }
        }
        size = 0;
        if (members.length > MAX_RETAINED_CAPACITY) {
            members = new int[INITIAL_CAPACITY];
        }
    }

    boolean contains(int slot) {
        return (words[slot >> 6] & (1L << slot)) != 0;
    }

    void remove(int slot) {
        words[slot >> 6] &= ~(1L << slot);
    }

    /** Adds {@code count} slots, moves the new ones to the front, and returns their count. */
    int addAll(int[] slots, int count) {
        int newCount = 0;
        for (int i = 0; i < count; i++) {
            int slot = slots[i];
            long word = words[slot >> 6];
            words[slot >> 6] = word | (1L << slot);
            slots[newCount] = slot;
            newCount += (int) (~word >>> slot) & 1;
        }
        if (size + newCount > members.length) {
            members = Arrays.copyOf(members, 2 * (size + newCount));
        }
        System.arraycopy(slots, 0, members, size, newCount);
        size += newCount;
        return newCount;
    }
}
