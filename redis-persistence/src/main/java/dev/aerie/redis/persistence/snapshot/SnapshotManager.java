package dev.aerie.redis.persistence.snapshot;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.runtime.IncrementalTaskRunner;
import dev.aerie.redis.core.runtime.Version;
import dev.aerie.redis.persistence.rdb.RdbSnapshotEncoder;
import dev.aerie.redis.persistence.rdb.SnapshotEncoder;
import dev.aerie.redis.store.Store;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbOutput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Takes point-in-time snapshots of the dataset without a fork. One keyspace scan runs at a time,
 * and feeds every job that was requested before it began.
 */
public final class SnapshotManager {
    /** The failure of a cancelled snapshot. */
    public static final class CancelledException extends IOException {
        CancelledException() {
            super("Cancelled");
        }
    }

    private final SnapshotJobFactory jobs;
    private final FunctionLibraries libraries;
    private final Disk disk;
    private final Clock clock;
    private final CallContext context;
    private final Propagation propagation;
    private final Store store;
    private final List<Consumer<Map<String, String>>> auxFieldProviders = new ArrayList<>();
    private final List<SnapshotJob> waitingJobs = new ArrayList<>();
    private final List<SnapshotJob> runningJobs = new ArrayList<>();
    private @Nullable SnapshotScan scan;
    private long exportedKeyCount;
    private long exportedKeyTotal;

    public SnapshotManager(
            SnapshotJobFactory jobs,
            Store store,
            FunctionLibraries libraries,
            Propagation propagation,
            CallContext context,
            Disk disk,
            Clock clock) {
        this.jobs = jobs;
        this.libraries = libraries;
        this.disk = disk;
        this.clock = clock;
        this.store = store;
        this.context = context;
        this.propagation = propagation;
    }

    public void register(InfoRegistry info, IncrementalTaskRunner tasks) {
        tasks.add(this::runIterationTask);
        info.section("persistence", this::addInfoFields);
    }

    /** The flavour of this server's own files. */
    public RdbFlavour getFlavour() {
        return jobs.getFlavour();
    }

    /** Whether the store is taking a snapshot, or still cleaning up after a cancelled one. */
    public boolean isScanning() {
        return store.isSnapshotting();
    }

    /** Whether no snapshot is running or waiting, so that one of some cluster slots may begin. */
    public boolean isIdle() {
        return !store.isSnapshotting() && waitingJobs.isEmpty() && scan == null;
    }

    /** Sets the progress of a slot migration's snapshots, which INFO shows while no other runs. */
    public void setExportProgress(long keyCount, long keyTotal) {
        exportedKeyCount = keyCount;
        exportedKeyTotal = keyTotal;
    }

    /** Whether a snapshot could start now, and would cover at most {@code maxBytes} of data. */
    public boolean canSnapshotWithin(long maxBytes) {
        return store.usedBytes() <= maxBytes && !store.isSnapshotting();
    }

    /** Registers {@code provider}, which adds auxiliary fields when each snapshot begins. */
    public void addAuxFieldProvider(Consumer<Map<String, String>> provider) {
        auxFieldProviders.add(provider);
    }

    /** Returns the factory of RDB encoders for {@code flavour}. */
    public Function<RdbOutput, SnapshotEncoder> createRdbEncoderFactory(RdbFlavour flavour) {
        boolean evictsIdleKeys = store.evictor().policy().isByRecency();
        return out -> new RdbSnapshotEncoder(out, flavour, evictsIdleKeys);
    }

    /**
     * Adds a job to the next scan, which begins at the end of this iteration or after the running
     * scan.
     */
    public SnapshotJob requestSnapshot(
            Function<RdbOutput, SnapshotEncoder> encoderFactory, SnapshotTarget target) {
        SnapshotJob job = jobs.createJob(encoderFactory, target, true);
        waitingJobs.add(job);
        return job;
    }

    /** Begins the next scan now, unless one is running or a transaction or script is. */
    public void beginIfPossible() {
        Invocation call = context.current();
        if (!waitingJobs.isEmpty()
                && !store.isSnapshotting()
                && (call == null || !call.isNested())) {
            List<SnapshotJob> requestedJobs = List.copyOf(waitingJobs);
            waitingJobs.clear();
            beginScan(requestedJobs);
        }
    }

