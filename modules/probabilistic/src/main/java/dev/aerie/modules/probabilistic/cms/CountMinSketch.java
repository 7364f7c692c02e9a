package dev.aerie.modules.probabilistic.cms;

import static dev.aerie.redis.api.type.Blocks.ROOT;

import dev.aerie.modules.probabilistic.common.PagedArray;
import dev.aerie.modules.probabilistic.common.SketchRows;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MemberLocator;
import dev.aerie.redis.api.type.MutableBlocks;

/**
 * A reusable view of a count-min sketch (Cormode and Muthukrishnan, 2005): {@code depth} rows of
 * {@code width} unsigned counters.
 *
 * <pre>
 * root: total count (8) | width (8) | depth (4) | cell size (4) | counters
 * </pre>
 */
final class CountMinSketch implements MemberLocator {
    /** Every operation visits each row. An error probability of 1e-38 needs 127. */
    static final int MAX_DEPTH = 65_536;

    // The results of increment that are not counts.
    static final long OVERFLOW = -1;
    static final long UNDERFLOW = -2;

    private static final int TOTAL_COUNT = 0;
    private static final int WIDTH = 8;
    private static final int DEPTH = 16;
    private static final int CELL_SIZE = 20;
    private static final int HEADER_BYTES = 24;

    private final PagedArray cells = new PagedArray();

    private final SketchRows rows = new SketchRows();
    private long[] counts = {};
    private long width;
    private int depth;
    private int cellSize;

    static boolean isValidCellSize(long cellSize) {
        return cellSize == 1 || cellSize == 2 || cellSize == 4 || cellSize == 8;
    }

    /** Returns whether positive dimensions are within the size limit. */
    static boolean fits(long width, long depth, int cellSize) {
        return width <= PagedArray.MAX_BYTES / cellSize / depth;
    }

    static long getTotalCount(Blocks blocks) {
        return blocks.getLong(ROOT, TOTAL_COUNT);
    }

    static void setTotalCount(MutableBlocks blocks, long count) {
        blocks.putLong(ROOT, TOTAL_COUNT, count);
    }

    /** Makes an empty root a sketch of zeros, and points this view at it. */
    void initialize(MutableBlocks blocks, long newWidth, int newDepth, int newCellSize) {
        blocks.resize(
                ROOT, HEADER_BYTES + PagedArray.getFootprint(newWidth * newDepth * newCellSize));
        blocks.putLong(ROOT, WIDTH, newWidth);
        blocks.putInt(ROOT, DEPTH, newDepth);
        blocks.putInt(ROOT, CELL_SIZE, newCellSize);
        wrap(blocks).cells.reserve(blocks);
    }

    CountMinSketch wrap(Blocks blocks) {
        width = blocks.getLong(ROOT, WIDTH);
        depth = blocks.getInt(ROOT, DEPTH);
        cellSize = blocks.getInt(ROOT, CELL_SIZE);
        rows.setDimensions(width, depth, cellSize);
        cells.wrap(ROOT, HEADER_BYTES, width * depth * cellSize);
        return this;
    }

    long getWidth() {
        return width;
    }

    int getDepth() {
        return depth;
    }

    int getCellSize() {
        return cellSize;
    }

    PagedArray getCells() {
        return cells;
    }

    long getMaxCount() {
        return cellSize == Long.BYTES ? Long.MAX_VALUE : (1L << (cellSize * Byte.SIZE)) - 1;
    }

    @Override
    public void locate(Blocks blocks, Bytes item, MemberLocator.Sink sink) {
        wrap(blocks).rows.prefetch(blocks, cells, item, sink);
    }

    long estimate(Blocks blocks, Bytes item) {
        rows.computePositions(item);
        long minCount = Long.MAX_VALUE;
        for (int row = 0; row != depth; row++) {
            minCount = Math.min(minCount, cells.getNumber(blocks, rows.getPosition(row), cellSize));
        }
        return minCount;
    }

    /**
     * Returns the item's new estimate, or {@link #OVERFLOW} or {@link #UNDERFLOW} with no change.
     */
    long increment(MutableBlocks blocks, Bytes item, long delta) {
        rows.computePositions(item);
        long minCount = Long.MAX_VALUE;
        long maxCount = 0;
        if (counts.length < depth) {
            counts = new long[depth];
        }
        for (int row = 0; row != depth; row++) {
            long count = cells.getNumber(blocks, rows.getPosition(row), cellSize);
            counts[row] = count;
            minCount = Math.min(minCount, count);
            maxCount = Math.max(maxCount, count);
        }
        long totalCount = getTotalCount(blocks);
        if (delta > getMaxCount() - maxCount || delta > Long.MAX_VALUE - totalCount) {
            return OVERFLOW;
        }
        if (delta < -Math.min(minCount, totalCount)) {
            return UNDERFLOW;
        }
        for (int row = 0; row != depth; row++) {
            cells.putNumber(blocks, rows.getPosition(row), cellSize, counts[row] + delta);
        }
        setTotalCount(blocks, totalCount + delta);
        return minCount + delta;
    }
}
