package dev.aerie.redis.core.memory;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.processor.ClientPause;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.stats.LatencyMonitor;
import dev.aerie.redis.store.EvictionPolicy;
import dev.aerie.redis.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Evicts keys in slices of bounded time, so that a lowered limit or one large write stalls no
 * client. The backlog may not grow: writers that outpace the slices wait for the excess that they
 * add.
 */
final class Eviction {
    /** Most slices end sooner, and never read the clock. */
    private static final int STEPS_PER_CLOCK_READ = 16;

    /** A backlog may always grow to this fraction of the limit. */
    private static final int FREE_BACKLOG_DIVISOR = 100;

    /** After so many steps in a row that evict nothing, only protected keys seem to be left. */
    private static final int MAX_IDLE_STEPS = 256;

    private final CallContext context;
    private final Propagation propagation;
    private final LatencyMonitor latency;
    private final ClientPause pause;
    private final Store store;
    private final MemoryAccounting accounting;
    private final Clock clock;
    private final List<BooleanSupplier> exemptions = new ArrayList<>();
    private long sliceNanos;
    private boolean unfinished;
    private long allowedBacklogBytes = Long.MAX_VALUE;
    private boolean exceeded;
    private long exceededSinceNanos;
    private long earlierExceededNanos;

    Eviction(
            Store store,
            MemoryAccounting accounting,
            Propagation propagation,
            ClientPause pause,
            CallContext context,
            LatencyMonitor latency,
            Clock clock,
            SettingRegistry settings) {
        this.clock = clock;
        this.store = store;
        this.accounting = accounting;
        this.context = context;
        this.propagation = propagation;
        this.latency = latency;
        this.pause = pause;
        Setting.ofInt("maxmemory-eviction-tenacity", 10, 0, 100)
                .summary("How long a slice of eviction may take: 10 is 0.5 ms, 100 has no bound.")
                .declareIn(settings)
                .follow(tenacity -> sliceNanos = computeSliceNanos(tenacity));
    }

    void register(InfoRegistry info) {
        info.section(
                "stats",
                fields ->
                        fields.add(
                                        "total_eviction_exceeded_time",
                                        toMillis(earlierExceededNanos + getExceededNanos()))
                                .add(
                                        "current_eviction_exceeded_time",
                                        toMillis(getExceededNanos())));
        info.onReset(() -> {
            earlierExceededNanos = 0;
            exceededSinceNanos = clock.nanoTime();
        });
    }

    private static long computeSliceNanos(int tenacity) {
        if (tenacity <= 10) {
            return 50_000L * tenacity;
        }
        return tenacity < 100 ? (long) (500_000 * Math.pow(1.15, tenacity - 10)) : Long.MAX_VALUE;
    }

    void addExemption(BooleanSupplier condition) {
        exemptions.add(condition);
    }

    /** Whether a slice may run now: between commands, and during no pause or exemption. */
    boolean mayRun() {
        return !isExempt() && !pause.isActive() && context.current() == null;
    }

    /** Whether {@code maxmemory} is ignored now, as on a replica. */
    boolean isExempt() {
        for (int i = 0; i < exemptions.size(); i++) {
            if (exemptions.get(i).getAsBoolean()) {
                return true;
            }
        }
        return false;
    }

    /** Whether a key may be evicted now. */
    boolean isAllowed() {
        return store.evictor().policy() != EvictionPolicy.NOEVICTION && mayRun();
    }

    /** Frees up to {@code bytes} without a time limit, and returns whether it freed any. */
    boolean evictNow(long bytes, Set<Bytes> protectedKeys) {
        long startBytes = getDataBytes();
        int idleSteps = 0;
        while (startBytes - getDataBytes() < bytes && idleSteps < MAX_IDLE_STEPS) {
            long previousBytes = getDataBytes();
            if (!evictNext(protectedKeys)) {
                break;
            }
            idleSteps =
                    getDataBytes() == previousBytes && !store.isLazyFreeing() ? idleSteps + 1 : 0;
        }
        return getDataBytes() < startBytes;
    }

    /** Whether the last slice ran out of time. */
    boolean isUnfinished() {
        return unfinished;
    }

    /** Records that memory is within the limit. */
    void markWithinLimit() {
        if (exceeded) {
            earlierExceededNanos += getExceededNanos();
            exceeded = false;
            unfinished = false;
            allowedBacklogBytes = Long.MAX_VALUE;
        }
    }

    /** Runs a slice, and returns false if there is nothing left that it may free. */
    boolean runSlice(long excessBytes, long limitBytes) {
        // Only the data is watched: the messages that announce evictions must not cause more.
        long targetBytes = getDataBytes() - excessBytes;
        long backlogBytes = excessBytes;
        long startNanos = 0;
        long steps = 0;
        boolean canFree = true;
        while (backlogBytes > 0 && (canFree = evictNext(Set.of()))) {
            backlogBytes = getDataBytes() - targetBytes;
            if (++steps == STEPS_PER_CLOCK_READ) {
                startNanos = clock.nanoTime();
            }
            if (steps % STEPS_PER_CLOCK_READ == 0
                    && backlogBytes <= allowedBacklogBytes
                    && clock.nanoTime() - startNanos >= sliceNanos) {
                break;
            }
        }
        if (steps >= STEPS_PER_CLOCK_READ) {
            latency.record("eviction-cycle", clock.nanoTime() - startNanos);
        }
        if (backlogBytes <= 0) {
            markWithinLimit();
        } else {
            recordBacklog(Math.max(backlogBytes, limitBytes / FREE_BACKLOG_DIVISOR), canFree);
        }
        return canFree;
    }

    /** A module's index shrinks with the keys that are evicted. */
    private long getDataBytes() {
        return store.usedBytes() - store.snapshotRetainedBytes() + accounting.getModuleBytes();
    }

    /** Runs a lazy free slice if any is pending, and otherwise evicts one key. */
    private boolean evictNext(Set<Bytes> protectedKeys) {
        if (store.isLazyFreeing()) {
            store.runLazyFreeSlice();
            return true;
        }
        boolean evicted = store.evictor().evictExcept(protectedKeys);
        propagation.endUnit();
        return evicted;
    }

    private void recordBacklog(long bytes, boolean canFree) {
        unfinished = canFree;
        allowedBacklogBytes = canFree ? bytes : Long.MAX_VALUE;
        if (!exceeded) {
            exceeded = true;
            exceededSinceNanos = clock.nanoTime();
        }
    }

    private long getExceededNanos() {
        return exceeded ? clock.nanoTime() - exceededSinceNanos : 0;
    }

    private static long toMillis(long nanos) {
        return TimeUnit.NANOSECONDS.toMillis(nanos);
    }
}
