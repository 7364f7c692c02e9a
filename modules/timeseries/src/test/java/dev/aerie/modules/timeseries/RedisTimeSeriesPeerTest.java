package dev.aerie.modules.timeseries;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.TestServer;
import dev.aerie.redis.testkit.differential.RedisPeer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs beside a Redis with {@code redistimeseries.so}, if the directory {@code modules} beside the
 * peers has it.
 */
@Tag("peers")
class RedisTimeSeriesPeerTest {
    private static final List<String> KEYS = List.of("small", "large", "plain");
    private static final List<String> AGGREGATORS =
            List.of(
                    "min",
                    "max",
                    "sum",
                    "avg",
                    "count",
                    "first",
                    "last",
                    "range",
                    "var.p",
                    "var.s",
                    "twa",
                    "countall");

    private final Random random = new Random(Long.getLong("aerie.seed", 1));
    private long lastTimestamp = 1_000;

    @TempDir Path directory;
    @AutoClose private TestServer server;
    @AutoClose private RedisPeer peer;
    @AutoClose private Client redis;
    private Client aerie;

    @BeforeEach
    void startServers() throws IOException {
        Path library =
                Path.of(System.getenv("AERIE_PEERS")).resolveSibling("modules/redistimeseries.so");
        assumeTrue(Files.exists(library) && RedisPeer.isAtLeast("8.12"));
        server = TestServer.start(Clock.SYSTEM, "repl-diskless-sync-delay 0");
        peer =
                new RedisPeer(
                        List.of(
                                "loadmodule " + library,
                                "dir " + directory,
                                "repl-diskless-sync-delay 0"));
        aerie = server.connect();
        redis = new Client(peer.port());
    }

