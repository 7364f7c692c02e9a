package dev.aerie.redis.store.stream;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.api.value.StreamValue;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.listpack.ResizableBlock;
import dev.aerie.redis.store.memory.Memory;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Adds and removes entries, in the layout that {@link StreamNodeCursor} describes. */
final class StreamNodeEditor {
    private static final int MAX_NODE_BYTES = 1 << 30;
    private static final int MAX_ELEMENT_OVERHEAD_BYTES = 10;
    private static final int MAX_RESERVED_BYTES = 8 * 1024;

    /** An entry's flags, millis and sequence. */
    private static final int HEAD_ELEMENTS = 3;

    private final Listpacks listpacks;
    private final Memory memory;
    private final StreamNodeCursor cursor;
    private final Node node;
    private final BytesBuilder digits = new BytesBuilder();
    private final Setting<Long> maxNodeBytes;
    private final Setting<Long> maxNodeEntries;

    StreamNodeEditor(StoreContext context, StreamData emptyStream) {
        memory = context.memory();
        listpacks = new Listpacks(memory);
        cursor = new StreamNodeCursor(context, emptyStream);
        node = new Node(emptyStream.nodes);
        maxNodeBytes =
                Setting.ofMemory("stream-node-max-bytes", 4096, 0, Long.MAX_VALUE)
                        .summary("The size at which a stream starts a new node; 0 for no limit.")
                        .declareIn(context.settings());
        maxNodeEntries =
                Setting.ofLong("stream-node-max-entries", 100, 0, Long.MAX_VALUE)
                        .summary("The most entries in one node of a stream; 0 for no limit.")
                        .declareIn(context.settings());
    }

    long maxNodeEntries() {
        return maxNodeEntries.get();
    }

    /**
     * The length of an entry's fields and values together. It rejects an entry that no node can
     * hold.
     */
    static int textBytes(Args texts, int from) {
        long bytes = 0;
        for (int i = from; i < texts.count(); i++) {
            bytes += texts.arg(i).length();
        }
        if (bytes + (long) (texts.count() - from) * MAX_ELEMENT_OVERHEAD_BYTES > MAX_NODE_BYTES) {
            throw Errors.of("Elements are too large to be stored");
        }
        return (int) bytes;
    }

    void append(StreamData stream, StreamId id, Args texts, int from, int textBytes) {
        PageDirectory nodes = stream.nodes;
        if (nodes.count() == 0 || isFull(nodes.address(nodes.count() - 1), textBytes)) {
            startNode(nodes, id, texts, from);
        }
        node.select(nodes, nodes.count() - 1);
        writeEntry(id, texts, from);
        addToCount(Listpacks.FIRST, 1);
        stream.lastId.set(id);
        if (stream.entriesAdded < Long.MAX_VALUE) { // XSETID can set any value
            stream.entriesAdded++;
        }
        if (stream.length++ == 0) {
            stream.firstId.set(id);
        }
    }

    boolean contains(StreamData stream, StreamId id) {
        return cursor.open(stream, id, id, false).next();
    }

    /** Removes the entry that {@link #contains} has just found. */
    void removeFound(StreamData stream) {
        if (liveCount(stream.nodes.address(cursor.node())) == 1) {
            removeNode(stream, cursor.node());
        } else {
            cursor.markDeleted();
            countDeleted(stream, cursor.node(), 1);
        }
        advanceMaxDeletedId(stream);
        if (cursor.id().equals(stream.firstId)) {
            findFirst(stream);
        }
    }

    /**
     * Removes the oldest entries while there are more than {@code maxLength} and, if there is a
     * {@code minId}, they lie before it.
     */
    long trim(
            StreamData stream,
            long maxLength,
            @Nullable StreamId minId,
            boolean wholeNodes,
            long limit) {
        long lengthBefore = stream.length;
        while (stream.nodes.count() > 0 && (minId != null || stream.length > maxLength)) {
            long live = liveCount(stream.nodes.address(0));
            if (limit != StreamValue.NO_LIMIT && lengthBefore - stream.length + live > limit) {
                break;
            }
            if (minId == null
                    ? stream.length - live < maxLength
                    : firstNodeReaches(stream, minId)) {
                if (!wholeNodes) {
                    trimFirstNode(stream, maxLength, minId);
                }
                break;
            }
            removeNode(stream, 0);
        }
        if (stream.length < lengthBefore) {
            findFirst(stream);
        }
        return lengthBefore - stream.length;
    }

