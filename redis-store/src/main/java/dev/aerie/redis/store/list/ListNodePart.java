package dev.aerie.redis.store.list;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.store.listpack.ListpackReader;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.memory.OffHeapBytes;
import dev.aerie.redis.store.rdb.RdbValueOutput;
import dev.aerie.redis.store.snapshot.CommandOutput;
import dev.aerie.redis.store.snapshot.ValuePart;

/** One listpack of a list, as a part of its saved value. */
final class ListNodePart implements ValuePart {
    private final Listpacks listpacks;
    private final NodeCompressor compressor;
    private final OffHeapBytes window;
    private long node;

    ListNodePart(Memory memory) {
        listpacks = new Listpacks(memory);
        compressor = new NodeCompressor(memory);
        window = new OffHeapBytes(memory);
    }

    /** Returns the part that precedes {@code nodeCount} nodes. */
    static ValuePart createHeader(int nodeCount) {
        return ValuePart.of(
                out -> {
                    out.writeHeader(ListDecoder.RDB_QUICKLIST_2);
                    out.writeLength(nodeCount);
                },
                _ -> {});
    }

    /** Returns the node at {@code address} as a part, valid until the next call. */
    ValuePart wrap(long address) {
        node = address;
        return this;
    }

    @Override
    public void writeRdb(RdbValueOutput out) {
        out.writeLength(ListDecoder.PACKED_NODE);
        if (compressor.isCompressed(node)) {
            out.writeCompressedString(compressor.getLzf(node, window), listpacks.bytes(node));
        } else {
            out.writeString(window.wrap(node, listpacks.bytes(node)));
        }
    }

    @Override
    public void writeCommands(CommandOutput out) {
        ByteSource listpack =
                compressor.isCompressed(node)
                        ? compressor.decompress(node)
                        : window.wrap(node, listpacks.bytes(node));
        new ListpackReader().writeItems(listpack, "RPUSH", 1, out);
    }
}
