package dev.aerie.redis.server.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.testkit.Connection;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.TestServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.BatchOptions;
import org.redisson.api.BatchOptions.ExecutionMode;
import org.redisson.api.RLock;
import org.redisson.api.RMapCache;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;
import org.redisson.api.TransactionOptions;
import org.redisson.api.options.LocalCachedMapOptions;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;

/**
 * Redisson, unchanged. Its scripts take the time from the client, so the server's clock is real.
 */
@Tag("peers")
class RedissonTest {
    private static TestServer server;
    private static RedissonClient redisson;

    @BeforeAll
    static void connect() {
        server = TestServer.start(Clock.SYSTEM);
        var config = new Config().setCodec(StringCodec.INSTANCE);
        config.useSingleServer().setAddress("redis://127.0.0.1:" + server.port());
        redisson = Redisson.create(config);
    }

    @AfterAll
    static void disconnect() {
        redisson.shutdown();
        server.close();
    }

    @Test
    void locksExcludeEachOther() {
        for (RLock lock :
                List.of(
                        redisson.getLock("plain"),
                        redisson.getFairLock("fair"),
                        redisson.getReadWriteLock("shared").writeLock())) {
            var holders = new AtomicInteger();
            var alone = new AtomicInteger();
            try (var threads = Executors.newFixedThreadPool(4)) {
                for (int i = 0; i < 40; i++) {
                    Runnable visit =
                            () -> {
                                boolean first = holders.incrementAndGet() == 1;
                                alone.addAndGet((first && lock.getHoldCount() == 2) ? 1 : 0);
                                holders.decrementAndGet();
                            };
                    threads.execute(() -> holding(lock, () -> holding(lock, visit)));
                }
            }
            assertThat(alone).hasValue(40);
            assertThat(lock.isLocked()).isFalse();
        }
    }

    private static void holding(RLock lock, Runnable action) {
        lock.lock();
        try {
            action.run();
        } finally {
            lock.unlock();
        }
    }

    @Test
    void aRateLimiterGrantsItsRateAndThenRefills() {
        RRateLimiter hourly = redisson.getRateLimiter("hourly");
        hourly.trySetRate(RateType.OVERALL, 5, Duration.ofHours(1));
        assertThat(IntStream.range(0, 8).filter(_ -> hourly.tryAcquire()).count()).isEqualTo(5);

        RRateLimiter quick = redisson.getRateLimiter("quick");
        quick.trySetRate(RateType.OVERALL, 2, Duration.ofMillis(100));
        quick.acquire(2);
        Polling.waitUntil("the permits are back", () -> quick.tryAcquire(2));
    }

    @Test
    void aMapCacheExpiresAndEvictsEntries() {
        RMapCache<String, String> cache = redisson.getMapCache("cache");
        cache.setMaxSize(3);
        cache.put("brief", "1", 50, TimeUnit.MILLISECONDS);
        cache.put("lasting", "2", 1, TimeUnit.HOURS, 1, TimeUnit.HOURS);
        assertThat(cache.putIfAbsent("lasting", "3")).isEqualTo("2");
        Polling.waitUntil("the entry has expired", () -> cache.get("brief") == null);
        assertThat(cache.readAllMap()).isEqualTo(Map.of("lasting", "2"));
        IntStream.range(0, 5).forEach(i -> cache.put("k" + i, "v"));
        assertThat(cache.size()).isEqualTo(3);
    }

    @Test
    void aBatchAndATransactionApplyAllOrNothing() {
        var batch =
                redisson.createBatch(
                        BatchOptions.defaults().executionMode(ExecutionMode.REDIS_WRITE_ATOMIC));
        var _ = batch.getAtomicLong("count").addAndGetAsync(2);
        var _ = batch.getAtomicLong("count").addAndGetAsync(3);
        assertThat(batch.execute().getResponses()).isEqualTo(List.of(2L, 5L));

        var kept = redisson.createTransaction(TransactionOptions.defaults());
        kept.getMap("accounts").put("kept", "1");
        kept.commit();
        var undone = redisson.createTransaction(TransactionOptions.defaults());
        undone.getMap("accounts").put("undone", "2");
        undone.rollback();
        assertThat(redisson.getMap("accounts").readAllMap()).isEqualTo(Map.of("kept", "1"));
    }

    @Test
    void aTopicFeedsAWaitingQueue() {
        var queue = redisson.<String>getBlockingQueue("queue");
        var topic = redisson.getTopic("news");
        topic.addListener(String.class, (_, message) -> queue.add(message));
        var taking = queue.takeAsync().toCompletableFuture();
        server.awaitBlockedClients(1);
        assertThat(topic.publish("hello")).isEqualTo(1);
        assertThat(taking).succeedsWithin(Connection.TIMEOUT).isEqualTo("hello");
    }

    @Test
    void aLocalCacheReceivesOfAnotherInstancesWrite() {
        var options = LocalCachedMapOptions.<String, String>name("local");
        var reader = redisson.getLocalCachedMap(options);
        var writer = redisson.getLocalCachedMap(options);
        reader.put("k", "old");
        assertThat(reader.getCachedMap()).containsEntry("k", "old");
        writer.put("k", "new");
        Polling.waitUntil("the entry is invalidated", () -> reader.get("k").equals("new"));
    }
}
