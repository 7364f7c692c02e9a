package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.core.runtime.MonotonicClock;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.aof.Manifest.Entry;
import dev.aerie.redis.persistence.rdb.CommandSnapshotEncoder;
import dev.aerie.redis.persistence.rdb.SnapshotEncoder;
import dev.aerie.redis.persistence.snapshot.FileTarget;
import dev.aerie.redis.persistence.snapshot.SnapshotJob;
import dev.aerie.redis.persistence.snapshot.SnapshotManager;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbOutput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Appends to the AOF and rewrites it.
 *
 * <p>A rewrite takes a snapshot, and from then on every write goes to a new increment as well as to
 * the current one. The live files stay complete throughout, no client waits for an fsync, and a
 * failed rewrite leaves no files.
 */
final class AofWriter {

    private static final long RETRY_MILLIS = 5_000;
    private static final int MAX_RETRY_DOUBLINGS = 9;

    private final LogAppender appender;
    private final SnapshotManager snapshots;
    private final AofSettings settings;
    private final Disk disk;
    private final MonotonicClock monotonicClock;
    private final Log log;

    /** The increments of rewrites that failed while replacing the manifest. */
    private final List<IncrementFile> possiblyListedIncrements = new ArrayList<>();

    private @Nullable AofDirectory directory;
    private @Nullable IncrementFile currentIncrement;
    private @Nullable SnapshotJob rewriteJob;
    private @Nullable IOException lastFailure;
    private Runnable liveListener = () -> {};
    private boolean enabled;
    private boolean rewriteScheduled;
    private int consecutiveFailures;
    private long rewriteCount;
    private long rewriteStartMillis;
    private long lastRewriteSeconds = -1;

    /** The size of the files before the current increment. */
    private long previousFilesBytes;

    private long sizeAfterRewrite;
    private long baseOffset;

    AofWriter(
            LogAppender appender,
            SnapshotManager snapshots,
            AofSettings settings,
            Disk disk,
            MonotonicClock monotonicClock,
            Log log) {
        this.appender = appender;
        this.snapshots = snapshots;
        this.settings = settings;
        this.disk = disk;
        this.monotonicClock = monotonicClock;
        this.log = log;
    }

    /** Sets the listener that runs each time a new base has been installed. */
    void setLiveListener(Runnable listener) {
        liveListener = listener;
    }

    LogAppender appender() {
        return appender;
    }

    /** Returns whether the AOF is on, which includes waiting for its first base. */
    boolean isEnabled() {
        return enabled;
    }

    /** Returns whether the files hold the whole dataset. */
    boolean isLive() {
        return currentIncrement != null;
    }

    /** Returns the appender's offset at the snapshot of the base, which is always synced. */
    long baseOffset() {
        return baseOffset;
    }

    boolean isRewriting() {
        return rewriteJob != null;
    }

    /** Continues {@code files}, which must hold exactly the dataset. */
    void resume(AofDirectory files) throws IOException {
        sizeAfterRewrite = files.getSizeBytes();
        IncrementFile last = files.openLastIncrement();
        currentIncrement = last;
        directory = files;
        enabled = true;
        appender.addFile(last);
        previousFilesBytes = sizeAfterRewrite - last.size();
    }

    /** Makes the synced RDB file {@code snapshot}, which holds the dataset, the base. */
    void installBase(Path snapshot) throws IOException {
        AofDirectory files = Objects.requireNonNull(directory);
        appender.splitUnit();
        start(files);
        Entry base = files.createNextBaseEntry(true);
        Entry increment = files.createNextIncrementEntry();
        disk.open(files.getPath(increment), Disk.Access.CREATE).close();
        disk.rename(snapshot, files.getPath(base));
        files.installFiles(List.of(base, increment));
        deleteHistory(files);
        resume(files);
        baseOffset = appender.offset();
        rewriteScheduled = !settings.usesRdbPreamble.get();
        liveListener.run();
    }

    /** Enables the AOF. It is live once a rewrite has written its base. */
    void start(AofDirectory files) {
        stop();
        directory = files;
        enabled = true;
        rewriteScheduled = true;
        consecutiveFailures = 0;
    }

    /** Stops writing. The files stay as they are. */
    void stop() {
        cancelRewrite();
        enabled = false;
        rewriteScheduled = false;
        replaceIncrement(null);
    }

    void cancelRewrite() {
        if (rewriteJob != null) {
            log.notice("Killing running AOF rewrite child (a thread)");
            rewriteJob.cancel();
        }
    }

    /** Schedules a rewrite. {@code files} is used only while the AOF is disabled. */
    void scheduleRewrite(AofDirectory files) {
        directory = enabled ? directory : files;
        rewriteScheduled = true;
        consecutiveFailures = 0;
    }

    /** Begins a rewrite if one is scheduled or {@code auto-aof-rewrite-percentage} is reached. */
    void rewriteIfDue() {
        long waitMillis =
                consecutiveFailures == 0
                        ? 0
                        : RETRY_MILLIS << Math.min(consecutiveFailures - 1, MAX_RETRY_DOUBLINGS);
        if (rewriteJob != null
                || (consecutiveFailures > 0
                        && monotonicClock.millis() - rewriteStartMillis < waitMillis)) {
            return;
        }
        long growthPercent = 100 * getSizeBytes() / Math.max(sizeAfterRewrite, 1) - 100;
        int maxGrowthPercent = settings.growthPercent.get();
        if (isLive()
                && maxGrowthPercent > 0
                && growthPercent >= maxGrowthPercent
                && getSizeBytes() > settings.minRewriteBytes.get()) {
            log.notice("Starting automatic rewriting of AOF on " + growthPercent + "% growth");
            rewriteScheduled = true;
        }
        if (rewriteScheduled || (enabled && !isLive())) {
            log.notice("Background AOF rewriting started");
            Rewrite target = createRewrite();
            rewriteJob = snapshots.requestSnapshot(createEncoderFactory(), target);
        }
    }

