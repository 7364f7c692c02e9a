package dev.aerie.redis.core.info;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The gauges of {@code /metrics} that are no fields of INFO. */
public final class MetricRegistry {
    @FunctionalInterface
    public interface Sink {
        /** Takes a {@code name} without its prefix, and alternating label names and values. */
        void addGauge(String name, double value, String... labels);
    }

    private final List<Consumer<Sink>> sources = new ArrayList<>();

    /** Adds {@code source}, which is called on the command thread for each scrape. */
    public void add(Consumer<Sink> source) {
        sources.add(source);
    }

    public void collect(Sink sink) {
        sources.forEach(source -> source.accept(sink));
    }
}
