package dev.aerie.ae.uring;

import dev.aerie.ae.posix.Libc;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;

/**
 * A bump allocator for the small writes of one iteration. No send outlives the poll that submits
 * it, so the arena is reset in each poll, and the same few pages stay resident and cached.
 */
final class SendArena {
    static final int FULL = -1;

    private static final int BYTES = 1024 * 1024;

    final MemorySegment memory;
    private int usedBytes;

    SendArena(Libc libc, Consumer<Runnable> onClose) throws IOException {
        memory = libc.map(BYTES);
        onClose.accept(() -> libc.unmap(memory));
    }

    /**
     * Appends to a contiguous run, which may be empty or be moved. Returns its new start, or FULL.
     */
    int append(int runStart, int runLength, MemorySegment source, long offset, int length) {
        boolean isLast = runStart + runLength == usedBytes;
        int start = isLast ? runStart : usedBytes;
        if (start + runLength + length > BYTES) {
            return FULL;
        }
        if (!isLast && runLength > 0) {
            MemorySegment.copy(memory, runStart, memory, start, runLength);
        }
        MemorySegment.copy(source, offset, memory, start + runLength, length);
        usedBytes = start + runLength + length;
        return start;
    }

    void clear() {
        usedBytes = 0;
    }
}
