package dev.aerie.modules.hnsw;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.aerie.modules.hnsw.memory.NativeMemory;
import dev.aerie.modules.hnsw.memory.PagePool;
import dev.aerie.modules.hnsw.memory.PagedTable;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.function.UnaryOperator;

/** The vectors of an index, in consecutive slots, and the slot of each id. */
final class VectorStorage {
    static final int NO_SLOT = -1;

    private static final int ROW_PAGE_BYTES = 64 * 1024;
    private static final int ID_PAGE_BYTES = 8 * 1024;
    private static final int CACHE_LINE_BYTES = 64;

    /** The hardware prefetcher continues a longer vector. */
    private static final int MAX_PREFETCH_BYTES = 1024;

    /**
     * The byte kernel reads four rows at once, and overlaps the misses of longer ones with its
     * work.
     */
    private static final int MAX_PREFETCHED_BYTE_ROW = 256;

    private final VectorSpace space;
    private final int prefetchBytes;
    private final int rowBytes;
    private final PagedTable rows;

    /** Holds each slot plus 1, so that a new page maps no id. */
    private final PagedTable slotsById;

    private int size;

    VectorStorage(VectorSpace space, PagePool pool) {
        this(
                space,
                pool.createTable(VectorRow.getByteCount(space), ROW_PAGE_BYTES),
                pool.createTable(Integer.BYTES, ID_PAGE_BYTES),
                0);
    }

    private VectorStorage(VectorSpace space, PagedTable rows, PagedTable slotsById, int size) {
        this.space = space;
        this.rows = rows;
        this.slotsById = slotsById;
        this.size = size;
        rowBytes = VectorRow.getByteCount(space);
        boolean prefetchesHeaderOnly =
                space.elementType().bitCount == Byte.SIZE && rowBytes > MAX_PREFETCHED_BYTE_ROW;
        prefetchBytes =
                prefetchesHeaderOnly ? VectorRow.ELEMENTS : Math.min(rowBytes, MAX_PREFETCH_BYTES);
    }

    /** Returns an equal storage on the tables that {@code mapper} returns for this one's. */
    VectorStorage mapTables(UnaryOperator<PagedTable> mapper) {
        return new VectorStorage(space, mapper.apply(rows), mapper.apply(slotsById), size);
    }

    VectorSpace getSpace() {
        return space;
    }

    int size() {
        return size;
    }

    int findSlot(int id) {
        return id >= 0 && id < slotsById.getRowCapacity() ? slotsById.getInt(id, 0) - 1 : NO_SLOT;
    }

    int getId(int slot) {
        return rows.getInt(slot, VectorRow.ID);
    }

    /** Stores {@code vector} under the unused {@code id}, and returns its slot. */
    int add(int id, EncodedVector vector) {
        Objects.checkIndex(id, Integer.MAX_VALUE);
        byte[] row = vector.getRow(space);
        rows.ensureCapacity(size + 1L);
        slotsById.ensureCapacity(id + 1L);
        rows.putBytes(size, 0, row, 0, rowBytes);
        rows.putInt(size, VectorRow.ID, id);
        slotsById.putInt(id, 0, size + 1);
        return size++;
    }

    /** Removes the vector in {@code slot}, and moves the last one there. */
    void remove(int slot) {
        slotsById.putInt(getId(slot), 0, 0);
        if (slot != --size) {
            rows.copyRow(size, slot);
            slotsById.putInt(getId(slot), 0, slot + 1);
        }
        rows.trimCapacity(size);
    }

    EncodedVector read(int slot, EncodedVector target) {
        rows.getBytes(slot, 0, target.beginLoad(space), 0, rowBytes);
        return target;
    }

    double computeDistance(DistanceFunction from, int slot) {
        return from.computeDistance(rows.getSegment(slot), rows.getAddress(slot));
    }

    void computeDistances(DistanceFunction from, int[] slots, int count, float[] distances) {
        from.computeDistances(rows, slots, count, distances);
    }

    /**
     * Loads the cache lines of {@code count} slots in one loop, so that the misses overlap. The
     * caller must store the result, or the JIT removes the loads.
     */
    int prefetch(int[] slots, int count) {
        int lastByte = prefetchBytes - 1;
        int checksum = 0;
        for (int i = 0; i < count; i++) {
            MemorySegment segment = rows.getSegment(slots[i]);
            long address = rows.getAddress(slots[i]);
            // A test of inequality keeps the JIT from unrolling this short loop.
            long end = (address + lastByte) | (CACHE_LINE_BYTES - 1);
            checksum += segment.get(JAVA_BYTE, address + lastByte);
            for (long line = address | (CACHE_LINE_BYTES - 1);
                    line != end;
                    line += CACHE_LINE_BYTES) {
                checksum += segment.get(JAVA_BYTE, NativeMemory.maskAddress(line));
            }
        }
        return checksum;
    }
}
