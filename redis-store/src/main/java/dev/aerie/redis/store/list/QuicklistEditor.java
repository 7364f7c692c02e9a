package dev.aerie.redis.store.list;

import static dev.aerie.redis.store.listpack.Listpacks.FIRST;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.ListValue.End;
import dev.aerie.redis.store.listpack.Listpacks;

/** Changes the elements of large lists, splitting nodes that overflow and joining sparse ones. */
final class QuicklistEditor {
    private final QuicklistEncoding lists;
    private final NodeDirectory directory;
    private final QuicklistNodes nodes;
    private final NodeReader reader;
    private final CompressionPolicy compression;
    private final ListpackSizeLimit limit;
    private final Listpacks listpacks;
    private final ListpackOperations listpackOperations;

    QuicklistEditor(
            QuicklistEncoding lists,
            NodeReader reader,
            ListpackSizeLimit limit,
            Listpacks listpacks,
            ListpackOperations listpackOperations) {
        this.lists = lists;
        this.directory = lists.directory();
        this.nodes = lists.nodes();
        this.reader = reader;
        this.compression = lists.compression();
        this.limit = limit;
        this.listpacks = listpacks;
        this.listpackOperations = listpackOperations;
    }

    /** A list whose one node has this listpack's elements. If none, one must be added at once. */
    long create(long listpack) {
        long body = directory.create();
        nodes.insert(body, 0);
        listpackOperations.append(nodes.edit(body, 0), listpack, FIRST, listpacks.count(listpack));
        directory.addElementCount(body, 0, listpacks.count(listpack));
        return body;
    }

    int nodeAt(long body, End end) {
        return end == End.LEFT ? 0 : directory.nodeCount(body) - 1;
    }

    void push(long body, End end, Bytes element) {
        int node = nodeAt(body, end);
        if (hasCapacity(body, node, element)) {
            pushInto(body, node, end, element);
        } else {
            insertNode(body, end == End.LEFT ? 0 : node + 1, element);
            compression.applyToEnds(body, directory.nodeCount(body) - 1);
        }
    }

    /** Removes fewer elements than the list has. */
    void drop(long body, End end, long count) {
        long remaining = directory.size(body) - count;
        if (count >= nodes.count(body, nodeAt(body, end))) {
            int formerNodeCount = directory.nodeCount(body);
            if (end == End.LEFT) {
                lists.removeNodes(body, 0, directory.nodeOf(body, count));
            } else {
                lists.removeNodes(
                        body, directory.nodeOf(body, remaining - 1) + 1, directory.nodeCount(body));
            }
            compression.applyToEnds(body, formerNodeCount);
        }
        int excess = (int) (directory.size(body) - remaining);
        if (excess > 0) {
            int node = nodeAt(body, end);
            listpackOperations.drop(nodes.edit(body, node), end, excess);
            directory.addElementCount(body, node, -excess);
        }
    }

    void insert(long body, long index, Bytes element) {
        int node = directory.nodeOf(body, index);
        int preceding = (int) (index - directory.startIndex(body, node));
        if (hasCapacity(body, node, element)) {
            int at = listpacks.seek(nodes.decompress(body, node), preceding);
            listpacks.insert(nodes.edit(body, node), at, element);
            directory.addElementCount(body, node, 1);
            compression.applyToRange(body, node, node + 1);
            return;
        }
        int formerNodeCount = directory.nodeCount(body);
        if (preceding > 0 && preceding < nodes.count(body, node)) {
            split(body, node, preceding);
        }
        insertNode(body, preceding == 0 ? node : node + 1, element);
        mergeSparseNodes(body, node - 1, node + 4, 0, formerNodeCount);
    }

    void set(long body, long index, Bytes element) {
        int node = directory.nodeOf(body, index);
        long listpack = nodes.decompress(body, node);
        int at = listpacks.seek(listpack, (int) (index - directory.startIndex(body, node)));
        int growth = Listpacks.bytesOf(element) - (listpacks.next(listpack, at) - at);
        if (listpacks.count(listpack) == 1
                || (long) listpacks.bytes(listpack) + growth <= limit.maxBytes()) {
            listpacks.replace(nodes.edit(body, node), at, element);
            if (growth < 0) {
                mergeSparseNodes(body, node - 1, node + 2, 0, directory.nodeCount(body));
            } else {
                compression.applyToRange(body, node, node + 1);
            }
        } else {
            listpacks.delete(nodes.edit(body, node), at, 1);
            directory.addElementCount(body, node, -1);
            insert(body, index, element);
            compression.applyToRange(body, node, node + 1); // the element may have joined the next
        }
    }

