package dev.aerie.modules.hnsw;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import dev.aerie.modules.hnsw.memory.PagePool;
import dev.aerie.modules.hnsw.memory.PagedTable;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.function.UnaryOperator;

/**
 * The links of an HNSW graph between slots (Malkov and Yashunin, arXiv:1603.09320). Every link is
 * bidirectional, so a node can be deleted or moved in time that is independent of the graph's size.
 *
 * <pre>
 * row: link count (4) | upper row of the next level, or -1 (4) | linked slots (4 each)
 * </pre>
 *
 * A node's row for level 0 is at its slot in one table, and its other rows are in a second one.
 */
final class Graph {
    static final int MAX_LEVEL = 15;

    private static final int COUNT = 0;
    private static final int NEXT_ROW = 4;
    private static final int LINKS = 8;
    private static final int NO_ROW = -1;

    /** Pages are small, since an insert during a snapshot copies one for each new link. */
    private static final int PAGE_BYTES = 16 * 1024;

    private final int m;
    private final PagedTable baseRows;
    private final PagedTable upperRows;
    private int upperRowCount;
    private int firstFreeRow = NO_ROW;
    private int entrySlot = VectorStorage.NO_SLOT;

    Graph(int m, PagePool pool) {
        this(
                m,
                pool.createTable(LINKS + 3 * m * Integer.BYTES, PAGE_BYTES),
                pool.createTable(LINKS + 2 * m * Integer.BYTES, PAGE_BYTES));
    }

    private Graph(int m, PagedTable baseRows, PagedTable upperRows) {
        this.m = m;
        this.baseRows = baseRows;
        this.upperRows = upperRows;
    }

    /** Returns an equal graph on the tables that {@code mapper} returns for this one's. */
    Graph mapTables(UnaryOperator<PagedTable> mapper) {
        var graph = new Graph(m, mapper.apply(baseRows), mapper.apply(upperRows));
        graph.upperRowCount = upperRowCount;
        graph.firstFreeRow = firstFreeRow;
        graph.entrySlot = entrySlot;
        return graph;
    }

    int getM() {
        return m;
    }

    /** Returns the link count from which a new link replaces a redundant one, if there is any. */
    int getTargetLinkCount(int level) {
        return level == 0 ? 2 * m : m;
    }

    int getMaxLinkCount(int level) {
        return getTargetLinkCount(level) + m;
    }

    int getEntrySlot() {
        return entrySlot;
    }

    void setEntrySlot(int slot) {
        entrySlot = slot;
    }

    /** Returns the level of the entry node, or -1 without one. */
    int getMaxLevel() {
        return entrySlot == VectorStorage.NO_SLOT ? -1 : getLevel(entrySlot);
    }

    int getLevel(int slot) {
        int level = 0;
        for (int row = baseRows.getInt(slot, NEXT_ROW);
                row != NO_ROW;
                row = upperRows.getInt(row, NEXT_ROW)) {
            level++;
        }
        return level;
    }

    /** Adds a node without links in {@code slot}, which follows the last one. */
    void addNode(int slot, int level) {
        baseRows.ensureCapacity(slot + 1L);
        int nextRow = NO_ROW;
        for (int i = 0; i < level; i++) {
            int row = firstFreeRow;
            if (row == NO_ROW) {
                upperRows.ensureCapacity(upperRowCount + 1L);
                row = upperRowCount++;
            } else {
                firstFreeRow = upperRows.getInt(row, NEXT_ROW);
            }
            upperRows.putInt(row, NEXT_ROW, nextRow);
            nextRow = row;
        }
        baseRows.putInt(slot, COUNT, 0);
        baseRows.putInt(slot, NEXT_ROW, nextRow);
        if (level > getMaxLevel()) {
            entrySlot = slot;
        }
    }