    /** As {@link StreamValue#trimMatching}. */
    long trimMatching(
            StreamData stream,
            long maxLength,
            StreamId maxId,
            long limit,
            Predicate<StreamId> filter) {
        long lengthBefore = stream.length;
        boolean hasKeptEntry = false;
        boolean isInRange = true;
        for (int index = 0;
                isInRange && index < stream.nodes.count() && stream.length > maxLength; ) {
            long live = liveCount(stream.nodes.address(index));
            if (limit != StreamValue.NO_LIMIT && lengthBefore - stream.length + live > limit) {
                break;
            }
            cursor.seekNode(stream, index);
            int deleted = 0;
            while (isInRange && stream.length - deleted > maxLength && cursor.stepForward()) {
                if (cursor.isDeleted()) {
                    continue;
                }
                isInRange = !cursor.id().isAfter(maxId);
                if (isInRange && filter.test(cursor.id())) {
                    cursor.markDeleted();
                    deleted++;
                    if (hasKeptEntry) {
                        advanceMaxDeletedId(stream);
                    }
                } else {
                    hasKeptEntry = true;
                }
            }
            index += finishNodeTrim(stream, index, deleted) ? 0 : 1;
        }
        if (stream.length < lengthBefore) {
            findFirst(stream);
        }
        return lengthBefore - stream.length;
    }

    private void advanceMaxDeletedId(StreamData stream) {
        if (cursor.id().isAfter(stream.maxDeletedId)) {
            stream.maxDeletedId.set(cursor.id());
        }
    }

    private boolean firstNodeReaches(StreamData stream, StreamId id) {
        cursor.seekNode(stream, 0);
        cursor.seekEnd();
        return cursor.stepBack() && !cursor.id().isBefore(id);
    }

    private void trimFirstNode(StreamData stream, long maxLength, @Nullable StreamId minId) {
        cursor.seekNode(stream, 0);
        int deleted = 0;
        while (stream.length - deleted > maxLength
                && cursor.stepForward()
                && (minId == null || cursor.id().isBefore(minId))) {
            if (!cursor.isDeleted()) {
                cursor.markDeleted();
                deleted++;
            }
        }
        finishNodeTrim(stream, 0, deleted);
    }

    /** Counts {@code deleted} flagged entries, and returns whether that has removed the node. */
    private boolean finishNodeTrim(StreamData stream, int index, int deleted) {
        // Redis rejects an RDB with an empty node.
        boolean isEmptied = deleted == liveCount(stream.nodes.address(index));
        if (isEmptied) {
            removeNode(stream, index);
        } else if (deleted > 0) {
            countDeleted(stream, index, deleted);
        }
        return isEmptied;
    }

    private void removeNode(StreamData stream, int index) {
        stream.length -= liveCount(stream.nodes.address(index));
        stream.nodes.remove(index);
        if (index == 0) {
            stream.trimmedBytes = 0;
        }
    }

    private void findFirst(StreamData stream) {
        boolean found = cursor.open(stream, StreamId.MIN, StreamId.MAX, false).next();
        stream.firstId.set(found ? cursor.id() : StreamId.MIN);
        if (found && cursor.node() == 0) {
            stream.trimmedBytes = cursor.bytesBefore();
        }
    }

    private void countDeleted(StreamData stream, int index, int deleted) {
        node.select(stream.nodes, index);
        addToCount(listpacks.next(node.address(), Listpacks.FIRST), deleted);
        addToCount(Listpacks.FIRST, -deleted);
        stream.length -= deleted;
    }

    /** Changes a count in the selected node, which has just been written to. */
    private void addToCount(int at, int change) {
        long listpack = node.address();
        long count = listpacks.integer(listpack, at);
        if (Listpacks.bytesOf(count) == Listpacks.bytesOf(count + change)) {
            listpacks.put(listpack + at, count + change);
        } else {
            listpacks.replace(node, at, count + change);
        }
    }

    private long liveCount(long listpack) {
        return listpacks.integer(listpack, Listpacks.FIRST);
    }

    private boolean isFull(long listpack, int textBytes) {
        long maxBytes = maxNodeBytes.get();
        long maxEntries = maxNodeEntries.get();
        long entryCount =
                liveCount(listpack)
                        + listpacks.integer(listpack, listpacks.next(listpack, Listpacks.FIRST));
        return (long) listpacks.bytes(listpack) + textBytes
                        >= (maxBytes == 0 ? MAX_NODE_BYTES : Math.min(maxBytes, MAX_NODE_BYTES))
                || (maxEntries > 0 && entryCount >= maxEntries);
    }

