package dev.aerie.redis.core.runtime;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.api.setting.Syntaxes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;

/**
 * Runs periodic tasks from one timer, {@code hz} times a second, as Redis's {@code serverCron}
 * does. Each must be short.
 *
 * <p>Together they take as long as dozens of requests, since their code is never in the CPU cache.
 * So a busy server serves clients between them.
 */
public final class Cron {
    private static final int MAX_HZ = 500;
    private static final long SLICE_NANOS = 15_000;

    /**
     * From this many iterations per tick, extra ones neither wake the server nor delay the tasks.
     */
    private static final int BUSY_ITERATIONS = 200;

    private static final class CronTask {
        private final String name;
        private final long periodNanos;
        private final Runnable action;
        private long lastRunNanos;

        CronTask(String name, long periodNanos, Runnable action, long now) {
            this.name = name;
            this.periodNanos = periodNanos;
            this.action = action;
            this.lastRunNanos = now;
        }
    }

    private final Clock clock;
    private final BiConsumer<String, Throwable> failureHandler;
    private final Setting<Integer> hz;
    private final List<CronTask> tasks = new ArrayList<>();

    private boolean paused;
    private long iterationCount;
    private int nextTaskIndex;
    private long totalNanos;

    public Cron(Settings settings, Clock clock, BiConsumer<String, Throwable> failureHandler) {
        this.clock = clock;
        this.failureHandler = failureHandler;
        hz =
                Setting.<Integer>of(
                                "hz",
                                10,
                                (text, _) ->
                                        Math.clamp(
                                                Syntaxes.parseInteger(text, 0, Integer.MAX_VALUE),
                                                1,
                                                MAX_HZ))
                        .summary("The frequency of the cron, in ticks per second.")
                        .declareIn(settings);
    }

    public int hz() {
        return hz.get();
    }

    /** Runs {@code action} once per {@code period} or, if that is zero, on every tick. */
    public void schedule(Duration period, String name, Runnable action) {
        tasks.add(new CronTask(name, period.toNanos(), action, clock.nanoTime()));
    }

    public void setPaused(boolean paused) {
        this.paused = paused;
    }

    /** Starts the timer. {@code preparation} runs before the tasks of each tick. */
    public void start(EventLoop loop, Runnable preparation) {
        loop.createTimeEvent(Duration.ZERO, _ -> runTick(preparation));
    }

    /** Returns the time that the ticks have taken, for INFO. */
    public long getTotalNanos() {
        return totalNanos;
    }

    public void resetTotalNanos() {
        totalNanos = 0;
    }

    public void countIteration() {
        iterationCount++;
    }

    /** Runs the due tasks, and returns the delay until the next call. */
    Duration runTick(Runnable preparation) {
        long now = clock.nanoTime();
        runTask("cron preparation", preparation);
        while (!paused && nextTaskIndex < tasks.size()) {
            runIfDue(tasks.get(nextTaskIndex++), now);
            if (iterationCount >= BUSY_ITERATIONS && clock.nanoTime() - now > SLICE_NANOS) {
                totalNanos += clock.nanoTime() - now;
                return Duration.ZERO;
            }
        }
        totalNanos += clock.nanoTime() - now;
        nextTaskIndex = 0;
        iterationCount = 0;
        return Duration.ofNanos(TimeUnit.SECONDS.toNanos(1) / hz.get());
    }

    private void runIfDue(CronTask cronTask, long now) {
        if (now - cronTask.lastRunNanos >= cronTask.periodNanos) {
            cronTask.lastRunNanos = now;
            runTask(cronTask.name, cronTask.action);
        }
    }

    private void runTask(String name, Runnable task) {
        try {
            task.run();
        } catch (Throwable failure) {
            failureHandler.accept(name, failure);
        }
    }
}
