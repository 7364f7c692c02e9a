package dev.aerie.modules.vectorsets;

import dev.aerie.modules.hnsw.memory.PagePool;
import dev.aerie.modules.hnsw.memory.PagedTable;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import java.util.function.UnaryOperator;

/**
 * Off-heap strings, each a chain of cells. Cells of one size need no compaction, and their pages
 * are shared with snapshots like all others. The owner of a string keeps its first cell and its
 * length.
 *
 * <pre>
 * cell: next cell (4) | bytes (60)
 * </pre>
 */
final class StringPool {
    private static final int NEXT = 0;
    private static final int CONTENT = 4;
    private static final int CONTENT_BYTES = 60;
    private static final int NO_CELL = -1;
    private static final int PAGE_BYTES = 16 * 1024;

    private final PagedTable cells;
    private int cellCount;
    private int firstFreeCell = NO_CELL;

    StringPool(PagePool pool) {
        this(pool.createTable(CONTENT + CONTENT_BYTES, PAGE_BYTES));
    }

    private StringPool(PagedTable cells) {
        this.cells = cells;
    }

    StringPool mapTable(UnaryOperator<PagedTable> mapper) {
        var pool = new StringPool(mapper.apply(cells));
        pool.cellCount = cellCount;
        pool.firstFreeCell = firstFreeCell;
        return pool;
    }

    /** Stores the bytes of {@code string} from {@code start} on, and returns the first cell. */
    int add(Bytes string, int start) {
        int first = NO_CELL;
        int previous = NO_CELL;
        for (int offset = start; offset < string.length(); offset += CONTENT_BYTES) {
            int cell = allocateCell();
            cells.putInt(cell, NEXT, NO_CELL);
            cells.putBytes(
                    cell,
                    CONTENT,
                    string.array(),
                    string.offset() + offset,
                    Math.min(CONTENT_BYTES, string.length() - offset));
            if (previous == NO_CELL) {
                first = cell;
            } else {
                cells.putInt(previous, NEXT, cell);
            }
            previous = cell;
        }
        return first;
    }

    private int allocateCell() {
        int cell = firstFreeCell;
        if (cell != NO_CELL) {
            firstFreeCell = cells.getInt(cell, NEXT);
            return cell;
        }
        cells.ensureCapacity(Math.incrementExact(cellCount));
        return cellCount++;
    }

    /**
     * Appends the first {@code length} bytes of the string at {@code firstCell} to {@code target}.
     */
    void read(int firstCell, int length, BytesBuilder target) {
        int start = target.extend(length);
        int cell = firstCell;
        for (int offset = 0; offset < length; offset += CONTENT_BYTES) {
            cells.getBytes(
                    cell,
                    CONTENT,
                    target.array(),
                    start + offset,
                    Math.min(CONTENT_BYTES, length - offset));
            cell = cells.getInt(cell, NEXT);
        }
    }

    void remove(int firstCell) {
        if (firstCell != NO_CELL) {
            int last = firstCell;
            while (cells.getInt(last, NEXT) != NO_CELL) {
                last = cells.getInt(last, NEXT);
            }
            cells.putInt(last, NEXT, firstFreeCell);
            firstFreeCell = firstCell;
        }
    }
}