    /** Blocks until a rewrite has completed. */
    void rewriteSynchronously() throws IOException {
        Rewrite target = createRewrite();
        snapshots.snapshotSynchronously(createEncoderFactory(), target);
        if (lastFailure != null) {
            throw new IOException(
                    "Failed to create the AOF: " + Disk.describeFailure(lastFailure), lastFailure);
        }
    }

    /** Returns the format of a base, as {@code aof-use-rdb-preamble} selects it now. */
    Function<RdbOutput, SnapshotEncoder> createEncoderFactory() {
        RdbFlavour flavour = snapshots.getFlavour();
        boolean writesTimestamps = settings.timestampsEnabled.get();
        return settings.usesRdbPreamble.get()
                ? snapshots.createRdbEncoderFactory(flavour)
                : out -> new CommandSnapshotEncoder(out, flavour, writesTimestamps);
    }

    /**
     * Adapts the auxiliary fields of a snapshot. An increment continues past its replication
     * offset.
     */
    static void markAsBase(Map<String, String> aux) {
        aux.keySet().removeIf(name -> name.startsWith("repl-"));
        aux.put("aof-base", "1");
    }

    long getSizeBytes() {
        return previousFilesBytes + (currentIncrement == null ? 0 : currentIncrement.size());
    }

    void addInfoFields(InfoFields fields) {
        fields.add("aof_rewrite_in_progress", isRewriting() ? 1 : 0)
                .add("aof_rewrite_scheduled", rewriteScheduled ? 1 : 0)
                .add("aof_last_rewrite_time_sec", lastRewriteSeconds)
                .add("aof_current_rewrite_time_sec", isRewriting() ? getRewriteSeconds() : -1)
                .add("aof_last_bgrewrite_status", lastFailure == null ? "ok" : "err")
                .add("aof_rewrites", rewriteCount)
                .add("aof_rewrites_consecutive_failures", consecutiveFailures);
        if (enabled) {
            fields.add("aof_current_size", getSizeBytes())
                    .add("aof_base_size", sizeAfterRewrite)
                    .add("aof_pending_rewrite", rewriteScheduled ? 1 : 0);
        }
    }

    void resetStatistics() {
        rewriteCount = 0;
    }

    private void deleteHistory(AofDirectory files) {
        DiskWorker.runCatching(files::deleteHistory)
                .ifPresent(failure ->
                        log.warning(
                                "Failed to delete superseded files: "
                                        + Disk.describeFailure(failure)));
    }

    private long getRewriteSeconds() {
        return (monotonicClock.millis() - rewriteStartMillis) / 1_000;
    }

    private Rewrite createRewrite() {
        rewriteScheduled = false;
        rewriteStartMillis = monotonicClock.millis();
        rewriteCount++;
        return new Rewrite(Objects.requireNonNull(directory));
    }

    private void replaceIncrement(@Nullable IncrementFile successor) {
        if (currentIncrement != null) {
            appender.removeFile(currentIncrement);
        }
        currentIncrement = successor;
        possiblyListedIncrements.forEach(appender::removeFile);
        possiblyListedIncrements.clear();
    }

    private final class Rewrite extends FileTarget {

        private final AofDirectory files;
        private final boolean isRdb = settings.usesRdbPreamble.get();
        private final Entry incrementEntry;
        private @Nullable IncrementFile increment;
        private boolean mayBeListed;
        private long baseBytes;
        private long snapshotOffset;

        Rewrite(AofDirectory files) {
            super(disk, files.getTemporaryBasePath(), settings.incrementalSync.get());
            this.files = files;
            incrementEntry = files.createNextIncrementEntry();
        }

        @Override
        public void begin(Map<String, String> aux) throws IOException {
            markAsBase(aux);
            snapshotOffset = appender.offset();
            if (enabled) {
                IncrementFile added = IncrementFile.createNew(disk, files.getPath(incrementEntry));
                increment = added;
                appender.addFile(added);
            }
        }

        @Override
        protected void install(Path finished, long bytes) throws IOException {
            Entry base = files.createNextBaseEntry(isRdb);
            disk.rename(finished, files.getPath(base));
            baseBytes = bytes;
            mayBeListed = true;
            files.installFiles(increment == null ? List.of(base) : List.of(base, incrementEntry));
            deleteHistory(files);
        }

        @Override
        public void end(@Nullable IOException failure) {
            rewriteJob = null;
            lastRewriteSeconds = getRewriteSeconds();
            if (failure == null) {
                recordSuccess();
            } else if (failure instanceof SnapshotManager.CancelledException) {

                discardIncrement();
            } else {
                log.warning(
                        "Background AOF rewrite terminated with error: "
                                + Disk.describeFailure(failure));
                lastFailure = failure;
                consecutiveFailures++;
                discardIncrement();
            }
        }

        private void recordSuccess() {
            replaceIncrement(increment);
            previousFilesBytes = baseBytes;
            baseOffset = snapshotOffset;
            sizeAfterRewrite = getSizeBytes();
            lastFailure = null;
            consecutiveFailures = 0;
            log.notice("Background AOF rewrite finished successfully");
            liveListener.run();
        }

        private void discardIncrement() {
            if (increment != null && !mayBeListed) {
                // If this fails, the next rewrite replaces the file.
                var _ = DiskWorker.runCatching(() -> disk.delete(files.getPath(incrementEntry)));
                appender.removeFile(increment);
            } else if (increment != null) {
                // Either manifest may be the one that a crash leaves, so both must stay complete.
                possiblyListedIncrements.add(increment);
                rewriteScheduled = true;
            }
        }
    }
}
