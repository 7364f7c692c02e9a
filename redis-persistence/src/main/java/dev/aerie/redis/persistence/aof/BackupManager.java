package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.save.RdbSaver;
import dev.aerie.redis.persistence.snapshot.SnapshotJob;
import dev.aerie.redis.persistence.snapshot.SnapshotManager;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The state machine of BACKUP. Its transitions throw the error reply if the state forbids them. */
public final class BackupManager {
    enum State {
        IDLE,

        /** Waits for a background save or the running transaction to end. */
        PENDING,
        SNAPSHOTTING,

        /** The base is complete, and writes are appended until SEAL. */
        INCREMENTING,
        SEALED,
        FAILED
    }

    /** The times are Unix seconds, or 0 if they have not come. */
    record Status(State state, String error, long startSeconds, long endSeconds) {}

    private final BackupDirectory directory;
    private final AofWriter aof;
    private final SnapshotManager snapshots;
    private final RdbSaver saver;
    private final AofSettings settings;
    private final Disk disk;
    private final Clock clock;
    private final Log log;
    private State state = State.IDLE;
    private String error = "";
    private long startSeconds;
    private long endSeconds;
    private @Nullable AofDirectory files;
    private @Nullable BackupWriter writer;
    private @Nullable SnapshotJob snapshotJob;

    BackupManager(
            BackupDirectory directory,
            AofWriter aof,
            SnapshotManager snapshots,
            RdbSaver saver,
            AofSettings settings,
            Disk disk,
            Clock clock,
            Log log) {
        this.directory = directory;
        this.aof = aof;
        this.snapshots = snapshots;
        this.saver = saver;
        this.settings = settings;
        this.disk = disk;
        this.clock = clock;
        this.log = log;
    }

    boolean isInProgress() {
        return state == State.PENDING || state == State.SNAPSHOTTING || state == State.INCREMENTING;
    }

    Status getStatus() {
        return new Status(state, error, startSeconds, endSeconds);
    }

    /** Returns the files that will not change any more. */
    List<Path> getImmutableFiles() {
        return switch (state) {
            case INCREMENTING -> getPaths().subList(0, 1);
            case SEALED -> getPaths();
            default -> List.of();
        };
    }

    /** {@code isNested} postpones the snapshot until the running transaction has ended. */
    void start(boolean isNested) {
        if (isInProgress()) {
            throw Errors.of("A backup is already in progress, ABORT it first");
        }
        if (state == State.SEALED) {
            throw Errors.of("A sealed backup exists, CLEANUP it first");
        }
        files = directory.prepare();
        reset(State.PENDING);
        if (!isNested) {
            beginSnapshotIfDue();
        }
    }

    void seal() {
        if (state != State.INCREMENTING) {
            throw Errors.of("No backup ready to seal (must be in the incrementing state)");
        }
        try {
            Objects.requireNonNull(writer).seal();
        } catch (IOException e) {
            fail("failed to seal: " + Disk.describeFailure(e));
            throw Errors.of("Can't seal the backup: " + Disk.describeFailure(e));
        }
        state = State.SEALED;
        endSeconds = getUnixSeconds();
        log.notice("BACKUP: sealed backup in " + settings.backupDirectoryName.get());
    }

    void abort() {
        if (!isInProgress()) {
            throw Errors.of("No backup in progress");
        }
        fail("aborted by user");
    }

    void cleanUp() {
        if (isInProgress()) {
            throw Errors.of("Backup is in progress");
        }
        try {
            directory.clear(getPaths());
        } catch (IOException e) {
            throw Errors.of("Can't clean up the backup directory: " + Disk.describeFailure(e));
        } finally {
            reset(State.IDLE);
        }
    }

    /** Ends a backup that is in progress, and deletes its files. */
    public void fail(String cause) {
        if (!isInProgress()) {
            return;
        }
        state = State.FAILED;
        error = cause;
        if (snapshotJob != null) {
            snapshotJob.cancel();
        }
        deleteFiles();
        log.warning("BACKUP: failed: " + cause);
    }

    /** Runs from the cron, while nothing is being loaded. */
    public void runCronTask() {
        beginSnapshotIfDue();
        IOException failure = aof.appender().getFailure();
        if (failure != null && writer != null) {
            fail("failed to append writes: " + Disk.describeFailure(failure));
        }
        long ttlSeconds = settings.backupTtlSeconds.get();
        if (state == State.SEALED
                && ttlSeconds > 0
                && getUnixSeconds() - endSeconds >= ttlSeconds) {
            log.notice("BACKUP: deleting the sealed backup, since backup-sealed-ttl has passed");
            deleteFiles();
            reset(State.IDLE);
        }
    }

    /** The server is stopping. A sealed backup stays. */
    void stop() {
        fail("the server is stopping");
        directory.close();
    }

    private void beginSnapshotIfDue() {
        if (state == State.PENDING && !saver.isSaving()) {
            state = State.SNAPSHOTTING;
            startSeconds = getUnixSeconds();
            writer =
                    new BackupWriter(
                            Objects.requireNonNull(files),
                            settings,
                            aof.appender(),
                            disk,
                            this::onSnapshotEnded);
            snapshotJob = snapshots.requestSnapshot(aof.createEncoderFactory(), writer);
            snapshots.beginIfPossible();
        }
    }

    private void onSnapshotEnded(@Nullable IOException failure) {
        snapshotJob = null;
        if (failure != null) {
            fail("snapshot rewrite failed: " + Disk.describeFailure(failure));
        } else if (state == State.SNAPSHOTTING) {
            state = State.INCREMENTING;
            log.notice("BACKUP: the base is complete, and writes are appended until BACKUP SEAL");
        }
    }

    private void deleteFiles() {
        DiskWorker.runCatching(() -> directory.clear(getPaths()))
                .ifPresent(failure ->
                        log.warning("BACKUP: failed to delete " + Disk.describeFailure(failure)));
        if (writer != null) {
            writer.stopAppending();
            writer = null;
        }
    }

    private void reset(State newState) {
        state = newState;
        error = "";
        startSeconds = 0;
        endSeconds = 0;
        writer = null;
    }

    private List<Path> getPaths() {
        return writer == null ? List.of() : writer.getPaths();
    }

    private long getUnixSeconds() {
        return clock.unixMillis() / 1_000;
    }
}
