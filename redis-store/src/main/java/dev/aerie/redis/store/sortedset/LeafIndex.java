package dev.aerie.redis.store.sortedset;

import dev.aerie.redis.store.index.HashIndex;
import dev.aerie.redis.store.index.ItemLayout;
import dev.aerie.redis.store.index.KeyHasher;
import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;

/**
 * Maps members to their leaves, with a {@link HashIndex} and a table of leaf addresses by id.
 *
 * <p>An index item is not an address, but the top 22 bits of a member's hash and a leaf id of 26
 * bits. So a leaf can move without the index changing, and the index can grow without reading any
 * member. Equal items with equal tags are interchangeable.
 *
 * <pre>
 * header: root of the index (8) | table (8) | table capacity (4) | ids in use or free (4) | first free id (4)
 * </pre>
 */
final class LeafIndex {
    static final int HEADER_BYTES = 28;

    private static final int ID_BITS = 26;
    private static final int MAX_ID = (1 << ID_BITS) - 1;
    private static final int HASH_BITS = 48 - ID_BITS;
    private static final int HASH_SHIFT = Long.SIZE - HASH_BITS;

    private static final int INDEX = 0;
    private static final int TABLE = 8;
    private static final int TABLE_CAPACITY = 16;
    private static final int ID_LIMIT = 20;
    private static final int FIRST_FREE_ID = 24;
    private static final int INITIAL_CAPACITY = 8;

    /** Items that hold their hash, and have no memory behind them. */
    private static final class Items extends ItemLayout {
        Items(Memory memory, KeyHasher hasher) {
            super(memory, hasher, 0);
        }

        @Override
        public long hashOf(long item) {
            return item >>> ID_BITS << HASH_SHIFT;
        }

        @Override
        protected int prefetch(long item) {
            return 0;
        }
    }

    private final Memory memory;
    private final Allocator allocator;
    private final HashIndex index;

    LeafIndex(Memory memory, Allocator allocator, KeyHasher hasher) {
        this.memory = memory;
        this.allocator = allocator;
        index = new HashIndex(memory, allocator, new Items(memory, hasher));
    }

    /** Returns the bits of {@code hash} that an item and its index tag retain. */
    static long truncateHash(long hash) {
        return hash >>> HASH_SHIFT << HASH_SHIFT | HashIndex.tagOf(hash);
    }

    /** Returns a member's tag in its leaf. It is among the bits that an item retains. */
    static int getLeafTag(long hash) {
        return (int) (hash >>> HASH_SHIFT) & 0xff;
    }

    static long createItem(long hash, int id) {
        return hash >>> HASH_SHIFT << ID_BITS | id;
    }

    static int getId(long item) {
        return (int) item & MAX_ID;
    }

    static int getItemLeafTag(long item) {
        return (int) (item >>> ID_BITS) & 0xff;
    }

    HashIndex getIndex() {
        return index;
    }

    long getRoot(long header) {
        return memory.getLong(header + INDEX);
    }

    void initialize(long header, long expectedSize) {
        memory.putLong(header + INDEX, index.createPresized(expectedSize));
        memory.putLong(header + TABLE, allocator.allocate(INITIAL_CAPACITY * Long.BYTES));
        memory.putInt(header + TABLE_CAPACITY, INITIAL_CAPACITY);
        memory.putInt(header + ID_LIMIT, 1); // an item must not be 0
        memory.putInt(header + FIRST_FREE_ID, 0);
    }

    void add(long header, long hash, int id) {
        index.insert(getRoot(header), truncateHash(hash), createItem(hash, id), ItemLayout.NEVER);
    }

    void move(long header, long hash, int oldId, int newId) {
        index.replace(
                getRoot(header),
                truncateHash(hash),
                createItem(hash, oldId),
                createItem(hash, newId));
    }

    void remove(long header, long hash, int id) {
        index.remove(getRoot(header), truncateHash(hash), createItem(hash, id));
    }

    /** Returns the address at which a lookup of {@code hash} starts, for prefetching. */
    long getHomeBucket(long header, long hash) {
        long truncated = truncateHash(hash);
        return HashIndex.homeBucket(index.segment(getRoot(header), truncated), truncated);
    }

    /** Returns the {@code ordinal}-th leaf that may hold a member with {@code hash}, or 0. */
    long findCandidateLeaf(long header, long hash, int ordinal) {
        long item =
                index.findItemInRange(
                        getRoot(header), truncateHash(hash), createItem(hash, 0), MAX_ID, ordinal);
        return item == 0 ? 0 : memory.getLong(getTableCell(header, getId(item)));
    }

    /** Returns a number above every leaf id. */
    int getIdLimit(long header) {
        return memory.getInt(header + ID_LIMIT);
    }

    /** Returns the leaf with {@code id}, or 0 if that id is free. */
    long getLeaf(long header, int id) {
        return Math.max(memory.getLong(getTableCell(header, id)), 0);
    }

    void setLeaf(long header, int id, long leaf) {
        memory.putLong(getTableCell(header, id), leaf);
    }

    boolean hasFreeId(long header) {
        return getIdLimit(header) <= MAX_ID || memory.getInt(header + FIRST_FREE_ID) != 0;
    }

    /** It ignores ids that were freed. */
    boolean hasTwoFreeIds(long header) {
        return getIdLimit(header) < MAX_ID;
    }

    /** Returns an unused id. The cell of a free id holds the next free id, negated. */
    int allocateId(long header) {
        int id = memory.getInt(header + FIRST_FREE_ID);
        if (id != 0) {
            memory.putInt(header + FIRST_FREE_ID, (int) -memory.getLong(getTableCell(header, id)));
            return id;
        }
        id = getIdLimit(header);
        if (id == memory.getInt(header + TABLE_CAPACITY)) {
            int capacity = id + id / 2;
            memory.putLong(
                    header + TABLE,
                    allocator.resize(
                            memory.getLong(header + TABLE),
                            getTableBytes(header),
                            (long) capacity * Long.BYTES));
            memory.putInt(header + TABLE_CAPACITY, capacity);
        }
        memory.putInt(header + ID_LIMIT, id + 1);
        return id;
    }

    void freeId(long header, int id) {
        setLeaf(header, id, -memory.getInt(header + FIRST_FREE_ID));
        memory.putInt(header + FIRST_FREE_ID, id);
    }

    long getBytes(long header) {
        return index.bytes(getRoot(header)) + getTableBytes(header);
    }

    /** Makes a copied {@code header} refer to copies of its blocks. */
    void duplicateBlocks(long header) {
        memory.putLong(header + INDEX, index.duplicate(getRoot(header)));
        memory.putLong(
                header + TABLE,
                allocator.duplicate(memory.getLong(header + TABLE), getTableBytes(header)));
    }

    /** Compacts the blocks that the header points to. */
    void relocate(long header) {
        memory.putLong(header + INDEX, index.relocateRoot(getRoot(header)));
        memory.putLong(
                header + TABLE,
                allocator.relocate(memory.getLong(header + TABLE), getTableBytes(header)));
    }

    /** Frees one segment, and returns whether everything is freed. */
    boolean freeSlice(long header) {
        boolean isFreed = index.freeSegment(getRoot(header), null);
        if (isFreed) {
            allocator.free(memory.getLong(header + TABLE), getTableBytes(header));
        }
        return isFreed;
    }

    private long getTableBytes(long header) {
        return (long) memory.getInt(header + TABLE_CAPACITY) * Long.BYTES;
    }

    private long getTableCell(long header, int id) {
        return memory.getLong(header + TABLE) + (long) id * Long.BYTES;
    }
}
