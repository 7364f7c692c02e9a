package dev.aerie.modules.hnsw;

/** The buffers of one search or change, which each thread reuses. */
final class Workspace implements AutoCloseable {
    static final int MAX_BATCH_NODES = 8;

    private static final ThreadLocal<Workspace> CACHE = ThreadLocal.withInitial(Workspace::new);

    final LongHeap frontier = new LongHeap();

    /** The complements of the nearest candidates, so that the farthest is on top. */
    final LongHeap results = new LongHeap();

    final SlotSet visited = new SlotSet();
    final EncodedVector vector = new EncodedVector();

    /** Keeps prefetching loads alive. */
    int prefetchChecksum;

    private int[] slots = {};
    private float[] distances = {};
    private boolean isInUse;

    /** Returns the thread's instance, or a new one for a search within a search's filter. */
    static Workspace acquire() {
        Workspace cached = CACHE.get();
        Workspace workspace = cached.isInUse ? new Workspace() : cached;
        workspace.isInUse = true;
        return workspace;
    }

    /** Returns a buffer for the links of {@link #MAX_BATCH_NODES} nodes of {@code graph}. */
    int[] getLinkBuffer(Graph graph) {
        if (slots.length < MAX_BATCH_NODES * graph.getMaxLinkCount(0)) {
            slots = new int[MAX_BATCH_NODES * graph.getMaxLinkCount(0)];
        }
        return slots;
    }

    /** Returns the distances to the first {@code count} {@code targets}, in a reused buffer. */
    float[] computeDistances(
            VectorStorage storage, DistanceFunction from, int[] targets, int count) {
        if (distances.length < count) {
            distances = new float[targets.length];
        }
        storage.computeDistances(from, targets, count, distances);
        return distances;
    }

    /** Removes the results, and returns the nearest {@code limit} of them in ascending order. */
    long[] takeResults(int limit) {
        var sorted = new long[Math.min(limit, results.size())];
        while (results.size() > 0) {
            long candidate = ~results.pop();
            if (results.size() < limit) {
                sorted[results.size()] = candidate;
            }
        }
        return sorted;
    }

    @Override
    public void close() {
        frontier.clear();
        results.clear();
        isInUse = false;
    }
}
