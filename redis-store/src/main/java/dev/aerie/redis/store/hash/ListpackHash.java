package dev.aerie.redis.store.hash;

import static dev.aerie.redis.store.listpack.Listpacks.FIRST;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.memory.OffHeapBytes;
import dev.aerie.redis.store.unordered.ListpackStorage;

/** A small hash: a listpack whose rows are a field and its value. */
final class ListpackHash extends ListpackStorage implements PlainHashStorage {
    static final int COLUMNS = 2;

    private final OffHeapBytes fieldBytes;
    private final OffHeapBytes valueBytes;
    private final BytesBuilder fieldText = new BytesBuilder();
    private final BytesBuilder valueText = new BytesBuilder();

    ListpackHash(KeyHandle handle, HashType valueType) {
        super(handle, valueType.context.memory(), valueType.listpackExEncoding, COLUMNS);
        fieldBytes = new OffHeapBytes(valueType.context.memory());
        valueBytes = new OffHeapBytes(valueType.context.memory());
    }

    @Override
    public long find(Bytes field) {
        // Constant strides let the compiler unroll the step from one field to the next.
        return hasExpirationColumn()
                ? findExpiringRow(field, COLUMNS + 1)
                : listpacks.find(handle.address(), FIRST, field, COLUMNS);
    }

    @Override
    public ByteSource field(long position) {
        return listpacks.view(handle.address(), (int) position, fieldBytes, fieldText);
    }

    @Override
    public ByteSource value(long position) {
        return listpacks.view(handle.address(), valueOffset(position), valueBytes, valueText);
    }

    private int valueOffset(long position) {
        return listpacks.next(handle.address(), (int) position);
    }

    @Override
    public void add(Bytes field, Bytes value, long expirationTime) {
        long gap = insertRow(Listpacks.bytesOf(field) + Listpacks.bytesOf(value), expirationTime);
        listpacks.put(listpacks.put(gap, field), value);
    }

    @Override
    public void update(long position, Bytes field, Bytes value, long expirationTime) {
        listpacks.replace(handle, valueOffset(position), value);
        if (expirationTime != expirationTime(position)) {
            setExpirationTime(position, field, expirationTime);
            handle.countLastWriteAs(0);
        }
    }
}
