package dev.aerie.redis.store.sortedset;

import static dev.aerie.redis.store.sortedset.LeafLayout.BLOCK_BYTES;
import static dev.aerie.redis.store.sortedset.LeafLayout.COUNT;
import static dev.aerie.redis.store.sortedset.LeafLayout.EXTERNAL;
import static dev.aerie.redis.store.sortedset.LeafLayout.ID;
import static dev.aerie.redis.store.sortedset.LeafLayout.LENGTHS;
import static dev.aerie.redis.store.sortedset.LeafLayout.MARK;
import static dev.aerie.redis.store.sortedset.LeafLayout.PARENT;
import static dev.aerie.redis.store.sortedset.LeafLayout.PREFIX;
import static dev.aerie.redis.store.sortedset.LeafLayout.RECORD_BYTES;
import static dev.aerie.redis.store.sortedset.LeafLayout.SCORE_BASE;
import static dev.aerie.redis.store.sortedset.LeafLayout.TAGS;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;

/**
 * Inserts and deletes the entries of one leaf. Either may move the leaf to a block of another size.
 */
final class LeafEditor {
    /** The gap of a new block, so that a leaf does not move at every change. */
    private static final int SPARE_BYTES = 48;

    private static final int MAX_GAP_BYTES = 4 * SPARE_BYTES;

    /** Up to this magnitude, every integer is a double. */
    private static final double MAX_INTEGER_SCORE = 0x1p53;

    private final Memory memory;
    private final Allocator allocator;
    private final LeafLayout leaves;
    private final LeafBuilder builder;

    LeafEditor(Allocator allocator, LeafLayout leaves, LeafBuilder builder) {
        this.memory = leaves.memory;
        this.allocator = allocator;
        this.leaves = leaves;
        this.builder = builder;
    }

    static int computeBlockBytes(int usedBytes) {
        return (int) Allocator.roundUp((long) usedBytes + SPARE_BYTES + usedBytes / 32);
    }

    /**
     * Returns the width that {@code score} needs as a difference from {@code base}, or that of a
     * double.
     */
    static int computeScoreBytes(double score, long base) {
        long integer = (long) score;
        // The bits differ for a fraction, and for -0.
        if (Double.doubleToRawLongBits((double) integer) != Double.doubleToRawLongBits(score)
                || Math.abs(score) > MAX_INTEGER_SCORE) {
            return Double.BYTES;
        }
        long difference = integer - base;
        return (Long.SIZE - Long.numberOfLeadingZeros(difference ^ difference >> (Long.SIZE - 1)))
                        / Byte.SIZE
                + 1;
    }

    static void writeScore(LeafLayout leaves, long leaf, int slot, double score) {
        Memory memory = leaves.memory;
        int scoreBytes = leaves.getScoreBytes(leaf);
        long word = leaves.getScoresAddress(leaf) + (long) (slot + 1) * scoreBytes - Long.BYTES;
        int keptBits = Long.SIZE - Byte.SIZE * scoreBytes;
        long bits =
                scoreBytes == Double.BYTES
                        ? Double.doubleToRawLongBits(score)
                        : (long) score - memory.getLong(leaf + SCORE_BASE);
        memory.putLong(word, (memory.getLong(word) & ((1L << keptBits) - 1)) | bits << keptBits);
    }

    /** Inserts {@code entry} into a leaf that is not full, and returns the leaf's address. */
    long insert(long oldLeaf, int slot, LeafEntry entry) {
        int count = leaves.getCount(oldLeaf);
        int scoreBytes = leaves.getScoreBytes(oldLeaf);
        Bytes content = entry.getContent();
        int prefixBytes = entry.isExternal() ? 0 : leaves.getPrefixBytes(oldLeaf);
        if (count == 0
                || content.length() < prefixBytes
                || !memory.matches(oldLeaf + PREFIX, content.array(), content.offset(), prefixBytes)
                || (scoreBytes < Double.BYTES
                        && computeScoreBytes(entry.getScore(), memory.getLong(oldLeaf + SCORE_BASE))
                                > scoreBytes)) {
            return replace(
                    oldLeaf,
                    builder.append(oldLeaf, 0, slot)
                            .append(entry)
                            .append(oldLeaf, slot, count)
                            .build());
        }
        int length = content.length() - prefixBytes;
        int neededBytes = getUsedBytes(oldLeaf) + scoreBytes + length;
        long leaf =
                neededBytes <= leaves.getBlockBytes(oldLeaf)
                        ? oldLeaf
                        : resize(oldLeaf, neededBytes);
        long record =
                leaf + leaves.getBlockBytes(leaf) - leaves.sumRecordBytes(leaf, slot) - length;
        shiftEntries(leaf, slot, record + length, 1, length);
        memory.write(record, content.array(), content.offset() + prefixBytes, length);
        memory.putByte(leaf + TAGS + slot, entry.getTag());
        memory.putByte(leaf + LENGTHS + slot, length | (entry.isExternal() ? EXTERNAL : 0));
        writeScore(leaves, leaf, slot, entry.getScore());
        return leaf;
    }

