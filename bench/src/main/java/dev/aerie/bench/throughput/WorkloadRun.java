package dev.aerie.bench.throughput;

import dev.aerie.bench.load.LoadGenerator;
import dev.aerie.bench.load.Warmup;
import dev.aerie.bench.server.MainThreadTime;
import dev.aerie.bench.server.ServerProcess;
import dev.aerie.bench.server.ServerSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The warm-up and the measured rounds of one workload on one server. */
final class WorkloadRun implements AutoCloseable {
    private final ServerProcess server;
    private final LoadGenerator load;
    private final List<LoadGenerator.Round> rounds = new ArrayList<>();
    private Duration remainingWarmUp;
    private double mainThreadNanos;
    private boolean compilerActive;

    WorkloadRun(ServerProcess server, LoadGenerator load, Duration warmUpTimeout) {
        this.server = server;
        this.load = load;
        remainingWarmUp = warmUpTimeout;
    }

    ServerSpec getSpec() {
        return server.getSpec();
    }

    void warmUp() throws IOException {
        // Run INFO before the warm-up, since its first execution may cause deoptimization.
        MainThreadTime.readFrom(server);
        long startNanos = System.nanoTime();
        load.warmUp(remainingWarmUp);
        remainingWarmUp = remainingWarmUp.minusNanos(System.nanoTime() - startNanos);
    }

    /**
     * Measures one round. If a JIT compiler was active, the round is charged to {@code
     * remainingWarmUp} and repeated, until that is exhausted.
     */
    void measureRound(Duration duration) throws IOException {
        while (true) {
            var startTime = MainThreadTime.readFrom(server);
            var monitor = new Warmup.JitMonitor(server);
            LoadGenerator.Round round = load.run(duration);
            boolean compiling = monitor.wasCompilerActive();
            if (!compiling || !remainingWarmUp.isPositive()) {
                rounds.add(round);
                mainThreadNanos += MainThreadTime.readFrom(server).getNanosSince(startTime);
                compilerActive |= compiling;
                return;
            }
            remainingWarmUp = remainingWarmUp.minus(duration);
            warmUp();
        }
    }

    /** Returns whether a JIT compiler was active in a recorded round. */
    boolean wasCompilerActive() {
        return compilerActive;
    }

    ThroughputResult getResult() {
        long commandCount = rounds.stream().mapToLong(LoadGenerator.Round::commandCount).sum();
        return new ThroughputResult(
                getSpec(), rounds, load.getLatencyNanos(), mainThreadNanos / commandCount);
    }

    @Override
    public void close() throws IOException {
        load.close();
    }
}
