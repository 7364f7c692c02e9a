package dev.aerie.modules.probabilistic.common;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MemberLocator;

/**
 * Finds an item's cell in each row of a sketch, by a hash that is seeded with the row's index. All
 * positions are computed before any cell is read, so that the cache misses of the rows overlap.
 */
public final class SketchRows {
    private final Modulus columns = new Modulus();
    private long[] positions = {};
    private long rowBytes;
    private int depth;
    private int cellSize;

    public void setDimensions(long width, int newDepth, int newCellSize) {
        columns.set(width);
        rowBytes = width * newCellSize;
        depth = newDepth;
        cellSize = newCellSize;
        if (positions.length < depth) {
            positions = new long[depth];
        }
    }

    public void computePositions(Bytes item) {
        for (int row = 0; row != depth; row++) {
            positions[row] = row * rowBytes + columns.reduce(Murmur2.hash32(item, row)) * cellSize;
        }
    }

    /** Returns the position in the sketch's array of the last item's cell in {@code row}. */
    public long getPosition(int row) {
        return positions[row];
    }

    /** Passes the cells of {@code item} to {@code sink}. */
    public void prefetch(Blocks blocks, PagedArray cells, Bytes item, MemberLocator.Sink sink) {
        computePositions(item);
        for (int row = 0; row != depth && !sink.isFull(); row++) {
            cells.prefetch(blocks, positions[row], sink);
        }
    }
}
