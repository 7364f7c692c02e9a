package dev.aerie.redis.store.sortedset;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.store.index.KeyHasher;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.memory.OffHeapBytes;

/**
 * Reads the leaves of a {@link RankTree}. A leaf holds its members and scores inline, in one block
 * that is about as large as they need.
 *
 * <pre>
 * header (32) | 64 tags (1) | 64 record lengths (1) | prefix | scores | gap | records, in reverse
 * </pre>
 *
 * A tag is 8 bits of a member's hash, so a lookup compares about one member. A record is a member
 * without the prefix that all inline members share. The record of a longer member is external: the
 * address, hash and length of a block. If all scores are integers, each is a signed difference of 1
 * to 7 bytes from a base; otherwise each is a double.
 */
final class LeafLayout {
    static final int CAPACITY = 64;
    static final int MAX_INLINE_BYTES = 127;
    static final int NOT_FOUND = -1;

    // The header. The parent is at the same offset as in a branch.
    static final int PARENT = Branches.PARENT;
    static final int SCORE_BASE = 8;
    static final int ID = 16;
    static final int BLOCK_BYTES = 20;
    static final int RECORD_BYTES = 22;
    static final int COUNT = 24;
    static final int SCORE_BYTES = 25;
    static final int PREFIX_BYTES = 26;
    static final int MARK = 27;

    static final int TAGS = 32;
    static final int LENGTHS = TAGS + CAPACITY;
    static final int PREFIX = LENGTHS + CAPACITY;

    /** The flag of an external record, in its length byte. */
    static final int EXTERNAL = 0x80;

    static final int EXTERNAL_ADDRESS = 0;
    static final int EXTERNAL_HASH = 8;
    static final int EXTERNAL_LENGTH = 16;
    static final int EXTERNAL_RECORD_BYTES = 20;

    /** Above every integer score, and small enough that no difference overflows. */
    private static final double BEYOND_INTEGER_SCORES = 0x1p60;

    private static final long EACH_BYTE = 0x0101_0101_0101_0101L;
    private static final long LOW_BITS = 0x7f * EACH_BYTE;
    private static final long GATHER_LOW_BITS = 0x0102_0408_1020_4080L;
    private static final long EACH_SHORT = 0x0001_0001_0001_0001L;
    private static final long LENGTH_IN_EACH_SHORT = 0x7f * EACH_SHORT;

    final Memory memory;
    private final BytesBuilder assembled = new BytesBuilder();

    LeafLayout(Memory memory) {
        this.memory = memory;
    }

    int getCount(long leaf) {
        return memory.getByte(leaf + COUNT);
    }

    int getId(long leaf) {
        return memory.getInt(leaf + ID);
    }

    int getBlockBytes(long leaf) {
        return memory.getShort(leaf + BLOCK_BYTES);
    }

    int getPrefixBytes(long leaf) {
        return memory.getByte(leaf + PREFIX_BYTES);
    }

    int getScoreBytes(long leaf) {
        return memory.getByte(leaf + SCORE_BYTES);
    }

    /** A leaf counts as saved while its mark equals its index's, which each snapshot flips. */
    boolean getMark(long leaf) {
        return memory.getByte(leaf + MARK) != 0;
    }

    int getTag(long leaf, int slot) {
        return memory.getByte(leaf + TAGS + slot) & 0xff;
    }

    /** Returns the record length of {@code slot}, with the {@link #EXTERNAL} flag. */
    int getLengthByte(long leaf, int slot) {
        return memory.getByte(leaf + LENGTHS + slot) & 0xff;
    }

    int getRecordBytes(long leaf, int slot) {
        return getLengthByte(leaf, slot) & ~EXTERNAL;
    }

    long getScoresAddress(long leaf) {
        return leaf + PREFIX + getPrefixBytes(leaf);
    }

    double getScore(long leaf, int slot) {
        int scoreBytes = getScoreBytes(leaf);
        long base = memory.getLong(leaf + SCORE_BASE);
        // The word ends with the score, so that a shift extends its sign.
        long word =
                memory.getLong(
                        getScoresAddress(leaf) + (long) (slot + 1) * scoreBytes - Long.BYTES);
        return scoreBytes == Double.BYTES
                ? Double.longBitsToDouble(word)
                : (double) (base + (word >> (Long.SIZE - Byte.SIZE * scoreBytes)));
    }

    /** Returns the number of scores that are at most {@code score}. */
    int countUpTo(long leaf, double score) {
        long scores = getScoresAddress(leaf);
        int scoreBytes = getScoreBytes(leaf);
        if (scoreBytes < Double.BYTES) {
            long floor =
                    (long)
                            Math.clamp(
                                    Math.floor(score),
                                    -BEYOND_INTEGER_SCORES,
                                    BEYOND_INTEGER_SCORES);
            return countDifferencesUpTo(
                    scores, getCount(leaf), scoreBytes, floor - memory.getLong(leaf + SCORE_BASE));
        }
        int low = 0;
        for (int length = getCount(leaf); length > 0; ) {
            int half = length >>> 1;
            low +=
                    memory.getDouble(scores + (long) (low + half) * Double.BYTES) <= score
                            ? length - half
                            : 0;
            length = half;
        }
        return low;
    }

    /** A binary search without branches, which would be mispredicted at every other step. */
    private int countDifferencesUpTo(long scores, int count, int scoreBytes, long limit) {
        long firstWord = scores + scoreBytes - Long.BYTES;
        int shift = Long.SIZE - Byte.SIZE * scoreBytes;
        int low = 0;
        for (int length = count; length > 0; ) {
            int half = length >>> 1;
            long difference = memory.getLong(firstWord + (long) (low + half) * scoreBytes) >> shift;
            low += (int) ((difference - limit - 1) >> (Long.SIZE - 1)) & (length - half);
            length = half;
        }
        return low;
    }

