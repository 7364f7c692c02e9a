package dev.aerie.redis.persistence.save;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.disk.FileLocks;
import dev.aerie.redis.persistence.disk.FileNames;
import dev.aerie.redis.persistence.snapshot.FileTarget;
import dev.aerie.redis.persistence.snapshot.SnapshotJob;
import dev.aerie.redis.persistence.snapshot.SnapshotManager;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Saves the RDB file, on request or at save points, and tracks the status of the last save. */
public final class RdbSaver {
    /** Keeps the write logs consistent with the saved file. */
    public interface Listener {
        /**
         * Called on the loop at the snapshot's instant. It may add to the header's fields, {@code
         * aux}.
         */
        void onSaveStarted(Map<String, String> aux) throws IOException;

        /** Durably renames {@code finished} to {@code rdbPath}. Called on the snapshot's thread. */
        void install(Path finished, Path rdbPath) throws IOException;

        /** Called on the loop, also for a save that was cancelled before it started. */
        void onSaveEnded(boolean succeeded);
    }

    private static final long RETRY_MILLIS = 5_000;
    private static final String MISCONF_ERROR =
            "MISCONF Redis is configured to save RDB snapshots, but it's currently unable to persist to disk. Commands that may modify the data set are disabled, because this instance is configured to report errors during writes if RDB snapshotting fails (stop-writes-on-bgsave-error option). Please check the Redis logs for details about the RDB error.";

    private final SaveHistory history;
    private final SettingRegistry settings;
    private final Log log;
    private final CallContext context;
    private final Disk disk;
    private final FileLocks locks;
    private final SnapshotManager snapshots;
    private final Setting<String> fileName;
    private final Setting<List<SavePoint>> savePoints;
    private final Setting<Boolean> stopsWrites;
    private final Setting<Boolean> incrementalSync;
    private @Nullable Listener listener;
    private @Nullable SnapshotJob backgroundJob;
    private volatile @Nullable Path temporaryPath;
    private boolean scheduled;
    private boolean lastSaveFailed;
    private long consecutiveFailures;

    public RdbSaver(
            SnapshotManager snapshots,
            SaveHistory history,
            FileLocks locks,
            Disk disk,
            CallContext context,
            SettingRegistry settings,
            Log log) {
        this.history = history;
        this.settings = settings;
        this.log = log;
        this.context = context;
        this.disk = disk;
        this.locks = locks;
        this.snapshots = snapshots;
        fileName =
                FileNames.createSetting("dbfilename", "dump.rdb", "filename")
                        .with(Setting.Trait.PROTECTED)
                        .summary("The name of the RDB file in `dir`.")
                        .declareIn(settings);
        savePoints =
                Setting.of("save", SavePoint.DEFAULTS, new SavePoint.ListSyntax())
                        .summary("Pairs of seconds and changes after which to save.")
                        .declareIn(settings);
        stopsWrites =
                Setting.ofBoolean("stop-writes-on-bgsave-error", true)
                        .summary("Whether writes are rejected after a background save has failed.")
                        .declareIn(settings);
        incrementalSync =
                Setting.ofBoolean("rdb-save-incremental-fsync", true)
                        .summary("Whether a save calls fsync every 32 MB, and not only at its end.")
                        .declareIn(settings);
    }

    public Path getPath() {
        return settings.resolve(fileName.get());
    }

    /**
     * Calls {@code changeListener} when {@link #getPath} may have changed. It may throw to reject
     * that.
     */
    public void onPathChange(Runnable changeListener) {
        fileName.onChange(_ -> changeListener.run());
        settings.onDirectoryChange(changeListener);
    }

    public boolean isSaving() {
        return backgroundJob != null;
    }

    public boolean hasSavePoints() {
        return !savePoints.get().isEmpty();
    }

    public void onSavePointsChange(Runnable changeListener) {
        savePoints.onChange(_ -> changeListener.run());
    }

    /** Returns whether commands have changed the data since it was loaded or saved. */
    public boolean hasChanges() {
        return history.getChangeCount() > 0;
    }

    /** Must be set before the first save. */
    public void setListener(Listener listener) {
        this.listener = listener;
    }

    /** Starts a background save now or, after a failed one, once it is time to retry. */
    public void saveInBackgroundSoon(String reason) {
        if (!scheduled) {
            log.notice(reason + ". Saving...");
            scheduled = true;
        }
        saveIfDue();
    }

    /** Completes a running background save before it returns. */
    public void finishSynchronously() {
        if (backgroundJob != null) {
            snapshots.completeSynchronously(backgroundJob);
        }
    }

    /** Cancels a running save, and schedules another in its place. */
    public void postponeSave() {
        scheduled |= cancelSave();
    }

    /** Saves in the background as soon as nothing else is being written. */
    public void scheduleSave() {
        scheduled = true;
    }

