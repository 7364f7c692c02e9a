package dev.aerie.modules.search.index;

import dev.aerie.modules.search.storage.LongList;

/** Sums the payload of each distinct token of one document. */
final class TermCounts {
    private static final int INITIAL_SLOTS = 512;
    private static final int MAX_RETAINED_SLOTS = 16_384;
    private static final int GOLDEN_RATIO = 0x9e3779b9;

    /** A token above its payload, or 0, since no payload is 0. */
    private long[] slots = new long[INITIAL_SLOTS];

    private final LongList usedSlots = new LongList();

    int size() {
        return usedSlots.size();
    }

    int getToken(int index) {
        return (int) (slots[(int) usedSlots.get(index)] >>> Integer.SIZE);
    }

    int getPayload(int index) {
        return (int) slots[(int) usedSlots.get(index)];
    }

    void add(int token, int fieldNumber, int frequency) {
        int slot = findSlot(token);
        if (slots[slot] == 0) {
            usedSlots.add(slot);
        }
        int payload = TextPosting.addOccurrence((int) slots[slot], fieldNumber, frequency);
        slots[slot] = ((long) token << Integer.SIZE) | Integer.toUnsignedLong(payload);
        if (size() * 2 > slots.length) {
            grow();
        }
    }

    void clear() {
        for (int i = 0; i < size(); i++) {
            slots[(int) usedSlots.get(i)] = 0;
        }
        usedSlots.clear();
        if (slots.length > MAX_RETAINED_SLOTS) {
            slots = new long[INITIAL_SLOTS];
        }
    }

    private int findSlot(int token) {
        int mask = slots.length - 1;
        int slot = (token * GOLDEN_RATIO) >>> Integer.numberOfLeadingZeros(mask);
        while (slots[slot] != 0 && (int) (slots[slot] >>> Integer.SIZE) != token) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private void grow() {
        long[] entries = slots;
        slots = new long[entries.length * 2];
        usedSlots.clear();
        for (long entry : entries) {
            if (entry != 0) {
                int slot = findSlot((int) (entry >>> Integer.SIZE));
                slots[slot] = entry;
                usedSlots.add(slot);
            }
        }
    }
}
