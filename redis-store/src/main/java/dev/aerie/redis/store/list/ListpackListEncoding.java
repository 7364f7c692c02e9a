package dev.aerie.redis.store.list;

import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.keyspace.InlineEncoding;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.listpack.ResizableBlock;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.snapshot.ValuePart;
import dev.aerie.redis.store.snapshot.ValueSink;

/**
 * Lists of one listpack, in their records. A record grows only as far as it must, but keeps some
 * spare capacity after a removal. A queue would otherwise move with each push and pop.
 */
final class ListpackListEncoding extends InlineEncoding {
    private static final int MIN_SPARE_BYTES = 64;
    private static final int BYTES_PER_SPARE_BYTE = 16;

    private static final ValuePart ONE_NODE_HEADER = ListNodePart.createHeader(1);

    private final Memory memory;
    private final Listpacks listpacks;
    private final ListNodePart nodePart;

    ListpackListEncoding(Memory memory) {
        super(Type.LIST, "listpack", Listpacks.EMPTY_BYTES);
        this.memory = memory;
        this.nodePart = new ListNodePart(memory);
        this.listpacks = new Listpacks(memory);
    }

    @Override
    protected long getSize(long address, int length) {
        return listpacks.count(address);
    }

    @Override
    protected void write(long address, int length, ValueSink sink) {
        sink.write(ONE_NODE_HEADER);
        sink.write(nodePart.wrap(address)); // without the spare bytes
        sink.end();
    }

    /** Returns the listpack of the packed list that {@code handle} has open. */
    ResizableBlock blockOf(KeyHandle handle) {
        return new ResizableBlock() {
            @Override
            public long address() {
                return handle.address();
            }

            @Override
            public int length() {
                return listpacks.bytes(handle.address());
            }

            @Override
            public long splice(int offset, int removed, int inserted) {
                int length = length();
                int spare = handle.length() - length;
                int newLength = length - removed + inserted;
                int newSpare = handle.length() - newLength;
                if (newSpare < 0 || newSpare > maxSpareBytes(newLength)) {
                    if (spare > 0) {
                        handle.splice(length, spare, 0);
                    }
                    return handle.splice(offset, removed, inserted);
                }
                handle.beforeWrite();
                long listpack = handle.address();
                memory.copy(
                        listpack + offset + removed,
                        listpack + offset + inserted,
                        length - offset - removed);
                return listpack;
            }
        };
    }

    /** An empty list has no spare bytes, since the store deletes a key whose value is empty. */
    private static int maxSpareBytes(int length) {
        return length == Listpacks.EMPTY_BYTES
                ? 0
                : Math.max(MIN_SPARE_BYTES, length / BYTES_PER_SPARE_BYTE);
    }
}
