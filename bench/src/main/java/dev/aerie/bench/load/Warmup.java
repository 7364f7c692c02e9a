package dev.aerie.bench.load;

import dev.aerie.bench.common.Sleeper;
import dev.aerie.bench.server.ProcessStats;
import dev.aerie.bench.server.ServerProcess;
import java.io.IOException;
import java.time.Duration;

/**
 * Detects steady state. A stable rate is not sufficient, since the rate is also stable while a JIT
 * compiler uses a constant fraction of the core. The compiler threads of the server and of the load
 * generator must be idle too.
 */
public final class Warmup {
    /** Runs load for a short interval, and returns the commands per second. */
    @FunctionalInterface
    public interface LoadInterval {
        double run() throws IOException;
    }

    /** Detects JIT compiler activity since its construction. */
    public static final class JitMonitor {
        private static final double MAX_COMPILER_CPU_FRACTION = 0.03;

        private final ServerProcess server;
        private final long startCompilerCpuNanos;
        private final long startNanos = System.nanoTime();

        public JitMonitor(ServerProcess server) throws IOException {
            this.server = server;
            startCompilerCpuNanos = sumCompilerCpuNanos(server);
        }

        public boolean wasCompilerActive() throws IOException {
            long elapsedNanos = System.nanoTime() - startNanos;
            return sumCompilerCpuNanos(server) - startCompilerCpuNanos
                    > MAX_COMPILER_CPU_FRACTION * elapsedNanos;
        }

        private static long sumCompilerCpuNanos(ServerProcess server) throws IOException {
            return server.getStats().readCompilerCpuNanos()
                    + new ProcessStats(ProcessHandle.current()).readCompilerCpuNanos();
        }
    }

    private static final double RATE_TOLERANCE = 0.1;
    private static final Duration COMPILER_POLL_INTERVAL = Duration.ofMillis(10);

    /**
     * The rate of the previous interval, or NaN if there was none or a compiler was active in it.
     */
    private double previousRate = Double.NaN;

    /**
     * Repeats {@code interval} until steady state, and returns whether that was reached within
     * {@code timeout}.
     */
    public static boolean runUntilSteady(
            ServerProcess server, Duration timeout, LoadInterval interval) throws IOException {
        var warmup = new Warmup();
        long deadlineNanos = System.nanoTime() + timeout.toNanos();
        while (System.nanoTime() < deadlineNanos) {
            var monitor = new JitMonitor(server);
            double rate = interval.run();
            boolean compiling = monitor.wasCompilerActive();
            // A peer has no JIT compiler; one interval fills its buffers and caches.
            if (server.getSpec().isPeer() ? !compiling : warmup.isSteadyAfter(rate, compiling)) {
                return true;
            }
            // Pause the load: the compiler then has the whole core and takes half the time.
            while (compiling && System.nanoTime() < deadlineNanos) {
                monitor = new JitMonitor(server);
                Sleeper.sleep(COMPILER_POLL_INTERVAL);
                compiling = monitor.wasCompilerActive();
            }
        }
        return false;
    }

    /**
     * Returns whether {@code rate} is within {@link #RATE_TOLERANCE} of the previous rate, with no
     * compiler active in either interval.
     */
    boolean isSteadyAfter(double rate, boolean compiling) {
        boolean isSteady = !compiling && Math.abs(rate - previousRate) <= RATE_TOLERANCE * rate;
        previousRate = compiling ? Double.NaN : rate;
        return isSteady;
    }
}
