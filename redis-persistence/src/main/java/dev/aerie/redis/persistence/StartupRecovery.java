package dev.aerie.redis.persistence;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.aof.LogRecovery;
import dev.aerie.redis.persistence.load.LoadingState;
import dev.aerie.redis.persistence.load.RdbLoad;
import dev.aerie.redis.persistence.load.RdbLoadJob;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Loads the dataset at start-up, from the RDB file, the AOF or the crash journal. */
public final class StartupRecovery {
    private final LogRecovery logRecovery;
    private final RdbFileLoader rdbFile;
    private final LoadingState loading;
    private final ExpiredKeyLog expiredKeys;
    private final Clock clock;
    private final Log log;

    private RdbLoad.ExpiredKeyListener expiredKeyListener = (_, _) -> {};
    private boolean loadsFiles = true;
    private boolean dropsExpiredKeys = true;
    private String sourceDescription = "";
    private Map<String, String> auxFields = Map.of();
    private boolean complete;

    StartupRecovery(
            LogRecovery logRecovery,
            RdbFileLoader rdbFile,
            LoadingState loading,
            ExpiredKeyLog expiredKeys,
            Clock clock,
            Log log) {
        this.logRecovery = logRecovery;
        this.rdbFile = rdbFile;
        this.loading = loading;
        this.expiredKeys = expiredKeys;
        this.clock = clock;
        this.log = log;
    }

    /** Makes the server start with an empty dataset, without loading any file. */
    public void ignoreFiles() {
        loadsFiles = false;
    }

    /** Loads expired keys too, as a server that starts as a replica must. */
    public void keepExpiredKeys() {
        dropsExpiredKeys = false;
    }

    /** Calls {@code listener} for each skipped key. {@link #getAuxFields} is complete by then. */
    public void onExpiredKey(RdbLoad.ExpiredKeyListener listener) {
        expiredKeyListener = listener;
    }

    /** Returns the auxiliary fields of the RDB file loaded at start-up, if there was one. */
    public Map<String, String> getAuxFields() {
        return auxFields;
    }

    boolean isComplete() {
        return complete;
    }

    CompletableFuture<?> startRecovery() {
        long startNanos = clock.nanoTime();
        var outcome = new CompletableFuture<Void>();
        try {
            LoadingState.Job job = createLoadJob();
            CompletableFuture<Void> loaded =
                    job == null ? CompletableFuture.completedFuture(null) : loading.startJob(job);
            var _ =
                    loaded.whenComplete((_, failure) -> {
                        if (failure != null) {
                            failRecovery(outcome, failure);
                            return;
                        }
                        if (job != null) {
                            log.notice(
                                    String.format(
                                            Locale.ROOT,
                                            "DB loaded from %s: %.3f seconds",
                                            sourceDescription,
                                            (clock.nanoTime() - startNanos) / 1e9));
                        }
                        finishRecovery(outcome);
                    });
        } catch (IOException e) {
            failRecovery(outcome, e);
        }
        return outcome;
    }

    private LoadingState.@Nullable Job createLoadJob() throws IOException {
        LoadingState.Job preloadJob = logRecovery.createPreloadJob(loadsFiles);
        if (preloadJob != null || !loadsFiles) {
            sourceDescription = "preload-file";
            return preloadJob;
        }
        LoadingState.Job logLoadJob = logRecovery.createLoadJob();
        sourceDescription = logLoadJob == null ? "disk" : "append only file";
        if (logLoadJob != null || !rdbFile.hasFile()) {
            return logLoadJob;
        }
        RdbLoadJob job =
                rdbFile.openFile(
                        RdbLoad.Mode.REPLACE, dropsExpiredKeys ? this::onKeyDropped : null);
        auxFields = job.getAuxFields();
        return job;
    }

    private void onKeyDropped(int database, Bytes key) {
        expiredKeyListener.onKeySkipped(database, key);
        expiredKeys.addKey(database, key);
    }

    private void finishRecovery(CompletableFuture<Void> outcome) {
        try {
            logRecovery.startLogging();
            expiredKeys.propagateDeletions();
            complete = true;
            outcome.complete(null);
        } catch (IOException | RuntimeException e) {
            failRecovery(outcome, e);
        }
    }

    private void failRecovery(CompletableFuture<Void> outcome, Throwable failure) {
        String cause =
                failure instanceof IOException io ? Disk.describeFailure(io) : failure.toString();
        log.warning(cause);
        outcome.completeExceptionally(new IOException(cause, failure));
    }
}
