package dev.aerie.modules.vectorsets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.TestServer;
import dev.aerie.redis.testkit.differential.RedisPeer;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("peers")
class RedisInteroperabilityTest {
    private final RandomVectors vectors = new RandomVectors(16);

    @ParameterizedTest
    @CsvSource({
        "true, Q8",
        "false, Q8",
        "true, NOQUANT",
        "false, NOQUANT",
        "true, BIN",
        "false, BIN"
    })
    void setsMoveByReplicationAndByDump(boolean isRedisPrimary, String quantization)
            throws IOException {
        try (var server = TestServer.start(Clock.SYSTEM, "repl-diskless-sync-delay 0");
                var peer =
                        new RedisPeer(
                                List.of(
                                        "repl-diskless-sync-delay 0",
                                        "repl-diskless-load swapdb"));
                var primary = new Client(isRedisPrimary ? peer.port() : server.port());
                var replica = new Client(isRedisPrimary ? server.port() : peer.port())) {
            assumeFalse(
                    (isRedisPrimary ? primary : replica).call("VCARD k").isError(),
                    "this Redis has no vector sets");
            vectors.fill(primary, "k", 300, quantization);
            primary.run("VADD reduced REDUCE 5 " + vectors.createValues() + " a " + quantization);
            replica.run("REPLICAOF 127.0.0.1 " + (isRedisPrimary ? peer.port() : server.port()));
            Polling.waitUntil(
                    "the replica is in sync",
                    () ->
                            replica.call("INFO replication")
                                    .text()
                                    .contains("master_link_status:up"));
            checkEqualGraphs(primary, replica, "k");

            primary.run(
                    "VREM k e7",
                    "VSETATTR k e8 '{}'",
                    "VADD k " + vectors.createValues() + " new CAS " + quantization);
            Polling.waitUntil(
                    "the replica has the new element",
                    () -> replica.call("VISMEMBER k new").asLong() == 1);
            for (String command :
                    List.of(
                            "VCARD k",
                            "VGETATTR k e8",
                            "VEMB k e9 RAW",
                            "VEMB reduced a",
                            "VDIM reduced")) {
                assertThat(replica.call(command)).as(command).isEqualTo(primary.call(command));
            }
            assertThat(replica.call("VEMB k new RAW").item(0))
                    .isEqualTo(primary.call("VEMB k new RAW").item(0));

            primary.run("RENAME k moved");
            Polling.waitUntil(
                    "the replica has renamed the key",
                    () -> replica.call("EXISTS moved").asLong() == 1);
            replica.run("REPLICAOF NO ONE")
                    .send("RESTORE moved 0", primary.call("DUMP moved").bytes(), "REPLACE")
                    .expectOk();
            checkEqualGraphs(primary, replica, "moved");
        }
    }

    private static void checkEqualGraphs(Client source, Client target, String key) {
        for (int i = 10; i < 300; i += 10) {
            Frame expected = source.call("VLINKS", key, "e" + i);
            Frame actual = target.call("VLINKS", key, "e" + i);
            assertThat(actual.items()).hasSameSizeAs(expected.items());
            assertThat(actual.items().getLast().texts())
                    .containsExactlyInAnyOrderElementsOf(expected.items().getLast().texts());
            assertThat(getFarthestScore(target, key, "e" + i))
                    .isCloseTo(getFarthestScore(source, key, "e" + i), within(1e-5));
        }
    }

    private static double getFarthestScore(Client client, String key, String name) {
        return Double.parseDouble(
                client.call("VSIM", key, "ELE", name, "COUNT", 3, "WITHSCORES").texts().getLast());
    }
}
