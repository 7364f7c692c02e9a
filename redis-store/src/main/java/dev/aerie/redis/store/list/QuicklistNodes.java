package dev.aerie.redis.store.list;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.listpack.ResizableBlock;
import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The blocks of large lists. A node is a listpack that floats in its block: a change moves
 * whichever part of it is shorter, which at either end is only the header or the end mark. The
 * nodes at a list's ends have spare capacity, and those between them are trimmed to size.
 *
 * <p>A node that a snapshot has yet to save is pinned by it. The list then writes to a copy, and
 * leaves the original for the snapshot to free.
 *
 * <pre>
 * in the node's slot: listpack (8) | free bytes before it (4) | size of the block (4) | pin (4)
 * </pre>
 */
final class QuicklistNodes {
    static final int FIELD_BYTES = 20;

    private static final int LISTPACK = NodeDirectory.POSITION_BYTES;
    private static final int LEADING_BYTES = LISTPACK + 8;
    private static final int CAPACITY = LEADING_BYTES + 4;

    /** The node's index in the directory of a snapshot, which may have ended since. */
    private static final int PIN_INDEX = CAPACITY + 4;

    private static final int NOT_PINNED = -1;

    /**
     * An end node's spare capacity is this fraction of its list, so the relative waste is the same
     * at any list size.
     */
    private static final int BYTES_PER_SPARE_BYTE = 64;

    private static final int LONE_BYTES_PER_SPARE_BYTE = 16;

    private final Memory memory;
    private final Allocator allocator;
    private final Listpacks listpacks;
    private final NodeDirectory directory;
    private final ListpackSizeLimit limit;
    private final NodeCompressor compressor;
    private final NodeBlock nodeBlock = new NodeBlock();

    /** By the body of each frozen list. */
    private final Long2ObjectHashMap<PinnedNodes> pins = new Long2ObjectHashMap<>();

    QuicklistNodes(StoreContext context, NodeDirectory directory, ListpackSizeLimit limit) {
        this.memory = context.memory();
        this.allocator = context.allocator();
        this.listpacks = new Listpacks(memory);
        this.directory = directory;
        this.limit = limit;
        compressor = new NodeCompressor(memory);
    }

    NodeCompressor compressor() {
        return compressor;
    }

    /** The address of a node's listpack. If the node is compressed, only its header can be read. */
    long listpackAddress(long body, int node) {
        return memory.getLong(directory.slot(body, node) + LISTPACK);
    }

    int count(long body, int node) {
        return listpacks.count(listpackAddress(body, node));
    }

    /** The node as a block to change, until another is requested or the directory changes. */
    ResizableBlock edit(long body, int node) {
        nodeBlock.body = body;
        nodeBlock.node = node;
        nodeBlock.slot = directory.slot(body, node);
        if (compressor.isCompressed(nodeBlock.address())) {
            decompress(body, node);
        }
        return nodeBlock;
    }

    /** Compresses a node, unless it is compressed or would not shrink. */
    void compress(long body, int node) {
        long stored = listpackAddress(body, node);
        Bytes compressed = compressor.isCompressed(stored) ? null : compressor.tryCompress(stored);
        if (compressed != null) {
            replaceContent(body, node, compressed);
        }
    }

    /** Decompresses a node if need be, and returns the address of its listpack. */
    long decompress(long body, int node) {
        long stored = listpackAddress(body, node);
        return compressor.isCompressed(stored)
                ? replaceContent(body, node, compressor.decompress(stored))
                : stored;
    }

    private long replaceContent(long body, int node, Bytes content) {
        int capacity = (int) Allocator.roundUp(content.length());
        long block = allocator.allocate(capacity);
        memory.write(block, content);
        release(body, node);
        return assignBlock(body, directory.slot(body, node), block, capacity, 0);
    }

    /** Adds an empty node before the one with this index. */
    void insert(long body, int node) {
        int capacity = (int) Allocator.roundUp(Listpacks.EMPTY_BYTES);
        long block = allocator.allocate(capacity);
        directory.insert(body, node);
        listpacks.initialize(assignBlock(body, directory.slot(body, node), block, capacity, 0));
    }

    /** Gives a slot that was duplicated from another list's a node of its own. */
    void copyNode(long body, int node) {
        long slot = directory.slot(body, node);
        setBlock(slot, allocator.duplicate(block(slot), capacity(slot)));
        memory.putInt(slot + PIN_INDEX, NOT_PINNED);
    }

    void relocate(long body, int node) {
        long slot = directory.slot(body, node);
        setBlock(slot, allocator.relocate(block(slot), capacity(slot)));
    }

    /** Frees a node, unless a snapshot needs it. Its slot is the caller's to remove. */
    void release(long body, int node) {
        long slot = directory.slot(body, node);
        if (detachBlock(body, slot)) {
            free(slot);
        }
    }

    /** Hands a list's nodes over to a directory that duplicates their slots, to be freed there. */
    void transferNodes(long body, long newOwner) {
        for (int node = 0; node < directory.nodeCount(newOwner); node++) {
            long slot = directory.slot(newOwner, node);
            if (!detachBlock(body, slot)) {
                memory.putInt(slot + CAPACITY, 0);
            }
            memory.putInt(slot + PIN_INDEX, NOT_PINNED);
        }
    }

    /** Pins every node for a snapshot. */
    PinnedNodes pinNodes(long body) {
        var pinnedNodes = new PinnedNodes(body);
        for (int node = 0; node < directory.nodeCount(body); node++) {
            memory.putInt(directory.slot(body, node) + PIN_INDEX, node);
            memory.putInt(directory.slot(pinnedNodes.frozen, node) + CAPACITY, 0);
        }
        pins.put(body, pinnedNodes);
        return pinnedNodes;
    }

