package dev.aerie.redis.store.list;

import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.keyspace.IndirectEncoding;
import dev.aerie.redis.store.keyspace.LazyFreeQueue;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.snapshot.PartRange;
import dev.aerie.redis.store.snapshot.ValueSink;
import dev.aerie.redis.store.snapshot.ValueSnapshot;
import org.jspecify.annotations.Nullable;

/** The quicklist encoding: copies, frees, compacts and saves lists of several nodes. */
final class QuicklistEncoding extends IndirectEncoding {
    private static final int SLICE_BYTES = NodeCompressor.MAX_NODE_BYTES;
    private static final int SLICE_NODES = 32;

    private final StoreContext context;
    private final LazyFreeQueue lazyFreeQueue;
    private final Listpacks listpacks;
    private final ListNodePart nodePart;
    private final NodeDirectory directory;
    private final QuicklistNodes nodes;
    private final CompressionPolicy compression;

    QuicklistEncoding(StoreContext context, ListpackSizeLimit limit) {
        super(Type.LIST, "quicklist");
        this.context = context;
        lazyFreeQueue = context.lazyFreeQueue();
        listpacks = new Listpacks(context.memory());
        nodePart = new ListNodePart(context.memory());
        directory = new NodeDirectory(context.memory(), context.allocator());
        nodes = new QuicklistNodes(context, directory, limit);
        compression = new CompressionPolicy(context.settings(), directory, nodes);
    }

    CompressionPolicy compression() {
        return compression;
    }

    NodeDirectory directory() {
        return directory;
    }

    QuicklistNodes nodes() {
        return nodes;
    }

    /** Removes the nodes from {@code from} up to {@code to}. Many are freed in slices. */
    void removeNodes(long body, int from, int to) {
        long elements = directory.startIndex(body, to) - directory.startIndex(body, from);
        if (to - from > SLICE_NODES) {
            long removed = directory.duplicate(body, from, to);
            nodes.transferNodes(body, removed);
            lazyFreeQueue.free(() -> freeSlice(removed));
        } else {
            for (int node = from; node < to; node++) {
                nodes.release(body, node);
            }
        }
        directory.remove(body, from, to, elements);
    }

    @Override
    protected long getSize(long body) {
        return directory.size(body);
    }

    @Override
    protected boolean isEmpty(long body) {
        return directory.size(body) == 0;
    }

    @Override
    protected long getMemoryUsage(long body) {
        return directory.bytes(body);
    }

    @Override
    protected long copy(long body) {
        context.budget().reserve(getMemoryUsage(body));
        long copy = directory.duplicate(body, 0, directory.nodeCount(body));
        int node = 0;
        try {
            for (; node < directory.nodeCount(copy); node++) {
                nodes.copyNode(copy, node);
            }
        } catch (OutOfMemoryError e) {
            while (node > 0) {
                nodes.release(copy, --node);
            }
            directory.free(copy);
            throw e;
        }
        return copy;
    }

    @Override
    protected boolean freeSlice(long body) {
        int count = directory.nodeCount(body);
        int kept = Math.max(count - SLICE_NODES, 0);
        removeNodes(body, kept, count);
        if (kept == 0) {
            directory.free(body);
        }
        return kept == 0;
    }

    @Override
    protected long relocateBody(long body) {
        return directory.relocate(body);
    }

    @Override
    protected long relocateSlice(long body, long cursor) {
        long end = Math.min(cursor + SLICE_NODES, directory.nodeCount(body));
        for (long node = cursor; node < end; node++) {
            nodes.relocate(body, (int) node);
        }
        return end == directory.nodeCount(body) ? 0 : end;
    }

    @Override
    protected void write(long body, ValueSink sink) {
        sink.write(ListNodePart.createHeader(directory.nodeCount(body)));
        for (int node = 0; node < directory.nodeCount(body); node++) {
            sink.write(nodePart.wrap(nodes.listpackAddress(body, node)));
        }
        sink.end();
    }

    @Override
    protected @Nullable ValueSnapshot freeze(long body) {
        return getMemoryUsage(body) <= SLICE_BYTES ? null : new ListSnapshot(body);
    }

    private final class ListSnapshot implements ValueSnapshot {
        private final int nodeCount;
        private final QuicklistNodes.PinnedNodes pins;
        private boolean begun;

        /** How many bytes of the next node have been written. */
        private int nodeOffset;

        ListSnapshot(long body) {
            nodeCount = directory.nodeCount(body);
            pins = nodes.pinNodes(body);
        }

        @Override
        public boolean writeSlice(ValueSink sink) {
            if (!begun) {
                sink.write(ListNodePart.createHeader(nodeCount));
                begun = true;
            }
            for (int written = 0; written < SLICE_BYTES; ) {
                long listpack = pins.peekListpack();
                int length = listpacks.bytes(listpack);
                if (length <= SLICE_BYTES) {
                    sink.write(nodePart.wrap(listpack));
                    written += length;
                } else {
                    int end = Math.min(nodeOffset + SLICE_BYTES, length);
                    sink.write(new PartRange(nodePart.wrap(listpack), nodeOffset, end));
                    written += end - nodeOffset;
                    nodeOffset = end < length ? end : 0;
                    if (end < length) {
                        return false;
                    }
                }
                if (pins.unpinNext()) {
                    sink.end();
                    return true;
                }
            }
            return false;
        }
    }
}
