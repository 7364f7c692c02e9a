package dev.aerie.modules.search.benchmark;

import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Measures indexing and queries in operations per second of the engine's CPU time. The arguments
 * are {@code lucene} or a server's port, and the number of documents.
 */
public final class SearchBenchmark {
    private static final Duration WARMUP = Duration.ofSeconds(3);
    private static final Duration MEASUREMENT = Duration.ofSeconds(1);
    private static final int OPERATIONS_PER_STEP = 96;

    /** One operation, by its number. */
    @FunctionalInterface
    private interface Operation {
        void run(int number) throws Exception;
    }

    private SearchBenchmark() {}

    public static void main(String[] arguments) throws Exception {
        Engine engine =
                arguments[0].equals("lucene")
                        ? new LuceneEngine()
                        : ServerEngine.connect(Integer.parseInt(arguments[0]));
        int size = Integer.parseInt(arguments[1]);
        var corpus = new Corpus(size);
        Duration start = engine.getCpuTime();
        for (int id = 0; id < size; id++) {
            engine.write(corpus.createProduct(id));
        }
        report("INDEXING", size, engine.finish(), engine.getCpuTime().minus(start));
        engine.optimize();
        Corpus.Kind[] kinds = Corpus.Kind.values();
        measure(
                null,
                WARMUP,
                engine,
                number -> engine.search(corpus.createSearch(kinds[number % kinds.length])));
        for (Corpus.Kind kind : kinds) {
            measure(null, MEASUREMENT, engine, _ -> engine.search(corpus.createSearch(kind)));
            measure(
                    kind.name(),
                    MEASUREMENT,
                    engine,
                    _ -> engine.search(corpus.createSearch(kind)));
        }
        Operation writeAndSearch =
                number -> {
                    engine.write(corpus.createReplacement());
                    engine.search(corpus.createSearch(kinds[number % 3]));
                };
        measure(null, WARMUP.multipliedBy(2), engine, writeAndSearch);
        measure("WRITE_THEN_QUERY", WARMUP, engine, writeAndSearch);
    }

    /**
     * Repeats {@code operation} for {@code cpuTime}, and reports that unless {@code name} is null.
     */
    private static void measure(
            @Nullable String name, Duration cpuTime, Engine engine, Operation operation)
            throws Exception {
        Duration start = engine.getCpuTime();
        int count = 0;
        long matchCount = 0;
        for (int stepCount = 1;
                engine.getCpuTime().minus(start).compareTo(cpuTime) < 0;
                stepCount = Math.min(stepCount * 2, 8)) {
            for (int i = 0; i < stepCount * OPERATIONS_PER_STEP; i++) {
                operation.run(count++);
            }
            matchCount += engine.finish();
        }
        if (name != null) {
            report(name, count, matchCount, engine.getCpuTime().minus(start));
        }
    }

    private static void report(String name, int count, long matchCount, Duration cpuTime) {
        System.out.printf(
                Locale.ROOT,
                "%-18s %,10.0f a second, %,d matches each%n",
                name,
                count * 1e9 / (double) cpuTime.toNanos(),
                matchCount / count);
    }
}
