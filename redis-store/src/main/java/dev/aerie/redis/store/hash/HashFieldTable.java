package dev.aerie.redis.store.hash;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.keyspace.MemberTable;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.memory.OffHeapBytes;

/**
 * The fields of large hashes. The value shares its field's block, so reading it costs no further
 * cache miss, and a short pair costs two bytes more than its text.
 *
 * <pre>
 * payload: length (1) | length (4, if the first byte is 255) | value
 * </pre>
 */
final class HashFieldTable extends MemberTable {
    private static final int LONG_VALUE = 0xff;

    HashFieldTable(StoreContext context) {
        super(context);
    }

    ByteSource name(long item, OffHeapBytes offHeapBytes) {
        return offHeapBytes.wrap(keyAddress(item), keyLength(item));
    }

    ByteSource value(long item, OffHeapBytes offHeapBytes) {
        long payload = payload(item);
        int length = valueLength(payload);
        return offHeapBytes.wrap(payload + lengthBytes(length), length);
    }

    void add(long root, Bytes field, Bytes value, long expirationTime) {
        writeValue(add(root, hash(field), field, expirationTime, payloadBytesOf(value)), value);
    }

    void update(long root, long item, Bytes field, Bytes value, long expirationTime) {
        writeValue(
                reshape(root, hash(field), field, item, expirationTime, payloadBytesOf(value)),
                value);
    }

    private void writeValue(long item, Bytes value) {
        long payload = payload(item);
        memory.putByte(payload, Math.min(value.length(), LONG_VALUE));
        if (value.length() >= LONG_VALUE) {
            memory.putInt(payload + 1, value.length());
        }
        memory.write(payload + lengthBytes(value.length()), value);
    }

    @Override
    protected int payloadBytes(long payload) {
        int length = valueLength(payload);
        return lengthBytes(length) + length;
    }

    private int valueLength(long payload) {
        int length = Byte.toUnsignedInt(memory.getByte(payload));
        return length < LONG_VALUE ? length : memory.getInt(payload + 1);
    }

    private static int payloadBytesOf(Bytes value) {
        return lengthBytes(value.length()) + value.length();
    }

    private static int lengthBytes(int valueLength) {
        return valueLength < LONG_VALUE ? 1 : 1 + Integer.BYTES;
    }
}
