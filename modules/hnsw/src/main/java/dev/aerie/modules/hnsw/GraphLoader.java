package dev.aerie.modules.hnsw;

import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.agrona.collections.IntArrayList;
import org.agrona.collections.Long2LongHashMap;

/**
 * Restores a saved graph into an empty index, without computing a distance. Nodes have arbitrary
 * 64-bit keys, and may link to later ones. Invalid input throws {@link IllegalArgumentException},
 * after which the index can only be closed.
 */
public final class GraphLoader {
    private static final long MISSING = -1;

    private final VectorStorage storage;
    private final Graph graph;

    /** An odd multiplier, so that chosen keys or links cannot cause hash collisions. */
    private final long seed = ThreadLocalRandom.current().nextLong() | 1;

    /** Until {@link #finish}, links hold handles, which number the keys by first occurrence. */
    private final Long2LongHashMap handlesByKey = new Long2LongHashMap(MISSING);

    private final IntArrayList slotsByHandle = new IntArrayList();

    public GraphLoader(VectorIndex index) {
        storage = index.storage;
        graph = Objects.requireNonNull(index.graph);
    }

    /** Adds the node {@code key}, with the unused {@code id}, on the levels up to {@code level}. */
    public void addNode(long key, int id, EncodedVector vector, int level) {
        int handle = getHandle(key);
        check(level >= 0 && level <= Graph.MAX_LEVEL, "a node's level is out of range");
        check(slotsByHandle.getInt(handle) == VectorStorage.NO_SLOT, "two nodes have the same key");
        int slot = storage.add(id, vector);
        slotsByHandle.setInt(handle, slot);
        graph.addNode(slot, level);
    }

    /** Adds a link from the last added node, at one of its levels, to the node {@code key}. */
    public void addLink(int level, long key) {
        int slot = storage.size() - 1;
        check(
                graph.getLinkCount(slot, level) < graph.getMaxLinkCount(level),
                "a node has too many links");
        graph.appendLink(slot, level, getHandle(key));
    }

    private int getHandle(long key) {
        long handle = handlesByKey.putIfAbsent(key * seed, slotsByHandle.size());
        if (handle != MISSING) {
            return (int) handle;
        }
        slotsByHandle.addInt(VectorStorage.NO_SLOT);
        return slotsByHandle.size() - 1;
    }

    /** Resolves and validates the links. Only then may the index be used. */
    public void finish() {
        // Each link adds its hash and subtracts that of its reverse, so a symmetric graph sums to
        // 0.
        long asymmetry = 0;
        var links = new int[graph.getMaxLinkCount(0)];
        var distinct = new SlotSet();
        for (int slot = 0; slot < storage.size(); slot++) {
            for (int level = graph.getLevel(slot); level >= 0; level--) {
                int count = graph.getLinks(slot, level, links);
                for (int i = 0; i < count; i++) {
                    links[i] = slotsByHandle.getInt(links[i]);
                    check(
                            links[i] != VectorStorage.NO_SLOT && links[i] != slot,
                            "a link leads to no other node");
                    graph.setLink(slot, level, i, links[i]);
                    asymmetry += hashLink(slot, links[i], level) - hashLink(links[i], slot, level);
                }
                distinct.reset(storage.size());
                check(distinct.addAll(links, count) == count, "a node has a duplicate link");
            }
        }
        check(asymmetry == 0, "a link has no reverse");
    }

    private long hashLink(int from, int to, int level) {
        long hash = ((long) from << 32 | to) * seed;
        hash = (hash ^ (hash >>> 32) ^ level) * seed;
        hash = (hash ^ (hash >>> 29)) * seed;
        return hash ^ (hash >>> 32);
    }

    private static void check(boolean condition, String problem) {
        if (!condition) {
            throw new IllegalArgumentException("Invalid HNSW graph: " + problem);
        }
    }
}
