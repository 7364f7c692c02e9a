package dev.aerie.redis.server;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.memory.MemoryAccounting;
import dev.aerie.redis.core.memory.MemoryBudget;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.MonotonicClock;
import dev.aerie.redis.core.stats.LatencyMonitor;
import java.time.Duration;

/**
 * Returns the heap that large requests, replies, scripts and subscriptions have left behind. The
 * heap shrinks only in a full collection, and commands make too little garbage ever to cause one.
 * Such a collection pauses the server in proportion to the live objects, so it runs only when the
 * heap holds much more than the server accounts for. It is for a server that has the JVM to itself.
 */
final class HeapShrinker {
    private static final long MIN_IDLE_GAIN_BYTES = 32 << 20;

    /** More than the young generation, whose garbage a minor collection frees. */
    private static final long MIN_URGENT_GAIN_BYTES = 14 << 20;

    private static final long MIN_SURVIVOR_MILLIS = 1_000;
    private static final int SURVIVOR_BACKOFF_FACTOR = 4;

    private final Clock clock;
    private final MonotonicClock monotonicClock;
    private final CallContext context;
    private final ClientRegistry clients;
    private final LatencyMonitor latency;
    private final MemoryBudget budget;
    private final MemoryAccounting accounting;
    private final long initialBytes;
    private long recentBufferBytes;

    // What survived the last collection without being accounted for, such as a loader's buffer or a
    // function's upvalues. It counts as live for a time, which grows while it keeps surviving.
    private long survivorBytes;
    private long survivorMillis = MIN_SURVIVOR_MILLIS;
    private long collectedAtMillis;

    /** The same for a collection during a command, whose objects end with it. */
    private long commandSurvivorBytes;

    HeapShrinker(
            MemoryBudget budget,
            MemoryAccounting accounting,
            ClientRegistry clients,
            CallContext context,
            LatencyMonitor latency,
            Clock clock,
            MonotonicClock monotonicClock) {
        this.clock = clock;
        this.monotonicClock = monotonicClock;
        this.context = context;
        this.clients = clients;
        this.latency = latency;
        this.budget = budget;
        this.accounting = accounting;
        initialBytes = budget.getUnaccountedHeapBytes();
    }

    void register(Cron cron) {
        cron.schedule(Duration.ZERO, "buffer size sampling", this::sampleBuffers);
        cron.schedule(Duration.ofSeconds(5), "heap shrinking", this::collectIfIdle);
        budget.setHeapCollector(this::collectForBudget);
    }

    private void sampleBuffers() {
        recentBufferBytes = Math.max(recentBufferBytes, clients.getHeapBytes());
        commandSurvivorBytes = 0;
    }

    /** A buffer doubles as it grows, so large requests that keep coming explain a multiple. */
    private void collectIfIdle() {
        long liveBytes =
                clients.getHeapBytes() + accounting.getSubsystemHeapBytes() + survivorBytes;
        if (estimateGarbageBytes() - 2 * recentBufferBytes
                > Math.max(MIN_IDLE_GAIN_BYTES, liveBytes / 2)) {
            collect();
        }
        recentBufferBytes = 0;
    }

    private boolean collectForBudget() {
        // The subsystems' figures are estimates, and those of clients' buffers are exact.
        long errorBytes = accounting.getSubsystemHeapBytes() / 8;
        boolean gains = estimateGarbageBytes() > MIN_URGENT_GAIN_BYTES + errorBytes;
        if (gains) {
            collect();
        }
        return gains;
    }

    private long estimateGarbageBytes() {
        long liveBytes = isSurvivorEstimateExpired() ? 0 : survivorBytes;
        return getUnaccountedBytes()
                - (isBetweenCommands() ? liveBytes : Math.max(liveBytes, commandSurvivorBytes));
    }

    private void collect() {
        long startNanos = clock.nanoTime();
        System.gc();
        latency.record("heap-shrink", clock.nanoTime() - startNanos);
        commandSurvivorBytes = getUnaccountedBytes();
        if (isBetweenCommands()) {
            if (commandSurvivorBytes < MIN_URGENT_GAIN_BYTES / 2) {
                survivorMillis = MIN_SURVIVOR_MILLIS;
            } else if (survivorBytes >= MIN_URGENT_GAIN_BYTES / 2 && isSurvivorEstimateExpired()) {
                survivorMillis *= SURVIVOR_BACKOFF_FACTOR;
            }
            survivorBytes = commandSurvivorBytes;
            collectedAtMillis = monotonicClock.millis();
        }
    }

    private boolean isSurvivorEstimateExpired() {
        return monotonicClock.millis() - collectedAtMillis > survivorMillis;
    }

    private boolean isBetweenCommands() {
        return context.current() == null;
    }

    /** With the garbage. The collector would rather enlarge the heap than look for old garbage. */
    private long getUnaccountedBytes() {
        return budget.getUnaccountedHeapBytes() - initialBytes;
    }
}
