package dev.aerie.bench.measurement;

import dev.aerie.bench.client.BlockingClient;
import dev.aerie.bench.client.RequestBuffer;
import dev.aerie.bench.common.BenchException;
import dev.aerie.bench.common.Sleeper;
import dev.aerie.bench.data.Scale;
import dev.aerie.bench.measurement.Measurement.Metric;
import dev.aerie.bench.server.ProcessStats;
import dev.aerie.bench.server.ServerProcess;
import dev.aerie.bench.server.ServerSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

/**
 * Measures vector sets. Rates are commands per second of the server's CPU time, without the JIT's.
 */
@Command(
        name = "vectors",
        description =
                "Builds a vector set of clustered data. Measures VADD, its memory, and VSIM at the lowest EF with a recall of 0.95 at 10.")
public final class VectorsCommand extends MeasurementCommand {
    private static final String KEY = "vectors";
    private static final int PIPELINE_DEPTH = 16;
    private static final int QUERY_COUNT = 32 * PIPELINE_DEPTH;
    private static final int RECALL_QUERY_COUNT = 200;
    private static final double TARGET_RECALL = 0.95;
    private static final int MAX_EF = 10_000;
    private static final int WARM_UP_INSERTS = 2_000;
    private static final Duration QUERY_CPU_TIME = Duration.ofSeconds(1);

    @Override
    List<Measurement> createMeasurements(Scale scale) {
        var measurements = new ArrayList<Measurement>();
        for (String quantization : List.of("Q8", "NOQUANT", "BIN")) {
            for (int size : new int[] {20_000, 200_000}) {
                for (int dimension : new int[] {128, 768}) {
                    measurements.add(
                            new Measurement(
                                    "%s/%dx%dk"
                                            .formatted(
                                                    quantization.toLowerCase(Locale.ROOT),
                                                    dimension,
                                                    size / 1000),
                                    spec ->
                                            measure(
                                                    spec,
                                                    new ClusteredVectors(
                                                            dimension,
                                                            scale.createRandom(dimension)),
                                                    quantization,
                                                    scale.applyTo(size))));
                }
            }
        }
        return measurements;
    }

    private static List<Metric> measure(
            ServerSpec spec, ClusteredVectors data, String quantization, int size)
            throws IOException {
        try (ServerProcess server = spec.start();
                BlockingClient client = server.openClient()) {
            ProcessStats stats = server.getStats();
            insert(client, "warm-up", data, quantization, WARM_UP_INSERTS);
            waitForCompiler(stats);
            long startBytes = stats.readResidentBytes();
            long startUsedBytes = readUsedMemory(client);
            long startNanos = readCpuNanos(stats);
            insert(client, KEY, data, quantization, size);
            double insertRate = size * 1e9 / (readCpuNanos(stats) - startNanos);
            double residentBytes = stats.readResidentBytes() - startBytes;
            double usedBytes = readUsedMemory(client) - startUsedBytes;

            List<String> queries = Stream.generate(data::createBlob).limit(QUERY_COUNT).toList();
            int ef = findLowestEf(client, queries.subList(0, RECALL_QUERY_COUNT));
            var _ = measureQueryRate(client, stats, queries, "EF", ef);
            waitForCompiler(stats);
            return List.of(
                    Metric.ofRate("VADD", insertRate),
                    Metric.ofCost("resident bytes per vector", residentBytes / size),
                    Metric.ofCost("used_memory per vector", usedBytes / size),
                    Metric.ofCost("EF for recall 0.95", ef),
                    Metric.ofRate("VSIM", measureQueryRate(client, stats, queries, "EF", ef)),
                    Metric.ofRate(
                            "VSIM NOTHREAD",
                            measureQueryRate(client, stats, queries, "EF", ef, "NOTHREAD")));
        }
    }

    private static long readCpuNanos(ProcessStats stats) throws IOException {
        return stats.readCpuTime().getTotalNanos() - stats.readCompilerCpuNanos();
    }

    private static long readUsedMemory(BlockingClient client) throws IOException {
        return Long.parseLong(client.getInfoField("memory", "used_memory"));
    }

    private static void waitForCompiler(ProcessStats stats) throws IOException {
        for (long previous = -1; previous != stats.readCompilerCpuNanos(); ) {
            previous = stats.readCompilerCpuNanos();
            Sleeper.sleep(Duration.ofMillis(200));
        }
    }

    private static void insert(
            BlockingClient client, String key, ClusteredVectors data, String quantization, int size)
            throws IOException {
        var requests = new RequestBuffer();
        for (int i = 0; i < size; i++) {
            requests.add("VADD", key, "FP32", data.createBlob(), "element:" + i, quantization);
            if (requests.getCommandCount() == PIPELINE_DEPTH || i == size - 1) {
                client.callPipelined(requests);
                requests.clear();
            }
        }
    }

    /** Recall is relative to the server's own exact scan, so it excludes the quantization error. */
    private static int findLowestEf(BlockingClient client, List<String> queries)
            throws IOException {
        List<List<String>> expected = search(client, queries, "TRUTH", "NOTHREAD");
        for (int ef = 10; ef < MAX_EF; ef += ef / 10) {
            List<List<String>> found = search(client, queries, "EF", ef, "NOTHREAD");
            long matchCount =
                    IntStream.range(0, queries.size())
                            .mapToLong(i ->
                                    found.get(i).stream().filter(expected.get(i)::contains).count())
                            .sum();
            if (matchCount >= TARGET_RECALL * expected.stream().mapToInt(List::size).sum()) {
                return ef;
            }
        }
        throw new BenchException("recall is below " + TARGET_RECALL + " up to EF " + MAX_EF);
    }

    private static double measureQueryRate(
            BlockingClient client, ProcessStats stats, List<String> queries, Object... options)
            throws IOException {
        long startNanos = readCpuNanos(stats);
        long queryCount = 0;
        long elapsedNanos = 0;
        while (elapsedNanos < QUERY_CPU_TIME.toNanos()) {
            queryCount += search(client, queries, options).size();
            elapsedNanos = readCpuNanos(stats) - startNanos;
        }
        return queryCount * 1e9 / elapsedNanos;
    }

    private static List<List<String>> search(
            BlockingClient client, List<String> queries, Object... options) throws IOException {
        var replies = new ArrayList<List<String>>();
        var requests = new RequestBuffer();
        for (List<String> batch :
                queries.stream().gather(Gatherers.windowFixed(PIPELINE_DEPTH)).toList()) {
            requests.clear();
            batch.forEach(query ->
                    requests.add(
                            Stream.concat(Stream.of("VSIM", KEY, "FP32", query), Stream.of(options))
                                    .toArray()));
            replies.addAll(client.callPipelined(requests));
        }
        return replies;
    }
}
