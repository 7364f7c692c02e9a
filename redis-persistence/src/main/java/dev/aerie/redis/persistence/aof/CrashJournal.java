package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.core.propagation.WriteCounter;
import dev.aerie.redis.persistence.disk.FileLocks;
import dev.aerie.redis.persistence.snapshot.SnapshotManager;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * The write-ahead log on top of the RDB file: it holds the writes since the last completed save.
 * Each save starts a segment at its snapshot instant, and deletes the older segments once its file
 * is durable. {@link JournalDirectory} has the format.
 */
final class CrashJournal {
    /** Up to this dataset size, a journal enabled at run time writes its base synchronously. */
    private static final long MAX_BLOCKING_BASE_BYTES = 4 << 20;

    private final WriteCounter writeCounter;
    private final Disk disk;
    private final FileLocks locks;
    private final LogAppender appender;
    private final SnapshotManager snapshots;

    /** The segments before the current one, which the next completed save makes obsolete. */
    private final Queue<IncrementFile> finishedSegments = new ConcurrentLinkedQueue<>();

    private volatile JournalDirectory directory;
    private volatile @Nullable IncrementFile segment;
    private String segmentId = "";

    /** The write count and the appender's offset at which the segment's base was the dataset. */
    private long baseWriteCount;

    private long baseOffset;

    /** The appender's offset minus this is the size of all segments. */
    private long startOffset;

    /** False while the first segment waits for the save that is its base. */
    private boolean recoverable;

    CrashJournal(
            LogAppender appender,
            SnapshotManager snapshots,
            WriteCounter writeCounter,
            FileLocks locks,
            Disk disk,
            Path rdbPath) {
        this.writeCounter = writeCounter;
        this.disk = disk;
        this.locks = locks;
        this.appender = appender;
        this.snapshots = snapshots;
        directory = new JournalDirectory(disk, rdbPath);
    }

    JournalDirectory directory() {
        return directory;
    }

    boolean isWriting() {
        return segment != null;
    }

    /** Returns whether a restart would recover every write so far. */
    boolean isRecoverable() {
        return recoverable;
    }

    long getSizeBytes() {
        return isWriting() ? appender.offset() - startOffset : 0;
    }

    /**
     * Continues the segments on {@code baseId}, which with that base must hold exactly the dataset.
     */
    void resume(String baseId) throws IOException {
        lockRdbFile();
        directory.create();
        JournalDirectory.Chain chain = directory.readChain(baseId);
        Path path = directory.getSegmentPath(chain.lastId());
        startWriting(
                chain.lastId(),
                disk.exists(path)
                        ? IncrementFile.openExisting(disk, path)
                        : IncrementFile.createNew(disk, path));
        startOffset -= chain.totalBytes();
        baseOffset = startOffset;
        recoverable = true;
    }

    void lockRdbFile() throws IOException {
        locks.acquire(directory.rdbPath());
    }

    /** Returns whether a {@link #rebase} now would block only briefly. */
    boolean canRebaseQuickly() {
        return snapshots.canSnapshotWithin(MAX_BLOCKING_BASE_BYTES);
    }

    void lockAndCreateDirectory() throws IOException {
        lockRdbFile();
        disk.createDirectory(directory.path());
    }

    /**
     * Starts a journal on a snapshot, which must be the dataset and is yet to become the RDB file.
     */
    void startOnSnapshot(String snapshotId) throws IOException {
        stop();
        lockAndCreateDirectory();
        startWriting(
                snapshotId, IncrementFile.createNew(disk, directory.getSegmentPath(snapshotId)));
    }

    /**
     * Starts a segment at the instant of a snapshot, and returns the id for that snapshot. An
     * unchanged dataset keeps its id, so that a journal which is set aside still continues it.
     */
    String rotate() {
        appender.splitUnit();
        if (appender.offset() == baseOffset && writeCounter.get() == baseWriteCount) {
            return segmentId;
        }
        String nextId = RdbIdentity.generateId();
        var next = new IncrementFile(disk, directory.getSegmentPath(nextId));
        // If this fails, the first write creates the file or reports the failure.
        var _ = DiskWorker.runCatching(next::create);
        IncrementFile finished = Objects.requireNonNull(segment);
        finishedSegments.add(finished);
        appender.finishFile(finished, JournalDirectory.formatTrailer(nextId));
        switchSegment(nextId, next);
        return nextId;
    }

    /**
     * Deletes what the RDB file with {@code snapshotId} has made obsolete. Any thread may call
     * this.
     */
    void deleteObsoleteSegments(String snapshotId) throws IOException {
        for (IncrementFile finished; (finished = finishedSegments.poll()) != null; ) {
            finished.close();
        }
        new JournalVersion1(disk, directory).invalidate();
        // The current segment has no file yet if creating it has failed.
        if (isWriting() || disk.exists(directory.getSegmentPath(snapshotId))) {
            directory.retainOnly(snapshotId);
        } else {
            directory.delete();
        }
    }

    /** The snapshot at which the current segment starts has become the RDB file. */
    void onBaseInstalled() {
        recoverable = true;
        startOffset = baseOffset;
        appender.retryFailedWrite(); // a write that failed may belong to a deleted segment
    }

    /**
     * Replaces the journal with one beside {@code rdbPath} whose segment starts with a snapshot,
     * and so leaves the RDB file there as it is. It blocks for as long as SAVE does.
     */
    void rebase(Path rdbPath) throws IOException {
        var target = new JournalDirectory(disk, rdbPath);
        locks.acquire(rdbPath);
        target.create();
        String id = RdbIdentity.read(disk, rdbPath).id();
        appender.splitUnit();
        snapshots.writeFile(target.getSegmentPath(id));
        stop();
        directory = target;
        startWriting(id, IncrementFile.openExisting(disk, target.getSegmentPath(id)));
        baseWriteCount = -1; // the id does not stand for this dataset, so no save may reuse it
        recoverable = true;
        deleteObsoleteSegments(id);
    }

    /** Follows a change of the RDB file's path while the journal is not writing. */
    void setRdbPath(Path rdbPath) {
        directory = new JournalDirectory(disk, rdbPath);
    }

    /** Stops writing and discards buffered writes. The files are kept. */
    void stop() {
        IncrementFile current = segment;
        if (current != null) {
            appender.removeFile(current);
        }
        for (IncrementFile finished; (finished = finishedSegments.poll()) != null; ) {
            appender.removeFile(finished);
        }
        segment = null;
        recoverable = false;
        appender.retryFailedWrite();
    }

    private void startWriting(String id, IncrementFile first) {
        switchSegment(id, first);
        startOffset = baseOffset;
    }

    private void switchSegment(String id, IncrementFile next) {
        appender.addFile(next);
        segment = next;
        segmentId = id;
        baseOffset = appender.offset();
        baseWriteCount = writeCounter.get();
    }
}
