package dev.aerie.bench.measurement;

import static dev.aerie.bench.data.DataStrings.formatKey;
import static dev.aerie.bench.data.DataStrings.generateValue;

import dev.aerie.bench.client.PollingConnection;
import dev.aerie.bench.client.RequestBuffer;
import dev.aerie.bench.data.DataGenerator;
import dev.aerie.bench.data.Scale;
import dev.aerie.bench.data.ZipfDistribution;
import dev.aerie.bench.measurement.Measurement.Metric;
import dev.aerie.bench.server.ServerProcess;
import dev.aerie.bench.server.ServerSpec;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;

/**
 * Measures how closely {@code maxmemory} bounds resident memory, and the hit rate of LRU eviction.
 */
@Command(
        name = "eviction",
        description =
                "Resident memory growth under maxmemory 512mb as value sizes change, and the hit rate on a Zipf trace.")
public final class EvictionCommand extends MeasurementCommand {
    private static final int DRIFT_LIMIT_BYTES = 512 << 20;
    private static final List<Integer> DRIFT_VALUE_BYTES =
            List.of(40, 3 * 1024, 200, 20 * 1024, 90);

    /**
     * A lower bound of every server's per-key overhead, so that each value size reaches maxmemory.
     */
    private static final int KEY_OVERHEAD_BYTES = 32;

    private static final int TRACE_LIMIT_BYTES = 64 << 20;
    private static final int TRACE_KEY_COUNT = 2_000_000;
    private static final int TRACE_REQUEST_COUNT = 3_000_000;
    private static final int TRACE_VALUE_BYTES = 200;
    private static final double TRACE_EXPONENT = 0.99;
    private static final int TRACE_BATCH_SIZE = 100;

    /**
     * LRU clocks have low resolution, so the hit rate depends on the request rate, which is fixed.
     */
    private static final long TRACE_NANOS_PER_REQUEST = 4000;

    @Override
    List<Measurement> createMeasurements(Scale scale) {
        return List.of(
                new Measurement(
                        "lru/drift",
                        spec ->
                                measureGrowth(
                                        spec, scale.applyTo(DRIFT_LIMIT_BYTES / 1024) * 1024L)),
                new Measurement("lru/zipf", spec -> measureHitRate(spec, scale)));
    }

    private static List<Metric> measureGrowth(ServerSpec spec, long limitBytes) throws IOException {
        try (ServerProcess server = startCache(spec, limitBytes);
                var connection = new PollingConnection(server.getAddress())) {
            // Redis 8.12 replies -OOM if an eviction sample of a sparse hash table finds no key.
            connection.getReplyScanner().allowErrors();
            long initialBytes = server.getStats().readResidentBytes();
            int writtenKeys = 0;
            for (int valueBytes : DRIFT_VALUE_BYTES) {
                int keyCount = Math.toIntExact(limitBytes / (valueBytes + KEY_OVERHEAD_BYTES));
                DataGenerator.forStrings(valueBytes)
                        .load(connection, writtenKeys, writtenKeys + keyCount);
                writtenKeys += keyCount;
            }
            double growthBytes =
                    (double) (server.getStats().readPeakResidentBytes() - initialBytes);
            return List.of(
                    Metric.ofCost("peak growth / maxmemory", growthBytes / limitBytes),
                    Metric.ofCost(
                            "rejected writes",
                            (double) connection.getReplyScanner().getErrorCount()));
        }
    }

    /** The first half of the trace warms the cache; the second half is measured. */
    private static List<Metric> measureHitRate(ServerSpec spec, Scale scale) throws IOException {
        var distribution = new ZipfDistribution(scale.applyTo(TRACE_KEY_COUNT), TRACE_EXPONENT);
        int batchCount = scale.applyTo(TRACE_REQUEST_COUNT / TRACE_BATCH_SIZE / 2);
        try (ServerProcess server = startCache(spec, scale.applyTo(TRACE_LIMIT_BYTES));
                var connection = new PollingConnection(server.getAddress())) {
            replayTrace(connection, distribution, batchCount);
            connection.getReplyScanner().resetCounts();
            replayTrace(connection, distribution, batchCount);
            double missRate =
                    (double) connection.getReplyScanner().getNullCount()
                            / batchCount
                            / TRACE_BATCH_SIZE;
            return List.of(new Metric("hit rate, %", 100 * (1 - missRate), true));
        }
    }

    private static void replayTrace(
            PollingConnection connection, ZipfDistribution distribution, int batchCount)
            throws IOException {
        var batch = new RequestBuffer();
        long scheduledNanos = System.nanoTime();
        for (int i = 0; i < batchCount; i++) {
            batch.clear();
            for (int j = 0; j < TRACE_BATCH_SIZE; j++) {
                int rank = distribution.nextRank();
                // Cache-aside in one command: read the key, and write it on a miss.
                batch.add(
                        "SET",
                        formatKey(rank),
                        generateValue(rank, TRACE_VALUE_BYTES),
                        "NX",
                        "GET");
            }
            scheduledNanos += TRACE_BATCH_SIZE * TRACE_NANOS_PER_REQUEST;
            while (System.nanoTime() < scheduledNanos) {
                Thread.onSpinWait();
            }
            connection.sendAndAwaitReplies(batch);
        }
    }

    private static ServerProcess startCache(ServerSpec spec, long limitBytes) throws IOException {
        return spec.start(
                "--maxmemory", Long.toString(limitBytes), "--maxmemory-policy", "allkeys-lru");
    }
}
