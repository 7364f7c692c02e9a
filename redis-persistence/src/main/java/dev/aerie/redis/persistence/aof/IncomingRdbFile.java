package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.core.disk.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A primary's snapshot, which a thread writes to a temporary file while the event loop loads it.
 * The file then becomes the base of this server's log, so that no write follows data that a crash
 * loses.
 */
public final class IncomingRdbFile implements AutoCloseable {
    private static final long MAX_QUEUED_BYTES = 4 << 20;
    private static final long SYNC_INTERVAL_BYTES = 32 << 20;

    private final IncrementFile file;
    private final Disk disk;
    private final Path path;
    private final Runnable wakeLoop;
    private final DiskWorker writer = new DiskWorker("aerie-sync-file");
    private volatile @Nullable IOException failure;
    private @Nullable CompletableFuture<?> lastTask;
    private long appendedBytes;
    private long unsyncedBytes;

    IncomingRdbFile(Disk disk, Path rdbPath, Runnable wakeLoop) {
        this.disk = disk;
        path = getTemporaryPath(rdbPath);
        this.wakeLoop = wakeLoop;
        file = new IncrementFile(disk, path);
    }

    static Path getTemporaryPath(Path rdbPath) {
        return Disk.getTemporaryPath(rdbPath.resolveSibling(rdbPath.getFileName() + ".sync"));
    }

    /** Returns whether the caller may append. If not, the event loop is woken when that changes. */
    public boolean hasCapacity() {
        return failure != null || appendedBytes - file.size() < MAX_QUEUED_BYTES;
    }

    public void append(byte[] bytes, int offset, int length) {
        var chunk = ByteBuffer.wrap(Arrays.copyOfRange(bytes, offset, offset + length));
        appendedBytes += length;
        unsyncedBytes = unsyncedBytes >= SYNC_INTERVAL_BYTES ? length : unsyncedBytes + length;
        boolean syncs = unsyncedBytes >= SYNC_INTERVAL_BYTES;
        var _ =
                submit(() -> {
                    file.write(chunk);
                    file.advanceSize(length);
                    if (syncs) {
                        file.sync();
                    }
                });
    }

    /**
     * Truncates the file to {@code sizeBytes} and syncs it. Returns whether that has completed; if
     * not, the event loop is woken once it has.
     */
    public boolean finish(long sizeBytes) {
        if (lastTask == null) {
            lastTask =
                    submit(() -> {
                        file.truncate(sizeBytes);
                        file.sync();
                        file.close();
                    });
        }
        return lastTask.isDone();
    }

    /** Returns the path of the complete file, or throws the failure of writing it. */
    Path getPath() throws IOException {
        IOException cause = failure;
        if (cause != null) {
            throw cause;
        }
        return path;
    }

    private CompletableFuture<?> submit(DiskWorker.Task task) {
        CompletableFuture<?> outcome =
                writer.submit(() -> {
                    if (failure == null) {
                        failure = DiskWorker.runCatching(task).orElse(null);
                    }
                });
        var _ = outcome.thenRun(wakeLoop);
        return outcome;
    }

    /** Deletes the file, unless it has been renamed. */
    @Override
    public void close() {
        file.abandon();
        // If this fails, the next full sync replaces the file.
        var _ =
                writer.submit(() -> {
                    file.close();
                    disk.delete(path);
                });
        writer.close();
    }
}
