package dev.aerie.bench.embedded;

import dev.aerie.bench.report.MarkdownTable;
import dev.aerie.bench.report.Statistics;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.IntConsumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Compares the in-process client with Jedis over loopback, on one embedded server. */
@Command(
        name = "embedded",
        description = "Synchronous GET and SET from one thread: in-process, and through Jedis.")
public final class EmbeddedCommand implements Callable<Integer> {
    private static final Duration WARMUP = Duration.ofSeconds(2);
    private static final Duration ROUND = Duration.ofMillis(500);
    private static final int CALLS_PER_CLOCK_READ = 100;

    @Option(
            names = "--rounds",
            description = "Alternating rounds per client. Default: ${DEFAULT-VALUE}.")
    int roundCount = 7;

    @Override
    public Integer call() throws IOException {
        var table =
                new MarkdownTable(
                        List.of(
                                "Command",
                                "In-process, k cmd/s",
                                "Jedis, k cmd/s",
                                "In-process / Jedis"),
                        7);
        try (var clients = new EmbeddedClients()) {
            IO.println(table.formatHeader());
            IO.println(
                    table.formatRow(
                            compareClients("SET", clients::setInProcess, clients::setWithJedis)));
            IO.println(
                    table.formatRow(
                            compareClients("GET", clients::getInProcess, clients::getWithJedis)));
        }
        return 0;
    }

    /** Returns the cells of a row, with the median rate of each client. */
    private List<String> compareClients(String command, IntConsumer inProcess, IntConsumer jedis) {
        measureRate(inProcess, WARMUP);
        measureRate(jedis, WARMUP);
        var inProcessRates = new double[Math.max(1, roundCount)];
        var jedisRates = new double[inProcessRates.length];
        for (int round = 0; round < inProcessRates.length; round++) {
            inProcessRates[round] = measureRate(inProcess, ROUND);
            jedisRates[round] = measureRate(jedis, ROUND);
        }
        double inProcessRate = Statistics.computeMedian(inProcessRates);
        double jedisRate = Statistics.computeMedian(jedisRates);
        return List.of(
                command,
                MarkdownTable.formatNumber(inProcessRate / 1000, 1, ""),
                MarkdownTable.formatNumber(jedisRate / 1000, 1, ""),
                MarkdownTable.formatRatio(inProcessRate / jedisRate));
    }

    /** Returns the calls per second of {@code call}, which takes a key index. */
    private static double measureRate(IntConsumer call, Duration duration) {
        long startNanos = System.nanoTime();
        long callCount = 0;
        long elapsedNanos;
        do {
            for (int i = 0; i < CALLS_PER_CLOCK_READ; i++) {
                call.accept((int) (callCount++ % EmbeddedClients.KEY_COUNT));
            }
            elapsedNanos = System.nanoTime() - startNanos;
        } while (elapsedNanos < duration.toNanos());
        return callCount * 1e9 / elapsedNanos;
    }
}
