package dev.aerie.redis.replication.history;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;

/**
 * Allocates the backlog's blocks off the heap. On the heap, blocks that wait for a replica would
 * live just long enough to be copied and promoted by the garbage collector.
 */
final class BlockPool {
    /** One block, with the arena that frees it. */
    record Memory(MemorySegment bytes, Arena arena) {}

    static final Memory NONE = new Memory(Arena.global().allocate(0), Arena.global());

    private static final int BLOCK_BYTES = 64 * 1024;
    private static final int MAX_SPARE_BLOCKS = 64;

    private final ArrayDeque<Memory> spareBlocks = new ArrayDeque<>();
    private long usedBytes;

    @SuppressWarnings("MustBeClosedChecker") // releaseBlock or freeSpareBlocks closes it
    Memory acquireBlock() {
        Memory block = spareBlocks.pollLast();
        if (block == null) {
            Arena arena = Arena.ofConfined();
            block = new Memory(arena.allocate(BLOCK_BYTES), arena);
        }
        usedBytes += BLOCK_BYTES;
        return block;
    }

    void releaseBlock(Memory block) {
        if (block.bytes.byteSize() == 0) {
            return;
        }
        usedBytes -= BLOCK_BYTES;
        if (spareBlocks.size() < MAX_SPARE_BLOCKS) {
            spareBlocks.add(block);
        } else {
            block.arena.close();
        }
    }

    long usedBytes() {
        return usedBytes;
    }

    /** Frees the blocks that are not in use. */
    void freeSpareBlocks() {
        spareBlocks.forEach(block -> block.arena.close());
        spareBlocks.clear();
    }
}
