package dev.aerie.redis.store.stream;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.MutableStreamId;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.memory.OffHeapBytes;
import dev.aerie.redis.store.rdb.RdbValueOutput;

/**
 * The idempotent IDs (IIDs) of one producer: an append-only log with a hash table of its offsets,
 * in one block. Evicting the oldest record only advances the head, which makes its slot stale. A
 * full block is rebuilt from its live records, so the table needs no deletion.
 *
 * <pre>
 * block:  slots (4 each) | records
 * record: entry ID (16) | hash (4) | IID length (4, complemented once replaced) | IID
 * </pre>
 */
final class ProducerLog {
    static final long NONE = 0;

    private static final int SEQUENCE = 8;
    private static final int HASH = 16;
    private static final int LENGTH = 20;
    private static final int IID = 24;

    /** Older records are evicted above this size, so that an offset fits in a slot. */
    private static final int MAX_LIVE_BYTES = 1 << 30;

    /** The records at one moment. The {@link StreamAllocator} must be frozen while it is in use. */
    record Frozen(Bytes name, int count, long start, long end) {
        void write(Memory memory, RdbValueOutput out) {
            var iid = new OffHeapBytes(memory);
            out.writeString(name);
            out.writeLength(count);
            for (long record = start; record < end; record += getRecordBytes(memory, record)) {
                int length = memory.getInt(record + LENGTH);
                if (length >= 0) {
                    out.writeString(iid.wrap(record + IID, length));
                    out.writeLength(memory.getLong(record));
                    out.writeLength(memory.getLong(record + SEQUENCE));
                }
            }
        }
    }

    final StreamProducers owner;
    final Bytes name;

    // The ring of the ProducerSweeper.
    ProducerLog previous = this;
    ProducerLog next = this;

    private long block;
    private int capacity;
    private int generation;
    private int slotCount;
    private int usedSlotCount;
    private int head;
    private int tail;
    private int count;

    ProducerLog(StreamProducers owner, Bytes name) {
        this.owner = owner;
        this.name = name;
    }

    int getCount() {
        return count;
    }

    /** Returns the address of the record of {@code iid}, or {@link #NONE}. */
    long findRecord(Bytes iid, int hash) {
        if (count == 0) {
            return NONE;
        }
        Memory memory = owner.blocks.memory();
        for (int slot = getHomeSlot(hash); ; slot = getNextSlot(slot)) {
            int offset = memory.getInt(block + (long) slot * Integer.BYTES);
            if (offset == 0) {
                return NONE;
            }
            long record = block + offset;
            if (offset >= head
                    && memory.getInt(record + HASH) == hash
                    && memory.getInt(record + LENGTH) == iid.length()
                    && memory.matches(record + IID, iid)) {
                return record;
            }
        }
    }

    void readEntryId(long record, MutableStreamId result) {
        Memory memory = owner.blocks.memory();
        result.set(memory.getLong(record), memory.getLong(record + SEQUENCE));
    }

    /**
     * Appends {@code iid}, replacing an earlier record of it, and keeps {@code maxSize} records.
     */
    void add(Bytes iid, int hash, StreamId entryId, int maxSize) {
        removeRecord(iid, hash);
        int bytes = IID + iid.length();
        while (count >= maxSize || (count > 0 && tail - head > MAX_LIVE_BYTES - bytes)) {
            removeOldest();
        }
        if (capacity - tail < bytes || getSlotCount(usedSlotCount + 1) > slotCount) {
            rebuild(bytes);
        }
        Memory memory = owner.blocks.memory();
        long record = block + tail;
        memory.putLong(record, entryId.millis());
        memory.putLong(record + SEQUENCE, entryId.sequence());
        memory.putInt(record + HASH, hash);
        memory.putInt(record + LENGTH, iid.length());
        memory.write(record + IID, iid);
        indexLastRecord(bytes);
        count++;
    }

    /** Evicts the oldest records while their entry IDs are not after {@code cutoffMillis}. */
    void removeExpired(long cutoffMillis) {
        Memory memory = owner.blocks.memory();
        while (count > 0 && isExpired(memory.getLong(block + head), cutoffMillis)) {
            removeOldest();
        }
        if (count > 0 && tail - head < capacity / 8) {
            rebuild(0);
        }
    }

