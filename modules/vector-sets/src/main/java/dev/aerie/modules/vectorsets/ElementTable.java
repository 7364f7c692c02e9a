package dev.aerie.modules.vectorsets;

import dev.aerie.modules.hnsw.memory.PagePool;
import dev.aerie.modules.hnsw.memory.PagedTable;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;

/**
 * The names, attributes and magnitudes of a set's elements, by id. The rows also form a treap that
 * is ordered by name, with a seeded hash of the id as the priority.
 *
 * <pre>
 * row: left id (4) | right id (4) | magnitude (4) | attributes' length and cell (8) |
 *      name's length and further cell (8) | start of the name (36)
 * </pre>
 *
 * A free row links to the next one through its left id.
 */
final class ElementTable {
    static final int NO_ID = -1;

    private static final int LEFT = 0;
    private static final int RIGHT = 4;
    private static final int MAGNITUDE = 8;
    private static final int ATTRIBUTES_LENGTH = 12;
    private static final int ATTRIBUTES_CELL = 16;
    private static final int NAME_LENGTH = 20;
    private static final int NAME_CELL = 24;
    private static final int NAME = 28;
    private static final int INLINE_NAME_BYTES = 36;
    private static final int PAGE_BYTES = 16 * 1024;

    private final PagedTable rows;
    private final StringPool strings;
    private final long seed;
    private final BytesBuilder comparisonBuffer = new BytesBuilder();
    private int rootId = NO_ID;
    private int firstFreeId = NO_ID;
    private int rowCount;
    private int attributesCount;
    private long attributesBytes;
    private long changeCount;

    ElementTable(PagePool pool) {
        this(
                pool.createTable(NAME + INLINE_NAME_BYTES, PAGE_BYTES),
                new StringPool(pool),
                ThreadLocalRandom.current().nextLong());
    }

    private ElementTable(PagedTable rows, StringPool strings, long seed) {
        this.rows = rows;
        this.strings = strings;
        this.seed = seed;
    }

    /** Returns an equal table on the tables that {@code mapper} returns for this one's. */
    ElementTable mapTables(UnaryOperator<PagedTable> mapper) {
        var table = new ElementTable(mapper.apply(rows), strings.mapTable(mapper), seed);
        table.rootId = rootId;
        table.firstFreeId = firstFreeId;
        table.rowCount = rowCount;
        table.attributesCount = attributesCount;
        table.attributesBytes = attributesBytes;
        return table;
    }

    /** Returns the id of {@code name}, or {@link #NO_ID}. */
    int find(Bytes name) {
        int id = rootId;
        for (int order; id != NO_ID && (order = compareName(name, id)) != 0; ) {
            id = rows.getInt(id, order < 0 ? LEFT : RIGHT);
        }
        return id;
    }

    /** Adds the new {@code name} without attributes, and returns its id. */
    int add(Bytes name) {
        int id = firstFreeId;
        if (id == NO_ID) {
            rows.ensureCapacity(Math.incrementExact(rowCount));
            id = rowCount++;
        } else {
            firstFreeId = rows.getInt(id, LEFT);
        }
        rows.putInt(id, LEFT, NO_ID);
        rows.putInt(id, RIGHT, NO_ID);
        rows.putInt(id, NAME_LENGTH, name.length());
        rows.putInt(id, NAME_CELL, strings.add(name, INLINE_NAME_BYTES));
        rows.putBytes(
                id, NAME, name.array(), name.offset(), Math.min(name.length(), INLINE_NAME_BYTES));
        rootId = insertNode(rootId, id, name);
        return id;
    }

    void remove(int id) {
        rootId = removeNode(rootId, id, readName(id, new BytesBuilder()));
        setAttributes(id, Bytes.EMPTY);
        strings.remove(rows.getInt(id, NAME_CELL));
        rows.putInt(id, LEFT, firstFreeId);
        firstFreeId = id;
    }

    /** Returns the new root of the subtree at {@code root}. */
    private int insertNode(int root, int id, Bytes name) {
        if (root == NO_ID) {
            return id;
        }
        int side = compareName(name, root) < 0 ? LEFT : RIGHT;
        int child = insertNode(rows.getInt(root, side), id, name);
        if (getPriority(child) <= getPriority(root)) {
            return setChild(root, side, child);
        }
        int otherSide = LEFT + RIGHT - side;
        return setChild(child, otherSide, setChild(root, side, rows.getInt(child, otherSide)));
    }

