package dev.aerie.redis.server.embedding;

import static dev.aerie.redis.server.ResultType.BOOLEAN;
import static dev.aerie.redis.server.ResultType.BYTES;
import static dev.aerie.redis.server.ResultType.DOUBLE;
import static dev.aerie.redis.server.ResultType.LONG;
import static dev.aerie.redis.server.ResultType.TEXT;
import static dev.aerie.redis.server.ResultType.listOf;
import static dev.aerie.redis.server.ResultType.mapOf;
import static dev.aerie.redis.server.ResultType.setOf;
import static dev.aerie.redis.testkit.Connection.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.host.Result;
import dev.aerie.redis.server.AerieClient;
import dev.aerie.redis.server.AerieServer;
import dev.aerie.redis.server.Fault;
import dev.aerie.redis.server.Subscription;
import dev.aerie.redis.testkit.Polling;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The in-process client, on a server without a port. */
@Timeout(60)
class AerieClientTest {
    private AerieServer server;
    private AerieClient client;

    @BeforeEach
    void startServer() throws IOException {
        server =
                AerieServer.builder()
                        .setting("port", "0")
                        .setting("loglevel", "nothing")
                        .setting("io-threads", System.getProperty("aerie.io-threads", "1"))
                        .manualClock(Instant.ofEpochSecond(1_800_000_000))
                        .start();
        client = server.connect();
    }

    @AfterEach
    void stopServer() {
        server.close();
    }

    @Test
    void theServerListensNowhere() {
        assertThat(server.port()).isZero();
        assertThat(client.call(TEXT, "INFO", "server")).doesNotContain("listener0");
        assertThat(client.call(TEXT, "CLIENT", "INFO")).contains(" addr=in-process:0 ");
        assertThatIllegalStateException()
                .isThrownBy(server::uri)
                .withMessageContaining("no TCP port");
    }

    @Test
    void repliesAreConvertedToTheirTypes() {
        assertThat(client.call(BOOLEAN, "SET", "s", "é", "NX")).isTrue();
        assertThat(client.call(BOOLEAN, "SET", "s", "x", "NX")).isFalse();
        assertThat(client.call(listOf(TEXT.optional()), "MGET", "s", "missing"))
                .containsExactly(Optional.of("é"), Optional.empty());
        assertThat(client.call(DOUBLE, "ZINCRBY", "z", "-inf", "m"))
                .isEqualTo(Double.NEGATIVE_INFINITY);
        client.call("HSET", "h", "a", 1, "b", 2);
        assertThat(client.call(mapOf(TEXT, LONG), "HGETALL", "h"))
                .isEqualTo(Map.of("a", 1L, "b", 2L));
        assertThat(client.call(setOf(TEXT), "KEYS", "*")).containsOnly("s", "z", "h");
        assertThat(client.call(BOOLEAN, "HEXISTS", "h", "c")).isFalse();
        assertThatIllegalStateException().isThrownBy(() -> client.call(TEXT, "GET", "missing"));
        assertThatThrownBy(() -> client.call("GET", "h"))
                .isInstanceOf(CommandException.class)
                .hasMessageStartingWith("WRONGTYPE");
    }

    @Test
    void eachClientKeepsItsDatabase() {
        client.call("SELECT", 3);
        client.call("SET", "k", "v");
        assertThat(client.call(LONG, "DBSIZE")).isEqualTo(1);
        assertThat(server.connect().call(LONG, "DBSIZE")).isZero();
    }

    @Test
    void largeRequestsAndRepliesArriveWhole() {
        var value = new byte[5 << 20];
        new Random(1).nextBytes(value);
        client.call("SET", "k", value);
        assertThat(Arrays.equals(client.call(BYTES, "GET", "k"), value)).isTrue();
        client.pipeline(
                batch -> IntStream.range(0, 100_000).forEach(i -> batch.add("RPUSH", "l", i)));
        assertThat(client.call(listOf(LONG), "LRANGE", "l", 0, -1))
                .isEqualTo(LongStream.range(0, 100_000).boxed().toList());
    }

