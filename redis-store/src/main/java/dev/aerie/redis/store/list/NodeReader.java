package dev.aerie.redis.store.list;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;

/**
 * Reads the nodes of one handle's list. A compressed node is decompressed into a block that lasts
 * until the handle closes, so that reading changes nothing in the list.
 */
final class NodeReader {
    private final KeyHandle handle;
    private final Memory memory;
    private final Allocator allocator;
    private final QuicklistNodes nodes;
    private final NodeCompressor compressor;
    private final Runnable closeAction = this::freeBlock;
    private long block;
    private int blockBytes;

    NodeReader(KeyHandle handle, StoreContext context, QuicklistNodes nodes) {
        this.handle = handle;
        this.memory = context.memory();
        this.allocator = context.allocator();
        this.nodes = nodes;
        this.compressor = nodes.compressor();
    }

    /** Returns the address of the listpack of {@code node}, valid until the next call or write. */
    long read(long body, int node) {
        long stored = nodes.listpackAddress(body, node);
        return compressor.isCompressed(stored)
                ? copyToBlock(compressor.decompress(stored))
                : stored;
    }

    private long copyToBlock(Bytes listpack) {
        if (listpack.length() > blockBytes) {
            handle.runBeforeClose(closeAction);
            freeBlock();
            block = allocator.allocate(listpack.length());
            blockBytes = (int) Allocator.roundUp(listpack.length());
        }
        memory.write(block, listpack);
        return block;
    }

    private void freeBlock() {
        if (blockBytes > 0) {
            allocator.free(block, blockBytes);
            blockBytes = 0;
        }
    }
}