    private int removeNode(int root, int id, Bytes name) {
        if (root == id) {
            return mergeSubtrees(rows.getInt(id, LEFT), rows.getInt(id, RIGHT));
        }
        int side = compareName(name, root) < 0 ? LEFT : RIGHT;
        return setChild(root, side, removeNode(rows.getInt(root, side), id, name));
    }

    private int mergeSubtrees(int lower, int upper) {
        if (lower == NO_ID || upper == NO_ID) {
            return lower == NO_ID ? upper : lower;
        }
        return getPriority(lower) > getPriority(upper)
                ? setChild(lower, RIGHT, mergeSubtrees(rows.getInt(lower, RIGHT), upper))
                : setChild(upper, LEFT, mergeSubtrees(lower, rows.getInt(upper, LEFT)));
    }

    /** Returns {@code parent}. It skips a write without effect, which could copy a page. */
    private int setChild(int parent, int side, int child) {
        if (rows.getInt(parent, side) != child) {
            rows.putInt(parent, side, child);
        }
        return parent;
    }

    private long getPriority(int id) {
        return new SplittableRandom(seed + id).nextLong();
    }

    private int compareName(Bytes name, int id) {
        return name.compareTo(readNamePrefix(id, name.length() + 1, comparisonBuffer));
    }

    /**
     * Passes ids in order of name, from {@code start} on, for as long as {@code visitor} returns
     * true.
     */
    void visitFrom(Bytes start, boolean includesStart, IntPredicate visitor) {
        var _ = visitSubtree(rootId, start, includesStart ? 1 : 0, visitor);
    }

    private boolean visitSubtree(int id, Bytes start, int orderLimit, IntPredicate visitor) {
        if (id == NO_ID) {
            return true;
        }
        boolean isBeforeStart = compareName(start, id) >= orderLimit;
        return (isBeforeStart
                        || (visitSubtree(rows.getInt(id, LEFT), start, orderLimit, visitor)
                                && visitor.test(id)))
                && visitSubtree(rows.getInt(id, RIGHT), start, orderLimit, visitor);
    }

    Bytes readName(int id, BytesBuilder target) {
        return readNamePrefix(id, Integer.MAX_VALUE, target);
    }

    private Bytes readNamePrefix(int id, int maxLength, BytesBuilder target) {
        int length = Math.min(rows.getInt(id, NAME_LENGTH), maxLength);
        int inlineLength = Math.min(length, INLINE_NAME_BYTES);
        int offset = target.clear().extend(inlineLength);
        rows.getBytes(id, NAME, target.array(), offset, inlineLength);
        if (length > inlineLength) {
            strings.read(rows.getInt(id, NAME_CELL), length - inlineLength, target);
        }
        return target;
    }

    /** Returns the attributes of {@code id}, which are empty if it has none. */
    Bytes readAttributes(int id, BytesBuilder target) {
        strings.read(
                rows.getInt(id, ATTRIBUTES_CELL),
                rows.getInt(id, ATTRIBUTES_LENGTH),
                target.clear());
        return target;
    }

    void setAttributes(int id, Bytes attributes) {
        int oldLength = rows.getInt(id, ATTRIBUTES_LENGTH);
        if (oldLength > 0) {
            strings.remove(rows.getInt(id, ATTRIBUTES_CELL));
        }
        rows.putInt(id, ATTRIBUTES_CELL, strings.add(attributes, 0));
        rows.putInt(id, ATTRIBUTES_LENGTH, attributes.length());
        attributesCount += Integer.signum(attributes.length()) - Integer.signum(oldLength);
        attributesBytes += attributes.length() - oldLength;
        changeCount++;
    }

    /**
     * Returns a number that grows with each removal, and each change of attributes or magnitude.
     */
    long getChangeCount() {
        return changeCount;
    }

    /** Returns how many elements have attributes. */
    int getAttributesCount() {
        return attributesCount;
    }

    long getAttributesBytes() {
        return attributesBytes;
    }

    /** Returns the Euclidean norm that the vector of {@code id} had before it was normalized. */
    float getMagnitude(int id) {
        return Float.intBitsToFloat(rows.getInt(id, MAGNITUDE));
    }

    void setMagnitude(int id, float magnitude) {
        rows.putInt(id, MAGNITUDE, Float.floatToRawIntBits(magnitude));
        changeCount++;
    }
}
