import org.jspecify.annotations.NullMarked;

/** Benchmarks Aerie against Redis and Valkey. */
@NullMarked
module dev.aerie.bench {
    requires static transitive org.jspecify;
    requires static dev.aerie.redis.server;
    requires HdrHistogram;
    requires info.picocli;
    requires lettuce.core;
    requires redis.clients.jedis;

    opens dev.aerie.bench to
            info.picocli;
    opens dev.aerie.bench.embedded to
            info.picocli;
    opens dev.aerie.bench.measurement to
            info.picocli;
    opens dev.aerie.bench.options to
            info.picocli;
    opens dev.aerie.bench.soak to
            info.picocli;
    opens dev.aerie.bench.sweep to
            info.picocli;
    opens dev.aerie.bench.throughput to
            info.picocli;
}