    /** Saves synchronously, and returns whether that succeeded. A running save is cancelled. */
    public boolean save() {
        cancelSave();

        var target = new Save(false);
        snapshots.snapshotSynchronously(
                snapshots.createRdbEncoderFactory(snapshots.getFlavour()), target);
        return target.succeeded;
    }

    /** Returns whether a save was running. */
    public boolean cancelSave() {
        SnapshotJob cancelled = backgroundJob;
        if (cancelled != null) {
            cancelled.cancel();
        }
        return cancelled != null;
    }

    /** Returns whether a save was scheduled. */
    boolean unscheduleSave() {
        boolean wasScheduled = scheduled;
        scheduled = false;
        return wasScheduled;
    }

    void saveInBackground() {
        scheduled = false;
        history.recordBackgroundStart();
        log.notice("Background saving started");
        backgroundJob =
                snapshots.requestSnapshot(
                        snapshots.createRdbEncoderFactory(snapshots.getFlavour()), new Save(true));
        snapshots.beginIfPossible();
    }

    public void saveIfDue() {

        if (isSaving()
                || (lastSaveFailed && history.getMillisSinceBackgroundStart() <= RETRY_MILLIS)) {
            return;
        }
        for (SavePoint point : savePoints.get()) {
            if (!scheduled
                    && history.getChangeCount() >= point.changes()
                    && history.getMillisSinceSave() > point.seconds() * 1_000) {
                log.notice(
                        point.changes() + " changes in " + point.seconds() + " seconds. Saving...");
                scheduled = true;
            }
        }
        if (scheduled || (lastSaveFailed && hasSavePoints())) {
            saveInBackground();
        }
    }

    /** As in Redis, cancels a running save and saves anew, so that no flushed key reappears. */
    public void afterFlushAll() {
        cancelSave();
        Invocation call = context.current();
        if (hasSavePoints()
                && (snapshots.isScanning() || call == null || call.isNested() || !save())) {
            scheduleSave();
        }
    }

    /** Records that the dataset equals the RDB file. */
    public void markUnchanged() {
        history.markUnchanged();
    }

    long getLastSaveSeconds() {
        return history.getLastSaveUnixSeconds();
    }

    public @Nullable String getWriteError() {
        return lastSaveFailed && stopsWrites.get() && hasSavePoints() ? MISCONF_ERROR : null;
    }

    /** Deletes the temporary file of a running save. Thread-safe. */
    public void deleteTemporaryFile() {
        Path temporary = temporaryPath;
        try {
            if (temporary != null) {
                disk.delete(temporary);
            }
        } catch (IOException e) {
            log.warning("Failed to delete the temporary RDB file: " + Disk.describeFailure(e));
        }
    }

    public void addInfoFields(InfoFields fields) {
        history.addInfoFields(fields, isSaving());
        fields.add("rdb_bgsave_in_progress", isSaving() ? 1 : 0)
                .add("rdb_last_bgsave_status", lastSaveFailed ? "err" : "ok")
                .add("rdb_saves_consecutive_failures", consecutiveFailures);
    }

    private final class Save extends FileTarget {
        private final Path path = getPath();
        private final boolean inBackground;
        private boolean acquiredLock;
        private boolean succeeded;
        private long writeCountAtSnapshot;

        Save(boolean inBackground) {
            super(disk, Disk.getTemporaryPath(getPath()), incrementalSync.get());
            this.inBackground = inBackground;
        }

        @Override
        public void begin(Map<String, String> aux) throws IOException {
            Objects.requireNonNull(listener).onSaveStarted(aux);
            aux.put("aof-base", "0");
            writeCountAtSnapshot = history.recordSnapshot();
        }

        @Override
        protected void prepare() throws IOException {
            acquiredLock = locks.acquire(path);
            temporaryPath = Disk.getTemporaryPath(path);
        }

        @Override
        protected void install(Path finished, long bytes) throws IOException {
            Objects.requireNonNull(listener).install(finished, path);
        }

        @Override
        public void end(@Nullable IOException failure) {
            temporaryPath = null;
            Objects.requireNonNull(listener).onSaveEnded(failure == null);
            if (acquiredLock && !hasSavePoints()) {
                locks.release(path);
            }
            if (inBackground) {
                backgroundJob = null;
                history.recordBackgroundEnd();
            }
            if (failure == null) {
                recordSuccess();
            } else if (failure instanceof SnapshotManager.CancelledException) {
                log.warning("Background saving cancelled");
            } else {
                lastSaveFailed |= inBackground;
                consecutiveFailures += inBackground ? 1 : 0;
                log.warning(
                        (inBackground ? "Background saving error: " : "Failed saving the DB: ")
                                + Disk.describeFailure(failure));
            }
        }

        private void recordSuccess() {
            succeeded = true;
            lastSaveFailed = false;
            consecutiveFailures = 0;
            history.recordSuccess(writeCountAtSnapshot);
            log.notice("DB saved on disk");
            if (inBackground) {
                log.notice("Background saving terminated with success");
            }
        }
    }
}
