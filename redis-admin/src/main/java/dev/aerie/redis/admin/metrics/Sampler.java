package dev.aerie.redis.admin.metrics;

import dev.aerie.ae.EventLoop;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Takes snapshots on the command thread, and makes responses of them off that thread. Concurrent
 * requests share one snapshot, so no rate of requests slows commands, and none piles up behind a
 * busy script.
 */
@SuppressWarnings("CollectionUndefinedEquality") // a CompletableFuture equals only itself
final class Sampler {
    private static final long MIN_INTERVAL_NANOS = 50_000_000;

    private final EventLoop commandLoop;
    private final Supplier<ServerSnapshot> source;
    private final Function<ServerSnapshot, Response> formatter;

    // Guarded by this.
    private final Set<CompletableFuture<Response>> waiting = new HashSet<>();
    private boolean isScheduled;
    private long lastSampleNanos = System.nanoTime() - MIN_INTERVAL_NANOS;

    Sampler(
            EventLoop commandLoop,
            Supplier<ServerSnapshot> source,
            Function<ServerSnapshot, Response> formatter) {
        this.commandLoop = commandLoop;
        this.source = source;
        this.formatter = formatter;
    }

    /** Returns the response for a state after this call, or {@code fallback} after the timeout. */
    synchronized CompletableFuture<Response> sample(long timeoutMillis, Response fallback) {
        var response = new CompletableFuture<Response>();
        waiting.add(response);
        if (!isScheduled) {
            isScheduled = true;
            long delayNanos = lastSampleNanos + MIN_INTERVAL_NANOS - System.nanoTime();
            CompletableFuture.delayedExecutor(delayNanos, TimeUnit.NANOSECONDS, this::submit)
                    .execute(this::takeSnapshot);
        }
        return response.completeOnTimeout(fallback, timeoutMillis, TimeUnit.MILLISECONDS)
                .whenComplete((_, _) -> removeWaiting(response));
    }

    private void submit(Runnable task) {
        try {
            commandLoop.execute(task);
        } catch (RejectedExecutionException _) {
            // The server has stopped, and is closing the metrics port.
        }
    }

    private synchronized void removeWaiting(CompletableFuture<Response> response) {
        waiting.remove(response);
    }

    private void takeSnapshot() {
        List<CompletableFuture<Response>> responses;
        synchronized (this) {
            responses = List.copyOf(waiting);
            isScheduled = false;
            lastSampleNanos = System.nanoTime();
        }
        ServerSnapshot snapshot = source.get();
        ForkJoinPool.commonPool()
                .execute(() -> {
                    Response response = formatter.apply(snapshot);
                    responses.forEach(each -> each.complete(response));
                });
    }
}
