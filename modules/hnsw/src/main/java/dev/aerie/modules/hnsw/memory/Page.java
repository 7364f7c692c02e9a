package dev.aerie.modules.hnsw.memory;

import java.lang.foreign.MemorySegment;

/** Off-heap rows. The snapshots of {@code epoch} and later ones may read them. */
record Page(MemorySegment segment, long epoch) {
    /** Its objects on the heap, its directory entries and its allocation header. */
    private static final int OVERHEAD_BYTES = 96;

    long getMemoryUsage() {
        return segment.byteSize() + OVERHEAD_BYTES;
    }
}
