package dev.aerie.bench.server;

import dev.aerie.bench.client.BlockingClient;
import java.io.IOException;
import java.util.Optional;

/**
 * The cumulative time of a server's main thread, from INFO.
 *
 * @param activeSeconds {@code used_active_time_main_thread}, if the server reports it
 */
public record MainThreadTime(double cpuSeconds, Optional<Double> activeSeconds) {
    public static MainThreadTime readFrom(ServerProcess server) throws IOException {
        try (BlockingClient client = server.openClient()) {
            return new MainThreadTime(
                    Double.parseDouble(client.getInfoField("cpu", "used_cpu_user_main_thread"))
                            + Double.parseDouble(
                                    client.getInfoField("cpu", "used_cpu_sys_main_thread")),
                    client.findInfoField("cpu", "used_active_time_main_thread")
                            .map(Double::valueOf));
        }
    }

    /**
     * Returns the minimum of CPU time and active time since {@code earlier}. Valkey's CPU time
     * includes spin-waiting for I/O threads, and its active time includes time spent descheduled.
     */
    public double getNanosSince(MainThreadTime earlier) {
        double cpu = cpuSeconds - earlier.cpuSeconds;
        double active =
                activeSeconds.map(now -> now - earlier.activeSeconds.orElseThrow()).orElse(cpu);
        return 1e9 * Math.min(cpu, active);
    }
}
