package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.snapshot.Wakeup;
import java.io.IOException;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Syncs and closes the files of a {@link LogAppender} on a background thread, and tracks the
 * durable offset.
 */
final class LogSyncer implements AutoCloseable {
    private final Supplier<IncrementFile[]> openFiles;
    private final Wakeup wakeLoop;
    private final DiskFailureState syncFailure;
    private final DiskWorker worker = new DiskWorker("aerie-journal-sync");

    /** The files that are complete, and are yet to be synced and closed. */
    private final Queue<IncrementFile> finishedFiles = new ConcurrentLinkedQueue<>();

    private @Nullable CompletableFuture<Optional<IOException>> runningFsync;
    private boolean hasUnreportedFailure;
    private long syncingOffset;
    private long syncedOffset;

    /** {@code openFiles} is called on the background thread. */
    LogSyncer(Supplier<IncrementFile[]> openFiles, Wakeup wakeLoop, Log log) {
        this.openFiles = openFiles;
        this.wakeLoop = wakeLoop;
        syncFailure = new DiskFailureState("Error syncing the AOF file: ", log);
    }

    long getSyncedOffset() {
        return syncedOffset;
    }

    boolean isSyncing() {
        return runningFsync != null;
    }

    /** Returns whether a failed fsync must be retried, or a finished file closed. */
    boolean hasPendingWork() {
        return syncFailure.isFailing() || !finishedFiles.isEmpty();
    }

    @Nullable IOException getFailure() {
        return syncFailure.getFailure();
    }

    /** Returns true once for each period of failures, after a retry has succeeded. */
    boolean getAndClearFailure() {
        boolean hadFailure = hasUnreportedFailure && !syncFailure.isFailing();
        hasUnreportedFailure &= !hadFailure;
        return hadFailure;
    }

    /** Makes the next sync close {@code file}. Any thread may call this. */
    void addFinishedFile(IncrementFile file) {
        finishedFiles.add(file);
    }

    void forEachFinishedFile(Consumer<IncrementFile> action) {
        finishedFiles.forEach(action);
    }

    /** Closes {@code file} in the background, since freeing a deleted file's blocks can be slow. */
    void closeFile(IncrementFile file) {
        var _ = worker.submit(file::close);
    }

    /** Starts an fsync that makes the bytes before {@code writtenOffset} durable. */
    void beginSync(long writtenOffset) {
        syncingOffset = writtenOffset;
        runningFsync = worker.submit(this::syncFiles);
        var _ = runningFsync.thenRun(wakeLoop);
    }

    private void syncFiles() throws IOException {
        for (IncrementFile file; (file = finishedFiles.poll()) != null; ) {
            try {
                file.sync();
            } finally {
                file.close();
            }
        }
        for (IncrementFile file : openFiles.get()) {
            file.sync();
        }
    }

    /** Records the result of the running fsync, if it has completed. */
    void collectResult() {
        if (runningFsync != null && runningFsync.isDone()) {
            IOException failure = runningFsync.join().orElse(null);
            runningFsync = null;
            syncFailure.recordResult(failure);
            hasUnreportedFailure |= failure != null;
            syncedOffset = failure == null ? Math.max(syncedOffset, syncingOffset) : syncedOffset;
        }
    }

    /** Blocks until the background tasks have run, and records the result of any fsync. */
    void awaitResult() {
        worker.awaitTasks();
        collectResult();
    }

    /** Records a write from {@code startOffset} to {@code endOffset} that ran its own fsync. */
    void recordSyncedWrite(long startOffset, long endOffset) {
        // Its fsync covers earlier writes too, unless a concurrent fsync may have consumed their
        // write-back error.
        if (syncedOffset >= startOffset || (runningFsync == null && !hasUnreportedFailure)) {
            syncedOffset = endOffset;
        }
    }

    @Override
    public void close() {
        worker.close();
    }
}
