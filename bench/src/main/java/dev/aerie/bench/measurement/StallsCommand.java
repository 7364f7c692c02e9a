package dev.aerie.bench.measurement;

import dev.aerie.bench.client.RequestBuffer;
import dev.aerie.bench.data.CollectionType;
import dev.aerie.bench.data.DataGenerator;
import dev.aerie.bench.data.Scale;
import dev.aerie.bench.load.LatencyProbe;
import dev.aerie.bench.measurement.Measurement.Metric;
import dev.aerie.bench.server.ServerProcess;
import dev.aerie.bench.server.ServerSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;

/** Measures the maximum PING latency of a second client during large operations. */
@Command(
        name = "stalls",
        description =
                "The maximum PING latency of a second client while the keyspace grows to 10M keys, and while a value of 10M elements is deleted, expires or is overwritten.")
public final class StallsCommand extends MeasurementCommand {
    static final int ITEM_COUNT = 10_000_000;

    private static final String LARGE_KEY = "large";

    /** The probe duration after a removal, which covers deferred work such as lazy freeing. */
    private static final Duration PROBE_DURATION = Duration.ofSeconds(2);

    private static final Duration WARM_UP_PROBE_DURATION = Duration.ofMillis(300);
    private static final int WARM_UP_COUNT = 2;

    /** A request that removes a value, and the expected key count afterwards. */
    private record Removal(String name, int remainingKeyCount, RequestBuffer request) {}

    @Override
    List<Measurement> createMeasurements(Scale scale) {
        int itemCount = scale.applyTo(ITEM_COUNT);
        var measurements = new ArrayList<Measurement>();
        measurements.add(new Measurement("control/idle", StallsCommand::measureIdle));
        measurements.add(
                new Measurement("growth/keys", spec -> measureKeyspaceGrowth(spec, itemCount)));
        for (Removal removal :
                List.of(
                        new Removal("delete", 0, new RequestBuffer().add("DEL", LARGE_KEY)),
                        new Removal("expire", 0, new RequestBuffer().add("PEXPIRE", LARGE_KEY, 1)),
                        new Removal(
                                "overwrite",
                                1,
                                new RequestBuffer().add("SET", LARGE_KEY, "small")))) {
            for (CollectionType type : CollectionType.values()) {
                measurements.add(
                        new Measurement(
                                removal.name() + "/" + type.getLabel(),
                                spec -> measureRemoval(spec, removal, type, itemCount)));
            }
        }
        return measurements;
    }

    static List<Metric> getStallMetrics(LatencyProbe probe) {
        return List.of(Metric.ofMillis("longest stall", probe.getMaxLatency()));
    }

    /** The control measurement: the stalls of an idle server, caused by the machine. */
    private static List<Metric> measureIdle(ServerSpec spec) throws IOException {
        try (ServerProcess server = spec.start();
                var probe = new LatencyProbe(server.getAddress())) {
            probe.probeFor(PROBE_DURATION);
            probe.reset();
            probe.probeFor(PROBE_DURATION);
            return getStallMetrics(probe);
        }
    }

    private static List<Metric> measureKeyspaceGrowth(ServerSpec spec, int keyCount)
            throws IOException {
        DataGenerator generator = DataGenerator.forStrings(DataGenerator.VALUE_BYTES);
        try (ServerProcess server = spec.start();
                var probe = new LatencyProbe(server.getAddress())) {
            for (int i = 0; i < WARM_UP_COUNT; i++) {
                probe.probeDuringDataLoad(generator, 0, keyCount / 10);
                server.call("FLUSHALL SYNC");
                probe.probeFor(WARM_UP_PROBE_DURATION);
            }
            probe.reset();
            probe.probeDuringDataLoad(generator, 0, keyCount);
            server.requireKeyCount(keyCount);
            return getStallMetrics(probe);
        }
    }

    private static List<Metric> measureRemoval(
            ServerSpec spec, Removal removal, CollectionType type, int elementCount)
            throws IOException {
        try (ServerProcess server = spec.start();
                var probe = new LatencyProbe(server.getAddress())) {
            for (int i = 0; i < WARM_UP_COUNT; i++) {
                type.createElementGenerator(LARGE_KEY)
                        .load(server.getAddress(), 0, elementCount / 40);
                probe.probeDuringRequests(removal.request());
                probe.probeFor(WARM_UP_PROBE_DURATION);
                server.call("DEL " + LARGE_KEY);
            }
            type.createElementGenerator(LARGE_KEY).load(server.getAddress(), 0, elementCount);
            probe.probeFor(WARM_UP_PROBE_DURATION);
            probe.reset();
            probe.probeDuringRequests(removal.request());
            probe.probeFor(PROBE_DURATION);
            server.requireKeyCount(removal.remainingKeyCount());
            return getStallMetrics(probe);
        }
    }
}
