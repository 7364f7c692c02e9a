package dev.aerie.redis.store.stream;

import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;

/**
 * Off-heap pages in the order of their ids: a stream's nodes, or the pieces of a pending list.
 *
 * <p>The directory is one sorted array with spare capacity at both ends. Streams grow at the back
 * and shrink at the front, and both take constant time here; the rare change in the middle moves
 * the shorter side. At one slot for about a hundred entries, that beats a tree in size and in
 * look-ups.
 *
 * <pre>
 * slot: id (16) | address (8) | capacity (4) | generation (4)
 * </pre>
 */
final class PageDirectory {
    private static final int MILLIS = 0;
    private static final int SEQUENCE = 8;
    private static final int ADDRESS = 16;
    private static final int CAPACITY = 24;
    private static final int GENERATION = 28;
    private static final long SLOT_BYTES = 32;
    private static final int SLICE_PAGES = 64;

    /** The ids and addresses of the pages at one moment. */
    static final class Listing {
        private final long[] slots;

        private Listing(int count) {
            slots = new long[3 * count];
        }

        int count() {
            return slots.length / 3;
        }

        StreamId id(int page) {
            return StreamId.of(slots[3 * page], slots[3 * page + 1]);
        }

        long address(int page) {
            return slots[3 * page + 2];
        }
    }

    private final StreamAllocator blocks;
    private final Memory memory;
    private long directory;
    private int slotCount;
    private int firstSlot;
    private int count;

    /** The result of the last lookup. One command often looks up an ID several times. */
    private int recentPage;

    PageDirectory(StreamAllocator blocks) {
        this.blocks = blocks;
        this.memory = blocks.memory();
    }

    int count() {
        return count;
    }

    long millis(int page) {
        return memory.getLong(slot(page) + MILLIS);
    }

    long sequence(int page) {
        return memory.getLong(slot(page) + SEQUENCE);
    }

    /** For reading only: see {@link #edit}. */
    long address(int page) {
        return memory.getLong(slot(page) + ADDRESS);
    }

    int capacity(int page) {
        return memory.getInt(slot(page) + CAPACITY);
    }

    /** The last page that starts at or before the id. The first page takes all smaller ids too. */
    int pageOf(StreamId id) {
        if (recentPage >= count || !covers(recentPage, id)) {
            recentPage = searchPage(id);
        }
        return recentPage;
    }

    private boolean covers(int page, StreamId id) {
        return (page == 0 || id.compareTo(millis(page), sequence(page)) >= 0)
                && (page == count - 1 || id.compareTo(millis(page + 1), sequence(page + 1)) < 0);
    }

    private int searchPage(StreamId id) {
        int low = 0;
        int high = count - 1;
        int probe = high; // most look-ups are for recent ids
        while (low < high) {
            if (id.compareTo(millis(probe), sequence(probe)) >= 0) {
                low = probe;
            } else {
                high = probe - 1;
            }
            probe = (low + high + 1) >>> 1;
        }
        return low;
    }

    /** Adds a page of at least this size, and returns its address. */
    long insert(int page, long millis, long sequence, int bytes) {
        if (firstSlot + count == slotCount) {
            resizeDirectory(count + count / 2 + 1);
        }
        long address = blocks.allocate(bytes);
        if (page < count) {
            memory.copy(slot(page), slot(page + 1), (count - page) * SLOT_BYTES);
        }
        count++;
        memory.putLong(slot(page) + MILLIS, millis);
        memory.putLong(slot(page) + SEQUENCE, sequence);
        setPage(page, address, bytes);
        return address;
    }

    void remove(int page) {
        free(page);
        count--;
        if (page < count - page) {
            memory.copy(slot(0), slot(1), page * SLOT_BYTES);
            firstSlot++;
        } else {
            memory.copy(slot(page + 1), slot(page), (count - page) * SLOT_BYTES);
        }
        if (count <= slotCount / 4) {
            resizeDirectory(2 * count);
        }
    }

    /**
     * Makes a page safe to write to, with a capacity of at least {@code bytes}, and returns its
     * address.
     */
    long edit(int page, int bytes) {
        int capacity = capacity(page);
        if (bytes > capacity) {
            return move(page, Math.max(bytes, capacity + Math.min(capacity, 1 << 26)));
        }
        return blocks.isShared(generation(page)) ? move(page, capacity) : address(page);
    }

    /** Releases a page's capacity beyond {@code bytes}. */
    void shrink(int page, int bytes) {
        if (!Allocator.isSameBlock(bytes, capacity(page))) {
            move(page, bytes);
        }
    }

    Listing createListing() {
        var listing = new Listing(count);
        for (int page = 0; page < count; page++) {
            listing.slots[3 * page] = millis(page);
            listing.slots[3 * page + 1] = sequence(page);
            listing.slots[3 * page + 2] = address(page);
        }
        return listing;
    }

    /** Fills these pages, of which there are none yet, with copies of others. */
    void copyFrom(PageDirectory source) {
        for (int page = 0; page < source.count; page++) {
            int bytes = source.capacity(page);
            long copy = insert(page, source.millis(page), source.sequence(page), bytes);
            memory.copy(source.address(page), copy, bytes);
        }
    }

    /** Frees some pages, and returns whether none is left. */
    boolean freeSlice() {
        for (int i = 0; i < SLICE_PAGES && count > 0; i++) {
            free(--count);
        }
        if (count == 0) {
            resizeDirectory(0);
        }
        return count == 0;
    }

    /** Lets the allocator move a page, and the directory along with the first. */
    void relocate(int page) {
        if (page == 0) {
            directory = blocks.relocate(directory, slotCount * SLOT_BYTES);
        }
        memory.putLong(slot(page) + ADDRESS, blocks.relocate(address(page), capacity(page)));
    }

    private long slot(int page) {
        return directory + (firstSlot + page) * SLOT_BYTES;
    }

    private int generation(int page) {
        return memory.getInt(slot(page) + GENERATION);
    }

    private void setPage(int page, long address, int bytes) {
        memory.putLong(slot(page) + ADDRESS, address);
        memory.putInt(slot(page) + CAPACITY, (int) Allocator.roundUp(bytes));
        memory.putInt(slot(page) + GENERATION, blocks.generation());
    }

    private void free(int page) {
        blocks.free(address(page), capacity(page), generation(page));
    }

    private long move(int page, int bytes) {
        long moved = blocks.allocate(bytes);
        memory.copy(address(page), moved, Math.min(capacity(page), bytes));
        free(page);
        setPage(page, moved, bytes);
        return moved;
    }

    private void resizeDirectory(int slots) {
        long resized = slots == 0 ? 0 : blocks.allocate(slots * SLOT_BYTES);
        if (count > 0) {
            memory.copy(slot(0), resized, count * SLOT_BYTES);
        }
        if (slotCount > 0) {
            blocks.free(directory, slotCount * SLOT_BYTES, blocks.generation());
        }
        directory = resized;
        slotCount = slots;
        firstSlot = 0;
    }
}
