package dev.aerie.modules.hnsw;

import java.util.Objects;

/** The result of a search, in ascending order of distance. */
public final class Neighbors {
    private final long[] candidates;
    private final int size;
    private final boolean isCancelled;

    /** Takes {@link Candidates} that hold ids instead of slots. */
    Neighbors(long[] candidates, int size, boolean isCancelled) {
        this.candidates = candidates;
        this.size = size;
        this.isCancelled = isCancelled;
    }

    public int size() {
        return size;
    }

    public int getId(int index) {
        return Candidates.getSlot(candidates[Objects.checkIndex(index, size)]);
    }

    /** Returns the distance as a float; {@link VectorReader#getDistance} has more precision. */
    public float getDistance(int index) {
        return Candidates.getDistance(candidates[Objects.checkIndex(index, size)]);
    }

    /** Returns whether the search was cancelled, so that these are only the nearest so far. */
    public boolean isCancelled() {
        return isCancelled;
    }
}
