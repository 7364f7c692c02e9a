package dev.aerie.redis.core.memory;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.IncrementalTaskRunner;
import dev.aerie.redis.store.Store;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Schedules the store's compaction (active defragmentation), which returns whole pages to the OS.
 *
 * <p>A pass scans all data and gains most at its end. The cron starts one when fragmentation is
 * high enough, and it runs a slice per iteration. Near {@code maxmemory} that is too slow for busy
 * writers, so there each page that they touch costs its share of the pass.
 */
final class Compaction {
    private static final long MIN_GAIN_BYTES = 2 << 20;

    /** The cron starts a pass that would gain this fraction of the data's size. */
    private static final int GAIN_DIVISOR = 10;

    /** The fraction of the limit that gaps may take before a pass, and again during it. */
    private static final int SLACK_DIVISOR = 40;

    private static final int MAX_SLICES_PER_COMMAND = 256;

    private final Clock clock;
    private final Store store;
    private long limitBytes;
    private boolean running;
    private long startNanos;
    private long completedPassNanos;
    private long expectedGainBytes;
    private long gainedBytes;

    /** Fragmentation that a pass has failed to reclaim, which must not keep starting new ones. */
    private long unreclaimableBytes;

    /** How many bytes of pages may be touched before a writer must run a slice. */
    private long thresholdBytes;

    private long bytesPerSlice;

    Compaction(
            Store store,
            CallContext context,
            Clock clock,
            InfoRegistry info,
            Cron cron,
            IncrementalTaskRunner tasks) {
        this.clock = clock;
        this.store = store;
        cron.schedule(Duration.ZERO, "compaction", this::runCronTask);
        tasks.add(() -> running && context.current() == null && runSlice());
        info.section("stats", this::addInfoFields);
        info.onReset(() -> {
            completedPassNanos = 0;
            startNanos = clock.nanoTime();
        });
    }

    void setLimit(long bytes) {
        if (!running) {
            thresholdBytes += bytes - limitBytes;
        }
        limitBytes = bytes;
    }

    /** Compacts without a time limit until {@code bytes} are gained, or a whole pass has run. */
    void compactNow(long bytes) {
        long targetBytes = store.reclaimableBytes() - bytes;
        for (int passes = running ? 2 : 1;
                passes > 0 && store.reclaimableBytes() > targetBytes && getPossibleGainBytes() > 0;
                passes--) {
            startPass();
            while (running && store.reclaimableBytes() > targetBytes) {
                runSlice();
            }
        }
    }

    boolean isRunning() {
        return running;
    }

    /** Whether {@link #runPacedSlices} has work. Only for a server with a limit. */
    boolean isBehind() {
        return store.touchedBytes() > thresholdBytes;
    }

    void runPacedSlices() {
        if (!running && getPossibleGainBytes() >= getSlackBytes()) {
            startPass();
        }
        if (!running) {
            thresholdBytes = store.touchedBytes() + getSlackBytes() / 16;
        }
        for (int i = 0; i < MAX_SLICES_PER_COMMAND && running && isBehind(); i++) {
            runSlice();
        }
    }

    /** Starts a pass, unless one is running. */
    void startPass() {
        if (!running) {
            running = true;
            startNanos = clock.nanoTime();
            expectedGainBytes = store.reclaimableBytes();
            gainedBytes = 0;
            thresholdBytes = Math.max(limitBytes, store.touchedBytes());
            bytesPerSlice = Math.ceilDiv(getSlackBytes(), store.estimateCompactionSlices());
        }
    }

    private void runCronTask() {
        if (!running) {
            thresholdBytes = limitBytes;
            if (!store.hasLazyFreeWork()
                    && getPossibleGainBytes()
                            >= Math.max(MIN_GAIN_BYTES, store.usedBytes() / GAIN_DIVISOR)) {
                startPass();
            }
        }
    }

    private long getSlackBytes() {
        return Math.max(MIN_GAIN_BYTES, limitBytes / SLACK_DIVISOR);
    }

    private long getPossibleGainBytes() {
        long reclaimable = store.reclaimableBytes();
        unreclaimableBytes = Math.min(unreclaimableBytes, reclaimable);
        return reclaimable - unreclaimableBytes;
    }

    private boolean runSlice() {
        long before = store.reclaimableBytes();
        boolean more = store.runCompactionSlice();
        gainedBytes += before - store.reclaimableBytes();
        thresholdBytes += bytesPerSlice;
        if (!more) {
            completedPassNanos += getRunningNanos();
            running = false;
            thresholdBytes = limitBytes;
            // What a snapshot has pinned can move once the snapshot ends.
            boolean failed = gainedBytes < expectedGainBytes / 8 && !store.isSnapshotting();
            unreclaimableBytes = failed ? expectedGainBytes - gainedBytes : 0;
        }
        return more;
    }

    private long getRunningNanos() {
        return running ? clock.nanoTime() - startNanos : 0;
    }

    private void addInfoFields(InfoFields fields) {
        fields.add("active_defrag_hits", store.counters().relocatedRecords)
                .add(
                        "total_active_defrag_time",
                        TimeUnit.NANOSECONDS.toMillis(completedPassNanos + getRunningNanos()))
                .add(
                        "current_active_defrag_time",
                        TimeUnit.NANOSECONDS.toMillis(getRunningNanos()));
    }
}
