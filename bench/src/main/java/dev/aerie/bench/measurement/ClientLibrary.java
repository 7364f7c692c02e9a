package dev.aerie.bench.measurement;

import static dev.aerie.bench.data.DataStrings.generateValue;

import dev.aerie.bench.common.BenchException;
import dev.aerie.bench.data.DataGenerator;
import dev.aerie.bench.data.DataStrings;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.RedisURI;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;

/** The Java client libraries, each used from several threads in its idiomatic way. */
enum ClientLibrary {
    /** One connection per thread. */
    JEDIS {
        @Override
        double measureCommandsPerSecond(InetSocketAddress server, RequestSpec requestSpec) {
            return runOnThreads(
                    requestSpec,
                    pipelines -> {
                        try (var jedis =
                                new Jedis(server.getAddress().getHostAddress(), server.getPort())) {
                            pipelines.forEach(keys -> {
                                Pipeline pipeline = jedis.pipelined();
                                var replies =
                                        keys.stream()
                                                .map(key ->
                                                        requestSpec.isWrite()
                                                                ? pipeline.set(key, VALUE)
                                                                : pipeline.get(key))
                                                .toList();
                                pipeline.sync();
                                replies.forEach(reply -> requireHit(reply.get()));
                            });
                        }
                    });
        }
    },

    /** One connection shared by all threads. */
    LETTUCE {
        @Override
        double measureCommandsPerSecond(InetSocketAddress server, RequestSpec requestSpec) {
            try (var client =
                            RedisClient.create(
                                    RedisURI.create(
                                            server.getAddress().getHostAddress(),
                                            server.getPort()));
                    var connection = client.connect()) {
                var redis = connection.async();
                return runOnThreads(
                        requestSpec,
                        pipelines ->
                                pipelines.forEach(keys -> {
                                    List<RedisFuture<String>> replies =
                                            keys.stream()
                                                    .map(key ->
                                                            requestSpec.isWrite()
                                                                    ? redis.set(key, VALUE)
                                                                    : redis.get(key))
                                                    .toList();
                                    replies.reversed()
                                            .forEach(reply ->
                                                    requireHit(reply.toCompletableFuture().join()));
                                }));
            }
        }
    };

    /** {@code commandCount} GETs or SETs of random keys, in pipelines of {@code depth}. */
    record RequestSpec(boolean isWrite, int depth, int keyCount, int commandCount) {
        String getCommandName() {
            return isWrite ? "set" : "get";
        }
    }

    private static final int THREAD_COUNT = 8;
    private static final String VALUE = generateValue(0, DataGenerator.VALUE_BYTES);

    abstract double measureCommandsPerSecond(InetSocketAddress server, RequestSpec requestSpec);

    /**
     * Runs {@code sender} on each thread with the keys of its pipelines, and returns the total
     * rate.
     */
    private static double runOnThreads(
            RequestSpec requestSpec, Consumer<Stream<List<String>>> sender) {
        int pipelines =
                Math.ceilDiv(requestSpec.commandCount(), THREAD_COUNT * requestSpec.depth());
        long startNanos = System.nanoTime();
        try (var executor = Executors.newFixedThreadPool(THREAD_COUNT)) {
            IntStream.range(0, THREAD_COUNT)
                    .mapToObj(SplittableRandom::new)
                    .map(random ->
                            Stream.generate(() ->
                                            random.ints(
                                                            requestSpec.depth(),
                                                            0,
                                                            requestSpec.keyCount())
                                                    .mapToObj(DataStrings::formatKey)
                                                    .toList())
                                    .limit(pipelines))
                    .map(threadPipelines ->
                            CompletableFuture.runAsync(
                                    () -> sender.accept(threadPipelines), executor))
                    .toList()
                    .forEach(CompletableFuture::join);
        } catch (CompletionException e) {
            throw new BenchException(String.valueOf(e.getMessage()), e);
        }
        return 1e9
                * THREAD_COUNT
                * pipelines
                * requestSpec.depth()
                / (System.nanoTime() - startNanos);
    }

    private static void requireHit(@Nullable String reply) {
        if (reply == null) {
            throw new BenchException("unexpected null reply");
        }
    }
}
