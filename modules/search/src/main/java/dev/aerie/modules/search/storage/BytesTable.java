package dev.aerie.modules.search.storage;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesView;
import java.util.Arrays;
import java.util.Objects;

/**
 * A set of byte strings, each with a dense id. It uses extendible hashing: a segment of linearly
 * probed slots doubles up to a fixed size and then splits, so no resize grows with the table.
 */
public final class BytesTable {
    /** The id of a string that is not in the table. */
    public static final int ABSENT = -1;

    private static final int MIN_SLOTS = 8;
    private static final int MAX_SLOTS = 8_192;

    /**
     * The slots of the hashes that share their top {@code depth} bits. A slot is a hash and id + 1.
     */
    private static final class Segment {
        final int depth;
        long[] slots;
        int size;

        Segment(int depth, int slotCount) {
            this.depth = depth;
            slots = new long[slotCount];
        }

        void insert(long entry) {
            int mask = slots.length - 1;
            int slot = getHash(entry) & mask;
            while (slots[slot] != 0) {
                slot = (slot + 1) & mask;
            }
            slots[slot] = entry;
            size++;
        }
    }

    private final MemoryCounter memory;
    private final IdAllocator ids = new IdAllocator();
    private final BytesColumn strings;
    private final BytesView candidate = new BytesView();
    private Segment[] directory = {new Segment(0, MIN_SLOTS)};
    private int directoryDepth;

    public BytesTable(BlockHeap heap) {
        memory = heap.getMemory();
        strings = new BytesColumn(heap);
    }

    /** Returns the ids in use, which the caller must not change. */
    public IdAllocator getIds() {
        return ids;
    }

    /** Points {@code view} at the string of {@code id}. It is valid until that is removed. */
    public Bytes get(int id, BytesView view) {
        return Objects.requireNonNull(strings.get(id, view));
    }

    /** Returns the id of {@code string}, or {@link #ABSENT}. */
    public int find(Bytes string) {
        int hash = string.hashCode();
        long[] slots = directory[getDirectoryIndex(hash)].slots;
        int mask = slots.length - 1;
        for (int slot = hash & mask; slots[slot] != 0; slot = (slot + 1) & mask) {
            if (getHash(slots[slot]) == hash && get(getId(slots[slot]), candidate).equals(string)) {
                return getId(slots[slot]);
            }
        }
        return ABSENT;
    }

    /** Adds {@code string}, which must be absent, and returns its id. */
    public int add(Bytes string) {
        int hash = string.hashCode();
        int id = ids.allocate();
        strings.set(id, string);
        Segment segment = directory[getDirectoryIndex(hash)];
        segment.insert(((long) hash << Integer.SIZE) | (id + 1));
        if (segment.size * 4 > segment.slots.length * 3) {
            if (segment.slots.length < MAX_SLOTS) {
                resize(segment, segment.slots.length * 2);
            } else {
                split(segment, hash);
            }
        }
        return id;
    }

    public void remove(int id) {
        int hash = get(id, candidate).hashCode();
        Segment segment = directory[getDirectoryIndex(hash)];
        long[] slots = segment.slots;
        int mask = slots.length - 1;
        int gap = hash & mask;
        while (getId(slots[gap]) != id) {
            gap = (gap + 1) & mask;
        }
        for (int slot = (gap + 1) & mask; slots[slot] != 0; slot = (slot + 1) & mask) {
            if (((slot - getHash(slots[slot])) & mask) >= ((slot - gap) & mask)) {
                slots[gap] = slots[slot];
                gap = slot;
            }
        }
        slots[gap] = 0;
        if (--segment.size * 8 < slots.length && slots.length > MIN_SLOTS) {
            resize(segment, slots.length / 2);
        }
        strings.set(id, null);
        ids.release(id);
    }

    private void resize(Segment segment, int slotCount) {
        long[] entries = segment.slots;
        memory.add((long) (slotCount - entries.length) * Long.BYTES);
        segment.slots = new long[slotCount];
        segment.size = 0;
        for (long entry : entries) {
            if (entry != 0) {
                segment.insert(entry);
            }
        }
    }

    private void split(Segment segment, int hash) {
        if (segment.depth == directoryDepth) {
            Segment[] previous = directory;
            directory = new Segment[previous.length * 2];
            Arrays.setAll(directory, i -> previous[i / 2]);
            directoryDepth++;
        }
        int span = 1 << (directoryDepth - segment.depth);
        int first = getDirectoryIndex(hash) & -span;
        Arrays.fill(directory, first, first + span / 2, new Segment(segment.depth + 1, MAX_SLOTS));
        Arrays.fill(
                directory,
                first + span / 2,
                first + span,
                new Segment(segment.depth + 1, MAX_SLOTS));
        memory.add((long) MAX_SLOTS * Long.BYTES);
        for (long entry : segment.slots) {
            if (entry != 0) {
                directory[getDirectoryIndex(getHash(entry))].insert(entry);
            }
        }
    }

    private int getDirectoryIndex(int hash) {
        return (int) (Integer.toUnsignedLong(hash) >>> (Integer.SIZE - directoryDepth));
    }

    private static int getHash(long entry) {
        return (int) (entry >>> Integer.SIZE);
    }

    private static int getId(long entry) {
        return (int) entry - 1;
    }
}