    @Test
    void aPipelineReturnsErrorsAmongItsReplies() {
        assertThat(
                        client.pipeline(
                                batch -> batch.add("INCR", "n").add("LPOP", "n").add("INCR", "n")))
                .satisfiesExactly(
                        reply -> assertThat(reply.asLong()).isEqualTo(1),
                        reply -> assertThat(reply).isInstanceOf(Result.Failure.class),
                        reply -> assertThat(reply.asLong()).isEqualTo(2));
        assertThat(client.pipeline(_ -> {})).isEmpty();
    }

    @Test
    void aTransactionRunsUnlessAWatchedKeyChangedOrACommandWasRejected() {
        client.call("WATCH", "n");
        server.invoke("SET", "n", 5);
        assertThat(client.transaction(batch -> batch.add("INCR", "n"))).isEmpty();
        assertThatThrownBy(() -> client.transaction(batch -> batch.add("INCR", "n").add("GET")))
                .hasMessageContaining("wrong number of arguments");
        assertThat(client.transaction(batch -> batch.add("INCR", "n")))
                .contains(List.of(new Result.Int(6)));
        client.call("MULTI");
        assertThat(client.call(TEXT, "INCR", "n")).isEqualTo("QUEUED");
        assertThat(client.call(listOf(LONG), "EXEC")).containsExactly(7L);
    }

    @Test
    void threadsThatShareAClientGetTheirOwnReplies() throws Exception {
        try (var threads = Executors.newFixedThreadPool(4)) {
            var results =
                    IntStream.range(0, 4)
                            .mapToObj(thread ->
                                    threads.submit(() -> {
                                        for (int i = 1; i <= 500; i++) {
                                            assertThat(
                                                            client.call(
                                                                    LONG,
                                                                    "INCRBY",
                                                                    "k" + thread,
                                                                    thread))
                                                    .isEqualTo((long) i * thread);
                                        }
                                    }))
                            .toList();
            for (var result : results) {
                result.get();
            }
        }
    }

    @Test
    void asynchronousCallsRunInOrderAndTheirCallbacksMayCallTheClient() {
        var counts =
                IntStream.range(0, 200).mapToObj(_ -> client.callAsync(LONG, "INCR", "n")).toList();
        assertThat(counts).map(count -> count.join()).isSorted().endsWith(200L);
        var blocked =
                client.callAsync("BLPOP", "l", 0).thenApply(_ -> client.call(LONG, "GET", "n"));
        server.invoke("RPUSH", "l", "x");
        assertThat(blocked).succeedsWithin(TIMEOUT).isEqualTo(200L);
        assertThat(client.callAsync("LPOP", "n"))
                .failsWithin(TIMEOUT)
                .withThrowableThat()
                .withCauseInstanceOf(CommandException.class);
    }

    @Test
    void aBlockedCallTimesOutOnTheServersClock() {
        var popped = client.callAsync("BLPOP", "l", 10);
        server.advanceClock(Duration.ofSeconds(9));
        assertThat(server.invoke("INFO", "clients").asText()).contains("blocked_clients:1");
        server.advanceClock(Duration.ofSeconds(2));
        assertThat(popped.join().isNil()).isTrue();
    }

    @Test
    void anInterruptClosesTheClientAndUnblocksItsCommand() {
        Thread.currentThread().interrupt();
        assertThatIllegalStateException().isThrownBy(() -> client.call("BLPOP", "l", 0));
        assertThat(Thread.interrupted()).isTrue();
        assertThat(client.isOpen()).isFalse();
        server.invoke("RPUSH", "l", "x");
        assertThat(server.invoke("LLEN", "l").asLong()).isEqualTo(1);
    }

    @Test
    void stoppingTheServerFailsWaitingAndLaterCalls() {
        Subscription subscription = client.subscribe("news");
        var popped = client.callAsync("BLPOP", "l", 0);
        server.close();
        assertThat(popped)
                .failsWithin(TIMEOUT)
                .withThrowableThat()
                .withCauseInstanceOf(IllegalStateException.class);
        assertThatIllegalStateException().isThrownBy(() -> client.call("PING"));
        assertThatIllegalStateException().isThrownBy(() -> subscription.receive(TIMEOUT));
        assertThatIllegalStateException().isThrownBy(server::connect);
    }

