package dev.aerie.redis.persistence;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.differential.RedisPeer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Moving to and from real Redis and Valkey, by their files and by DUMP. */
@Tag("peers")
class MigrationTest {
    private DataDirectory dataDirectory;

    @BeforeEach
    void createDataDirectory(@TempDir Path directory) {
        dataDirectory = new DataDirectory(directory, new ManualClock());
    }

    @ParameterizedTest
    @CsvSource({
        "redis, redis, true",
        "valkey, valkey, true",
        "valkey, redis, false",
        "redis, valkey, false"
    })
    void anRdbFileMigratesFromOnePeerThroughAerieToAnother(
            String from, String to, boolean fieldDeadlines) throws Exception {
        Map<String, String> original;
        try (var peer = startPeer(from);
                var client = connect(peer)) {
            SampleValues.fill(client, fieldDeadlines);
            original = SampleValues.describe(client.run("SAVE"));
        }
        try (var server = dataDirectory.start("rdb-flavour " + to)) {
            assertThat(SampleValues.describe(server.connect().run("SAVE"))).isEqualTo(original);
        }
        assertThat(check(to + "-check-rdb", "dump.rdb")).contains("RDB looks OK");
        try (var peer = startPeer(to);
                var client = connect(peer)) {
            assertThat(SampleValues.describe(client)).isEqualTo(original);
        }
    }

    @ParameterizedTest
    @CsvSource({"redis, yes", "redis, no", "valkey, yes", "valkey, no"})
    void anAppendOnlyFileMigratesInBothDirections(String family, String rdbBase) throws Exception {
        String[] settings = {"appendonly yes", "aof-use-rdb-preamble " + rdbBase};
        Map<String, String> written;
        try (var server = dataDirectory.start(settings[0], settings[1], "rdb-flavour " + family)) {
            Client client = server.connect();
            SampleValues.fill(client, true);
            client.run("BGREWRITEAOF");
            server.awaitInfo("aof_rewrite_in_progress", 0);
            written = SampleValues.describe(modifyData(client));
        }
        if (family.equals("redis")
                || rdbBase.equals("no")) { // valkey-check-aof refuses even Valkey's own RDB base
            assertThat(check(family + "-check-aof", "appendonlydir/appendonly.aof.manifest"))
                    .contains("All AOF files and manifest are valid");
        }
        try (var peer = startPeer(family, settings);
                var client = connect(peer)) {
            assertThat(SampleValues.describe(client)).isEqualTo(written);
            client.run(
                    "DEL stream",
                    "BGREWRITEAOF"); // their commands for a stream lose its consumers' times
            Polling.waitUntil(
                    "it is rewritten",
                    () ->
                            client.call("INFO persistence")
                                    .text()
                                    .contains("aof_rewrite_in_progress:0"));
            written = SampleValues.describe(modifyData(client));
        }
        try (var server = dataDirectory.start(settings)) {
            assertThat(SampleValues.describe(server.connect())).isEqualTo(written);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"redis", "valkey"})
    void payloadsGoBothWays(String family) throws IOException {
        try (var peer = startPeer(family);
                var other = connect(peer);
                var server = dataDirectory.start("rdb-flavour " + family)) {
            Client own = server.connect();
            SampleValues.fill(own, true);
            Map<String, String> original = SampleValues.describe(own);
            SampleValues.copy(own, other);
            assertThat(SampleValues.describe(other)).isEqualTo(original);
            SampleValues.copy(other, own.run("FLUSHALL"));
            assertThat(SampleValues.describe(own)).isEqualTo(original);
        }
    }

    private static Client modifyData(Client client) {
        return client.run(
                "MULTI",
                "INCR int",
                "SPOP large-set 20",
                "EXEC",
                "SET later 1 PXAT " + SampleValues.EXPIRATION_MILLIS,
                "INCRBYFLOAT short 0.5",
                "HPEXPIREAT hash " + SampleValues.EXPIRATION_MILLIS + " FIELDS 1 a");
    }

    private RedisPeer startPeer(String family, String... settings) throws IOException {
        return new RedisPeer(
                family + "-server",
                Stream.concat(Stream.of("dir " + dataDirectory.path()), Stream.of(settings))
                        .toList());
    }

    private static Client connect(RedisPeer peer) {
        return new Client(peer.port());
    }

    private String check(String program, String file) throws Exception {
        Process process =
                new ProcessBuilder(
                                Path.of(System.getenv("AERIE_PEERS"), program).toString(),
                                dataDirectory.resolve(file).toString())
                        .redirectErrorStream(true)
                        .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }
}
