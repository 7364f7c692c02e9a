package dev.aerie.redis.store.module;

import dev.aerie.redis.api.bytes.Loan;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.keyspace.IndirectEncoding;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.memory.PinnedBlocks;
import dev.aerie.redis.store.snapshot.ValueSink;
import dev.aerie.redis.store.snapshot.ValueSnapshot;
import java.util.List;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * An off-heap module value as a {@link BlockTable}. Every change to a table goes through this
 * class, which copies the blocks that a snapshot or a reply still reads.
 */
final class BlockTableEncoding extends IndirectEncoding {
    private static final int MAX_UNSLICED_BYTES = 64 * 1024;
    private static final int SLICE_BYTES = 256 * 1024;

    private final StoreContext context;
    private final Memory memory;
    private final Allocator allocator;
    private final List<ModuleType> types;
    private final BlockTable table;
    private final PinnedBlocks pins;
    private final Long2ObjectHashMap<FrozenBlockTable> frozenTables = new Long2ObjectHashMap<>();

    BlockTableEncoding(StoreContext context, List<ModuleType> types) {
        super(Type.ANY, "raw");
        this.context = context;
        this.types = types;
        memory = context.memory();
        allocator = context.allocator();
        table = new BlockTable(memory, allocator);
        pins = new PinnedBlocks(memory, allocator);
    }

    BlockTable table() {
        return table;
    }

    /** Returns the body of a value with a zero-filled root of {@code rootSize} bytes. */
    long create(ModuleType type, int rootSize) {
        long body = table.create(type.index());
        try {
            allocateBlock(body, rootSize);
        } catch (OutOfMemoryError e) {
            freeSlice(body);
            throw e;
        }
        return body;
    }

    int allocateBlock(long body, int size) {
        int block = table.getNextIndex(body);
        FrozenBlockTable frozen = findFrozenTableThatNeeds(body, block);
        if (frozen != null) {
            frozen.preserveFreeSlot(block);
        }
        memory.fill(table.addBlock(body, size), size, 0);
        return block;
    }

    void resizeBlock(long body, int block, int size) {
        copyOnWrite(body, block);
        long slot = table.getSlot(body, block);
        int oldSize = table.getSize(slot);
        long address = allocator.resize(table.getAddress(slot), oldSize, size);
        table.updateBlock(body, slot, address, size);
        if (size > oldSize) {
            memory.fill(address + oldSize, size - oldSize, 0);
        }
    }

    void freeBlock(long body, int block) {
        long slot = table.getSlot(body, block);
        FrozenBlockTable frozen = findFrozenTableThatNeeds(body, block);
        if (frozen != null) {
            frozen.preserve(block, table.getAddress(slot), table.getSize(slot));
        } else {
            pins.free(table.getAddress(slot), table.getSize(slot));
        }
        table.removeBlock(body, block);
    }

    /** Returns false if no write to any value needs {@link #copyOnWrite}. */
    boolean hasSharedBlocks() {
        return !frozenTables.isEmpty() || !pins.isEmpty();
    }

    /** Makes {@code block} safe to write, and returns whether that has moved it. */
    boolean copyOnWrite(long body, int block) {
        long slot = table.getSlot(body, block);
        long address = table.getAddress(slot);
        int size = table.getSize(slot);
        FrozenBlockTable frozen = findFrozenTableThatNeeds(body, block);
        if (frozen != null) {
            frozen.preserve(block, allocator.duplicate(address, size), size);
        }
        boolean isPinned = pins.isPinned(address);
        if (isPinned) {
            table.updateBlock(body, slot, allocator.duplicate(address, size), size);
            pins.free(address, size);
        }
        return isPinned;
    }

    Loan pin(long body, int block, int offset, int length) {
        return pins.pin(table.getAddress(table.getSlot(body, block)), offset, length);
    }

    /** Returns a view of a value that does not change while {@code scope} is entered. */
    Blocks createReadOnlyBlocks(CallbackScope scope, long body) {
        return new ReadOnlyBlocks(scope, memory, new FrozenBlockTable(table, body));
    }

    private @Nullable FrozenBlockTable findFrozenTableThatNeeds(long body, int block) {
        FrozenBlockTable frozen = frozenTables.isEmpty() ? null : frozenTables.get(body);
        return frozen != null && frozen.needsPreserving(block) ? frozen : null;
    }

    @Override
    protected Type<?> readType(long valueAddress) {
        return types.get(table.getTypeIndex(memory.getLong(valueAddress))).type();
    }

    @Override
    protected long getSize(long body) {
        return 0; // module types have no histogram
    }

    @Override
    protected boolean isEmpty(long body) {
        return false;
    }

    @Override
    protected long getMemoryUsage(long body) {
        return table.getMemoryUsage(body);
    }

    @Override
    protected long copy(long body) {
        context.budget().reserve(getMemoryUsage(body));
        long copy = table.create(table.getTypeIndex(body));
        try {
            table.copyBlocks(body, copy);
        } catch (OutOfMemoryError e) {
            context.lazyFreeQueue().free(() -> freeSlice(copy));
            throw e;
        }
        return copy;
    }

    @Override
    protected boolean freeSlice(long body) {
        return table.freeLastPage(body, pins);
    }

    @Override
    protected long relocateBody(long body) {
        return table.relocateBody(body);
    }

    /** The cursor is a block index. */
    @Override
    protected long relocateSlice(long body, long cursor) {
        long end = Math.min(cursor + BlockTable.PAGE_SLOTS, table.getSlotCount(body));
        long limitBytes = allocator.relocatedBytes() + SLICE_BYTES;
        long block = cursor;
        for (; block < end && allocator.relocatedBytes() < limitBytes; block++) {
            table.relocateBlock(body, (int) block, pins);
        }
        return block < table.getSlotCount(body) ? block : 0;
    }

    @Override
    protected void write(long body, ValueSink sink) {
        createSnapshot(body, new FrozenBlockTable(table, body), () -> {}).writeAll(sink);
    }

    @Override
    protected @Nullable ValueSnapshot freeze(long body) {
        if (getMemoryUsage(body) <= MAX_UNSLICED_BYTES) {
            return null;
        }
        var frozen = new FrozenBlockTable(table, body);
        frozenTables.put(body, frozen);
        return createSnapshot(
                body,
                frozen,
                () -> {
                    frozenTables.remove(body);
                    context.lazyFreeQueue().free(() -> frozen.freeSlice(pins));
                });
    }

    private ValueSnapshot createSnapshot(long body, FrozenBlockTable frozen, Runnable onComplete) {
        ModuleType type = types.get(table.getTypeIndex(body));
        var scope = new CallbackScope(context);
        return type.createSnapshot(
                scope, type.blockCodec(), new ReadOnlyBlocks(scope, memory, frozen), onComplete);
    }
}
