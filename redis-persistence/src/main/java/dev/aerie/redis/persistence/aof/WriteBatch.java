package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.command.CommandTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A buffer of RESP commands for the log files. Writing it can be retried after a failure. */
final class WriteBatch implements DiskWorker.Task {
    private static final int INITIAL_BYTES = 16 * 1024;
    static final int MAX_RETAINED_BYTES = 512 * 1024;

    private ByteBuffer buffer = ByteBuffer.allocate(0);
    private int size;
    private IncrementFile[] files = {};
    private long endOffset;
    private boolean syncs;
    private boolean partial;
    private @Nullable WrittenKeys keys;

    int size() {
        return size;
    }

    int capacity() {
        return buffer.capacity();
    }

    long endOffset() {
        return endOffset;
    }

    boolean syncs() {
        return syncs;
    }

    void append(byte[] resp, int from, int to) {
        int length = to - from;
        if (length > buffer.capacity() - size) {
            int capacity = Math.max(size + length, Math.max(INITIAL_BYTES, 2 * size));
            buffer = ByteBuffer.wrap(Arrays.copyOf(buffer.array(), capacity));
        }
        System.arraycopy(resp, from, buffer.array(), size, length);
        size += length;
    }

    /** Records that the batch may start or end in the middle of a command. */
    void markPartial() {
        partial = true;
    }

    void setTargets(IncrementFile[] targets, long offset, boolean thenSyncs) {
        files = targets;
        endOffset = offset;
        syncs = thenSyncs;
    }

    @Override
    public void run() throws IOException {
        for (IncrementFile file : files) {
            file.write(buffer.limit(size).position(0));
        }
        for (int i = 0; syncs && i < files.length; i++) {
            files[i].sync();
        }
        for (IncrementFile file : files) {
            file.advanceSize(size);
        }
    }

    /**
     * Returns whether a command may write {@code key}. The batch is parsed lazily, on first use.
     */
    boolean mayWrite(Bytes key, CommandTable commands) {
        if (partial) {
            return true;
        }
        if (keys == null) {
            keys = new WrittenKeys(commands);
        }
        keys.scanCommands(buffer.array(), size);
        return keys.contains(key);
    }

    void clear() {
        size = 0;
        keys = null;
        partial = false;
        if (buffer.capacity() > MAX_RETAINED_BYTES) {
            buffer = ByteBuffer.allocate(0);
        }
    }
}
