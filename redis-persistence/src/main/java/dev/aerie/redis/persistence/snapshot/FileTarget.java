package dev.aerie.redis.persistence.snapshot;

import dev.aerie.redis.core.disk.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Writes a snapshot to a temporary file, which is synced and then renamed. */
public abstract class FileTarget implements SnapshotTarget {
    private static final long SYNC_INTERVAL_BYTES = 32 << 20;

    private final Disk disk;
    private final Path temporaryPath;
    private final boolean syncsIncrementally;
    private Disk.@Nullable File file;
    private CompletableFuture<Void> incrementalFsync = CompletableFuture.completedFuture(null);
    private long size;
    private long syncedSize;

    protected FileTarget(Disk disk, Path temporaryPath, boolean syncsIncrementally) {
        this.disk = disk;
        this.temporaryPath = temporaryPath;
        this.syncsIncrementally = syncsIncrementally;
    }

    /** Called on the writer thread before the file is created. */
    protected void prepare() throws IOException {}

    /** Renames the complete, synced file {@code finished}. Called on the writer thread. */
    protected abstract void install(Path finished, long bytes) throws IOException;

    @Override
    public final void write(byte[] bytes, int offset, int length) throws IOException {
        Disk.File opened = file();
        opened.write(ByteBuffer.wrap(bytes, offset, length), size);
        size += length;
        if (syncsIncrementally
                && size - syncedSize >= SYNC_INTERVAL_BYTES
                && incrementalFsync.isDone()) {
            awaitIncrementalFsync();
            syncedSize = size;
            incrementalFsync =
                    CompletableFuture.runAsync(
                            () -> sync(opened),
                            task -> Thread.ofPlatform().name("aerie-snapshot-sync").start(task));
        }
    }

    @Override
    public final void finish() throws IOException {
        awaitIncrementalFsync();
        file().sync();
        file().close();
        install(temporaryPath, size);
    }

    @Override
    public void release() {
        if (file != null) {
            incrementalFsync.exceptionally(_ -> null).join();
            try {
                file.close();
                disk.delete(temporaryPath);
            } catch (IOException _) {
                // The original failure has been reported, and the next attempt replaces the file.
            }
        }
    }

    private Disk.File file() throws IOException {
        if (file == null) {
            prepare();
            file = disk.open(temporaryPath, Disk.Access.CREATE);
        }
        return file;
    }

    private static void sync(Disk.File file) {
        try {
            file.sync();
        } catch (IOException e) {
            throw new CompletionException(e);
        }
    }

    /**
     * The kernel reports a failed write-back only once, so an incremental fsync's failure is final.
     */
    private void awaitIncrementalFsync() throws IOException {
        try {
            incrementalFsync.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
        }
    }
}
