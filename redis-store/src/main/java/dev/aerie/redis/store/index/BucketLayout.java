package dev.aerie.redis.store.index;

import dev.aerie.redis.store.memory.Memory;

/**
 * The layout of a bucket, which is one cache line with nine slots.
 *
 * <pre>
 * 9 tags of 7 bits (8) | 9 item addresses of 48 bits (54) | 9 expiring bits, 7 overflow bits (2)
 * </pre>
 *
 * A tag is a few bits of an item's hash, or 0 for an empty slot, and all nine are compared at once.
 * A slot is expiring if its item has an expiration time. The overflow count is the number of items
 * that probed past this bucket while it was full, so a search stops at the first bucket where it is
 * zero.
 *
 * <p>Buckets are aligned, so a bucket's address plus a slot's number identifies that slot. A set of
 * slots has the top bit of each one's tag set.
 */
final class BucketLayout {
    static final int BYTES = 64;
    static final int SLOTS = 9;
    static final int TAG_BITS = 7;

    private static final long TAG_MASK = 0x7f;
    private static final long EACH_TAG = 0x0102_0408_1020_4081L;
    private static final long TAG_LOW_BITS = 0x3f * EACH_TAG;
    private static final long TAG_TOP_BITS = 0x40 * EACH_TAG;
    private static final int ITEMS = 8;
    private static final int ITEM_BYTES = 6;
    private static final long ITEM_MASK = (1L << 48) - 1;
    private static final int STATE = 62;
    private static final int EXPIRING_MASK = (1 << SLOTS) - 1;
    private static final int MAX_OVERFLOW = 0x7f;

    private final Memory memory;

    BucketLayout(Memory memory) {
        this.memory = memory;
    }

    static long tagOf(long hash) {
        return Math.max(hash & TAG_MASK, 1);
    }

    static long bucketOf(long slot) {
        return slot & -BYTES;
    }

    /** The first of a set of slots. {@code slots &= slots - 1} removes it. */
    static long firstSlot(long bucket, long slots) {
        return bucket + ((Long.numberOfTrailingZeros(slots) * 37) >> 8); // divides by 7
    }

    long findSlotsWithTag(long bucket, long tag) {
        long differences = memory.getLong(bucket) ^ tag * EACH_TAG;
        return ~(((differences & TAG_LOW_BITS) + TAG_LOW_BITS) | differences) & TAG_TOP_BITS;
    }

    long findEmptySlots(long bucket) {
        return findSlotsWithTag(bucket, 0);
    }

    long findOccupiedSlots(long bucket) {
        return findEmptySlots(bucket) ^ TAG_TOP_BITS;
    }

    boolean isOccupied(long slot) {
        return getTag(slot) != 0;
    }

    long getTag(long slot) {
        return memory.getLong(bucketOf(slot)) >>> (slotNumber(slot) * TAG_BITS) & TAG_MASK;
    }

    /** Bit {@code n} is set if slot {@code n} holds an item with an expiration time. */
    int expiringSlots(long bucket) {
        return memory.getShort(bucket + STATE) & EXPIRING_MASK;
    }

    boolean isExpiring(long slot) {
        return (expiringSlots(bucketOf(slot)) >> slotNumber(slot) & 1) != 0;
    }

    void flipExpiring(long slot) {
        long state = bucketOf(slot) + STATE;
        memory.putShort(state, memory.getShort(state) ^ 1 << slotNumber(slot));
    }

    long item(long slot) {
        return memory.getLong(itemField(slot)) & ITEM_MASK;
    }

    void setItem(long slot, long item) {
        long field = itemField(slot);
        // A load would have to wait for the overlapping store to the previous slot.
        memory.putInt(field, (int) item);
        memory.putShort(field + Integer.BYTES, (int) (item >>> Integer.SIZE));
    }

    /** Gives an empty slot a tag, or empties a slot that has this tag. */
    void flipTag(long slot, long tag) {
        long bucket = bucketOf(slot);
        memory.putLong(bucket, memory.getLong(bucket) ^ tag << (slotNumber(slot) * TAG_BITS));
    }

    boolean hasOverflowed(long bucket) {
        return (memory.getShort(bucket + STATE) & ~EXPIRING_MASK) != 0;
    }

    /** A count that has reached its maximum stays there until the segment is rebuilt. */
    void addOverflow(long bucket, int delta) {
        int state = Short.toUnsignedInt(memory.getShort(bucket + STATE));
        if (state >> SLOTS != MAX_OVERFLOW) {
            memory.putShort(bucket + STATE, state + (delta << SLOTS));
        }
    }

    private static int slotNumber(long slot) {
        return (int) slot & (BYTES - 1);
    }

    private static long itemField(long slot) {
        return bucketOf(slot) + ITEMS + (long) slotNumber(slot) * ITEM_BYTES;
    }
}
