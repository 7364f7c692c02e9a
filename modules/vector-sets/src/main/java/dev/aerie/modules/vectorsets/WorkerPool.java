package dev.aerie.modules.vectorsets;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.host.Continuation;
import dev.aerie.redis.api.host.Host;
import dev.aerie.redis.api.setting.Setting;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The threads that search snapshots of sets. They start when needed, and end when idle. */
final class WorkerPool {
    /** Work that would delay other clients noticeably. */
    private static final double LONG_WORK_NANOS = 2_000_000;

    /** Work that is worth passing to another processor, for the throughput. */
    private static final double PARALLEL_WORK_NANOS = 100_000;

    /** A fit of the time of a distance, with its share of the cache misses and the bookkeeping. */
    private static final double DISTANCE_NANOS = 25;

    private static final double BYTE_NANOS = 0.1;

    /** As in Redis, a client waits for as long as the work takes. */
    private static final Duration TIMEOUT = Duration.ofDays(365);

    private static final int IDLE_SECONDS = 10;

    private final Host host;
    private final Setting<Boolean> isDisabled;
    private final int threadCount = Runtime.getRuntime().availableProcessors();
    private @Nullable ThreadPoolExecutor executor;
    private volatile boolean isClosed;

    WorkerPool(Registrar registrar) {
        host = registrar.host();
        isDisabled =
                Setting.ofBoolean("vset-force-single-threaded-execution", false)
                        .summary("Runs every `VSIM` and `VADD` on the command thread.")
                        .declareIn(registrar.settings());
        registrar.onUnload(this::close);
    }

    /**
     * Estimates the time of a search in {@code set} that follows the links of {@code nodeCount}
     * nodes.
     */
    static double estimateNanos(VectorSet set, double nodeCount, double filterNanos) {
        double distanceCount = Math.min(set.size(), nodeCount * set.getVectors().getM());
        return distanceCount
                * (DISTANCE_NANOS
                        + BYTE_NANOS * set.getVectors().getSpace().getByteCount()
                        + filterNanos);
    }

    /** Returns whether {@code call} should pass work of {@code estimatedNanos} to a thread. */
    boolean shouldOffload(Call call, Db db, double estimatedNanos, boolean prefersParallel) {
        double threshold =
                prefersParallel && threadCount > 1 ? PARALLEL_WORK_NANOS : LONG_WORK_NANOS;
        return estimatedNanos > threshold
                && call.canBlock()
                && !db.isReplaying()
                && !isDisabled.get();
    }

    /**
     * Blocks {@code call}, applies {@code work} to a snapshot of {@code set}, and then runs {@code
     * then}. {@code work} also gets a condition that holds once its result is no longer needed.
     */
    <T> void offload(
            Call call,
            VectorSet set,
            BiFunction<VectorSet, BooleanSupplier, T> work,
            Continuation<T> then) {
        if (executor == null) {
            executor =
                    new ThreadPoolExecutor(
                            threadCount,
                            threadCount,
                            IDLE_SECONDS,
                            TimeUnit.SECONDS,
                            new LinkedBlockingQueue<>(),
                            Thread.ofPlatform().name("vector-set-", 0).daemon().factory());
            executor.allowCoreThreadTimeOut(true);
        }
        VectorSet snapshot = set.createSnapshot();
        var isAbandoned = new AtomicBoolean();
        Supplier<T> task =
                () -> {
                    try {
                        return work.apply(snapshot, () -> isClosed || isAbandoned.get());
                    } finally {
                        snapshot.getVectors().close();
                    }
                };
        host.await(
                call,
                CompletableFuture.supplyAsync(task, executor),
                TIMEOUT,
                new Continuation<>() {
                    @Override
                    public void resume(T outcome, Call resumed, Db db, Reply reply) {
                        then.resume(outcome, resumed, db, reply);
                    }

                    @Override
                    public void onAbandoned() {
                        isAbandoned.set(true);
                    }
                });
    }

    /** Queued tasks still run, since they must close their snapshots. */
    private void close() {
        isClosed = true;
        if (executor != null) {
            executor.shutdown();
        }
    }
}