    /** {@code entryMillis} is unsigned. */
    static boolean isExpired(long entryMillis, long cutoffMillis) {
        return entryMillis >= 0 && entryMillis <= cutoffMillis;
    }

    Frozen freeze() {
        return new Frozen(name, count, block + head, block + tail);
    }

    /** Fills this empty log with the records of {@code source}. */
    void copyFrom(ProducerLog source) {
        count = source.count;
        fillNewBlock(source.block + source.head, source.block + source.tail, 0);
    }

    void relocate() {
        block = owner.blocks.relocate(block, capacity);
    }

    void free() {
        if (capacity > 0) {
            owner.blocks.free(block, capacity, generation);
        }
    }

    private void removeRecord(Bytes iid, int hash) {
        if (findRecord(iid, hash) != NONE) {
            if (owner.blocks.isShared(generation)) {
                rebuild(0);
            }
            owner.blocks.memory().putInt(findRecord(iid, hash) + LENGTH, ~iid.length());
            count--;
            skipReplaced();
        }
    }

    private void removeOldest() {
        head += getRecordBytes(owner.blocks.memory(), block + head);
        count--;
        skipReplaced();
    }

    private void skipReplaced() {
        Memory memory = owner.blocks.memory();
        while (head < tail && memory.getInt(block + head + LENGTH) < 0) {
            head += getRecordBytes(memory, block + head);
        }
    }

    private void rebuild(int extraBytes) {
        long oldBlock = block;
        int oldCapacity = capacity;
        int oldGeneration = generation;
        fillNewBlock(block + head, block + tail, extraBytes);
        if (oldCapacity > 0) {
            owner.blocks.free(oldBlock, oldCapacity, oldGeneration);
        }
    }

    /** Copies the live records from {@code start} to {@code end}, leaving a third more capacity. */
    private void fillNewBlock(long start, long end, int extraBytes) {
        Memory memory = owner.blocks.memory();
        long liveBytes = extraBytes;
        for (long record = start; record < end; record += getRecordBytes(memory, record)) {
            int length = memory.getInt(record + LENGTH);
            liveBytes += length < 0 ? 0 : IID + length;
        }
        int recordCount = count + 1;
        int spareCount = recordCount / 3;
        int newSlotCount = getSlotCount(recordCount + spareCount);
        int slotBytes = newSlotCount * Integer.BYTES;
        int newCapacity =
                (int)
                        Allocator.roundUp(
                                slotBytes + liveBytes + liveBytes / recordCount * spareCount);
        block = owner.blocks.allocate(newCapacity);
        capacity = newCapacity;
        generation = owner.blocks.generation();
        slotCount = newSlotCount;
        usedSlotCount = 0;
        head = slotBytes;
        tail = slotBytes;
        memory.fill(block, slotBytes, 0);
        for (long record = start; record < end; record += getRecordBytes(memory, record)) {
            int length = memory.getInt(record + LENGTH);
            if (length >= 0) {
                memory.copy(record, block + tail, IID + length);
                indexLastRecord(IID + length);
            }
        }
    }

    /** Enters the record at the tail into the table, and advances the tail by its {@code bytes}. */
    private void indexLastRecord(int bytes) {
        Memory memory = owner.blocks.memory();
        int slot = getHomeSlot(memory.getInt(block + tail + HASH));
        while (memory.getInt(block + (long) slot * Integer.BYTES) != 0) {
            slot = getNextSlot(slot);
        }
        memory.putInt(block + (long) slot * Integer.BYTES, tail);
        usedSlotCount++;
        tail += bytes;
    }

    private int getHomeSlot(int hash) {
        return (int) ((Integer.toUnsignedLong(hash) * slotCount) >>> Integer.SIZE);
    }

    private int getNextSlot(int slot) {
        return slot + 1 == slotCount ? 0 : slot + 1;
    }

    /** Keeps the load factor below two thirds. */
    private static int getSlotCount(int recordCount) {
        return recordCount + recordCount / 2 + 1;
    }

    private static int getRecordBytes(Memory memory, long record) {
        int length = memory.getInt(record + LENGTH);
        return IID + (length < 0 ? ~length : length);
    }
}
