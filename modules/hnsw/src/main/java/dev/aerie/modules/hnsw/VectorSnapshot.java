package dev.aerie.modules.hnsw;

import dev.aerie.modules.hnsw.memory.PagePool;
import org.jspecify.annotations.Nullable;

/**
 * An index as it was at one instant. Any thread may read and close it, while the index's own thread
 * changes or closes the index. It must not be closed while it is being read.
 */
public final class VectorSnapshot extends VectorReader implements AutoCloseable {
    private final PagePool.Pin pin;

    VectorSnapshot(VectorStorage storage, @Nullable Graph graph, PagePool.Pin pin) {
        super(storage, graph);
        this.pin = pin;
    }

    @Override
    boolean freeSlice() {
        return pin.releaseSlice();
    }
}