    private void startNode(PageDirectory nodes, StreamId id, Args texts, int from) {
        int index = nodes.count();
        int reserved = Listpacks.EMPTY_BYTES;
        if (index > 0) {
            // Nodes of one stream tend to be alike, so most never have to grow or shrink.
            int previousBytes = listpacks.bytes(nodes.address(index - 1));
            nodes.shrink(index - 1, previousBytes);
            reserved = Math.min(previousBytes, MAX_RESERVED_BYTES);
        }
        listpacks.initialize(nodes.insert(index, id.millis(), id.sequence(), reserved));
        node.select(nodes, index);
        int fieldCount = (texts.count() - from) / 2;
        int bytes =
                3 * Listpacks.bytesOf(0) + Listpacks.bytesOf(fieldCount) + bytesOf(texts, from, 2);
        long at = listpacks.splice(node, Listpacks.FIRST, Listpacks.FIRST, bytes, fieldCount + 4);
        at = listpacks.put(at, 0);
        at = listpacks.put(at, 0);
        at = listpacks.put(at, fieldCount);
        listpacks.put(put(at, texts, from, 2), 0);
    }

    private void writeEntry(StreamId id, Args texts, int from) {
        int fieldCount = (texts.count() - from) / 2;
        boolean same = hasSameFields(node.address(), texts, from, fieldCount);
        int firstText = same ? from + 1 : from;
        int step = same ? 2 : 1;
        int flags = same ? StreamNodeCursor.SAME_FIELDS : 0;
        long millis = id.millis() - node.nodes.millis(node.index);
        long sequence = id.sequence() - node.nodes.sequence(node.index);
        int elements = HEAD_ELEMENTS + (same ? fieldCount : 1 + 2 * fieldCount);
        int bytes =
                Listpacks.bytesOf(flags)
                        + Listpacks.bytesOf(millis)
                        + Listpacks.bytesOf(sequence)
                        + (same ? 0 : Listpacks.bytesOf(fieldCount))
                        + bytesOf(texts, firstText, step)
                        + Listpacks.bytesOf(elements);
        int end = listpacks.end(node.address());
        long at = listpacks.splice(node, end, end, bytes, elements + 1);
        at = listpacks.put(at, flags);
        at = listpacks.put(at, millis);
        at = listpacks.put(at, sequence);
        if (!same) {
            at = listpacks.put(at, fieldCount);
        }
        listpacks.put(put(at, texts, firstText, step), elements);
    }

    private boolean hasSameFields(long listpack, Args texts, int from, int fieldCount) {
        int at = listpacks.skip(listpack, Listpacks.FIRST, 2);
        boolean same = listpacks.integer(listpack, at) == fieldCount;
        for (int i = from; same && i < texts.count(); i += 2) {
            at = listpacks.next(listpack, at);
            same =
                    listpacks.isInteger(listpack, at)
                            ? listpacks.read(listpack, at, digits).equals(texts.arg(i))
                            : listpacks.isText(listpack, at, texts.arg(i));
        }
        return same;
    }

    private static int bytesOf(Args texts, int first, int step) {
        int bytes = 0;
        for (int i = first; i < texts.count(); i += step) {
            bytes += Listpacks.bytesOf(texts.arg(i));
        }
        return bytes;
    }

    private long put(long address, Args texts, int first, int step) {
        long at = address;
        for (int i = first; i < texts.count(); i += step) {
            at = listpacks.put(at, texts.arg(i));
        }
        return at;
    }

    /** The node that is being written to. */
    private final class Node implements ResizableBlock {
        private PageDirectory nodes;
        private int index;

        Node(PageDirectory nodes) {
            this.nodes = nodes;
        }

        void select(PageDirectory pages, int page) {
            if (nodes != pages) { // skips the collector's write barrier in the usual case
                nodes = pages;
            }
            index = page;
        }

        @Override
        public long address() {
            return nodes.address(index);
        }

        @Override
        public int length() {
            return listpacks.bytes(address());
        }

        @Override
        public long splice(int offset, int removed, int inserted) {
            int length = length();
            long listpack = nodes.edit(index, length - removed + inserted);
            memory.copy(
                    listpack + offset + removed,
                    listpack + offset + inserted,
                    length - offset - removed);
            return listpack;
        }
    }
}
