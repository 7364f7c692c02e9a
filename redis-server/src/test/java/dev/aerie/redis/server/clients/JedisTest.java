package dev.aerie.redis.server.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.testkit.Connection;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.ServerTest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisPubSub;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.csc.CacheConfig;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.params.SetParams;
import redis.clients.jedis.resps.LibraryInfo;

class JedisTest extends ServerTest {
    private RedisClient connect(RedisProtocol protocol) {
        return RedisClient.builder()
                .hostAndPort("127.0.0.1", server.port())
                .clientConfig(
                        DefaultJedisClientConfig.builder()
                                .protocol(protocol)
                                .timeoutMillis((int) Connection.TIMEOUT.toMillis())
                                .build())
                .build();
    }

    @Test
    void theDefaultHandshakesSucceed() {
        try (var pooled = RedisClient.create("127.0.0.1", server.port());
                var single = new Jedis("127.0.0.1", server.port())) {
            assertThat(pooled.set("k", "välue")).isEqualTo("OK");
            assertThat(single.get("k")).isEqualTo("välue");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"RESP2", "RESP3"})
    void repliesAreDecoded(RedisProtocol protocol) {
        try (var jedis = connect(protocol)) {
            assertThat(jedis.set("k", "1.5", SetParams.setParams().nx().ex(60))).isEqualTo("OK");
            assertThat(jedis.set("k", "2", SetParams.setParams().nx())).isNull();
            assertThat(jedis.incrByFloat("k", 0.25)).isEqualTo(1.75);
            assertThat(jedis.ttl("k")).isEqualTo(60);
            assertThat(jedis.mget("k", "none")).containsExactly("1.75", null);
            assertThat(jedis.scan("0").getResult()).containsExactly("k");
            assertThatThrownBy(() -> jedis.incr("k"))
                    .isInstanceOf(JedisDataException.class)
                    .hasMessageContaining("not an integer");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"RESP2", "RESP3"})
    void aPipelineKeepsItsOrder(RedisProtocol protocol) {
        try (var jedis = connect(protocol);
                var pipeline = jedis.pipelined()) {
            var replies = IntStream.range(0, 5_000).mapToObj(_ -> pipeline.incr("n")).toList();
            pipeline.sync();
            assertThat(replies.stream().map(reply -> reply.get().intValue()))
                    .isEqualTo(IntStream.rangeClosed(1, 5_000).boxed().toList());
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"RESP2", "RESP3"})
    void largeBinaryValuesRoundTrip(RedisProtocol protocol) {
        byte[] key = {0, '\r', '\n', -1};
        var value = new byte[5_000_001];
        new SplittableRandom(1).nextBytes(value);
        try (var jedis = connect(protocol)) {
            jedis.set(key, value);
            assertThat(Arrays.mismatch(jedis.get(key), value)).isEqualTo(-1);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"RESP2", "RESP3"})
    void aTransactionFailsIfItsWatchedKeyChanges(RedisProtocol protocol) {
        try (var jedis = connect(protocol)) {
            try (var transaction = jedis.multi()) {
                transaction.set("n", "5");
                transaction.incr("n");
                assertThat(transaction.exec()).containsExactly("OK", 6L);
            }
            try (var transaction = jedis.transaction(false)) {
                transaction.watch("n");
                client.run("INCR n");
                transaction.multi();
                transaction.del("n");
                assertThat(transaction.exec()).isNull();
            }
            assertThat(jedis.get("n")).isEqualTo("7");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"RESP2", "RESP3"})
    void aSubscriberGetsMessages(RedisProtocol protocol) {
        var heard = new ArrayList<String>();
        var listener =
                new JedisPubSub() {
                    @Override
                    public void onSubscribe(String channel, int subscriptions) {
                        client.send("PUBLISH news hello").expect(1);
                    }

                    @Override
                    public void onMessage(String channel, String message) {
                        heard.add(channel + " " + message);
                        unsubscribe();
                    }
                };
        try (var jedis = connect(protocol)) {
            jedis.subscribe(listener, "news");
        }
        assertThat(heard).containsExactly("news hello");
    }

    @ParameterizedTest
    @EnumSource(names = {"RESP2", "RESP3"})
    void scriptsAndFunctionsRun(RedisProtocol protocol) {
        try (var jedis = connect(protocol)) {
            String sha = jedis.scriptLoad("return redis.call('INCRBY', KEYS[1], 2 * ARGV[1])");
            assertThat(jedis.evalsha(sha, List.of("n"), List.of("21"))).isEqualTo(42L);
            jedis.functionLoad(
                    "#!lua name=tools\nredis.register_function('keys', function(k) return k end)");
            assertThat(jedis.fcall("keys", List.of("n"), List.of())).isEqualTo(List.of("n"));
            assertThat(jedis.functionList())
                    .extracting(LibraryInfo::getLibraryName)
                    .containsExactly("tools");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"RESP2", "RESP3"})
    void aConsumerWaitsForAnItem(RedisProtocol protocol) {
        try (var jedis = connect(protocol)) {
            var popping = CompletableFuture.supplyAsync(() -> jedis.blpop(0, "queue"));
            server.awaitBlockedClients(1);
            jedis.rpush("queue", "job");
            assertThat(popping)
                    .succeedsWithin(Connection.TIMEOUT)
                    .isEqualTo(List.of("queue", "job"));
        }
    }

    @Test
    void theClientSideCacheServesAKeyUntilItChanges() {
        client.run("SET k old");
        try (var jedis =
                RedisClient.builder()
                        .hostAndPort("127.0.0.1", server.port())
                        .clientConfig(DefaultJedisClientConfig.builder().resp3().build())
                        .cacheConfig(CacheConfig.builder().build())
                        .build()) {
            assertThat(List.of(jedis.get("k"), jedis.get("k"))).containsOnly("old");
            assertThat(server.getInfoField("cmdstat_get")).startsWith("calls=1,");
            client.run("SET k new");
            Polling.waitUntil("the key is invalidated", () -> jedis.get("k").equals("new"));
        }
    }
}
