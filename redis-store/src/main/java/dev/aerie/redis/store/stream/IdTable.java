package dev.aerie.redis.store.stream;

import dev.aerie.redis.api.value.MutableStreamId;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.store.memory.Memory;

/**
 * Records of one size, sorted by the id with which each starts. Pending lists are made of these.
 *
 * <p>Ids mostly arrive in order, so the last page is filled rather than split. A page shrinks as it
 * empties, which bounds the waste without merging. A record is identified by its address, which is
 * valid until the table changes.
 *
 * <pre>
 * page: record count (4) | records
 * </pre>
 */
final class IdTable {
    static final int ID_BYTES = 16;
    static final int FIRST_RECORD = 4;
    static final long NONE = 0;

    private static final int PAGE_RECORDS = 64;
    private static final int MIN_PAGE_RECORDS = 2;

    private final Memory memory;
    private final PageDirectory pages;
    private final int recordBytes;
    private long size;

    /** The index in its page of the last record that a search has found. */
    private int recentIndex;

    IdTable(StreamAllocator blocks, int recordBytes) {
        this.memory = blocks.memory();
        this.pages = new PageDirectory(blocks);
        this.recordBytes = recordBytes;
    }

    PageDirectory pages() {
        return pages;
    }

    long size() {
        return size;
    }

    void readId(long record, MutableStreamId into) {
        into.set(memory.getLong(record), memory.getLong(record + Long.BYTES));
    }

    long find(StreamId id) {
        long record = next(id, true);
        return record != NONE && compare(id, record) == 0 ? record : NONE;
    }

    /** The first record after the id or, if it is included, at it. */
    long next(StreamId id, boolean included) {
        if (size == 0) {
            return NONE;
        }
        int page = pages.pageOf(id);
        long address = pages.address(page);
        int found = search(address, id);
        int index = found < 0 ? ~found : included ? found : found + 1;
        if (index < memory.getInt(address)) {
            return address + offsetOf(index);
        }
        return page + 1 < pages.count() ? pages.address(page + 1) + FIRST_RECORD : NONE;
    }

    long last() {
        if (size == 0) {
            return NONE;
        }
        long address = pages.address(pages.count() - 1);
        return address + offsetOf(memory.getInt(address) - 1);
    }

    /** The id's record, for writing. If it is new, all but its id is for the caller to fill. */
    long put(StreamId id) {
        if (size == 0) {
            addPage(0, id.millis(), id.sequence(), MIN_PAGE_RECORDS);
        }
        int page = pages.pageOf(id);
        int found = search(pages.address(page), id);
        if (found >= 0) {
            return pages.edit(page, 0) + offsetOf(found);
        }
        int index = ~found;
        if (memory.getInt(pages.address(page)) < PAGE_RECORDS) {
            return insert(page, index, id);
        }
        if (index == PAGE_RECORDS && page == pages.count() - 1) {
            pages.shrink(page, offsetOf(PAGE_RECORDS));
            addPage(page + 1, id.millis(), id.sequence(), PAGE_RECORDS);
        } else {
            split(page);
        }
        return put(id);
    }

    /** Removes the record of an id that is there. */
    void remove(StreamId id) {
        int page = pages.pageOf(id);
        int count = memory.getInt(pages.address(page)) - 1;
        size--;
        if (count == 0) {
            pages.remove(page);
            return;
        }
        long address = pages.edit(page, 0);
        int index = search(address, id);
        long record = address + offsetOf(index);
        memory.copy(record + recordBytes, record, (long) (count - index) * recordBytes);
        memory.putInt(address, count);
        if (offsetOf(4 * count) < pages.capacity(page)) {
            pages.shrink(page, offsetOf(2 * count));
        }
    }

    /** Fills this table, which is empty, with a copy of another. */
    void copyFrom(IdTable source) {
        pages.copyFrom(source.pages);
        size = source.size;
    }

    private long insert(int page, int index, StreamId id) {
        int count = memory.getInt(pages.address(page));
        long address = pages.edit(page, offsetOf(count + 1));
        long record = address + offsetOf(index);
        if (index < count) {
            memory.copy(record, record + recordBytes, (long) (count - index) * recordBytes);
        }
        memory.putInt(address, count + 1);
        memory.putLong(record, id.millis());
        memory.putLong(record + Long.BYTES, id.sequence());
        size++;
        return record;
    }

    private void split(int page) {
        int half = PAGE_RECORDS / 2;
        long left = pages.edit(page, 0);
        long middle = left + offsetOf(half);
        long right =
                addPage(
                        page + 1,
                        memory.getLong(middle),
                        memory.getLong(middle + Long.BYTES),
                        PAGE_RECORDS);
        memory.copy(middle, right + FIRST_RECORD, (long) half * recordBytes);
        memory.putInt(left, half);
        memory.putInt(right, half);
    }

    private long addPage(int page, long millis, long sequence, int records) {
        long address = pages.insert(page, millis, sequence, offsetOf(records));
        memory.putInt(address, 0);
        return address;
    }

    /** The id's index in a page or, if it is missing, the complement of where it belongs. */
    private int search(long address, StreamId id) {
        int low = 0;
        int high = memory.getInt(address) - 1;
        if (recentIndex <= high && compare(id, address + offsetOf(recentIndex)) == 0) {
            return recentIndex;
        }
        int probe = high; // new ids belong at the end
        while (low <= high) {
            int order = compare(id, address + offsetOf(probe));
            if (order == 0) {
                recentIndex = probe;
                return probe;
            } else if (order > 0) {
                low = probe + 1;
            } else {
                high = probe - 1;
            }
            probe = (low + high) >>> 1;
        }
        return ~low;
    }

    private int compare(StreamId id, long record) {
        return id.compareTo(memory.getLong(record), memory.getLong(record + Long.BYTES));
    }

    private int offsetOf(int index) {
        return FIRST_RECORD + index * recordBytes;
    }
}
