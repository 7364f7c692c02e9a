package dev.aerie.ae.uring;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.aerie.ae.posix.Libc;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;

/**
 * The provided-buffer ring for multishot receives. All sockets share it, so an idle one uses none.
 *
 * <p>The filled buffers of a socket form a list, linked through an array by buffer id, so that
 * queueing them allocates nothing.
 */
final class BufferRing {
    static final int BUFFER_BYTES = 8 * 1024;
    static final int BUFFER_COUNT = 256;

    /** The end of a list. */
    static final int NONE = -1;

    // struct io_uring_buf. The ring's tail lies in the first entry's padding.
    private static final long ENTRY_BYTES = 16;
    private static final int ENTRY_LENGTH = 8;
    private static final int ENTRY_ID = 12;
    private static final int TAIL = 14;

    private static final long DATA_OFFSET = BUFFER_COUNT * ENTRY_BYTES;

    private final MemorySegment memory;
    private final int[] start = new int[BUFFER_COUNT];
    private final int[] end = new int[BUFFER_COUNT];
    private final int[] next = new int[BUFFER_COUNT];
    private int tail;

    BufferRing(Libc libc, Ring ring, Consumer<Runnable> onClose) throws IOException {
        memory = libc.map(DATA_OFFSET + (long) BUFFER_COUNT * BUFFER_BYTES);
        onClose.accept(() -> libc.unmap(memory));
        for (int id = 0; id < BUFFER_COUNT; id++) {
            release(id);
        }
        ring.provideBuffers(memory, BUFFER_COUNT);
    }

    /**
     * Records that buffer {@code id} holds {@code length} bytes, and links it after {@code
     * previous} unless that is NONE.
     */
    void markFilled(int id, int length, int previous) {
        start[id] = 0;
        end[id] = length;
        next[id] = NONE;
        if (previous != NONE) {
            next[previous] = id;
        }
    }

    boolean isEmpty(int id) {
        return start[id] == end[id];
    }

    /** Returns the number of unread bytes in the list that starts at {@code first}. */
    int countUnreadBytes(int first) {
        int bytes = 0;
        for (int id = first; id != NONE; id = next[id]) {
            bytes += end[id] - start[id];
        }
        return bytes;
    }

    /** Copies up to {@code length} bytes out of buffer {@code id}, and returns the count. */
    int read(int id, MemorySegment target, long offset, int length) {
        int count = Math.min(length, end[id] - start[id]);
        MemorySegment.copy(memory, offsetOf(id) + start[id], target, offset, count);
        start[id] += count;
        return count;
    }

    /** Returns buffer {@code id} to the kernel. The result is the next id in its list. */
    int release(int id) {
        long entry = (tail++ & (BUFFER_COUNT - 1)) * ENTRY_BYTES;
        memory.set(JAVA_LONG, entry, memory.address() + offsetOf(id));
        memory.set(JAVA_INT, entry + ENTRY_LENGTH, BUFFER_BYTES);
        memory.set(JAVA_SHORT, entry + ENTRY_ID, (short) id);
        memory.set(JAVA_SHORT, TAIL, (short) tail);
        return next[id];
    }

    private static long offsetOf(int id) {
        return DATA_OFFSET + (long) id * BUFFER_BYTES;
    }
}