    /** Removes the element at the index, and further equal ones on the way from an end. */
    long remove(long body, long index, Bytes element, End from, long maxCount) {
        int first = directory.nodeOf(body, index);
        int last = first;
        long removed = 0;
        for (int node = first;
                removed < maxCount && node >= 0 && node < directory.nodeCount(body);
                node += from == End.LEFT ? 1 : -1) {
            if (mayContain(body, node, element)) {
                int count =
                        listpackOperations.remove(
                                nodes.edit(body, node), element, from, maxCount - removed);
                if (count > 0) {
                    removed += count;
                    last = node;
                    compression.applyToRange(body, node, node + 1);
                }
            }
        }
        mergeSparseNodes(
                body,
                Math.min(first, last) - 1,
                Math.max(first, last) + 2,
                removed,
                directory.nodeCount(body));
        return removed;
    }

    /** Searches a compressed node, which editing would decompress even if nothing matches. */
    private boolean mayContain(long body, int node, Bytes element) {
        return !nodes.compressor().isCompressed(nodes.listpackAddress(body, node))
                || listpacks.find(reader.read(body, node), FIRST, element, 1)
                        != Listpacks.NOT_FOUND;
    }

    private boolean hasCapacity(long body, int node, Bytes element) {
        long listpack = nodes.listpackAddress(body, node);
        int count = listpacks.count(listpack);
        return count == 0
                || limit.allows(
                        (long) listpacks.bytes(listpack) + Listpacks.bytesOf(element), count + 1);
    }

    private void pushInto(long body, int node, End end, Bytes element) {
        listpackOperations.push(nodes.edit(body, node), end, element);
        directory.addElementCount(body, node, 1);
    }

    private void insertNode(long body, int node, Bytes element) {
        nodes.insert(body, node);
        pushInto(body, node, End.RIGHT, element);
        int last = directory.nodeCount(body) - 1;
        int formerEnd = node == 0 ? 1 : last - 1;
        // An empty splice lets the former end release the spare capacity that it no longer needs.
        // An oversized node has none, and a snapshot would make the splice copy it.
        if ((node == 0 || node == last)
                && listpacks.bytes(nodes.listpackAddress(body, formerEnd))
                        <= 2 * limit.maxBytes()) {
            nodes.edit(body, formerEnd).splice(0, 0, 0);
        }
    }

    /** Moves all but the first elements of a node to a new one after it. */
    private void split(long body, int node, int kept) {
        long listpack = nodes.decompress(body, node);
        int moved = listpacks.count(listpack) - kept;
        nodes.insert(body, node + 1);
        listpackOperations.append(
                nodes.edit(body, node + 1), listpack, listpacks.seek(listpack, kept), moved);
        listpackOperations.drop(nodes.edit(body, node), End.RIGHT, moved);
        directory.moveNode(body, node + 1, node + 1, directory.position(body, node) + kept);
    }

    /**
     * Joins the neighbours in a range of nodes that fit into one, and frees empty nodes. It takes
     * one pass however many are freed, and also records that the range has lost so many elements.
     */
    private void mergeSparseNodes(
            long body, int from, int to, long lostElements, int formerNodeCount) {
        int first = Math.max(from, 0);
        int end = Math.min(to, directory.nodeCount(body));
        long position = directory.position(body, first);
        int kept = first;
        for (int node = first; node < end; node++) {
            long listpack = nodes.listpackAddress(body, node);
            int count = listpacks.count(listpack);
            if (count == 0) {
                nodes.release(body, node);
            } else if (kept > first && canMerge(nodes.listpackAddress(body, kept - 1), listpack)) {
                listpackOperations.append(
                        nodes.edit(body, kept - 1), reader.read(body, node), FIRST, count);
                nodes.release(body, node);
            } else {
                if (kept > first) { // at once, so that a long range is never all decompressed
                    compression.applyToRange(body, kept - 1, kept);
                }
                directory.moveNode(body, node, kept++, position);
            }
            position += count;
        }
        if (kept < end || lostElements > 0) {
            directory.remove(body, kept, end, lostElements);
        }
        compression.applyToRange(body, first, kept);
        compression.applyToEnds(body, formerNodeCount);
    }

    private boolean canMerge(long listpack, long other) {
        return limit.allows(
                (long) listpacks.bytes(listpack) + listpacks.bytes(other) - Listpacks.EMPTY_BYTES,
                listpacks.count(listpack) + listpacks.count(other));
    }
}
