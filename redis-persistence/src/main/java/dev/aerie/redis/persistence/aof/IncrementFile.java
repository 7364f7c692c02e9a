package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.core.disk.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * An AOF increment or journal segment. One thread at a time appends, and any thread may sync or
 * close it. After {@link #abandon}, writes and syncs do nothing.
 */
final class IncrementFile {
    /** This much stays cached, so that an append never has to read its page back. */
    private static final long CACHED_TAIL_BYTES = 4 << 20;

    private final Disk disk;
    private final Path path;
    private volatile Disk.@Nullable File file;
    private final AtomicLong size = new AtomicLong();
    private volatile boolean abandoned;
    private boolean hasUnsyncedDirectoryEntry;
    private long droppedBytes;

    /** Describes a new file, which the first write creates. */
    IncrementFile(Disk disk, Path path) {
        this.disk = disk;
        this.path = path;
    }

    static IncrementFile createNew(Disk disk, Path path) throws IOException {
        var increment = new IncrementFile(disk, path);
        increment.create();
        return increment;
    }

    static IncrementFile openExisting(Disk disk, Path path) throws IOException {
        var increment = new IncrementFile(disk, path);
        Disk.File opened = disk.open(path, Disk.Access.WRITE);
        increment.file = opened;
        increment.size.set(opened.size());
        return increment;
    }

    long size() {
        return size.get();
    }

    boolean isOpen() {
        return file != null;
    }

    synchronized void create() throws IOException {
        if (file == null && !abandoned) {
            file = disk.open(path, Disk.Access.CREATE);
            hasUnsyncedDirectoryEntry = true;
        }
    }

    /**
     * Writes at offset {@link #size} without advancing it, so that a failed write can be retried.
     */
    void write(ByteBuffer bytes) throws IOException {
        if (file == null) {
            create();
        }
        Disk.File opened = file;
        try {
            if (opened != null && !abandoned) {
                opened.write(bytes, size());
            }
        } catch (IOException e) {
            if (!abandoned) {
                // If this fails too, the next load truncates the incomplete command.
                var _ = DiskWorker.runCatching(() -> truncate(size()));
                throw e;
            }
        }
    }

    void advanceSize(int bytes) {
        size.addAndGet(bytes);
    }

    synchronized void sync() throws IOException {
        Disk.File opened = file;
        if (opened != null && !abandoned) {
            long syncedBytes = size();
            opened.sync();
            dropSyncedPages(syncedBytes);
            if (hasUnsyncedDirectoryEntry) {
                disk.syncDirectory(Disk.getParentDirectory(path));
                hasUnsyncedDirectoryEntry = false;
            }
        }
    }

    /**
     * A log is not read back. Reusing its pages is faster than filling the page cache, and evicts
     * no other file.
     */
    private void dropSyncedPages(long syncedBytes) {
        if (syncedBytes - droppedBytes >= 2 * CACHED_TAIL_BYTES) {
            droppedBytes = syncedBytes - CACHED_TAIL_BYTES;
            disk.dropFromCache(path, droppedBytes);
        }
    }

    void truncate(long sizeBytes) throws IOException {
        Disk.File opened = file;
        if (opened != null && !abandoned) {
            opened.truncate(sizeBytes);
        }
    }

    void abandon() {
        abandoned = true;
    }

    synchronized void close() throws IOException {
        abandoned = true;
        Disk.File opened = file;
        if (opened != null) {
            opened.close();
        }
    }
}
