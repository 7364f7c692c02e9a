package dev.aerie.redis.store.module;

import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.keyspace.InlineEncoding;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.snapshot.ValueSink;
import java.util.List;

/**
 * An off-heap module value that has only a small root block, in its key's record.
 *
 * <pre>
 * value: type index (2) | root block
 * </pre>
 */
final class InlineBlockEncoding extends InlineEncoding {
    static final int HEADER_BYTES = Short.BYTES;

    /** RENAME and setting a TTL copy an inline value, so it has a limit, as a string does. */
    static final int MAX_ROOT_BYTES = 16 * 1024;

    private record RootLocator(long address, int size) implements ReadOnlyBlocks.Locator {
        @Override
        public int findSize(int block) {
            return block == Blocks.ROOT ? size : BlockReader.UNALLOCATED;
        }

        @Override
        public long getAddress(int block) {
            return address;
        }
    }

    private final StoreContext context;
    private final List<ModuleType> types;

    InlineBlockEncoding(StoreContext context, List<ModuleType> types) {
        super(Type.ANY, "raw", NEVER_EMPTY);
        this.context = context;
        this.types = types;
    }

    /** Makes the key an inline value, and returns the address of its uninitialized root. */
    long convert(KeyHandle handle, ModuleType type, int rootSize) {
        long address = handle.convert(this, HEADER_BYTES + rootSize);
        context.memory().putShort(address, type.index());
        return address + HEADER_BYTES;
    }

    Blocks createReadOnlyBlocks(CallbackScope scope, long address, int length) {
        return new ReadOnlyBlocks(
                scope,
                context.memory(),
                new RootLocator(address + HEADER_BYTES, length - HEADER_BYTES));
    }

    private ModuleType getModuleType(long address) {
        return types.get(getTypeIndex(address));
    }

    int getTypeIndex(long address) {
        return Short.toUnsignedInt(context.memory().getShort(address));
    }

    @Override
    protected Type<?> readType(long valueAddress) {
        return getModuleType(valueAddress).type();
    }

    @Override
    protected long getSize(long address, int length) {
        return 0; // module types have no histogram
    }

    @Override
    protected void write(long address, int length, ValueSink sink) {
        ModuleType type = getModuleType(address);
        var scope = new CallbackScope(context);
        type.createSnapshot(
                        scope,
                        type.blockCodec(),
                        createReadOnlyBlocks(scope, address, length),
                        () -> {})
                .writeAll(sink);
    }
}
