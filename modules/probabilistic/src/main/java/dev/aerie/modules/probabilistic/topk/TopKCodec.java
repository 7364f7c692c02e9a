package dev.aerie.modules.probabilistic.topk;

import dev.aerie.modules.probabilistic.common.Loaders;
import dev.aerie.modules.probabilistic.common.Savers;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.type.BlockCodec;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MemberLocator;
import dev.aerie.redis.api.type.MutableBlocks;
import dev.aerie.redis.api.type.RdbFieldInput;
import dev.aerie.redis.api.type.RdbSaver;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.api.value.Type;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * RedisBloom's RDB encoding of a top-k sketch: the parameters, the buckets, the heap as one string
 * of C structures, and each entry's item with a trailing zero byte.
 *
 * <pre>
 * heap entry: fingerprint (4) | item length (4) | unused pointer (8) | count (4) | padding (4)
 * </pre>
 */
final class TopKCodec implements BlockCodec, MemberLocator.Provider {
    static final Type<BlockValue> TYPE = Type.ofBlocks("TopK-TYPE", new TopKCodec());

    private static final int ENTRY_BYTES = 24;
    private static final int ITEM_LENGTH_OFFSET = 4;
    private static final int COUNT_OFFSET = 16;
    private static final int ENTRIES_PER_PIECE = 512;

    @Override
    public int encodingVersion() {
        return 0;
    }

    @Override
    public MemberLocator createMemberLocator() {
        return new TopK();
    }

    @Override
    public RdbSaver createSaver(Blocks blocks) {
        TopK sketch = new TopK().wrap(blocks);
        ItemHeap heap = sketch.getHeap();
        var buffer = new BytesBuilder();
        ByteBuffer entry = ByteBuffer.allocate(ENTRY_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        return Savers.concat(
                Savers.ofFields(out -> {
                    out.writeUnsigned(heap.size());
                    out.writeUnsigned(sketch.getWidth());
                    out.writeUnsigned(sketch.getDepth());
                    out.writeDouble(TopK.getDecay(blocks));
                }),
                sketch.getBuckets().createSaver(blocks),
                Savers.ofFields(out -> out.beginString((long) heap.size() * ENTRY_BYTES)),
                Savers.forEachIndex(
                        heap.size(),
                        (out, index) -> {
                            long stored = heap.getEntry(blocks, index);
                            int itemBlock = ItemHeap.getItemBlock(stored);
                            Bytes item = buffer.clear().append(ItemHeap.getItem(blocks, itemBlock));
                            entry.putInt(
                                            0,
                                            itemBlock == ItemHeap.NO_ITEM
                                                    ? 0
                                                    : (int) TopK.computeFingerprint(item))
                                    .putInt(ITEM_LENGTH_OFFSET, item.length())
                                    .putInt(COUNT_OFFSET, (int) ItemHeap.getCount(stored));
                            out.writeStringPiece(Bytes.of(entry.array()));
                        }),
                Savers.forEachIndex(
                        heap.size(),
                        (out, index) -> {
                            ByteSource item =
                                    ItemHeap.getItem(
                                            blocks,
                                            ItemHeap.getItemBlock(heap.getEntry(blocks, index)));
                            out.writeString(buffer.clear().append(item).append((byte) 0));
                        }));
    }

    @Override
    public Loader createLoader(int version) {
        return Loaders.afterFields(
                4,
                (in, _) -> {
                    int k = (int) Loaders.checkRange(in.readUnsigned(), 1, TopK.MAX_K, "k");
                    long width = Loaders.checkRange(in.readUnsigned(), 1, Long.MAX_VALUE, "width");
                    int depth =
                            (int) Loaders.checkRange(in.readUnsigned(), 1, TopK.MAX_DEPTH, "depth");
                    double decay = in.readDouble();
                    Loaders.check(TopK.fits(width, depth), "width");
                    Loaders.check(decay > 0 && decay <= 1, "decay");
                    var sketch = new TopK();
                    return Loaders.concat(
                            sketch.getBuckets()
                                    .createLoader((blocks, length) -> {
                                        Loaders.check(
                                                length == width * depth * Long.BYTES,
                                                "length of the buckets");
                                        sketch.initialize(blocks, k, width, depth, decay);
                                    }),
                            (entries, blocks) -> loadCounts(entries, blocks, sketch.getHeap()),
                            Loaders.concat(
                                    k,
                                    index ->
                                            Loaders.ofFields(
                                                    1,
                                                    (items, blocks) ->
                                                            loadItem(
                                                                    items.readString(),
                                                                    blocks,
                                                                    sketch.getHeap(),
                                                                    index))));
                });
    }

    private static boolean loadCounts(RdbFieldInput in, MutableBlocks blocks, ItemHeap heap) {
        return in.readStringInPieces(
                ENTRIES_PER_PIECE * ENTRY_BYTES,
                (piece, position, length) -> {
                    Loaders.check(length == (long) heap.size() * ENTRY_BYTES, "length of the heap");
                    ByteBuffer entries =
                            ByteBuffer.wrap(piece.array()).order(ByteOrder.LITTLE_ENDIAN);
                    for (int offset = 0; offset < piece.length(); offset += ENTRY_BYTES) {
                        long count =
                                Integer.toUnsignedLong(
                                        entries.getInt(piece.offset() + offset + COUNT_OFFSET));
                        int index = (int) ((position + offset) / ENTRY_BYTES);
                        if (count != 0) {
                            heap.setCount(blocks, index, count);
                        } else if (entries.getInt(piece.offset() + offset) != 0) {
                            // The fingerprint shows that the entry has an item, even if that is
                            // empty.
                            heap.setItem(
                                    blocks,
                                    index,
                                    Bytes.EMPTY,
                                    TopK.computeFingerprint(Bytes.EMPTY));
                        }
                    }
                });
    }

    /** An empty item in an entry without a count and a fingerprint stands for no item. */
    private static void loadItem(Bytes terminated, MutableBlocks blocks, ItemHeap heap, int index) {
        Loaders.check(
                !terminated.isEmpty() && terminated.byteAt(terminated.length() - 1) == 0,
                "item terminator");
        Bytes item = terminated.slice(0, terminated.length() - 1);
        if (!item.isEmpty() || heap.getEntry(blocks, index) != 0) {
            heap.setItem(blocks, index, item, TopK.computeFingerprint(item));
        }
    }
}
