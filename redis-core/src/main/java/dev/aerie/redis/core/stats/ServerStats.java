package dev.aerie.redis.core.stats;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.info.Counter;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.net.IoThreads;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.log.Log;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/** Counts commands, errors and traffic, for INFO. */
public final class ServerStats {
    private final Setting<Boolean> tracksLatency;
    private final ErrorStats errorCodes;
    private final Counter processed;
    private final Counter errors;
    private final Counter reads;
    private final Counter writes;
    private final Counter bytesIn;
    private final Counter bytesOut;
    private final Counter iterations;
    private final Counter iterationNanos = new Counter();
    private final Counter inputIterations;
    private final Counter inputEvents;
    private final Counter pipelinedRequests;
    private final Counter pipelines;
    private final long[] readsByThread = new long[IoThreads.MAX_THREADS + 1];
    private final long[] writesByThread = new long[IoThreads.MAX_THREADS + 1];
    private final Clock clock;
    private boolean iterationHasInput;
    private long iterationStartCommands;
    private long maxIterationCommands;
    private long maxIterationNanos;
    private long commandNanos;
    private long iterationStartNanos;

    public ServerStats(
            CommandTable commands,
            EventLoop loop,
            Clock clock,
            SettingRegistry settings,
            InfoRegistry info,
            Cron cron,
            Log log) {
        this.clock = clock;
        errorCodes = new ErrorStats(log);
        iterationStartNanos = clock.nanoTime();
        loop.afterSleep(() -> iterationStartNanos = clock.nanoTime());

        tracksLatency =
                Setting.ofBoolean("latency-tracking", true)
                        .summary("Keeps a histogram of each command's latency.")
                        .declareIn(settings);
        processed = info.counter("stats", "total_commands_processed");
        errors = info.counter("stats", "total_error_replies");
        reads = info.counter("stats", "total_reads_processed");
        writes = info.counter("stats", "total_writes_processed");
        bytesIn = info.counter("stats", "total_net_input_bytes");
        bytesOut = info.counter("stats", "total_net_output_bytes");
        iterations = info.counter("stats", "eventloop_cycles");
        inputIterations = info.counter("stats", "eventloop_cycles_with_clients_processing");
        inputEvents = info.counter("stats", "total_client_processing_events");
        pipelinedRequests = info.counter("stats", "avg_pipeline_length_sum");
        pipelines = info.counter("stats", "avg_pipeline_length_cnt");
        var commandRate = new RateSampler(processed);
        var inputRate = new RateSampler(bytesIn);
        var outputRate = new RateSampler(bytesOut);
        var iterationRate = new RateSampler(iterations);
        var busyNanosRate = new RateSampler(iterationNanos);
        var replicationInputRate =
                new RateSampler(info.counter("stats", "total_net_repl_input_bytes"));
        var replicationOutputRate =
                new RateSampler(info.counter("stats", "total_net_repl_output_bytes"));
        List<RateSampler> rates =
                List.of(
                        commandRate,
                        inputRate,
                        outputRate,
                        iterationRate,
                        busyNanosRate,
                        replicationInputRate,
                        replicationOutputRate);
        cron.schedule(
                Duration.ofMillis(100),
                "instantaneous rates",
                () -> {
                    long now = clock.nanoTime();
                    rates.forEach(rate -> rate.addSample(now));
                });
        info.section(
                "stats",
                fields ->
                        fields.add(
                                        "instantaneous_ops_per_sec",
                                        (long) commandRate.getRatePerSecond())
                                .add(
                                        "instantaneous_input_kbps",
                                        inputRate.getRatePerSecond() / 1024)
                                .add(
                                        "instantaneous_output_kbps",
                                        outputRate.getRatePerSecond() / 1024)
                                .add(
                                        "instantaneous_input_repl_kbps",
                                        replicationInputRate.getRatePerSecond() / 1024)
                                .add(
                                        "instantaneous_output_repl_kbps",
                                        replicationOutputRate.getRatePerSecond() / 1024)
                                .add("eventloop_duration_sum", iterationNanos.get() / 1_000)
                                .add("eventloop_duration_cmd_sum", commandNanos / 1_000)
                                .add(
                                        "instantaneous_eventloop_cycles_per_sec",
                                        (long) iterationRate.getRatePerSecond())
                                .add(
                                        "instantaneous_eventloop_duration_usec",
                                        (long)
                                                (busyNanosRate.getRatePerSecond()
                                                        / Math.max(
                                                                iterationRate.getRatePerSecond(), 1)
                                                        / 1_000)));
        info.section(
                "stats",
                fields ->
                        fields.add(
                                        "avg_pipeline_length",
                                        (double) pipelinedRequests.get()
                                                / Math.max(pipelines.get(), 1))
                                .add("io_threaded_reads_processed", reads.get() - readsByThread[0])
                                .add(
                                        "io_threaded_writes_processed",
                                        writes.get() - writesByThread[0]));
        info.section(
                "debug",
                fields ->
                        fields.add("eventloop_duration_cron_sum", cron.getTotalNanos() / 1_000)
                                .add("eventloop_duration_max", maxIterationNanos / 1_000)
                                .add("eventloop_cmd_per_cycle_max", maxIterationCommands));
        new CommandSections(commands, tracksLatency, settings).register(info);
        info.section("errorstats", errorCodes::addInfoFields);
        info.onReset(() -> {
            errorCodes.reset();
            iterationNanos.reset();
            commandNanos = maxIterationNanos = maxIterationCommands = iterationStartCommands = 0;
            cron.resetTotalNanos();
            Arrays.fill(readsByThread, 0);
            Arrays.fill(writesByThread, 0);
            rates.forEach(RateSampler::reset);
        });
    }

    public void countCalls(CommandEntry entry, int calls, long nanos) {
        processed.add(calls);
        commandNanos += nanos;
        entry.getStats().recordCalls(calls, nanos, tracksLatency.get());
    }

    /** Called when the loop is about to sleep. */
    public void countIteration() {
        long nanos = clock.nanoTime() - iterationStartNanos;
        iterations.increment();
        iterationNanos.add(nanos);
        maxIterationNanos = Math.max(maxIterationNanos, nanos);
        maxIterationCommands =
                Math.max(maxIterationCommands, processed.get() - iterationStartCommands);
        iterationStartCommands = processed.get();
        inputIterations.add(iterationHasInput ? 1 : 0);
        iterationHasInput = false;
    }

    /** Counts one pass over the query buffer of a client. */
    public void countInputEvent() {
        inputEvents.increment();
        iterationHasInput = true;
    }

    /** Counts a batch that had {@code requestCount} requests in {@code pipelineCount} pipelines. */
    public void countPipelines(int pipelineCount, int requestCount) {
        pipelines.add(pipelineCount);
        pipelinedRequests.add(requestCount);
    }

    /** Counts a read from a socket of I/O thread {@code threadId}; 0 is the command thread. */
    public void countRead(int threadId, int bytes) {
        reads.increment();
        readsByThread[threadId]++;
        bytesIn.add(bytes);
    }

    public void countWrite(int threadId, long bytes) {
        writes.increment();
        writesByThread[threadId]++;
        bytesOut.add(bytes);
    }

    public long getReadCount(int threadId) {
        return readsByThread[threadId];
    }

    public long getWriteCount(int threadId) {
        return writesByThread[threadId];
    }

    public void countError(String reply) {
        errors.increment();
        errorCodes.countError(reply);
    }
}
