package dev.aerie.redis.store.memory;

/**
 * The spans of one size class. A span is aligned to its own size, so masking a block's address
 * finds its header. Spans with free blocks are linked in a ring, whose head serves allocations.
 *
 * <p>A compaction pass empties as many spans as the gaps in the others can absorb, so it moves no
 * more than it gains. A span is evaluated when the pass reaches its first block, and only one that
 * has received nothing since the pass began may be evacuated, because the pass has then yet to
 * visit all its blocks.
 */
final class SizeClassSpans {
    // A span's header, after SpanPool.TOUCHED. Its size keeps 64-byte blocks on cache lines.
    private static final int USED = 4;
    private static final int FIRST_FREE = 8;
    private static final int COMPACTION_MARK = 12;
    private static final int PREVIOUS = 16;
    private static final int NEXT = 24;
    private static final int HEADER_BYTES = 64;

    private final Memory memory;
    private final SpanPool pool;
    private final long spanMask;
    private final int blockBytes;
    private final int capacity;
    private long first;
    private long nonFullSpanCount;
    private long freeBlocks;

    /** This pass's mark for a span that stays. One more marks a span to be emptied. */
    private int retainedMark;

    private long spansToEmpty;
    private long mostBlocksToMove;

    SizeClassSpans(Memory memory, SpanPool pool, int blockBytes) {
        this.memory = memory;
        this.pool = pool;
        this.spanMask = -pool.spanBytes();
        this.blockBytes = blockBytes;
        this.capacity =
                (pool.spanBytes() - HEADER_BYTES - Allocator.READABLE_SLACK_BYTES) / blockBytes;
    }

    long allocate() {
        long span = first != 0 ? first : acquireSpan();
        int used = memory.addInt(span + USED, 1);
        int offset = memory.getInt(span + FIRST_FREE);
        if (offset != 0) {
            memory.putInt(span + FIRST_FREE, memory.getInt(span + offset));
        } else { // no gaps, so the next block follows the used ones
            offset = HEADER_BYTES + (used - 1) * blockBytes;
            pool.markTouched(span, offset + blockBytes);
        }
        memory.putInt(span + COMPACTION_MARK, retainedMark);
        freeBlocks--;
        if (used == capacity) {
            unlink(span);
        }
        return span + offset;
    }

    void free(long block) {
        long span = block & spanMask;
        memory.putInt(block, memory.getInt(span + FIRST_FREE));
        memory.putInt(span + FIRST_FREE, (int) (block - span));
        freeBlocks++;
        int used = memory.addInt(span + USED, -1);
        if (used == 0) {
            unlink(span);
            freeBlocks -= capacity;
            pool.release(span);
        } else if (used + 1 == capacity) {
            linkLast(span);
            first = span; // the fullest span there can be, and the block is in the cache
        }
    }

    /** About how much a compaction pass could free. */
    long reclaimableBytes() {
        return freeBlocks / capacity * pool.spanBytes();
    }

    void beginPass() {
        retainedMark += 2;
        spansToEmpty = freeBlocks / capacity;
        if (spansToEmpty > 0) {
            mostBlocksToMove =
                    Math.max(capacity - freeBlocks / nonFullSpanCount, capacity * 3L / 4);
        }
    }

    /** Whether this pass is emptying the block's span. */
    boolean shouldMove(long block) {
        long span = block & spanMask;
        int compactionMark = memory.getInt(span + COMPACTION_MARK);
        return (compactionMark & ~1) == retainedMark
                ? compactionMark != retainedMark
                : selectForEvacuation(span);
    }

    private boolean selectForEvacuation(long span) {
        int used = memory.getInt(span + USED);
        boolean isEvacuated = spansToEmpty > 0 && used <= mostBlocksToMove && used < capacity;
        memory.putInt(span + COMPACTION_MARK, isEvacuated ? retainedMark + 1 : retainedMark);
        if (isEvacuated) {
            spansToEmpty--;
            unlink(span);
            linkLast(span);
        }
        return isEvacuated;
    }

    private long acquireSpan() {
        long span = pool.acquire();
        memory.putInt(span + USED, 0);
        memory.putInt(span + FIRST_FREE, 0);
        freeBlocks += capacity;
        linkLast(span);
        return span;
    }

    private void linkLast(long span) {
        if (nonFullSpanCount++ == 0) {
            first = span;
        } else {
            link(memory.getLong(first + PREVIOUS), span);
        }
        link(span, first);
    }

    private void unlink(long span) {
        long next = memory.getLong(span + NEXT);
        link(memory.getLong(span + PREVIOUS), next);
        nonFullSpanCount--;
        if (first == span) {
            first = next == span ? 0 : next;
        }
    }

    private void link(long span, long next) {
        memory.putLong(span + NEXT, next);
        memory.putLong(next + PREVIOUS, span);
    }
}
