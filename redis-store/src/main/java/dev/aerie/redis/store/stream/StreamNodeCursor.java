package dev.aerie.redis.store.stream;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.MutableStreamId;
import dev.aerie.redis.api.value.StreamCursor;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.memory.OffHeapBytes;

/**
 * Reads nodes. A node is a listpack in Redis's layout, so that saving it is a copy, and trimming by
 * nodes removes the same entries as there.
 *
 * <pre>
 * node:  live count | deleted count | field count | fields | 0 | entries
 * entry: flags | millis | sequence | field count | fields and values | element count
 *    or: flags | millis | sequence | values | element count   (if it has the node's fields)
 * </pre>
 *
 * An entry's id is stored as its difference from the node's. Its element count leads back to its
 * start. A deleted entry is only flagged, and is freed with its node.
 */
final class StreamNodeCursor implements StreamCursor {
    static final int DELETED = 1;
    static final int SAME_FIELDS = 2;

    private static final int FLAGS_BYTES = 2;
    private static final long NO_LOOKUP = -1;

    private final Memory memory;
    private final Listpacks listpacks;
    private final OffHeapBytes offHeapBytes;
    private final BytesBuilder digits = new BytesBuilder();
    private final MutableStreamId min = new MutableStreamId();
    private final MutableStreamId max = new MutableStreamId();
    private final MutableStreamId id = new MutableStreamId();
    private PageDirectory nodes;
    private boolean reverse;
    private boolean ended;
    private long lookupVersion = NO_LOOKUP;

    // The node. Positions are offsets into it.
    private int node;
    private long listpack;
    private long nodeMillis;
    private long nodeSequence;
    private int nodeFieldCount;
    private int nodeFields;
    private int entriesStart;
    private int entriesEnd;

    /** The boundary between two entries at which the next step starts, in either direction. */
    private int position;

    // The entry.
    private int entryOffset;
    private int flags;
    private int fieldCount;
    private int nextField;
    private int nextOwnText;
    private boolean atValue;

    /** The cursor refers to {@code emptyStream} until it is opened. */
    StreamNodeCursor(StoreContext context, StreamData emptyStream) {
        memory = context.memory();
        listpacks = new Listpacks(memory);
        offHeapBytes = new OffHeapBytes(memory);
        nodes = emptyStream.nodes;
    }

    StreamNodeCursor open(StreamData stream, StreamId from, StreamId to, boolean backwards) {
        lookupVersion = NO_LOOKUP;
        min.set(from);
        max.set(to);
        reverse = backwards;
        ended = stream.length == 0 || min.isAfter(max) || min.isAfter(stream.lastId);
        if (!ended) {
            seekNode(stream, stream.nodes.pageOf(backwards ? max : min));
            if (backwards) {
                seekEnd();
            } else if (isNearerEnd(stream)) {
                seekBackToMin();
            }
        }
        return this;
    }

    /**
     * As {@link #open}, for the one entry {@code target}. If the last lookup had the same {@code
     * version} of the stream, this one continues from its entry, so ascending ids pass a node once.
     */
    StreamNodeCursor openAt(StreamData stream, StreamId target, long version) {
        if (version != lookupVersion
                || ended
                || id.isAfter(target)
                || stream.nodes.pageOf(target) != node) {
            open(stream, target, target, false);
        } else {
            min.set(target);
            max.set(target);
            position = entryOffset;
        }
        lookupVersion = version;
        return this;
    }

    /** Moves before the entries of a node, less those that are known to be trimmed. */
    void seekNode(StreamData stream, int index) {
        lookupVersion = NO_LOOKUP;
        if (nodes != stream.nodes) { // skips the collector's write barrier in the usual case
            nodes = stream.nodes;
        }
        loadNode(index);
        if (index == 0) {
            position += stream.trimmedBytes;
        }
    }

    /** Stands before the entries of a node that a snapshot has listed, for {@link #stepForward}. */
    void seekFrozenNode(long address, StreamId nodeId) {
        loadListpack(address, nodeId.millis(), nodeId.sequence());
    }

    void seekEnd() {
        position = entriesEnd;
    }

    @Override
    public boolean next() {
        while (!ended) {
            if (!(reverse ? stepBack() : stepForward())) {
                advanceNode();
            } else if (reverse ? id.isBefore(min) : id.isAfter(max)) {
                // Before Redis 7, XSETID let lower ids follow a deleted one.
                ended = !isDeleted();
            } else if (!isDeleted() && !(reverse ? id.isAfter(max) : id.isBefore(min))) {
                return true;
            }
        }
        return false;
    }

