package dev.aerie.modules.search.storage;

/**
 * A list of longs for each id. A single value is stored in the column itself, and more in a block.
 * Values must be at least {@code Long.MIN_VALUE + 2^47}, since lower ones encode addresses.
 */
public final class MultiValueColumn {
    private static final int ADDRESS_BITS = 47;

    private final BlockHeap heap;
    private final LongColumn cells;
    private int multiValueCount;

    public MultiValueColumn(BlockHeap heap) {
        this.heap = heap;
        cells = new LongColumn(heap.getMemory());
    }

    /** Returns whether any id has more than one value. */
    public boolean hasMultipleValues() {
        return multiValueCount > 0;
    }

    public int getCount(int id) {
        long cell = cells.get(id);
        if (isInline(cell)) {
            return 1;
        }
        return cell == 0 ? 0 : BlockHeap.getInt(heap.getArray(cell), BlockHeap.getOffset(cell));
    }

    public long get(int id, int index) {
        long cell = cells.get(id);
        return isInline(cell)
                ? cell ^ Long.MIN_VALUE
                : BlockHeap.getLong(
                        heap.getArray(cell), BlockHeap.getOffset(cell) + (index + 1) * Long.BYTES);
    }

    /** Returns whether {@code id} has a value from {@code min} to {@code max}. */
    public boolean hasValueBetween(int id, long min, long max) {
        long cell = cells.get(id);
        if (isInline(cell)) {
            return (cell ^ Long.MIN_VALUE) >= min && (cell ^ Long.MIN_VALUE) <= max;
        }
        for (int i = getCount(id) - 1; i >= 0; i--) {
            if (get(id, i) >= min && get(id, i) <= max) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether the list of {@code id} equals {@code values}. */
    public boolean hasValues(int id, LongList values) {
        boolean isEqual = getCount(id) == values.size();
        for (int i = 0; isEqual && i < values.size(); i++) {
            isEqual = get(id, i) == values.get(i);
        }
        return isEqual;
    }

    public void set(int id, LongList values) {
        long previous = cells.get(id);
        if (previous != 0 && !isInline(previous)) {
            heap.free(previous);
            multiValueCount--;
        }
        if (values.size() < 2) {
            cells.set(id, values.size() == 0 ? 0 : values.get(0) ^ Long.MIN_VALUE);
            return;
        }
        long address = heap.allocate((values.size() + 1) * Long.BYTES);
        byte[] array = heap.getArray(address);
        int offset = BlockHeap.getOffset(address);
        BlockHeap.setInt(array, offset, values.size());
        for (int i = 0; i < values.size(); i++) {
            BlockHeap.setLong(array, offset + (i + 1) * Long.BYTES, values.get(i));
        }
        cells.set(id, address);
        multiValueCount++;
    }

    private static boolean isInline(long cell) {
        return cell >>> ADDRESS_BITS != 0;
    }
}
