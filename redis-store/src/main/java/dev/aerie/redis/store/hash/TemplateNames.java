package dev.aerie.redis.store.hash;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.index.KeyHasher;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.memory.OffHeapBytes;

/**
 * A reusable view of one template's field names, with the tables that index them.
 *
 * <pre>
 * for each field: offset of its name (4) | length of its name (4)
 * for each slot of an open-addressing table: 0, or a field's index plus 1 (2)
 * </pre>
 */
final class TemplateNames {
    private static final int FIELD_BYTES = 8;

    private final Memory memory;
    private final KeyHasher hasher;
    private final OffHeapBytes window;
    private long names;
    private long fields;
    private int fieldCount;

    TemplateNames(StoreContext context) {
        memory = context.memory();
        hasher = context.hasher();
        window = new OffHeapBytes(memory);
    }

    static int getTableBytes(int fieldCount) {
        return fieldCount * FIELD_BYTES + getSlotCount(fieldCount) * Short.BYTES;
    }

    /** No hash uses a template with too many fields, so that needs no slots. */
    private static int getSlotCount(int fieldCount) {
        return fieldCount > TemplateStore.MAX_FIELDS
                ? 0
                : 2 * Integer.highestOneBit(2 * fieldCount - 1);
    }

    /** Points this view at a template. It is valid until the next compaction slice. */
    TemplateNames wrap(long namesAddress, long tableAddress, int fieldCount) {
        names = namesAddress;
        fields = tableAddress;
        this.fieldCount = fieldCount;
        return this;
    }

    /** Fills the tables of a new template, whose names are a copy of {@code source}. */
    void writeTables(StringList source) {
        int slotCount = getSlotCount(fieldCount);
        memory.fill(fields, getTableBytes(fieldCount), 0);
        for (int index = 0; index < fieldCount; index++) {
            memory.putLong(
                    fields + (long) index * FIELD_BYTES,
                    (long) source.getLength(index) << Integer.SIZE | source.getStart(index));
            if (slotCount > 0) {
                int slot = (int) hasher.compute(source.get(index));
                while (memory.getShort(getSlotAddress(slot, slotCount)) != 0) {
                    slot++;
                }
                memory.putShort(getSlotAddress(slot, slotCount), index + 1);
            }
        }
    }

    int size() {
        return fieldCount;
    }

    /** Returns the name at {@code index}, valid until the next call. */
    ByteSource get(int index) {
        long field = readField(index);
        return window.wrap(names + (int) field, (int) (field >>> Integer.SIZE));
    }

    /** Returns the index of {@code name}, or -1. */
    int find(Bytes name) {
        int slotCount = getSlotCount(fieldCount);
        for (int slot = (int) hasher.compute(name); ; slot++) {
            int index = memory.getShort(getSlotAddress(slot, slotCount)) - 1;
            if (index < 0) {
                return index;
            }
            long field = readField(index);
            if (field >>> Integer.SIZE == name.length()
                    && memory.matches(names + (int) field, name)) {
                return index;
            }
        }
    }

    /** Returns the index at which the missing {@code name} belongs. */
    int findInsertionIndex(Bytes name) {
        int index = 0;
        while (index < fieldCount && precedes(readField(index), name)) {
            index++;
        }
        return index;
    }

    private boolean precedes(long field, Bytes name) {
        int length = (int) (field >>> Integer.SIZE);
        return length != name.length()
                ? length < name.length()
                : memory.compare(names + (int) field, length, name) < 0;
    }

    private long readField(int index) {
        return memory.getLong(fields + (long) index * FIELD_BYTES);
    }

    private long getSlotAddress(int slot, int slotCount) {
        return fields
                + (long) fieldCount * FIELD_BYTES
                + (long) (slot & (slotCount - 1)) * Short.BYTES;
    }
}
