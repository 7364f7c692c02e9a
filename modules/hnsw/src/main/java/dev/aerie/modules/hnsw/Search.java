package dev.aerie.modules.hnsw;

import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** One search, by a scan or in the graph. It leaves its results in the {@link Workspace}. */
final class Search {
    private static final int SCAN_POLL_MASK = 255;
    private static final int EXPANSION_POLL_MASK = 7;

    /**
     * Expanding several nodes in one step overlaps their cache misses. The larger ef is, the more
     * likely each of them would have been expanded anyway.
     */
    private static final int EF_PER_EXPANDED_NODE = 8;

    private final VectorStorage storage;
    private final Workspace workspace;
    private final SearchRequest request;
    private final DistanceFunction query;
    private final LongHeap results;
    private int capacity;

    /** Only a vector nearer than this can enter the results. */
    private float bound;

    private boolean isFull;
    private boolean isCancelled;

    Search(VectorStorage storage, Workspace workspace, SearchRequest request) {
        this.storage = storage;
        this.workspace = workspace;
        this.request = request;
        query = request.query.getDistanceFunction(storage.getSpace());
        results = workspace.results;
    }

    Neighbors run(@Nullable Graph graph) {
        int limit = request.getLimit();
        if (limit == 0 || storage.size() == 0) {
            return new Neighbors(new long[0], 0, false);
        }
        int ef = Math.max(request.ef, request.isRangeSearch() ? 1 : limit);
        if (graph == null || request.isExact || ef >= storage.size()) {
            scan(limit);
        } else {
            searchLevel(graph, descend(graph, 0), 0, ef);
        }
        long[] nearest = workspace.takeResults(limit);
        int count = 0;
        for (;
                count < nearest.length
                        && Candidates.getDistance(nearest[count]) <= (float) request.radius;
                count++) {
            nearest[count] =
                    Candidates.pack(
                            Candidates.getDistance(nearest[count]),
                            storage.getId(Candidates.getSlot(nearest[count])));
        }
        return new Neighbors(nearest, count, isCancelled);
    }

    private void scan(int limit) {
        resetResults(limit);
        for (int slot = 0;
                slot < storage.size() && !pollCancellation(slot & SCAN_POLL_MASK);
                slot++) {
            if (matches(slot)) {
                float distance = (float) storage.computeDistance(query, slot);
                if (distance <= (float) request.radius && (distance < bound || !isFull)) {
                    addResult(Candidates.pack(distance, slot), Float.NEGATIVE_INFINITY);
                }
            }
        }
    }

    /** Returns the nearest candidate that a greedy walk finds in the levels above {@code level}. */
    long descend(Graph graph, int level) {
        int[] links = workspace.getLinkBuffer(graph);
        long nearest = computeCandidate(graph.getEntrySlot());
        workspace.visited.reset(storage.size());
        for (int upperLevel = graph.getMaxLevel(); upperLevel > level; ) {
            long previous = nearest;
            int count =
                    prefetchUnvisited(
                            links, graph.getLinks(Candidates.getSlot(nearest), upperLevel, links));
            float[] distances = workspace.computeDistances(storage, query, links, count);
            for (int i = 0; i != count; i++) {
                nearest = Math.min(nearest, Candidates.pack(distances[i], links[i]));
            }
            if (Candidates.getDistance(nearest) >= Candidates.getDistance(previous)) {
                upperLevel--;
            }
        }
        return nearest;
    }

    /** Collects the nearest {@code ef} matches in {@code level}, best first from {@code entry}. */
    void searchLevel(Graph graph, long entry, int level, int ef) {
        LongHeap frontier = workspace.frontier;
        int[] links = workspace.getLinkBuffer(graph);
        frontier.clear();
        resetResults(ef);
        workspace.visited.reset(storage.size());
        links[0] = Candidates.getSlot(entry);
        var _ = workspace.visited.addAll(links, 1);
        admit(entry);
        var expanded = new int[Math.clamp(ef / EF_PER_EXPANDED_NODE, 1, Workspace.MAX_BATCH_NODES)];
        long remainingExpansions = request.maxExpansionCount;
        for (int step = 0; !pollCancellation(step & EXPANSION_POLL_MASK); step++) {
            int nodeCount = 0;
            while (nodeCount < Math.min(expanded.length, remainingExpansions)
                    && frontier.size() > 0
                    && Candidates.getDistance(frontier.peek()) <= bound) {
                expanded[nodeCount++] = Candidates.getSlot(frontier.pop());
            }
            if (nodeCount == 0) {
                break;
            }
            remainingExpansions -= nodeCount;
            int count =
                    prefetchUnvisited(links, graph.getAllLinks(expanded, nodeCount, level, links));
            float[] distances = workspace.computeDistances(storage, query, links, count);
            for (int i = 0; i != count; i++) {
                if (distances[i] < bound || !isFull) {
                    admit(Candidates.pack(distances[i], links[i]));
                }
            }
        }
    }

    /** Marks {@code links} as visited, moves the new ones to the front, and returns their count. */
    private int prefetchUnvisited(int[] links, int linkCount) {
        int count = workspace.visited.addAll(links, linkCount);
        workspace.prefetchChecksum += storage.prefetch(links, count);
        return count;
    }

    private long computeCandidate(int slot) {
        return Candidates.pack(storage.computeDistance(query, slot), slot);
    }

    /**
     * A range search has its bound without matches, so those beyond its radius are not filtered.
     */
    private void admit(long candidate) {
        workspace.frontier.push(candidate);
        if (request.filter == null
                || Candidates.getDistance(candidate) > (float) request.radius
                || matches(Candidates.getSlot(candidate))) {
            addResult(candidate, (float) request.explorationRadius);
        }
    }

    private boolean matches(int slot) {
        IntPredicate filter = request.filter;
        return filter == null || filter.test(storage.getId(slot));
    }

    private void resetResults(int newCapacity) {
        results.clear();
        capacity = newCapacity;
        bound = Float.POSITIVE_INFINITY;
        isFull = false;
    }

    /**
     * Beyond the capacity, {@code candidate} replaces the farthest unless that is within {@code
     * keptRadius}.
     */
    private void addResult(long candidate, float keptRadius) {
        if (isFull && Candidates.getDistance(~results.peek()) > keptRadius) {
            results.replaceTop(~candidate);
        } else {
            results.push(~candidate);
            isFull = results.size() >= capacity;
        }
        if (isFull) {
            bound = Math.max(Candidates.getDistance(~results.peek()), Math.nextUp(keptRadius));
        }
    }

    private boolean pollCancellation(int phase) {
        isCancelled = phase == 0 && request.cancellation.getAsBoolean();
        return isCancelled;
    }
}