    /** Moves to the node's next entry, deleted or not, or returns false at its end. */
    boolean stepForward() {
        if (position == entriesEnd) {
            return false;
        }
        readEntry(position);
        int texts = (flags & SAME_FIELDS) != 0 ? fieldCount : 2 * fieldCount;
        position = listpacks.skip(listpack, nextOwnText, texts + 1);
        return true;
    }

    /** As {@link #stepForward}, towards the node's start. */
    boolean stepBack() {
        if (position == entriesStart) {
            return false;
        }
        int elementCount = listpacks.previous(listpack, position);
        position =
                listpacks.skip(
                        listpack, elementCount, -(int) listpacks.integer(listpack, elementCount));
        readEntry(position);
        return true;
    }

    @Override
    public StreamId id() {
        return id;
    }

    @Override
    public int fieldCount() {
        return fieldCount;
    }

    @Override
    public ByteSource nextText() {
        int at;
        if (atValue || (flags & SAME_FIELDS) == 0) {
            at = nextOwnText;
            nextOwnText = listpacks.next(listpack, at);
        } else {
            at = nextField;
            nextField = listpacks.next(listpack, at);
        }
        atValue = !atValue;
        return listpacks.view(listpack, at, offHeapBytes, digits);
    }

    int node() {
        return node;
    }

    boolean isDeleted() {
        return (flags & DELETED) != 0;
    }

    /** How many bytes of entries lie before this one in its node. */
    int bytesBefore() {
        return entryOffset - entriesStart;
    }

    /** Flags the entry as deleted. The node's counts are for the caller to change. */
    void markDeleted() {
        listpack = nodes.edit(node, 0);
        memory.putByte(listpack + entryOffset, flags | DELETED);
    }

    private void loadNode(int index) {
        node = index;
        loadListpack(nodes.address(index), nodes.millis(index), nodes.sequence(index));
    }

    private void loadListpack(long address, long millis, long sequence) {
        listpack = address;
        nodeMillis = millis;
        nodeSequence = sequence;
        int count = listpacks.skip(listpack, Listpacks.FIRST, 2);
        nodeFieldCount = (int) listpacks.integer(listpack, count);
        nodeFields = listpacks.next(listpack, count);
        entriesStart = listpacks.skip(listpack, nodeFields, nodeFieldCount + 1);
        entriesEnd = listpacks.end(listpack);
        position = entriesStart;
    }

    private void advanceNode() {
        int neighbour = reverse ? node - 1 : node + 1;
        ended = neighbour < 0 || neighbour == nodes.count();
        if (!ended) {
            loadNode(neighbour);
            if (reverse) {
                seekEnd();
            }
        }
    }

    private void readEntry(int at) {
        entryOffset = at;
        flags = memory.getByte(listpack + at);
        int millis = at + FLAGS_BYTES;
        int sequence = listpacks.next(listpack, millis);
        id.set(
                nodeMillis + listpacks.integer(listpack, millis),
                nodeSequence + listpacks.integer(listpack, sequence));
        nextOwnText = listpacks.next(listpack, sequence);
        nextField = nodeFields;
        atValue = false;
        if ((flags & SAME_FIELDS) != 0) {
            fieldCount = nodeFieldCount;
        } else {
            fieldCount = (int) listpacks.integer(listpack, nextOwnText);
            nextOwnText = listpacks.next(listpack, nextOwnText);
        }
    }

    /** Estimates from the ids around the node. Readers that keep up always request its very end. */
    private boolean isNearerEnd(StreamData stream) {
        if (min.compareTo(nodeMillis, nodeSequence) <= 0 || !min.isAfter(stream.firstId)) {
            return false;
        }
        boolean isLast = node == nodes.count() - 1;
        long endMillis = isLast ? stream.lastId.millis() : nodes.millis(node + 1);
        long endSequence = isLast ? stream.lastId.sequence() : nodes.sequence(node + 1);
        return endMillis != nodeMillis
                ? endMillis - min.millis() < min.millis() - nodeMillis
                : endSequence - min.sequence() < min.sequence() - nodeSequence;
    }

    private void seekBackToMin() {
        seekEnd();
        int boundary = position;
        while (stepBack() && !id.isBefore(min)) {
            boundary = position;
        }
        position = boundary;
    }
}