    private static Stream<String> createSeries() {
        return Stream.concat(
                Stream.of(
                        "TS.CREATE small CHUNK_SIZE 64 DUPLICATE_POLICY LAST LABELS all 1 size s",
                        "TS.CREATE large DUPLICATE_POLICY SUM LABELS all 1 size l",
                        "TS.CREATE plain ENCODING UNCOMPRESSED CHUNK_SIZE 128 DUPLICATE_POLICY MAX LABELS all 1 size s"),
                AGGREGATORS.stream()
                        .flatMap(name ->
                                Stream.of(
                                        "TS.CREATE " + name + " LABELS rule 1",
                                        "TS.CREATERULE small "
                                                + name
                                                + " AGGREGATION "
                                                + name
                                                + " 700 3")));
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String createWrite() {
        lastTimestamp += random.nextInt(20) == 0 ? random.nextInt(900) : 10;
        long timestamp = random.nextInt(5) == 0 ? random.nextLong(lastTimestamp) : lastTimestamp;
        return switch (random.nextInt(50)) {
            case 0 ->
                    "TS.DEL %s %d %d"
                            .formatted(
                                    pick(List.of("large", "plain")),
                                    timestamp,
                                    timestamp + random.nextInt(300));
            case 1 -> "TS.INCRBY large 1.5 TIMESTAMP " + timestamp;
            default ->
                    "TS.ADD %s %d %s".formatted(pick(KEYS), timestamp, random.nextInt(4_000) / 8.0);
        };
    }

    private String createQuery() {
        long from = random.nextLong(lastTimestamp);
        String range =
                from
                        + " "
                        + (from + random.nextInt(3_000))
                        + pick(List.of("", "", " COUNT 3", " FILTER_BY_VALUE 50 400"));
        String aggregation =
                pick(List.of("", " ALIGN start", " ALIGN 7"))
                        + " AGGREGATION "
                        + pick(AGGREGATORS)
                        + " "
                        + (1 + random.nextInt(400))
                        + pick(List.of("", " EMPTY", " BUCKETTIMESTAMP end"));
        String order = pick(List.of("RANGE ", "REVRANGE "));
        return switch (random.nextInt(6)) {
            case 0 -> "TS." + order + pick(KEYS) + " " + range;
            case 1 -> "TS.N" + order + "2 small large " + range;
            case 2 ->
                    "TS.M"
                            + order
                            + range
                            + aggregation
                            + " WITHLABELS FILTER all=1"
                            + pick(List.of("", " GROUPBY size REDUCE sum"));
            case 3 ->
                    "TS.MGET LATEST SELECTED_LABELS size FILTER "
                            + pick(List.of("all=1", "rule=1"));
            default -> "TS." + order + pick(KEYS) + " " + range + aggregation;
        };
    }

    /**
     * Lets values differ in rounding, since Redis's compiler may fuse floating-point operations.
     */
    private static boolean matches(Frame actual, Frame expected) {
        if (actual.type() != expected.type() || actual.items().size() != expected.items().size()) {
            return false;
        }
        if (actual.isAggregate()) {
            return IntStream.range(0, actual.items().size())
                    .allMatch(i -> matches(actual.item(i), expected.item(i)));
        }
        return actual.equals(expected)
                || (isValue(actual)
                        && isValue(expected)
                        && Math.abs(
                                        Double.parseDouble(actual.text())
                                                - Double.parseDouble(expected.text()))
                                < 1e-8);
    }

    private static boolean isValue(Frame reply) {
        return (reply.type() == '+' || reply.type() == ',')
                && reply.text().matches("-?[0-9][-+.0-9eE]*");
    }

    private void assertSameReply(String command) {
        Frame actual = aerie.call(command);
        Frame expected = redis.call(command);
        if (!matches(actual, expected)) {
            assertThat(Replies.format(actual)).as(command).isEqualTo(Replies.format(expected));
            assertThat(actual).as(command).isEqualTo(expected);
        }
    }

    private void assertSameData() {
        assertSameReply("TS.MRANGE - + WITHLABELS FILTER all=1");
        assertSameReply("TS.MRANGE - + LATEST FILTER rule=1");
        for (String key : KEYS) {
            assertThat(Replies.getInfo(aerie, key, "Chunks"))
                    .isEqualTo(Replies.getInfo(redis, key, "Chunks"));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void repliesAndPayloadsAreEqual(int protocol) {
        Stream.of(aerie, redis).forEach(client -> client.run("HELLO " + protocol));
        createSeries().forEach(this::assertSameReply);
        for (int i = 0; i < Integer.getInteger("aerie.commands", 2_000); i++) {
            assertSameReply(createWrite());
            assertSameReply(createQuery());
        }
        assertSameData();
        for (String key : KEYS) {
            Bytes ofAerie = aerie.call("DUMP " + key).bytes();
            aerie.send("RESTORE " + key + " 0", redis.call("DUMP " + key).bytes(), "REPLACE")
                    .expectOk();
            assertThat(aerie.call("DUMP " + key).bytes()).isEqualTo(ofAerie);
            redis.send("RESTORE " + key + " 0", ofAerie, "REPLACE").expectOk();
        }
        assertSameReply("TS.MRANGE - + FILTER all=1");
    }

    /** The full synchronization transfers an RDB file, with the open bucket of each rule. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReplicaHasThePrimarysSeries(boolean isAeriePrimary) {
        Client primary = isAeriePrimary ? aerie : redis;
        Client replica = isAeriePrimary ? redis : aerie;
        createSeries().forEach(primary::run);
        Stream.generate(this::createWrite).limit(2_000).forEach(primary::call);
        replica.run("REPLICAOF 127.0.0.1 " + (isAeriePrimary ? server.port() : peer.port()));
        for (String marker : List.of("loaded", "streamed")) {
            primary.run("TS.INCRBY counter 1 LABELS all 1", "SET marker " + marker);
            Polling.waitUntil(
                    "the replica has the marker",
                    () -> replica.call("GET marker").bytes().equals(Bytes.of(marker)));
            assertSameData();
            Stream.generate(this::createWrite).limit(500).forEach(primary::call);
        }
    }
}
