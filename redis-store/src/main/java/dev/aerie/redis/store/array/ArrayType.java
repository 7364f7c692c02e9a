package dev.aerie.redis.store.array;

import dev.aerie.redis.api.type.Digest;
import dev.aerie.redis.api.value.ArrayValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.keyspace.ValueType;
import dev.aerie.redis.store.keyspace.ValueView;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.ValueDecoder;

/** The array type: strings at unsigned 64-bit indexes, most of which may be empty. */
public final class ArrayType implements ValueType {
    private final SlicedArrays arrays;
    private final SlicedArrayEncoding encoding;

    public ArrayType(StoreContext context) {
        arrays = new SlicedArrays(context);
        encoding = context.register(new SlicedArrayEncoding(context, arrays));
    }

    @Override
    public boolean provides(Type<?> type) {
        return type == Type.ARRAY;
    }

    @Override
    public ValueView createView(Type<?> type, KeyHandle handle) {
        return new ArrayView(handle, arrays, encoding);
    }

    @Override
    public boolean decodes(int code, RdbFlavour flavour) {
        return code == ArrayDecoder.RDB_ARRAY && flavour == RdbFlavour.REDIS;
    }

    @Override
    public ValueDecoder createDecoder() {
        return new ArrayDecoder();
    }

    @Override
    public void digest(Value value, Digest digest) {
        var array = (ArrayValue) value;
        digest.add(array.getInsertIndex());
        for (var cursor = array.scan(0, ArrayValue.MAX_INDEX); cursor.next(); ) {
            digest.add(cursor.index()).add(cursor.element());
        }
        digest.endItem();
    }
}
