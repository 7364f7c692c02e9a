package dev.aerie.bench.measurement;

import dev.aerie.bench.server.ServerSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/**
 * A named procedure that measures metrics on a dedicated process of one server at a time.
 *
 * @param name has the format {@code group/name}
 */
record Measurement(String name, Procedure procedure) {
    /**
     * Returns the metrics in the same order for every server, or an empty list if they do not
     * apply.
     */
    @FunctionalInterface
    interface Procedure {
        List<Metric> measure(ServerSpec spec) throws IOException;
    }

    /** A measured value. {@code label} includes its unit. */
    record Metric(String label, double value, boolean higherIsBetter) {
        static final double MEBIBYTE = 1 << 20;

        static Metric ofCost(String label, double value) {
            return new Metric(label, value, false);
        }

        static Metric ofRate(String label, double commandsPerSecond) {
            return new Metric(label + ", k cmd/s", commandsPerSecond / 1000, true);
        }

        static Metric ofMillis(String label, Duration time) {
            return ofCost(label + ", ms", time.toNanos() / 1e6);
        }
    }
}
