package dev.aerie.modules.hnsw;

import java.util.Arrays;

/**
 * Links and unlinks nodes. A link is dropped only if its ends have a common neighbor, and the
 * neighbors of a deleted node are joined by a spanning tree, so each level stays connected.
 */
final class GraphEditor {
    private final VectorStorage storage;
    private final Graph graph;
    private final Workspace workspace;

    GraphEditor(VectorStorage storage, Graph graph, Workspace workspace) {
        this.storage = storage;
        this.graph = graph;
        this.workspace = workspace;
    }

    /** Returns whether each level that the node shares with others has a planned neighbor left. */
    boolean canApply(InsertPlan plan) {
        for (int level = Math.min(plan.level, graph.getMaxLevel()); level >= 0; level--) {
            if (findPlannedSlots(plan, level).length == 0) {
                return false;
            }
        }
        return true;
    }

    private int[] findPlannedSlots(InsertPlan plan, int level) {
        int[] slots =
                level < plan.neighborIds.length ? plan.neighborIds[level].clone() : new int[0];
        int count = 0;
        for (int id : slots) {
            int slot = storage.findSlot(id);
            if (slot != VectorStorage.NO_SLOT && graph.getLevel(slot) >= level) {
                slots[count++] = slot;
            }
        }
        return Arrays.copyOf(slots, count);
    }

    void insert(int id, EncodedVector vector, InsertPlan plan) {
        var neighbors = new int[plan.level + 1][];
        Arrays.setAll(neighbors, level -> findPlannedSlots(plan, level));
        int slot = storage.add(id, vector);
        graph.addNode(slot, plan.level);
        for (int level = 0; level <= plan.level; level++) {
            for (int neighbor : neighbors[level]) {
                var _ = tryLink(slot, neighbor, level);
            }
            if (neighbors[level].length > 0 && graph.getLinkCount(slot, level) == 0) {
                spliceIntoLink(slot, neighbors[level][0], level);
            }
        }
    }

    /** Puts {@code slot} between the full node {@code neighbor} and its farthest neighbor. */
    private void spliceIntoLink(int slot, int neighbor, int level) {
        long[] links = measureLinks(neighbor, level);
        int farthest = takeFarthest(links, links.length);
        graph.unlink(neighbor, farthest, level);
        graph.link(slot, neighbor, level);
        graph.link(slot, farthest, level);
    }

    private boolean tryLink(int first, int second, int level) {
        if (!reserveLink(second, level) || !reserveLink(first, level)) {
            return false;
        }
        graph.link(first, second, level);
        return true;
    }

    /** Drops a redundant link if {@code slot} has enough, and returns whether another one fits. */
    private boolean reserveLink(int slot, int level) {
        if (graph.getLinkCount(slot, level) >= graph.getTargetLinkCount(level)) {
            dropRedundantLink(slot, level);
        }
        return graph.getLinkCount(slot, level) < graph.getMaxLinkCount(level);
    }

    /** Drops the link to the farthest well-linked neighbor that a nearer neighbor also reaches. */
    private void dropRedundantLink(int slot, int level) {
        long[] neighbors = measureLinks(slot, level);
        int[] links = workspace.getLinkBuffer(graph);
        SlotSet nearerNeighbors = workspace.visited;
        nearerNeighbors.reset(storage.size());
        var _ = nearerNeighbors.addAll(links, graph.getLinks(slot, level, links));
        for (int remainingCount = neighbors.length; remainingCount > 1; remainingCount--) {
            int neighbor = takeFarthest(neighbors, remainingCount);
            nearerNeighbors.remove(neighbor);
            int count = graph.getLinks(neighbor, level, links);
            for (int j = 0; j < count && count > graph.getTargetLinkCount(level) / 2; j++) {
                if (nearerNeighbors.contains(links[j])) {
                    graph.unlink(slot, neighbor, level);
                    return;
                }
            }
        }
    }

