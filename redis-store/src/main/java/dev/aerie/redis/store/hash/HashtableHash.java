package dev.aerie.redis.store.hash;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.memory.OffHeapBytes;
import dev.aerie.redis.store.unordered.HashtableStorage;

/** A large hash, in a {@link HashFieldTable}. */
final class HashtableHash extends HashtableStorage implements PlainHashStorage {
    private final HashFieldTable fields;
    private final OffHeapBytes fieldBytes;
    private final OffHeapBytes valueBytes;

    HashtableHash(KeyHandle handle, HashType valueType) {
        super(handle, valueType.fields, valueType.context.random());
        fields = valueType.fields;
        fieldBytes = new OffHeapBytes(valueType.context.memory());
        valueBytes = new OffHeapBytes(valueType.context.memory());
    }

    @Override
    public ByteSource field(long position) {
        return fields.name(position, fieldBytes);
    }

    @Override
    public ByteSource value(long position) {
        return fields.value(position, valueBytes);
    }

    @Override
    public void add(Bytes field, Bytes value, long expirationTime) {
        fields.add(beginWrite(), field, value, expirationTime);
    }

    @Override
    public void update(long position, Bytes field, Bytes value, long expirationTime) {
        fields.update(beginWrite(), position, field, value, expirationTime);
    }
}
