package dev.aerie.modules.hnsw;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Read access to vectors by id. They occupy the slots from 0 to {@code size() - 1}, and a removal
 * moves the last one to another slot.
 */
public abstract sealed class VectorReader permits VectorIndex, VectorSnapshot {
    final VectorStorage storage;

    /** Null in a flat index. */
    final @Nullable Graph graph;

    private boolean isClosed;

    VectorReader(VectorStorage storage, @Nullable Graph graph) {
        this.storage = storage;
        this.graph = graph;
    }

    public VectorSpace getSpace() {
        return storage.getSpace();
    }

    public int size() {
        return storage.size();
    }

    public boolean contains(int id) {
        checkOpen();
        return storage.findSlot(id) != VectorStorage.NO_SLOT;
    }

    /** Returns the distance from {@code query} to the vector of {@code id}, or NaN without one. */
    public double getDistance(EncodedVector query, int id) {
        checkOpen();
        int slot = storage.findSlot(id);
        return slot == VectorStorage.NO_SLOT
                ? Double.NaN
                : storage.computeDistance(query.getDistanceFunction(getSpace()), slot);
    }

    /** Copies the vector of the existing {@code id} to {@code target}, and returns that. */
    public EncodedVector readVector(int id, EncodedVector target) {
        return storage.read(getSlot(id), target);
    }

    public Neighbors search(SearchRequest request) {
        checkOpen();
        try (var workspace = Workspace.acquire()) {
            return new Search(storage, workspace, request).run(graph);
        }
    }

    /** Finds the neighbors for {@code vector} among {@code efConstruction} candidates. */
    public InsertPlan planInsert(EncodedVector vector, int efConstruction) {
        checkOpen();
        return InsertPlan.create(storage, graph, vector, efConstruction);
    }

    /** Returns the slot of the existing {@code id}. */
    public int getSlot(int id) {
        return checkSlot(contains(id) ? storage.findSlot(id) : VectorStorage.NO_SLOT);
    }

    public int getId(int slot) {
        return storage.getId(checkSlot(slot));
    }

    /** Returns the graph's parameter M, or 0 for a flat index. */
    public int getM() {
        return graph == null ? 0 : graph.getM();
    }

    /** Returns the graph's highest level, counted from 0. */
    public int getMaxLevel() {
        checkOpen();
        return graph == null ? 0 : Math.max(graph.getMaxLevel(), 0);
    }

    /** Returns the highest level of the graph's node in {@code slot}. */
    public int getLevel(int slot) {
        return Objects.requireNonNull(graph).getLevel(checkSlot(slot));
    }

    /** Returns the slots that {@code slot} is linked with at {@code level} of the graph. */
    public int[] getLinks(int slot, int level) {
        Objects.checkIndex(level, getLevel(slot) + 1);
        var links = new int[Objects.requireNonNull(graph).getLinkCount(slot, level)];
        var _ = graph.getLinks(slot, level, links);
        return links;
    }

    /** Closes this, frees some of its memory, and returns whether all has been freed. */
    public final boolean closeSlice() {
        isClosed = true;
        return freeSlice();
    }

    /** Closes this, and frees all its memory. Closing it again has no effect. */
    public final void close() {
        boolean isFreed = false;
        while (!isFreed) {
            isFreed = closeSlice();
        }
    }

    abstract boolean freeSlice();

    private int checkSlot(int slot) {
        checkOpen();
        return Objects.checkIndex(slot, size());
    }

    final void checkOpen() {
        if (isClosed) {
            throw new IllegalStateException("The vector index or snapshot is closed");
        }
    }
}