    /** Subtracts a node from the list's bytes, and returns false if a snapshot has inherited it. */
    private boolean detachBlock(long body, long slot) {
        directory.addNodeBytes(body, -capacity(slot));
        PinnedNodes pinnedNodes = getPendingPins(body, slot);
        if (pinnedNodes != null) {
            long newOwner = directory.slot(pinnedNodes.frozen, memory.getInt(slot + PIN_INDEX));
            memory.putInt(newOwner + CAPACITY, capacity(slot));
        }
        return pinnedNodes == null;
    }

    /** Null unless the node is pinned. */
    private @Nullable PinnedNodes getPendingPins(long body, long slot) {
        PinnedNodes pinnedNodes = pins.isEmpty() ? null : pins.get(body);
        return pinnedNodes != null && memory.getInt(slot + PIN_INDEX) >= pinnedNodes.unpinnedCount
                ? pinnedNodes
                : null;
    }

    /** Gives a slot a new block, and returns the address in it for the listpack. */
    private long assignBlock(long body, long slot, long block, int capacity, int leadingBytes) {
        memory.putLong(slot + LISTPACK, block + leadingBytes);
        memory.putInt(slot + LEADING_BYTES, leadingBytes);
        memory.putInt(slot + CAPACITY, capacity);
        memory.putInt(slot + PIN_INDEX, NOT_PINNED);
        directory.addNodeBytes(body, capacity);
        return block + leadingBytes;
    }

    /** A slot whose block has another owner has a capacity of zero. */
    private void free(long slot) {
        if (capacity(slot) != 0) {
            allocator.free(block(slot), capacity(slot));
        }
    }

    private long block(long slot) {
        return memory.getLong(slot + LISTPACK) - memory.getInt(slot + LEADING_BYTES);
    }

    private void setBlock(long slot, long block) {
        memory.putLong(slot + LISTPACK, block + memory.getInt(slot + LEADING_BYTES));
    }

    private int capacity(long slot) {
        return memory.getInt(slot + CAPACITY);
    }

    /** A list's nodes as they were when it was frozen, to be returned one by one from the left. */
    final class PinnedNodes {
        private final long body;
        private final long frozen;
        private int unpinnedCount;

        private PinnedNodes(long body) {
            this.body = body;
            this.frozen = directory.duplicate(body, 0, directory.nodeCount(body));
        }

        long peekListpack() {
            return listpackAddress(frozen, unpinnedCount);
        }

        /** Unpins the next node, and returns whether that was the last. */
        boolean unpinNext() {
            free(directory.slot(frozen, unpinnedCount++));
            if (unpinnedCount < directory.nodeCount(frozen)) {
                return false;
            }
            directory.free(frozen);
            pins.remove(body);
            return true;
        }
    }

    private final class NodeBlock implements ResizableBlock {
        private long body;
        private int node;
        private long slot;

        @Override
        public long address() {
            return memory.getLong(slot + LISTPACK);
        }

        @Override
        public int length() {
            return listpacks.bytes(address());
        }

        @Override
        public long splice(int offset, int removed, int inserted) {
            long listpack = address();
            int growth = inserted - removed;
            int newLength = length() + growth;
            int following = newLength - offset - inserted;
            int leadingBytes = memory.getInt(slot + LEADING_BYTES);
            boolean movesFront = offset < following;
            boolean hasCapacity =
                    movesFront
                            ? growth <= leadingBytes
                            : leadingBytes + newLength <= capacity(slot);
            if (!hasCapacity || wouldWaste(newLength) || getPendingPins(body, slot) != null) {
                return moveToNewBlock(offset, removed, inserted);
            }
            if (movesFront) {
                memory.copy(listpack, listpack - growth, offset);
                memory.putInt(slot + LEADING_BYTES, leadingBytes - growth);
                return memory.addLong(slot + LISTPACK, -growth);
            }
            memory.copy(listpack + offset + removed, listpack + offset + inserted, following);
            return listpack;
        }

        private boolean wouldWaste(int newLength) {
            boolean isEnd = node == 0 || node == directory.nodeCount(body) - 1;
            return !(isEnd && capacity(slot) <= 2 * limit.maxBytes())
                    && !Allocator.isSameBlock(newLength, capacity(slot));
        }

        private long moveToNewBlock(int offset, int removed, int inserted) {
            long listpack = address();
            int following = length() - offset - removed;
            int newLength = offset + inserted + following;
            long oldBlock = block(slot);
            int oldCapacity = capacity(slot);
            int last = directory.nodeCount(body) - 1;
            int spareBytes = computeSpareBytes(newLength, last == 0);
            int spareBytesBefore = node == 0 ? spareBytes : 0;
            int spareBytesAfter = node == last ? spareBytes : 0;
            int capacity =
                    (int) Allocator.roundUp((long) spareBytesBefore + newLength + spareBytesAfter);
            long block = allocator.allocate(capacity);
            boolean owned = detachBlock(body, slot);
            int leadingBytes = node == 0 ? capacity - newLength - spareBytesAfter : 0;
            long moved = assignBlock(body, slot, block, capacity, leadingBytes);
            memory.copy(listpack, moved, offset);
            memory.copy(listpack + offset + removed, moved + offset + inserted, following);
            if (owned) {
                allocator.free(oldBlock, oldCapacity);
            }
            return moved;
        }

        private int computeSpareBytes(int length, boolean isAlone) {
            int untilFull = limit.maxBytes() - length;
            if (untilFull < 0) {
                return 0;
            }
            // A lone node may be a queue that drifts through its block, and so never fills up.
            return isAlone
                    ? length / LONE_BYTES_PER_SPARE_BYTE
                    : (int) Math.min(directory.bytes(body) / BYTES_PER_SPARE_BYTE, untilFull);
        }
    }
}
