package dev.aerie.redis.store.module;

import dev.aerie.redis.store.memory.Memory;
import java.lang.foreign.MemorySegment;

/** The view of a value that a codec reads. It works only inside its {@link CallbackScope}. */
record ReadOnlyBlocks(CallbackScope scope, Memory memory, Locator locator) implements BlockReader {
    /** Finds the blocks of one value. */
    interface Locator {
        /** Returns the size of any {@code block}, or {@link BlockReader#UNALLOCATED}. */
        int findSize(int block);

        /** Returns the address of an allocated {@code block}. */
        long getAddress(int block);
    }

    @Override
    public int findSize(int block) {
        scope.checkEntered();
        return locator.findSize(block);
    }

    @Override
    public long getAddress(int block, int offset, long count) {
        BlockReader.checkRange(block, offset, count, findSize(block));
        return locator.getAddress(block) + offset;
    }

    @Override
    public MemorySegment asSegment(int block) {
        return scope.createSegment(getAddress(block, 0, 0), getSize(block));
    }
}