    /** Returns the neighbors of {@code slot} as {@link Candidates}. */
    private long[] measureLinks(int slot, int level) {
        int[] links = workspace.getLinkBuffer(graph);
        var neighbors = new long[graph.getLinks(slot, level, links)];
        workspace.prefetchChecksum += storage.prefetch(links, neighbors.length);
        float[] distances =
                workspace.computeDistances(
                        storage, loadDistanceFunction(slot), links, neighbors.length);
        for (int i = 0; i < neighbors.length; i++) {
            neighbors[i] = Candidates.pack(distances[i], links[i]);
        }
        return neighbors;
    }

    /** Removes the farthest of the first {@code count} {@code candidates}, and returns its slot. */
    private static int takeFarthest(long[] candidates, int count) {
        int index = 0;
        for (int i = 1; i < count; i++) {
            index = candidates[i] > candidates[index] ? i : index;
        }
        int slot = Candidates.getSlot(candidates[index]);
        candidates[index] = candidates[count - 1];
        return slot;
    }

    private DistanceFunction loadDistanceFunction(int slot) {
        return storage.read(slot, workspace.vector).getDistanceFunction(storage.getSpace());
    }

    void remove(int slot) {
        boolean needsEntry = graph.getEntrySlot() == slot;
        for (int level = graph.getLevel(slot); level >= 0; level--) {
            int[] links = workspace.getLinkBuffer(graph);
            int[] neighbors = Arrays.copyOf(links, graph.getLinks(slot, level, links));
            if (needsEntry && neighbors.length > 0) {
                graph.setEntrySlot(neighbors[0]);
                needsEntry = false;
            }
            for (int neighbor : neighbors) {
                graph.unlink(slot, neighbor, level);
            }
            workspace.prefetchChecksum += storage.prefetch(neighbors, neighbors.length);
            linkSpanningTree(neighbors, level);
            for (int neighbor : neighbors) {
                if (graph.getLinkCount(neighbor, level) < graph.getM()) {
                    linkNearest(neighbor, neighbors, level);
                }
            }
        }
        int lastSlot = storage.size() - 1;
        if (needsEntry) {
            graph.setEntrySlot(slot == lastSlot ? lastSlot - 1 : lastSlot);
        }
        graph.removeNode(slot, lastSlot);
        storage.remove(slot);
    }

    /**
     * Adds the missing links of a minimum spanning tree over {@code slots}, by Prim's algorithm.
     */
    private void linkSpanningTree(int[] slots, int level) {
        // The slots before an index are in the tree. Each later one has its nearest of those here.
        var edges = new long[slots.length];
        Arrays.fill(edges, Long.MAX_VALUE);
        for (int next = 1; next < slots.length; next++) {
            DistanceFunction fromNewest = loadDistanceFunction(slots[next - 1]);
            int nearest = next;
            for (int i = next; i < slots.length; i++) {
                edges[i] =
                        Math.min(
                                edges[i],
                                Candidates.pack(
                                        storage.computeDistance(fromNewest, slots[i]),
                                        slots[next - 1]));
                nearest = edges[i] < edges[nearest] ? i : nearest;
            }
            int joining = slots[nearest];
            int parent = Candidates.getSlot(edges[nearest]);
            slots[nearest] = slots[next];
            edges[nearest] = edges[next];
            slots[next] = joining;
            // If the nearest one is full, any other in the tree will do.
            for (int other = next - 1; !ensureLink(joining, parent, level) && other >= 0; other--) {
                parent = slots[other];
            }
        }
    }

    private boolean ensureLink(int first, int second, int level) {
        return graph.findLink(first, level, second) >= 0 || tryLink(first, second, level);
    }

    /** Links {@code slot} with the nearest of {@code slots} that is not yet its neighbor. */
    private void linkNearest(int slot, int[] slots, int level) {
        DistanceFunction from = loadDistanceFunction(slot);
        SlotSet linked = workspace.visited;
        int[] links = workspace.getLinkBuffer(graph);
        linked.reset(storage.size());
        var _ = linked.addAll(links, graph.getLinks(slot, level, links));
        long nearest = Long.MAX_VALUE;
        for (int other : slots) {
            if (other != slot && !linked.contains(other)) {
                nearest =
                        Math.min(
                                nearest,
                                Candidates.pack(storage.computeDistance(from, other), other));
            }
        }
        if (nearest != Long.MAX_VALUE) {
            var _ = tryLink(slot, Candidates.getSlot(nearest), level);
        }
    }
}
