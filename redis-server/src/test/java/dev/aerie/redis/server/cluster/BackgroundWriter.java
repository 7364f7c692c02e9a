package dev.aerie.redis.server.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.key.HashSlots;
import dev.aerie.redis.testkit.Polling;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Writes through a cluster client on its own thread, and records the acknowledged writes. */
final class BackgroundWriter implements AutoCloseable {
    static final int SETS = 50;

    /** They lie in the first slots of each of three primaries, which a reshard takes first. */
    private static final List<String> KEYS =
            IntStream.iterate(0, i -> i + 1)
                    .mapToObj(i -> "set" + i)
                    .filter(key -> HashSlots.of(Bytes.of(key)) % (HashSlots.COUNT / 3) < 40)
                    .limit(SETS)
                    .toList();

    private final Map<String, Set<String>> acknowledged = new ConcurrentHashMap<>();
    private final AtomicLong count = new AtomicLong();
    private final Thread thread;
    private volatile boolean stopping;
    private volatile RuntimeException failure;

    /** Each write adds a new member to a set, so that none can hide the loss of another. */
    BackgroundWriter(BiConsumer<String, String> add) {
        thread =
                Thread.ofPlatform()
                        .start(() -> {
                            for (int i = 0; !stopping; i++) {
                                try {
                                    add.accept(key(i % SETS), "m" + i);
                                    acknowledged
                                            .computeIfAbsent(key(i % SETS), _ -> new HashSet<>())
                                            .add("m" + i);
                                    count.incrementAndGet();
                                } catch (RuntimeException e) {
                                    failure = e;
                                }
                                java.util.concurrent.locks.LockSupport.parkNanos(500_000);
                            }
                        });
    }

    static String key(int number) {
        return KEYS.get(number);
    }

    /** Waits until about one more write to each set has been acknowledged. */
    void awaitRound() {
        long targetCount = count.get() + SETS;
        Polling.waitUntil("writes go on", () -> count.get() >= targetCount);
    }

    /** The last exception that reached the caller, or null. */
    RuntimeException failure() {
        return failure;
    }

    void assertNoWriteLost(Function<String, Set<String>> members) {
        close();
        assertThat(acknowledged).hasSize(SETS);
        acknowledged.forEach((key, written) ->
                assertThat(written.stream().filter(Predicate.not(members.apply(key)::contains)))
                        .as("lost from " + key)
                        .isEmpty());
    }

    @Override
    public void close() {
        stopping = true;
        Polling.waitUntil("the writer stops", () -> !thread.isAlive());
    }
}