    /** Returns the total length of the records before {@code slot}. */
    int sumRecordBytes(long leaf, int slot) {
        long sums = 0;
        int wholeBytes = slot & -Long.BYTES;
        for (int offset = 0; offset != wholeBytes; offset += Long.BYTES) {
            sums += addLengthPairs(memory.getLong(leaf + LENGTHS + offset));
        }
        long lastWord =
                memory.getLong(leaf + LENGTHS + Math.min(wholeBytes, CAPACITY - Long.BYTES));
        sums += addLengthPairs(lastWord & ((1L << (Byte.SIZE * (slot - wholeBytes))) - 1));
        return (int) ((sums * EACH_SHORT) >>> (Long.SIZE - Short.SIZE));
    }

    private static long addLengthPairs(long lengths) {
        return (lengths & LENGTH_IN_EACH_SHORT) + ((lengths >>> Byte.SIZE) & LENGTH_IN_EACH_SHORT);
    }

    long getRecordAddress(long leaf, int slot) {
        return leaf + getBlockBytes(leaf) - sumRecordBytes(leaf, slot + 1);
    }

    boolean isExternal(long leaf, int slot) {
        return getLengthByte(leaf, slot) >= EXTERNAL;
    }

    long getExternalAddress(long record) {
        return memory.getLong(record + EXTERNAL_ADDRESS);
    }

    int getExternalLength(long record) {
        return memory.getInt(record + EXTERNAL_LENGTH);
    }

    /** Copies the inline member at {@code slot} into {@code into}. */
    Bytes readInline(long leaf, int slot, BytesBuilder into) {
        int prefixBytes = getPrefixBytes(leaf);
        int recordBytes = getLengthByte(leaf, slot);
        into.clear().extend(prefixBytes + recordBytes);
        memory.read(leaf + PREFIX, into.array(), 0, prefixBytes);
        memory.read(getRecordAddress(leaf, slot), into.array(), prefixBytes, recordBytes);
        return into;
    }

    /** Returns the member at {@code slot}, as a view in {@code inline} or in {@code external}. */
    ByteSource getMember(long leaf, int slot, BytesBuilder inline, OffHeapBytes external) {
        if (!isExternal(leaf, slot)) {
            return readInline(leaf, slot, inline);
        }
        long record = getRecordAddress(leaf, slot);
        return external.wrap(getExternalAddress(record), getExternalLength(record));
    }

    /**
     * Orders the member at {@code slot} against {@code member}, as {@link Bytes#compareTo} would.
     */
    int compareMember(long leaf, int slot, Bytes member) {
        if (!isExternal(leaf, slot)) {
            return readInline(leaf, slot, assembled).compareTo(member);
        }
        long record = getRecordAddress(leaf, slot);
        return memory.compare(getExternalAddress(record), getExternalLength(record), member);
    }

    long computeHash(long leaf, int slot, KeyHasher hasher) {
        return isExternal(leaf, slot)
                ? memory.getLong(getRecordAddress(leaf, slot) + EXTERNAL_HASH)
                : hasher.compute(readInline(leaf, slot, assembled));
    }

    /** Returns a bit for each slot that has {@code tag}. */
    long findSlotsWithTag(long leaf, int tag) {
        long slots = 0;
        for (int offset = 0; offset < CAPACITY; offset += Long.BYTES) {
            long differences = memory.getLong(leaf + TAGS + offset) ^ (tag * EACH_BYTE);
            long zeroBytes = ~(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS);
            slots |= gatherTopBits(zeroBytes) << offset;
        }
        return clearUnusedSlots(leaf, slots);
    }

    /** Returns a bit for each slot that has an external record. */
    long findExternalSlots(long leaf) {
        long slots = 0;
        for (int offset = 0; offset < CAPACITY; offset += Long.BYTES) {
            slots |= gatherTopBits(memory.getLong(leaf + LENGTHS + offset) & ~LOW_BITS) << offset;
        }
        return clearUnusedSlots(leaf, slots);
    }

    /** Returns one bit for each byte of {@code word}, in which only top bits may be set. */
    private static long gatherTopBits(long word) {
        return ((word >>> 7) * GATHER_LOW_BITS) >>> (Long.SIZE - Byte.SIZE);
    }

    private long clearUnusedSlots(long leaf, long slots) {
        int count = getCount(leaf);
        return count == CAPACITY ? slots : slots & ((1L << count) - 1);
    }

    /** Returns the slot of {@code member}, whose tag is {@code tag}, or {@link #NOT_FOUND}. */
    int findSlot(long leaf, int tag, Bytes member) {
        for (long slots = findSlotsWithTag(leaf, tag); slots != 0; slots &= slots - 1) {
            int slot = Long.numberOfTrailingZeros(slots);
            if (hasMember(leaf, slot, member)) {
                return slot;
            }
        }
        return NOT_FOUND;
    }

    private boolean hasMember(long leaf, int slot, Bytes member) {
        int lengthByte = getLengthByte(leaf, slot);
        if (lengthByte >= EXTERNAL) {
            return member.length() > MAX_INLINE_BYTES && compareMember(leaf, slot, member) == 0;
        }
        int prefixBytes = getPrefixBytes(leaf);
        return member.length() == prefixBytes + lengthByte
                && memory.matches(
                        getRecordAddress(leaf, slot),
                        member.array(),
                        member.offset() + prefixBytes,
                        lengthByte)
                && memory.matches(leaf + PREFIX, member.array(), member.offset(), prefixBytes);
    }
}
