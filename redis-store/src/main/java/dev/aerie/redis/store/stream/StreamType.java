package dev.aerie.redis.store.stream;

import dev.aerie.redis.api.type.Digest;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.api.value.StreamValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.keyspace.ValueType;
import dev.aerie.redis.store.keyspace.ValueView;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.ValueDecoder;

/** Streams, which have one layout at any size. */
public final class StreamType implements ValueType {
    private final StoreContext context;
    private final StreamTable streams;
    private final StreamData emptyStream;
    private final StreamNodeEditor editor;

    public StreamType(StoreContext context) {
        this.context = context;
        context.statistics().addCollectionType(Type.STREAM, "streams");
        streams = new StreamTable(context);
        emptyStream = new StreamData(context);
        editor = new StreamNodeEditor(context, emptyStream);
    }

    @Override
    public boolean provides(Type<?> type) {
        return type == Type.STREAM;
    }

    @Override
    public ValueView createView(Type<?> type, KeyHandle handle) {
        return new StreamView(handle, context, streams, editor, emptyStream);
    }

    @Override
    public boolean decodes(int code, RdbFlavour flavour) {
        return StreamDecoder.decodes(code, flavour);
    }

    @Override
    public ValueDecoder createDecoder() {
        return new StreamDecoder();
    }

    @Override
    public boolean runLocalExpirySlice() {
        return streams.runExpirySlice();
    }

    @Override
    public void digest(Value value, Digest digest) {
        for (var cursor = ((StreamValue) value).range(StreamId.MIN, StreamId.MAX);
                cursor.next(); ) {
            digest.add(cursor.id().millis()).add(cursor.id().sequence());
            for (int i = 2 * cursor.fieldCount(); i > 0; i--) {
                digest.add(cursor.nextText());
            }
            digest.endItem();
        }
    }
}
