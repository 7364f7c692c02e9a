package dev.aerie.redis.server.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.testkit.Connection;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.ServerTest;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.KeyValue;
import io.lettuce.core.LcsArgs;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.ScoredValue;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.SetArgs;
import io.lettuce.core.TrackingArgs;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.support.caching.CacheAccessor;
import io.lettuce.core.support.caching.ClientSideCaching;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LettuceTest extends ServerTest {
    private RedisClient create() {
        return RedisClient.create(RedisURI.create("127.0.0.1", server.port()));
    }

    private RedisClient create(ProtocolVersion protocol) {
        RedisClient lettuce = create();
        lettuce.setOptions(ClientOptions.builder().protocolVersion(protocol).build());
        return lettuce;
    }

    @Test
    void theDefaultHandshakeSucceeds() {
        try (var lettuce = create();
                var connection = lettuce.connect()) {
            assertThat(connection.sync().set("k", "välue")).isEqualTo("OK");
            client.send("GET k").expect("välue");
        }
    }

    @ParameterizedTest
    @EnumSource
    void repliesAreDecoded(ProtocolVersion protocol) {
        try (var lettuce = create(protocol);
                var connection = lettuce.connect()) {
            var redis = connection.sync();
            assertThat(redis.setGet("a", "nest", SetArgs.Builder.px(900))).isNull();
            assertThat(redis.pttl("a")).isEqualTo(900);
            assertThat(redis.append("b", "crest")).isEqualTo(5);
            assertThat(redis.lcs("a", "b", new LcsArgs().withIdx()).getLen()).isEqualTo(3);
            assertThat(redis.scan().getKeys()).containsExactlyInAnyOrder("a", "b");
            assertThatThrownBy(() -> redis.incr("a"))
                    .isInstanceOf(RedisCommandExecutionException.class)
                    .hasMessageContaining("not an integer");
        }
    }

    @ParameterizedTest
    @EnumSource
    void pipelinedBinaryValuesOfEverySizeRoundTrip(ProtocolVersion protocol) {
        var random = new SplittableRandom(1);
        try (var lettuce = create(protocol);
                var connection = lettuce.connect(ByteArrayCodec.INSTANCE)) {
            connection.setAutoFlushCommands(false);
            var checks = new ArrayList<Runnable>();
            for (int size = 0; size < 5_000_000; size = 3 * size + 1) {
                byte[] key = {0, '\n', (byte) size};
                var value = new byte[size];
                random.nextBytes(value);
                var reply =
                        connection
                                .async()
                                .set(key, value)
                                .thenCombine(
                                        connection.async().get(key),
                                        (_, read) -> Arrays.mismatch(read, value));
                checks.add(
                        () -> assertThat(reply).succeedsWithin(Connection.TIMEOUT).isEqualTo(-1));
            }
            connection.flushCommands();
            checks.forEach(Runnable::run);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aTransactionFailsIfItsWatchedKeyChanges(ProtocolVersion protocol) {
        try (var lettuce = create(protocol);
                var connection = lettuce.connect()) {
            var redis = connection.sync();
            redis.multi();
            redis.set("n", "5");
            redis.incr("n");
            assertThat(redis.exec()).containsExactly("OK", 6L);
            redis.watch("n");
            client.run("INCR n");
            redis.multi();
            redis.del("n");
            assertThat(redis.exec().wasDiscarded()).isTrue();
            assertThat(redis.get("n")).isEqualTo("7");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aDisconnectedSubscriberResubscribes(ProtocolVersion protocol) {
        try (var lettuce = create(protocol);
                var subscriber = lettuce.connectPubSub()) {
            var heard = new CompletableFuture<String>();
            subscriber.addListener(
                    new RedisPubSubAdapter<>() {
                        @Override
                        public void message(String channel, String message) {
                            heard.complete(message);
                        }
                    });
            subscriber.sync().subscribe("news");
            client.send("CLIENT KILL TYPE pubsub").expect(1);
            Polling.waitUntil("it is back", () -> client.call("PUBLISH news again").asLong() == 1);
            assertThat(heard).succeedsWithin(Connection.TIMEOUT).isEqualTo("again");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aScriptRunsByItsDigest(ProtocolVersion protocol) {
        try (var lettuce = create(protocol);
                var connection = lettuce.connect()) {
            var redis = connection.sync();
            String sha = redis.scriptLoad("return {redis.call('INCR', KEYS[1]), KEYS[1]}");
            assertThat(redis.<List<Object>>evalsha(sha, ScriptOutputType.MULTI, "n"))
                    .containsExactly(1L, "n");
            redis.scriptFlush();
            assertThatThrownBy(() -> redis.evalsha(sha, ScriptOutputType.MULTI, "n"))
                    .isInstanceOf(RedisNoScriptException.class);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aConsumerWaitsForAMember(ProtocolVersion protocol) {
        try (var lettuce = create(protocol);
                var connection = lettuce.connect()) {
            var popping = connection.async().bzpopmin(0, "queue").toCompletableFuture();
            server.awaitBlockedClients(1);
            client.run("ZADD queue 1.5 job");
            assertThat(popping)
                    .succeedsWithin(Connection.TIMEOUT)
                    .isEqualTo(KeyValue.just("queue", ScoredValue.just(1.5, "job")));
        }
    }

    @Test
    @SuppressWarnings("deprecation") // Lettuce has no other cache.
    void theClientSideCacheServesAKeyUntilItChanges() {
        client.run("SET k old");
        try (var lettuce = create();
                var cache =
                        ClientSideCaching.enable(
                                CacheAccessor.forMap(new ConcurrentHashMap<>()),
                                lettuce.connect(),
                                TrackingArgs.Builder.enabled())) {
            assertThat(List.of(cache.get("k"), cache.get("k"))).containsOnly("old");
            assertThat(server.getInfoField("cmdstat_get")).startsWith("calls=1,");
            client.run("SET k new");
            Polling.waitUntil("the key is invalidated", () -> cache.get("k").equals("new"));
        }
    }
}
