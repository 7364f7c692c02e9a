package dev.aerie.lua;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * The hash part of a table, in insertion order.
 *
 * <p>Keys and values alternate in one array. Up to eight entries are searched linearly, which suits
 * typical small records; larger tables get an open-addressing index. A removed entry keeps its key
 * as a tombstone until the next rehash, so that a traversal can continue from it.
 */
abstract sealed class HashPart permits LuaTable {
    private static final int MAX_LINEAR_SEARCH_ENTRIES = 8;

    private @Nullable Object[] entries;
    private int @Nullable [] hashIndex;
    private int usedEntryCount;

    HashPart(int capacity) {
        entries = capacity == 0 ? Values.NONE : new Object[2 * capacity];
        hashIndex = capacity > MAX_LINEAR_SEARCH_ENTRIES ? newIndex(capacity) : null;
    }

    /** Returns the number of entries, including tombstones. */
    final int getEntryCount() {
        return usedEntryCount;
    }

    final Object getEntryKey(int entry) {
        return requireNonNull(entries[2 * entry]);
    }

    final @Nullable Object getEntryValue(int entry) {
        return entries[2 * entry + 1];
    }

    final void setEntryValue(int entry, @Nullable Object value) {
        entries[2 * entry + 1] = value;
    }

    /**
     * Returns the entry index of {@code name}, or -1. Compares by identity first, since string
     * constants are interned.
     */
    final int findStringEntry(String name) {
        if (hashIndex == null) {
            for (int entry = 0; entry < usedEntryCount; entry++) {
                if (entries[2 * entry] == name) {
                    return entry;
                }
            }
        }
        return findEntry(name);
    }

    /** Returns the entry index of {@code key}, or -1. */
    final int findEntry(Object key) {
        int[] slots = hashIndex;
        if (slots == null) {
            for (int entry = 0; entry < usedEntryCount; entry++) {
                if (isSameKey(key, entries[2 * entry])) {
                    return entry;
                }
            }
            return -1;
        }
        for (int slot = computeHomeSlot(key, slots); ; slot = (slot + 1) & (slots.length - 1)) {
            int entry = slots[slot] - 1;
            if (entry < 0 || isSameKey(key, entries[2 * entry])) {
                return entry;
            }
        }
    }

    /** Adds an entry for {@code key}, which must be absent. */
    final void addEntry(Object key, Object value) {
        if (2 * usedEntryCount == entries.length) {
            rehash();
        }
        appendEntry(key, value);
    }

    private void appendEntry(Object key, Object value) {
        entries[2 * usedEntryCount] = key;
        entries[2 * usedEntryCount + 1] = value;
        usedEntryCount++;
        int[] slots = hashIndex;
        if (slots != null) {
            int slot = computeHomeSlot(key, slots);
            while (slots[slot] != 0) {
                slot = (slot + 1) & (slots.length - 1);
            }
            slots[slot] = usedEntryCount;
        }
    }

    /** Removes the tombstones, and sets the capacity to twice the number of live entries. */
    final void rehash() {
        @Nullable Object[] oldEntries = entries;
        int liveCount = 0;
        for (int entry = 0; entry < usedEntryCount; entry++) {
            liveCount += getEntryValue(entry) == null ? 0 : 1;
        }
        int capacity = Math.max(4, 2 * liveCount);
        int[] slots = capacity > MAX_LINEAR_SEARCH_ENTRIES ? newIndex(capacity) : null;
        entries = new Object[2 * capacity];
        hashIndex = slots;
        int end = 2 * usedEntryCount;
        usedEntryCount = 0;
        for (int offset = 0; offset < end; offset += 2) {
            Object value = oldEntries[offset + 1];
            if (value != null) {
                appendEntry(requireNonNull(oldEntries[offset]), value);
            }
        }
    }

    private static int[] newIndex(int capacity) {
        return new int[Integer.highestOneBit(4 * capacity - 1)];
    }

    private static boolean isSameKey(Object key, @Nullable Object other) {
        return key == other
                || (key instanceof String text
                        ? text.equals(other)
                        : key instanceof Double number && number.equals(other));
    }

    private static int computeHomeSlot(Object key, int[] slots) {
        int hash =
                key instanceof String text
                        ? text.hashCode()
                        : key instanceof Double number
                                ? number.hashCode()
                                : System.identityHashCode(key);
        return ((hash ^ (hash >>> 15)) * 0x9E3779B9)
                >>> (Integer.numberOfLeadingZeros(slots.length) + 1);
    }
}