    /**
     * Deletes the slots from {@code from} up to {@code to}, but not their external blocks, and
     * returns the leaf's address.
     */
    long delete(long leaf, int from, int to) {
        int bytesThroughRange = leaves.sumRecordBytes(leaf, to);
        shiftEntries(
                leaf,
                to,
                leaf + leaves.getBlockBytes(leaf) - bytesThroughRange,
                from - to,
                leaves.sumRecordBytes(leaf, from) - bytesThroughRange);
        int usedBytes = getUsedBytes(leaf);
        return leaves.getBlockBytes(leaf) - usedBytes > MAX_GAP_BYTES + usedBytes / 8
                ? resize(leaf, usedBytes)
                : leaf;
    }

    /**
     * Moves the entries from {@code slot} on, whose records end at {@code recordsEnd}, by {@code
     * slotDelta} slots and {@code byteDelta} record bytes.
     */
    private void shiftEntries(long leaf, int slot, long recordsEnd, int slotDelta, int byteDelta) {
        int count = leaves.getCount(leaf);
        int recordBytes = memory.getShort(leaf + RECORD_BYTES);
        if (slot < count) {
            long scoreBytes = leaves.getScoreBytes(leaf);
            long scores = leaves.getScoresAddress(leaf) + slot * scoreBytes;
            long records = leaf + leaves.getBlockBytes(leaf) - recordBytes;
            memory.copy(leaf + TAGS + slot, leaf + TAGS + slot + slotDelta, count - slot);
            memory.copy(leaf + LENGTHS + slot, leaf + LENGTHS + slot + slotDelta, count - slot);
            memory.copy(scores, scores + slotDelta * scoreBytes, (count - slot) * scoreBytes);
            memory.copy(records, records - byteDelta, recordsEnd - records);
        }
        memory.putByte(leaf + COUNT, count + slotDelta);
        memory.putShort(leaf + RECORD_BYTES, recordBytes + byteDelta);
    }

    /**
     * Gives {@code rebuilt} the id, parent and mark of {@code leaf}, frees that, and returns {@code
     * rebuilt}.
     */
    long replace(long leaf, long rebuilt) {
        initialize(rebuilt, leaves.getId(leaf), leaves.getMark(leaf));
        memory.putLong(rebuilt + PARENT, memory.getLong(leaf + PARENT));
        allocator.free(leaf, leaves.getBlockBytes(leaf));
        return rebuilt;
    }

    void initialize(long leaf, int id, boolean mark) {
        memory.putInt(leaf + ID, id);
        setMark(leaf, mark);
    }

    void setMark(long leaf, boolean mark) {
        memory.putByte(leaf + MARK, mark ? 1 : 0);
    }

    private int getUsedBytes(long leaf) {
        return PREFIX
                + leaves.getPrefixBytes(leaf)
                + leaves.getCount(leaf) * leaves.getScoreBytes(leaf)
                + memory.getShort(leaf + RECORD_BYTES);
    }

    private long resize(long leaf, int neededBytes) {
        int oldBytes = leaves.getBlockBytes(leaf);
        int newBytes = computeBlockBytes(neededBytes);
        int recordBytes = memory.getShort(leaf + RECORD_BYTES);
        long resized = allocator.allocate(newBytes);
        memory.copy(leaf, resized, (long) getUsedBytes(leaf) - recordBytes);
        memory.copy(leaf + oldBytes - recordBytes, resized + newBytes - recordBytes, recordBytes);
        memory.putShort(resized + BLOCK_BYTES, newBytes);
        allocator.free(leaf, oldBytes);
        return resized;
    }
}
