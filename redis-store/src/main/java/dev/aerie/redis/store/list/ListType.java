package dev.aerie.redis.store.list;

import dev.aerie.redis.api.type.Digest;
import dev.aerie.redis.api.value.ListValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.keyspace.ValueType;
import dev.aerie.redis.store.keyspace.ValueView;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.ValueDecoder;

/** A list is one listpack in its record, or a sequence of listpacks once it outgrows one. */
public final class ListType implements ValueType {
    private final StoreContext context;
    private final ListpackSizeLimit limit;
    private final ListpackListEncoding packed;
    private final QuicklistEncoding large;

    public ListType(StoreContext context) {
        this.context = context;
        context.statistics().addCollectionType(Type.LIST, "lists");
        limit = new ListpackSizeLimit(context.settings());
        packed = context.register(new ListpackListEncoding(context.memory()));
        large = context.register(new QuicklistEncoding(context, limit));
    }

    /**
     * Limits the nodes of large lists to this size, whatever the setting says. Zero lifts the
     * limit.
     */
    public void capNodeBytes(int bytes) {
        limit.cap(bytes);
    }

    @Override
    public boolean provides(Type<?> type) {
        return type == Type.LIST;
    }

    @Override
    public ValueView createView(Type<?> type, KeyHandle handle) {
        return new ListView(handle, context, limit, packed, large);
    }

    @Override
    public boolean decodes(int code, RdbFlavour flavour) {
        return ListDecoder.decodes(code);
    }

    @Override
    public ValueDecoder createDecoder() {
        return new ListDecoder();
    }

    @Override
    public void digest(Value value, Digest digest) {
        var list = (ListValue) value;
        for (var cursor = list.range(0, list.size()); cursor.next(); ) {
            digest.add(cursor.element());
        }
        digest.endItem();
    }
}
