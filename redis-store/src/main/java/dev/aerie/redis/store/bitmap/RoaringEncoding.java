package dev.aerie.redis.store.bitmap;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.chunk.ChunkedEncoding;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbVersions;
import dev.aerie.redis.store.snapshot.ValueSink;
import dev.aerie.redis.store.snapshot.ValueSnapshot;
import org.jspecify.annotations.Nullable;

/** The encoding of compressed bitmaps: copies, frees, compacts and saves {@link RoaringBitmaps}. */
final class RoaringEncoding extends ChunkedEncoding {
    private final StoreContext context;
    private final RoaringBitmaps bitmaps;

    RoaringEncoding(StoreContext context, RoaringBitmaps bitmaps) {
        super(context, bitmaps.trees, Type.BITMAP, "bitmap-roaring", RoaringBitmaps.BODY_BYTES);
        this.context = context;
        this.bitmaps = bitmaps;
    }

    @Override
    protected int getRdbVersion(RdbFlavour flavour, boolean hasMemberExpiration) {
        return RdbVersions.COMPRESSED_BITMAP;
    }

    @Override
    protected long getSize(long body) {
        return bitmaps.getByteLength(body);
    }

    @Override
    protected boolean isEmpty(long body) {
        return false;
    }

    /**
     * Returns the byte of a bitset, or the position where an evenly filled array has the offset.
     */
    @Override
    public long getMemberAddress(long body, Bytes member) {
        long offset = Longs.parse(member);
        long container = bitmaps.findContainer(body, offset >>> RoaringBitmaps.POSITION_BITS);
        long bytes =
                Containers.getKind(container) == Containers.RUNS
                        ? 0
                        : bitmaps.containers.getBytes(container);
        return Containers.getBlock(container)
                + (((char) offset * bytes) >>> RoaringBitmaps.POSITION_BITS);
    }

    @Override
    protected long copyChunk(long targetBody, long container) {
        return bitmaps.containers.copy(targetBody, container);
    }

    @Override
    protected int freeChunk(long body, long container) {
        bitmaps.containers.free(body, container);
        return 1;
    }

    @Override
    protected int relocateChunk(long entry) {
        bitmaps.trees.setValue(entry, bitmaps.containers.relocate(bitmaps.trees.getValue(entry)));
        return 1;
    }

    @Override
    protected void write(long body, ValueSink sink) {
        new PortableWriter(
                        bitmaps, new FrozenContainers(bitmaps, body), bitmaps.getByteLength(body))
                .writeAll(sink);
    }

    @Override
    protected @Nullable ValueSnapshot freeze(long body) {
        if (getMemoryUsage(body) <= SLICE_BYTES) {
            return null;
        }
        var frozen = new FrozenContainers(bitmaps, body);
        frozen.attach();
        var writer = new PortableWriter(bitmaps, frozen, bitmaps.getByteLength(body));
        return sink -> {
            boolean isLastSlice = true;
            try {
                isLastSlice = writer.writeSlice(sink);
                return isLastSlice;
            } finally {
                if (isLastSlice) {
                    frozen.detach(context.lazyFreeQueue());
                }
            }
        };
    }
}