    @Test
    void faultsApply() {
        server.inject("GET", Fault.disconnect());
        assertThatIllegalStateException()
                .isThrownBy(() -> client.call("GET", "k"))
                .withMessage("The server closed the connection");
    }

    @Test
    void aBusyScriptCanBeKilled() throws IOException {
        try (var running =
                AerieServer.builder()
                        .setting("busy-reply-threshold", "1")
                        .setting("loglevel", "nothing")
                        .start()) {
            AerieClient caller = running.connect();
            var script = caller.callAsync("EVAL", "while true do end", 0);
            var next = caller.callAsync(TEXT, "PING");
            AerieClient killer = running.connect();
            Polling.waitUntil(
                    "SCRIPT KILL succeeds",
                    () ->
                            killer.pipeline(batch -> batch.add("SCRIPT", "KILL")).getFirst()
                                    instanceof Result.Status);
            assertThat(script)
                    .failsWithin(TIMEOUT)
                    .withThrowableThat()
                    .withMessageContaining("killed");
            assertThat(next).succeedsWithin(TIMEOUT).isEqualTo("PONG");
        }
    }

    @Test
    void itNeedsNoPasswordAndItsSubscriptionsHaveItsUser() {
        server.invoke("CONFIG", "SET", "requirepass", "secret");
        server.invoke("ACL", "SETUSER", "ann", "on", ">pw", "+@all", "&ann");
        AerieClient ann = server.connect();
        assertThat(ann.call(TEXT, "ACL", "WHOAMI")).isEqualTo("default");
        ann.call("AUTH", "ann", "pw");
        assertThatThrownBy(() -> ann.call("GET", "k")).hasMessageStartingWith("NOPERM");
        assertThatThrownBy(() -> ann.subscribe("ann", "other")).hasMessageStartingWith("NOPERM");
        assertThat(client.call(LONG, "PUBLISH", "ann", "m")).isZero();
    }

    @Test
    void subscriptionsReceiveMessagesUntilTheyAreClosed() throws InterruptedException {
        List<Subscription> subscriptions =
                List.of(
                        client.subscribe("other", "news"),
                        client.psubscribe("n*"),
                        client.ssubscribe("news"));
        client.call("PUBLISH", "news", "hello");
        client.call("SPUBLISH", "news", "hello");
        for (Subscription subscription : subscriptions) {
            Subscription.Message message = subscription.receive(TIMEOUT).orElseThrow();
            assertThat(message.channel() + " " + message.asText()).isEqualTo("news hello");
            assertThat(subscription.receive(Duration.ZERO)).isEmpty();
            subscription.close();
            assertThatIllegalStateException().isThrownBy(() -> subscription.receive(TIMEOUT));
        }
        assertThat(client.call(LONG, "PUBLISH", "news", "again")).isZero();
    }

    @Test
    void aSlowSubscriberLosesNothingBelowTheOutputLimitAndIsClosedAboveIt()
            throws InterruptedException {
        Subscription subscription = client.subscribe("news");
        String padding = " ".repeat(1_000);
        client.pipeline(batch ->
                IntStream.range(0, 5_000).forEach(i -> batch.add("PUBLISH", "news", i + padding)));
        for (int i = 0; i < 5_000; i++) {
            assertThat(subscription.receive(TIMEOUT).orElseThrow().asText()).isEqualTo(i + padding);
        }
        client.call("CONFIG", "SET", "client-output-buffer-limit", "pubsub 1mb 0 0");
        client.pipeline(batch ->
                IntStream.range(0, 5_000).forEach(_ -> batch.add("PUBLISH", "news", padding)));
        assertThat(client.call(LONG, "PUBLISH", "news", "last")).isZero();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "subscribe a b",
                "UNSUBSCRIBE",
                "MONITOR",
                "CLIENT reply off",
                "HELLO 3",
                "SYNC"
            })
    void commandsWithoutExactlyOneResp2ReplyAreRejected(String line) {
        String[] words = line.split(" ");
        Object[] arguments = Arrays.copyOfRange(words, 1, words.length, Object[].class);
        assertThatIllegalArgumentException().isThrownBy(() -> client.call(words[0], arguments));
        assertThat(client.call(TEXT, "PING")).isEqualTo("PONG");
    }
}
