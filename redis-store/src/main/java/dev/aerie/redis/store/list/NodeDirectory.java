package dev.aerie.redis.store.list;

import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;

/**
 * The nodes of a large list, in an array with spare capacity at both ends. An array rather than
 * links lets an index be found by binary search, and a snapshot take the list's shape in one copy.
 *
 * <p>Each slot holds the position of its node's first element. Only differences of positions have a
 * meaning, so when a node grows, the slots on either side of it can take the change. The side with
 * fewer slots is updated, which at the list's ends is at most one.
 *
 * <pre>
 * body: slots (8) | elements (8) | bytes of all nodes (8) | capacity (4) | first slot (4) | nodes (4)
 * slot: position (8) | the rest belongs to {@link QuicklistNodes}
 * </pre>
 */
final class NodeDirectory {
    static final int POSITION_BYTES = Long.BYTES;
    static final int SLOT_BYTES = POSITION_BYTES + QuicklistNodes.FIELD_BYTES;

    private static final int SLOTS = 0;
    private static final int SIZE = 8;
    private static final int NODE_BYTES = 16;
    private static final int CAPACITY = 24;
    private static final int FIRST = 28;
    private static final int NODES = 32;
    private static final int BODY_BYTES = 36;

    private final Memory memory;
    private final Allocator allocator;

    NodeDirectory(Memory memory, Allocator allocator) {
        this.memory = memory;
        this.allocator = allocator;
    }

    /** A directory with no nodes. */
    long create() {
        long body = allocator.allocateZeroed(BODY_BYTES);
        allocateSlots(body, 0);
        return body;
    }

    /** A second directory of the same nodes, from index {@code from} up to {@code to}. */
    long duplicate(long body, int from, int to) {
        long copy = allocator.duplicate(body, BODY_BYTES);
        memory.putInt(copy + NODES, to - from);
        memory.putLong(copy + SIZE, startIndex(body, to) - startIndex(body, from));
        allocateSlots(copy, to - from);
        memory.copy(slot(body, from), slot(copy, 0), bytesOf(to - from));
        return copy;
    }

    /** Frees the directory, but not its nodes. */
    void free(long body) {
        allocator.free(memory.getLong(body + SLOTS), slotsBytes(body));
        allocator.free(body, BODY_BYTES);
    }

    long relocate(long body) {
        memory.putLong(
                body + SLOTS, allocator.relocate(memory.getLong(body + SLOTS), slotsBytes(body)));
        return allocator.relocate(body, BODY_BYTES);
    }

    long size(long body) {
        return memory.getLong(body + SIZE);
    }

    int nodeCount(long body) {
        return memory.getInt(body + NODES);
    }

    long bytes(long body) {
        return BODY_BYTES + slotsBytes(body) + memory.getLong(body + NODE_BYTES);
    }

    void addNodeBytes(long body, long delta) {
        memory.addLong(body + NODE_BYTES, delta);
    }

    /** A node's slot, which stays where it is until a slot is added or removed. */
    long slot(long body, int node) {
        return memory.getLong(body + SLOTS) + bytesOf(memory.getInt(body + FIRST) + node);
    }

    /** The index of a node's first element; past the last node, the list's size. */
    long startIndex(long body, int node) {
        return node == nodeCount(body) ? size(body) : position(body, node) - position(body, 0);
    }

    /** The node that holds the element with this index; past the last element, the last node. */
    int nodeOf(long body, long index) {
        long slots = slot(body, 0);
        long targetPosition = memory.getLong(slots) + index;
        int low = 0;
        int high = nodeCount(body) - 1;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            if (memory.getLong(slots + bytesOf(middle)) <= targetPosition) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }

    long position(long body, int node) {
        return memory.getLong(slot(body, node));
    }

    /** Moves a node to a slot that is no longer needed, or to its own, and gives it a position. */
    void moveNode(long body, int node, int target, long position) {
        memory.copy(slot(body, node), slot(body, target), SLOT_BYTES);
        memory.putLong(slot(body, target), position);
    }

    /** Records that a node has gained elements or, if the number is negative, lost some. */
    void addElementCount(long body, int node, long elements) {
        memory.addLong(body + SIZE, elements);
        int nodes = nodeCount(body);
        if (node < nodes / 2) {
            shift(body, 0, node + 1, -elements);
        } else {
            shift(body, node + 1, nodes, elements);
        }
    }

    /** Makes a slot for a node that has no elements yet, before the node with this index. */
    void insert(long body, int node) {
        int nodes = nodeCount(body);
        long position = nodes == 0 ? 0 : position(body, 0) + startIndex(body, node);
        boolean movesFront = node <= nodes / 2;
        int first = memory.getInt(body + FIRST);
        if (movesFront ? first == 0 : first + nodes == memory.getInt(body + CAPACITY)) {
            recenter(body);
        }
        if (movesFront) {
            memory.copy(slot(body, 0), slot(body, -1), bytesOf(node));
            memory.addInt(body + FIRST, -1);
        } else {
            memory.copy(slot(body, node), slot(body, node + 1), bytesOf(nodes - node));
        }
        memory.putInt(body + NODES, nodes + 1);
        memory.putLong(slot(body, node), position);
    }

    /** Removes the slots from {@code from} up to {@code to}, whose nodes held so many elements. */
    void remove(long body, int from, int to, long elements) {
        int following = nodeCount(body) - to;
        if (from < following) {
            memory.copy(slot(body, 0), slot(body, to - from), bytesOf(from));
            memory.addInt(body + FIRST, to - from);
        } else {
            memory.copy(slot(body, to), slot(body, from), bytesOf(following));
        }
        int nodes = memory.addInt(body + NODES, from - to);
        addElementCount(body, from - 1, -elements);
        if (capacityFor(nodes) * 2L < memory.getInt(body + CAPACITY)) {
            recenter(body);
        }
    }

    private void shift(long body, int from, int to, long distance) {
        for (int node = from; node < to; node++) {
            memory.addLong(slot(body, node), distance);
        }
    }

    private void recenter(long body) {
        long oldSlots = memory.getLong(body + SLOTS);
        long oldBytes = slotsBytes(body);
        long oldFirst = slot(body, 0);
        allocateSlots(body, nodeCount(body));
        memory.copy(oldFirst, slot(body, 0), bytesOf(nodeCount(body)));
        allocator.free(oldSlots, oldBytes);
    }

    private void allocateSlots(long body, int nodes) {
        int capacity = capacityFor(nodes);
        memory.putLong(body + SLOTS, allocator.allocate(bytesOf(capacity)));
        memory.putInt(body + CAPACITY, capacity);
        memory.putInt(body + FIRST, (capacity - nodes) / 2);
    }

    private static int capacityFor(int nodes) {
        return Math.addExact(nodes, 2 * (1 + nodes / 4));
    }

    private long slotsBytes(long body) {
        return bytesOf(memory.getInt(body + CAPACITY));
    }

    private static long bytesOf(int slots) {
        return (long) slots * SLOT_BYTES;
    }
}
