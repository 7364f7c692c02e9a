package dev.aerie.redis.persistence.load;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.memory.MemoryLimit;
import dev.aerie.redis.core.runtime.CommandClock;
import dev.aerie.redis.core.runtime.ExpiryControl;
import dev.aerie.redis.core.runtime.IncrementalTaskRunner;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.runtime.ServerEvents;
import dev.aerie.redis.log.Log;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The state in which most commands get {@code -LOADING}, and the runner of the load jobs that cause
 * it.
 */
public final class LoadingState {
    /** A load that runs incrementally, one slice per event loop iteration. */
    public interface Job extends Closeable {
        long getTotalBytes();

        long getLoadedBytes();

        /**
         * Decodes about {@code steps} records or elements, and returns whether the load is
         * complete.
         */
        boolean loadSlice(int steps) throws IOException;
    }

    public static final String LOADING_ERROR = "LOADING Redis is loading the dataset in memory";

    /** The number of steps that takes about a millisecond. */
    public static final int SLICE_STEPS = 2048;

    private static final int TYPICAL_STEP_BYTES = 128;
    private static final int DELAYED_SLICE_MICROS = 10_000;
    private static final long PROGRESS_LOG_INTERVAL_NANOS = 5_000_000_000L;

    private final Log log;
    private final Clock clock;
    private final CommandClock commandClock;
    private final ExpiryControl expiry;
    final ServerEvents events;
    private final Setting<Integer> stepDelayMicros;
    private final Setting<Long> sliceBytes;
    private @Nullable Job job;
    private CompletableFuture<Void> outcome = new CompletableFuture<>();
    private boolean active;
    private boolean datasetPartial;

    /**
     * The auxiliary fields of the RDB data that is being loaded, which fill in as they are read.
     */
    private Map<String, String> auxFields = Map.of();

    private long startMillis;
    private long reportedNanos;
    private long totalBytes;
    private long loadedBytes;
    private long loadedKeys;
    private long expiredKeys;

    public LoadingState(
            ExpiryControl expiry,
            ServerEvents events,
            Clock clock,
            CommandClock commandClock,
            SettingRegistry settings,
            Log log) {
        this.log = log;
        this.clock = clock;
        this.commandClock = commandClock;
        this.expiry = expiry;
        this.events = events;
        stepDelayMicros =
                Setting.ofInt("key-load-delay", 0, Integer.MIN_VALUE, Integer.MAX_VALUE)
                        .with(Setting.Trait.HIDDEN)
                        .declareIn(settings);
        sliceBytes =
                Setting.ofMemory(
                                "loading-process-events-interval-bytes",
                                2 << 20,
                                1024,
                                Integer.MAX_VALUE)
                        .with(Setting.Trait.HIDDEN)
                        .declareIn(settings);
    }

    public void register(
            InfoRegistry info,
            IncrementalTaskRunner tasks,
            Lifecycle lifecycle,
            MemoryLimit memoryLimit) {
        tasks.add(this::runSlice);
        memoryLimit.ignoreWhile(this::isActive);
        info.section("persistence", this::addInfoFields);
        lifecycle.onStop(() -> finishJob(new CancellationException()));
    }

    public boolean isActive() {
        return active;
    }

    /**
     * Enters the state, for a load that the caller drives.
     *
     * @param bytes the size of the whole, or 0 if that is unknown
     */
    public void beginLoading(long bytes) {
        active = true;

        totalBytes = bytes;
        loadedBytes = 0;
        startMillis = clock.unixMillis();
        reportedNanos = clock.nanoTime();
        expiry.setSuspended(this, true);
        events.setLoading(this, true);
    }

    public void reportProgress(long bytes) {
        loadedBytes = bytes;
        if (clock.nanoTime() - reportedNanos >= PROGRESS_LOG_INTERVAL_NANOS) {
            reportedNanos = clock.nanoTime();
            log.notice(
                    "Loading: "
                            + loadedBytes
                            + (totalBytes > 0 ? " of " + totalBytes : "")
                            + " bytes");
        }
    }