    /** Blocks until a new snapshot has been written and {@code target} has ended. */
    public void snapshotSynchronously(
            Function<RdbOutput, SnapshotEncoder> encoderFactory, SnapshotTarget target) {
        snapshotSynchronously(jobs.createJob(encoderFactory, target, true));
    }

    private void snapshotSynchronously(SnapshotJob job) {
        completeScan();
        beginScan(List.of(job));
        completeSynchronously(job);
    }

    /** Blocks until {@code job}, which has been requested, has ended. */
    public void completeSynchronously(SnapshotJob job) {
        completeScan();
        if (waitingJobs.contains(job)) {
            beginIfPossible();
            completeScan();
        }
        job.pollCompletion(true);
    }

    /** Writes a snapshot to {@code path} atomically and durably, before it returns. */
    public void writeFile(Path path) throws IOException {

        var target =
                new FileTarget(disk, Disk.getTemporaryPath(path), true) {
                    @Nullable IOException failure;

                    @Override
                    protected void install(Path finished, long bytes) throws IOException {
                        disk.rename(finished, path);
                        disk.syncDirectory(Disk.getParentDirectory(path));
                    }

                    @Override
                    public void end(@Nullable IOException cause) {
                        failure = cause;
                    }
                };
        snapshotSynchronously(jobs.createJob(createRdbEncoderFactory(getFlavour()), target, false));
        if (target.failure != null) {
            throw target.failure;
        }
    }

    /** Cancels every job. */
    public void cancelAll() {
        List.copyOf(waitingJobs).forEach(SnapshotJob::cancel);
        List.copyOf(runningJobs).forEach(SnapshotJob::cancel);
    }

    private void beginScan(List<SnapshotJob> requestedJobs) {
        propagation.endUnit();
        List<SnapshotJob> startedJobs = new ArrayList<>();
        for (SnapshotJob job : requestedJobs) {
            if (!job.hasEnded()) {
                job.begin(store, createAuxFields(), libraries.getSources());
            }
            if (!job.hasEnded()) {
                startedJobs.add(job);
            }
        }
        if (!startedJobs.isEmpty()) {
            runningJobs.addAll(startedJobs);
            scan = new SnapshotScan(startedJobs, store.getStoredKeyCount());
            if (startedJobs.size() > 1) {
                // A replica that stops reading must not delay the other targets.
                scan.disableBackPressure();
            }
            store.beginSnapshot(scan);
        }
    }

    private Map<String, String> createAuxFields() {
        Map<String, String> aux = new LinkedHashMap<>();
        aux.put("redis-ver", Version.REDIS);
        aux.put("redis-bits", "64");
        aux.put("ctime", Long.toString(clock.unixMillis() / 1_000));
        aux.put("used-mem", Long.toString(store.usedBytes()));
        auxFieldProviders.forEach(provider -> provider.accept(aux));
        return aux;
    }

    private void completeScan() {
        store.expediteSnapshot();
        while (store.isSnapshotting()) {
            cancelUnusedScan();
            if (!store.runSnapshotSlice() && store.isSnapshotting()) {
                // The writer thread unparks this once it has capacity.
                LockSupport.parkNanos(1_000_000);
            }
        }
    }

    private void cancelUnusedScan() {
        if (scan != null && !scan.hasActiveJob()) {
            scan = null;
            store.cancelSnapshot();
        }
    }

    private boolean runIterationTask() {
        if (scan == null && runningJobs.isEmpty() && waitingJobs.isEmpty()) {
            return false;
        }
        for (int i = runningJobs.size() - 1; i >= 0; i--) {
            runningJobs.get(i).pollCompletion(false);
        }
        runningJobs.removeIf(SnapshotJob::hasEnded);
        waitingJobs.removeIf(SnapshotJob::hasEnded);
        if (!waitingJobs.isEmpty()) {
            store.expediteSnapshot(); // a receiver that stops reading must not delay the next one
        }
        SnapshotScan previousScan = scan;
        cancelUnusedScan();
        beginIfPossible();
        return scan != previousScan; // the store's incremental task drives the scan from now on
    }

    private void addInfoFields(InfoFields fields) {
        long total = scan == null ? exportedKeyTotal : scan.totalKeys();
        long saved = scan == null ? exportedKeyCount : scan.savedKeys();
        fields.add("current_fork_perc", total == 0 ? 0 : 100.0 * saved / total)
                .add("current_save_keys_processed", saved)
                .add("current_save_keys_total", total);
    }
}
