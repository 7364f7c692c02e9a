package dev.aerie.redis.store.bitmap;

import dev.aerie.redis.api.type.Digest;
import dev.aerie.redis.api.value.BitSequence;
import dev.aerie.redis.api.value.BitmapChunk;
import dev.aerie.redis.api.value.BitmapValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.keyspace.ValueType;
import dev.aerie.redis.store.keyspace.ValueView;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.ValueDecoder;

/** The compressed bitmap type, which {@code bitmap-default-roaring} uses instead of strings. */
public final class BitmapType implements ValueType {
    private final RoaringBitmaps bitmaps;
    private final RoaringEncoding encoding;

    public BitmapType(StoreContext context) {
        bitmaps = new RoaringBitmaps(context);
        encoding = context.register(new RoaringEncoding(context, bitmaps));
        context.statistics().addByteType(Type.BITMAP, "bitmaps");
    }

    @Override
    public boolean provides(Type<?> type) {
        return type == Type.BITMAP;
    }

    @Override
    public ValueView createView(Type<?> type, KeyHandle handle) {
        return new BitmapView(handle, bitmaps, encoding);
    }

    @Override
    public boolean decodes(int code, RdbFlavour flavour) {
        return code == PortableFormat.RDB_BITMAP && flavour == RdbFlavour.REDIS;
    }

    @Override
    public ValueDecoder createDecoder() {
        return new BitmapDecoder();
    }

    /** Adds each chunk's transitions if they are few, and else its bytes. */
    @Override
    public void digest(Value value, Digest digest) {
        var bitmap = (BitmapValue) value;
        var chunk = new BitmapChunk();
        var transitions = new char[Long.SIZE];
        digest.add(bitmap.getByteLength());
        for (long index = bitmap.findChunk(0);
                index != BitSequence.NO_CHUNK;
                index = bitmap.findChunk(index + 1)) {
            bitmap.readChunk(index, chunk);
            int count = chunk.countTransitions(transitions.length);
            digest.add(index).add(count);
            if (count > transitions.length) {
                digest.addRaw(chunk.getContent(BitmapChunk.BYTES));
            } else {
                for (int i = 0, end = chunk.copyTransitions(transitions); i < end; i++) {
                    digest.add(transitions[i]);
                }
            }
        }
        digest.endItem();
    }
}