    public void endLoading() {
        active = false;
        auxFields = Map.of();
        expiry.setSuspended(this, false);
        events.setLoading(this, false);
    }

    /**
     * Returns the step count of the next slice, after sleeping for their {@code key-load-delay}.
     */
    public int throttleAndGetSliceSteps() {
        int steps = Math.clamp(sliceBytes.get() / TYPICAL_STEP_BYTES, 1, SLICE_STEPS);
        int delay = stepDelayMicros.get();
        if (delay > 0) {
            steps = Math.min(steps, Math.ceilDiv(DELAYED_SLICE_MICROS, delay));
            LockSupport.parkNanos(1_000L * delay * steps);
        }
        return steps;
    }

    /** Runs {@code newJob}, one slice per iteration. It fails with an {@link IOException}. */
    public CompletableFuture<Void> startJob(Job newJob) {
        job = newJob;
        outcome = new CompletableFuture<>();
        beginLoading(newJob.getTotalBytes());
        return outcome;
    }

    /** Blocks until the running job has completed. */
    public void finishLoadSynchronously() {
        boolean more = true;
        while (more) {
            more = runSlice();
        }
    }

    /** Returns whether the dataset is an unfinished load, which must not be saved. */
    public boolean isDatasetPartial() {
        return datasetPartial;
    }

    void setDatasetPartial(boolean isPartial) {
        datasetPartial = isPartial;
    }

    void setAuxFields(Map<String, String> fields) {
        auxFields = fields;
    }

    void recordKeyCounts(long loaded, long expired) {
        loadedKeys = loaded;
        expiredKeys = expired;
    }

    private boolean runSlice() {
        Job running = job;
        if (running == null) {
            return false;
        }
        try {
            commandClock.refresh();
            if (running.loadSlice(throttleAndGetSliceSteps())) {
                finishJob(null);
            } else {
                reportProgress(running.getLoadedBytes());
            }
        } catch (IOException e) {
            finishJob(e);
        } catch (RuntimeException | VirtualMachineError e) {
            log.warning("Loading failed", e);
            finishJob(new IOException("Loading failed: " + log.userData(e), e));
        }
        return true;
    }

    private void finishJob(@Nullable Exception failure) {
        Job running = job;
        if (running == null) {
            return;
        }
        job = null;
        endLoading();
        try {
            running.close();
        } catch (IOException e) {
            log.warning("Failed to close a loaded file: " + Disk.describeFailure(e));
        }
        if (failure == null) {
            outcome.complete(null);
        } else if (!(failure instanceof CancellationException)) {
            outcome.completeExceptionally(failure);
        }
    }

    private void addInfoFields(InfoFields fields) {
        fields.add("loading", active ? 1 : 0)
                .add("async_loading", 0) // a replica that serves its old data shows as syncing
                .add("rdb_last_load_keys_expired", expiredKeys)
                .add("rdb_last_load_keys_loaded", loadedKeys);
        if (active) {
            double seconds = (clock.unixMillis() - startMillis) / 1_000.0;
            long remainingBytes = Math.max(totalBytes - loadedBytes, 0);
            fields.add("loading_start_time", startMillis / 1_000)
                    .add("loading_total_bytes", totalBytes)
                    .add(
                            "loading_rdb_used_mem",
                            Math.max(
                                    0,
                                    Longs.parse(Bytes.of(auxFields.getOrDefault("used-mem", "0")))))
                    .add("loading_loaded_bytes", loadedBytes)
                    .add(
                            "loading_loaded_perc",
                            totalBytes == 0 ? 0 : 100.0 * loadedBytes / totalBytes)
                    .add(
                            "loading_eta_seconds",
                            Math.max(1, (long) (seconds * remainingBytes / (loadedBytes + 1))));
        }
    }
}