    /** Removes the node in {@code slot}, which has no links, and moves {@code lastSlot} there. */
    void removeNode(int slot, int lastSlot) {
        for (int row = baseRows.getInt(slot, NEXT_ROW); row != NO_ROW; ) {
            int nextRow = upperRows.getInt(row, NEXT_ROW);
            upperRows.putInt(row, NEXT_ROW, firstFreeRow);
            firstFreeRow = row;
            row = nextRow;
        }
        if (slot != lastSlot) {
            baseRows.copyRow(lastSlot, slot);
            for (int level = getLevel(slot); level >= 0; level--) {
                for (int i = getLinkCount(slot, level) - 1; i >= 0; i--) {
                    replaceLink(getLink(slot, level, i), level, lastSlot, slot);
                }
            }
            entrySlot = entrySlot == lastSlot ? slot : entrySlot;
        }
        baseRows.trimCapacity(lastSlot);
    }

    private PagedTable getTable(int level) {
        return level == 0 ? baseRows : upperRows;
    }

    private int getRow(int slot, int level) {
        int row = slot;
        for (int i = 0; i < level; i++) {
            row = getTable(i).getInt(row, NEXT_ROW);
        }
        return row;
    }

    int getLinkCount(int slot, int level) {
        return getTable(level).getInt(getRow(slot, level), COUNT);
    }

    int getLink(int slot, int level, int index) {
        return getTable(level).getInt(getRow(slot, level), LINKS + index * Integer.BYTES);
    }

    void setLink(int slot, int level, int index, int neighbor) {
        getTable(level).putInt(getRow(slot, level), LINKS + index * Integer.BYTES, neighbor);
    }

    /** Copies the linked slots to {@code target}, and returns their count. */
    int getLinks(int slot, int level, int[] target) {
        return copyLinks(getTable(level), getRow(slot, level), target, 0);
    }

    /** As {@link #getLinks}, for the first {@code slotCount} {@code slots} together. */
    int getAllLinks(int[] slots, int slotCount, int level, int[] target) {
        // Summing the counts first lets the rows' cache misses overlap.
        int totalCount = 0;
        for (int i = 0; i != slotCount; i++) {
            totalCount += getLinkCount(slots[i], level);
        }
        for (int i = 0, offset = 0; offset != totalCount; i++) {
            offset += copyLinks(getTable(level), getRow(slots[i], level), target, offset);
        }
        return totalCount;
    }

    private static int copyLinks(PagedTable table, int row, int[] target, int offset) {
        int count = table.getInt(row, COUNT);
        MemorySegment.copy(
                table.getSegment(row),
                JAVA_INT_UNALIGNED,
                table.getAddress(row) + LINKS,
                target,
                offset,
                count);
        return count;
    }

    /** Returns the index of the link to {@code neighbor}, or -1. */
    int findLink(int slot, int level, int neighbor) {
        PagedTable table = getTable(level);
        int row = getRow(slot, level);
        int index = table.getInt(row, COUNT) - 1;
        while (index >= 0 && table.getInt(row, LINKS + index * Integer.BYTES) != neighbor) {
            index--;
        }
        return index;
    }

    void link(int first, int second, int level) {
        appendLink(first, level, second);
        appendLink(second, level, first);
    }

    void unlink(int first, int second, int level) {
        removeLink(first, level, second);
        removeLink(second, level, first);
    }

    /** Adds one direction of a link. */
    void appendLink(int slot, int level, int neighbor) {
        int count = Objects.checkIndex(getLinkCount(slot, level), getMaxLinkCount(level));
        setLink(slot, level, count, neighbor);
        getTable(level).putInt(getRow(slot, level), COUNT, count + 1);
    }

    private void removeLink(int slot, int level, int neighbor) {
        int last = getLinkCount(slot, level) - 1;
        replaceLink(slot, level, neighbor, getLink(slot, level, last));
        getTable(level).putInt(getRow(slot, level), COUNT, last);
    }

    private void replaceLink(int owner, int level, int oldTarget, int newTarget) {
        setLink(owner, level, findLink(owner, level, oldTarget), newTarget);
    }
}
