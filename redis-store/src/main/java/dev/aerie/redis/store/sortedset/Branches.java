package dev.aerie.redis.store.sortedset;

import dev.aerie.redis.store.memory.Memory;

/**
 * The layout of a {@link RankTree}'s branches. It is in columns, so that a search reads only
 * scores.
 *
 * <pre>
 * parent (8) | count (4) | level (4) | 40 first scores (8) | 40 children (8) | 40 sizes (8)
 * </pre>
 *
 * Unused scores are NaN, which fails every comparison. So a search makes the same loads whatever
 * the count, which lets their cache misses overlap.
 */
final class Branches {
    static final int CAPACITY = 40;

    /** The offset of the parent's address in every node. It is 0 in the root. */
    static final int PARENT = 0;

    private static final int COUNT = 8;
    private static final int LEVEL = 12;
    static final int SCORES = 16;
    static final int CHILDREN = SCORES + CAPACITY * Double.BYTES;
    static final int SIZES = CHILDREN + CAPACITY * Long.BYTES;
    static final int BYTES = SIZES + CAPACITY * Long.BYTES;

    private static final int SCORES_PER_LINE = 8;

    private final Memory memory;

    Branches(Memory memory) {
        this.memory = memory;
    }

    void initialize(long branch, int level) {
        setParent(branch, 0);
        memory.putInt(branch + COUNT, 0);
        memory.putInt(branch + LEVEL, level);
        clearScores(branch, 0, CAPACITY);
    }

    long getParent(long node) {
        return memory.getLong(node + PARENT);
    }

    void setParent(long node, long parent) {
        memory.putLong(node + PARENT, parent);
    }

    int getCount(long branch) {
        return memory.getInt(branch + COUNT);
    }

    /** Returns the height above the leaves: 1 if the children are leaves. */
    int getLevel(long branch) {
        return memory.getInt(branch + LEVEL);
    }

    double getFirstScore(long branch, int slot) {
        return memory.getDouble(getCell(branch + SCORES, slot));
    }

    void setFirstScore(long branch, int slot, double score) {
        memory.putDouble(getCell(branch + SCORES, slot), score);
    }

    long getChild(long branch, int slot) {
        return memory.getLong(getCell(branch + CHILDREN, slot));
    }

    void setChild(long branch, int slot, long child) {
        memory.putLong(getCell(branch + CHILDREN, slot), child);
    }

    /** Returns the number of members under a child. */
    long getSize(long branch, int slot) {
        return memory.getLong(getCell(branch + SIZES, slot));
    }

    void setSize(long branch, int slot, long size) {
        memory.putLong(getCell(branch + SIZES, slot), size);
    }

    long sumSizes(long branch, int slotCount) {
        long sum = 0;
        for (int slot = 0; slot != slotCount; slot++) {
            sum += getSize(branch, slot);
        }
        return sum;
    }

    /**
     * Returns the slot of the child that has {@code rank}, and the rank within it, in one number.
     */
    long findRank(long branch, long rank) {
        long rest = rank;
        int slot = 0;
        for (long size; rest >= (size = getSize(branch, slot)); slot++) {
            rest -= size;
        }
        return rest << Byte.SIZE | slot;
    }

    static int getSlot(long foundRank) {
        return (int) foundRank & 0xff;
    }

    static long getRankInChild(long foundRank) {
        return foundRank >>> Byte.SIZE;
    }

    /** Returns the slot of {@code child}, whose address is compared but not read. */
    int findChild(long branch, long child) {
        int slot = 0;
        while (getChild(branch, slot) != child) {
            slot++;
        }
        return slot;
    }

    /**
     * Returns the number of first scores that are at most {@code score}: by cache lines, then
     * within one.
     */
    int countUpTo(long branch, double score) {
        int first = 0;
        for (int slot = SCORES_PER_LINE; slot < CAPACITY; slot += SCORES_PER_LINE) {
            first += getFirstScore(branch, slot - 1) <= score ? SCORES_PER_LINE : 0;
        }
        int count = first;
        for (int i = 0; i < SCORES_PER_LINE; i++) {
            count += getFirstScore(branch, first + i) <= score ? 1 : 0;
        }
        return count;
    }

    /** Inserts {@code child} into a branch that is not full. */
    void insert(long branch, int slot, long child, double firstScore, long size) {
        int count = getCount(branch);
        copyCells(branch, slot, branch, slot + 1, count - slot);
        memory.putInt(branch + COUNT, count + 1);
        setChild(branch, slot, child);
        setFirstScore(branch, slot, firstScore);
        setSize(branch, slot, size);
        setParent(child, branch);
    }

    void delete(long branch, int slot, int width) {
        int remaining = getCount(branch) - width;
        copyCells(branch, slot + width, branch, slot, remaining - slot);
        clearScores(branch, remaining, remaining + width);
        memory.putInt(branch + COUNT, remaining);
    }

    /**
     * Moves the children of {@code source} from slot {@code from} on to the end of {@code target}.
     */
    void moveTail(long source, int from, long target) {
        int width = getCount(source) - from;
        int targetCount = getCount(target);
        copyCells(source, from, target, targetCount, width);
        memory.putInt(target + COUNT, targetCount + width);
        delete(source, from, width);
        adoptChildren(target, targetCount);
    }

    /** Makes {@code branch} the parent of its children from slot {@code from} on. */
    void adoptChildren(long branch, int from) {
        for (int slot = from; slot < getCount(branch); slot++) {
            setParent(getChild(branch, slot), branch);
        }
    }

    private void copyCells(long source, int from, long target, int to, int width) {
        for (int column = SCORES; column < BYTES; column += CAPACITY * Long.BYTES) {
            memory.copy(
                    getCell(source + column, from),
                    getCell(target + column, to),
                    (long) width * Long.BYTES);
        }
    }

    private void clearScores(long branch, int from, int to) {
        for (int slot = from; slot != to; slot++) {
            setFirstScore(branch, slot, Double.NaN);
        }
    }

    private static long getCell(long column, int slot) {
        return column + (long) slot * Long.BYTES;
    }
}
