package dev.aerie.redis.store.module;

import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.Loan;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.store.keyspace.Encoding;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.ValueView;
import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A handle on an off-heap module value, which converts it between its two encodings.
 *
 * <p>It caches the root block and the table for as long as the {@linkplain KeyHandle#version
 * handle's version} is unchanged. So an access costs one comparison, a slot lookup unless it is to
 * the root, and a bounds check.
 */
final class BlockView extends ValueView implements BlockValue, BlockWriter {
    private static final long STALE = -1;
    private static final long MAX_RESERVED_BYTES = 1L << 48;

    private final ModuleType moduleType;
    private final Memory memory;
    private final InlineBlockEncoding inlineEncoding;
    private final BlockTableEncoding tableEncoding;
    private final BlockTable table;

    /** The version at which the fields below were read. */
    private long cachedVersion = STALE;

    private long rootAddress;
    private int rootSize;

    /** The table, or 0 if the value is inline or missing. */
    private long body;

    private int slotCount;

    /** The version at which in-place writes need no further {@link KeyHandle#beforeWrite}. */
    private long writableVersion = STALE;

    BlockView(
            KeyHandle handle,
            ModuleType moduleType,
            Memory memory,
            InlineBlockEncoding inlineEncoding,
            BlockTableEncoding tableEncoding) {
        super(handle, moduleType.type());
        this.moduleType = moduleType;
        this.memory = memory;
        this.inlineEncoding = inlineEncoding;
        this.tableEncoding = tableEncoding;
        table = tableEncoding.table();
    }

    ModuleType getModuleType() {
        return moduleType;
    }

    private void validateCache() {
        if (cachedVersion != handle.version()) {
            refreshCache();
        }
    }

    private void refreshCache() {
        Encoding encoding = handle.encoding();
        if (encoding == tableEncoding && table.getTypeIndex(handle.body()) == moduleType.index()) {
            body = handle.body();
            slotCount = table.getSlotCount(body);
            long slot = table.getSlot(body, ROOT);
            rootAddress = table.getAddress(slot);
            rootSize = table.getSize(slot);
        } else {
            if (encoding != null
                    && (encoding != inlineEncoding
                            || inlineEncoding.getTypeIndex(handle.address())
                                    != moduleType.index())) {
                throw Errors.wrongType();
            }
            body = 0;
            slotCount = 0;
            rootAddress = handle.address() + InlineBlockEncoding.HEADER_BYTES;
            rootSize =
                    encoding == null
                            ? UNALLOCATED
                            : handle.length() - InlineBlockEncoding.HEADER_BYTES;
        }
        cachedVersion = handle.version();
    }

    /** Announces a write, which makes the caches of all views of the key stale, this one's too. */
    private void beginWrite() {
        handle.beforeWrite();
        handle.countLastWriteAs(0); // a handle counts as one change, however many it makes
    }

    @Override
    public Memory memory() {
        return memory;
    }

    @Override
    public int findSize(int block) {
        validateCache();
        if (block == ROOT) {
            return rootSize;
        }
        return body == 0 ? UNALLOCATED : table.findSize(body, block);
    }

    @Override
    public long getAddress(int block, int offset, long count) {
        validateCache();
        if (block == ROOT) {
            BlockReader.checkRange(block, offset, count, rootSize);
            return rootAddress + offset;
        }
        if (block < 0 || block >= slotCount) {
            BlockReader.checkRange(block, offset, count, UNALLOCATED);
        }
        long slot = table.getSlot(body, block);
        BlockReader.checkRange(block, offset, count, table.getSize(slot));
        return table.getAddress(slot) + offset;
    }

    @Override
    public long getWritableAddress(int block, int offset, long count) {
        long address = getAddress(block, offset, count);
        if (writableVersion == cachedVersion && !tableEncoding.hasSharedBlocks()) {
            return address;
        }
        prepareInPlaceWrite(block);
        return getAddress(block, offset, count);
    }

    private void prepareInPlaceWrite(int block) {
        if (writableVersion != handle.version()) {
            beginWrite();
            cachedVersion = handle.version(); // announcing a write moves nothing
        }
        if (body != 0
                && tableEncoding.hasSharedBlocks()
                && tableEncoding.copyOnWrite(body, block)) {
            beginWrite(); // the block has moved
        }
        writableVersion = handle.version();
    }

    @Override
    public MemorySegment asSegment(int block) {
        writableVersion = STALE; // so that the next write closes the segment
        return handle.createSegment(getAddress(block, 0, 0), getSize(block));
    }

    @Override
    public @Nullable Loan pin(int block, int offset, int length) {
        BlockReader.checkRange(block, offset, length, findSize(block));
        return body == 0 ? null : tableEncoding.pin(body, block, offset, length);
    }

    Blocks createReadOnlyBlocks(CallbackScope scope) {
        validateCache();
        return body == 0
                ? inlineEncoding.createReadOnlyBlocks(scope, handle.address(), handle.length())
                : tableEncoding.createReadOnlyBlocks(scope, body);
    }

    @Override
    public void create(int size) {
        handle.reserve(checkSize(size));
        beginWrite();
        if (size <= InlineBlockEncoding.MAX_ROOT_BYTES) {
            memory.fill(inlineEncoding.convert(handle, moduleType, size), size, 0);
        } else {
            handle.convert(tableEncoding, tableEncoding.create(moduleType, size));
        }
    }

    @Override
    public int allocate(int size) {
        getSize(ROOT); // the value must exist
        handle.reserve(checkSize(size));
        beginWrite();
        return tableEncoding.allocateBlock(body != 0 ? body : convertToTable(), size);
    }

    @Override
    public void resize(int block, int size) {
        int oldSize = getSize(block);
        if (checkSize(size) == oldSize) {
            return;
        }
        handle.reserve(size > oldSize && !Allocator.isSameBlock(oldSize, size) ? size : 0);
        beginWrite();
        if (body == 0 && size <= InlineBlockEncoding.MAX_ROOT_BYTES) {
            int offset = InlineBlockEncoding.HEADER_BYTES + Math.min(oldSize, size);
            int growth = Math.max(size - oldSize, 0);
            memory.fill(
                    handle.splice(offset, Math.max(oldSize - size, 0), growth) + offset, growth, 0);
            handle.countLastWriteAs(0);
        } else {
            tableEncoding.resizeBlock(body != 0 ? body : convertToTable(), block, size);
            convertToInlineIfSmall();
        }
    }

    @Override
    public void free(int block) {
        if (block == ROOT) {
            throw new IllegalArgumentException("The root block cannot be freed; delete the key");
        }
        getSize(block); // it must be allocated
        beginWrite();
        tableEncoding.freeBlock(body, block);
        convertToInlineIfSmall();
    }

    @Override
    public void addReservedBytes(long delta) {
        getSize(ROOT); // the value must exist
        long reservedBytes = body == 0 ? 0 : table.getReservedBytes(body);
        if (delta < -reservedBytes || delta > MAX_RESERVED_BYTES - reservedBytes) {
            throw new IllegalArgumentException(
                    "A value can reserve from 0 to %d bytes, not %d plus %d"
                            .formatted(MAX_RESERVED_BYTES, reservedBytes, delta));
        }
        handle.reserve(Math.max(delta, 0));
        beginWrite();
        table.addReservedBytes(body != 0 ? body : convertToTable(), delta);
    }

    @Override
    public void reorganize(Runnable change) {
        if (handle.isInCallback()) {
            throw new IllegalStateException(
                    "A value cannot be reorganized by an observer or a codec");
        }
        getSize(ROOT); // the value must exist
        try {
            handle.runUncounted(change);
        } finally {
            writableVersion = STALE; // so that the next write is checked and counted
        }
    }

    /** Returns the new body. */
    private long convertToTable() {
        long newBody = tableEncoding.create(moduleType, rootSize);
        memory.copy(rootAddress, table.getAddress(table.getSlot(newBody, ROOT)), rootSize);
        handle.convert(tableEncoding, newBody);
        return newBody;
    }

    /** Half the limit keeps a value near the limit from converting back and forth. */
    private void convertToInlineIfSmall() {
        refreshCache();
        if (table.getBlockCount(body) == 1
                && table.getReservedBytes(body) == 0
                && rootSize <= InlineBlockEncoding.MAX_ROOT_BYTES / 2) {
            Bytes root =
                    memory.read(rootAddress, rootSize, new BytesBuilder()); // converting frees it
            memory.write(inlineEncoding.convert(handle, moduleType, root.length()), root);
        }
    }

    private static int checkSize(int size) {
        if (size < 0 || size > MAX_BLOCK_BYTES) {
            throw new IllegalArgumentException(
                    "A block's size must be from 0 to %d bytes, not %d"
                            .formatted(MAX_BLOCK_BYTES, size));
        }
        return size;
    }
}
