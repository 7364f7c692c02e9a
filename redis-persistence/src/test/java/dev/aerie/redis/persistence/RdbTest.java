package dev.aerie.redis.persistence;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.CommandArguments;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Saving and loading the RDB file. */
class RdbTest {
    private final ManualClock clock = new ManualClock();
    @TempDir Path directory;

    @ParameterizedTest
    @CsvSource({
        "redis, false, REDIS0011",
        "valkey, false, REDIS0011",
        "redis, true, REDIS0012",
        "valkey, true, VALKEY080"
    })
    void everyTypeSurvivesARestart(String flavour, boolean fieldDeadlines, String header)
            throws IOException {
        Map<String, String> saved;
        try (var server = start("rdb-flavour " + flavour)) {
            Client client = server.connect();
            SampleValues.fill(client, fieldDeadlines);
            saved = SampleValues.describe(client);
            client.send("SAVE").expectOk();
        }
        assertThat(Files.readString(dump(), ISO_8859_1)).startsWith(header);
        try (var server = start()) {
            Client client = server.connect();
            assertThat(SampleValues.describe(client)).isEqualTo(saved);
            client.send("OBJECT ENCODING zset").expect("listpack");
            client.send("OBJECT ENCODING ints").expect("intset");
        }
        assertThat(directory.toFile().list()).containsExactly("dump.rdb");
    }

    @Test
    void packedValuesFollowTheLimitsOfTheServerThatLoadsThem() {
        try (var server = start("enable-debug-command yes")) {
            Client client = server.connect();
            SampleValues.fill(client, true);
            Map<String, String> saved = SampleValues.describe(client);
            client.run(
                    "CONFIG SET hash-max-listpack-entries 0 set-max-listpack-entries 0 set-max-intset-entries 0 zset-max-listpack-entries 0 list-max-listpack-size 1");
            client.send("DEBUG RELOAD").expectOk();
            assertThat(SampleValues.describe(client)).isEqualTo(saved);
            client.send("OBJECT ENCODING hash").expect("hashtable");
            client.send("OBJECT ENCODING zset").expect("btree");
        }
    }

    @Test
    void aBackgroundSaveHoldsItsInstantWhateverFollows() {
        Map<String, String> saved;
        try (var server = start()) {
            Client client = server.connect();
            SampleValues.fill(client, true);
            saved = SampleValues.describe(client);
            client.sendRaw(
                    "BGSAVE\r\nBGSAVE\r\nRENAME large-set other\r\nHDEL large-hash field-9\r\nLPOP large-list 3\r\nAPPEND noise x\r\nSWAPDB 0 3\r\nSET new 1\r\n");
            client.expect("Background saving started")
                    .expectError("ERR Background save already in progress");
            IntStream.range(0, 6).forEach(_ -> client.read());
            client.run(
                    "SELECT 3",
                    "ZADD large-zset 5 new",
                    "DEL set",
                    "XACK stream group 1-3",
                    "FLUSHDB",
                    "SELECT 0",
                    "FLUSHDB");
            server.awaitInfo("rdb_bgsave_in_progress", 0);
        }
        try (var server = start()) {
            assertThat(SampleValues.describe(server.connect())).isEqualTo(saved);
        }
    }

    @ParameterizedTest
    @CsvSource({"lzf, yes", "ZSTD, yes", "no, no"})
    void rdbCompressionAcceptsValkeysAlgorithmNames(String value, String expected) {
        try (var server = start("rdbcompression " + value)) {
            server.connect()
                    .send("CONFIG GET rdbcompression")
                    .expectMap("rdbcompression", expected);
        }
    }

    @Test
    void flushAllCancelsABackgroundSaveWhichDebugReloadRespects() {
        try (var server = start("rdb-key-save-delay 60000000", "enable-debug-command yes")) {
            Client client = server.connect().run("SET k v", "BGSAVE");
            client.send("DEBUG RELOAD").expectError("ERR Background save already in progress");
            client.run("FLUSHALL");
            assertThat(server.getInfoField("rdb_bgsave_in_progress")).isEqualTo("0");
            assertThat(server.getInfoField("rdb_saves_consecutive_failures")).isEqualTo("0");
            assertThat(dump()).doesNotExist();
        }
    }

    @Test
    void keysThatExpireMeanwhileAreNotLoaded() {
        try (var server = start()) {
            server.connect()
                    .run("SET a 1 PX 100", "SADD b 1", "PEXPIRE b 100", "SET c 1 PX 5000", "SAVE");
        }
        clock.advance(Duration.ofSeconds(1));
        try (var server = start()) {
            server.connect().send("KEYS *").expectArray("c");
            assertThat(server.getInfoField("rdb_last_load_keys_expired")).isEqualTo("2");
        }
    }

    @Test
    void savePointsAndShutdownSave() {
        try (var server = start("save 10 2", "hz 500")) {
            Client client = server.connect().run("SET a 1", "SET b 2");
            assertThat(server.getInfoField("rdb_changes_since_last_save")).isEqualTo("2");
            clock.advance(Duration.ofSeconds(11));
            server.awaitInfo("rdb_changes_since_last_save", 0);
            client.send("LASTSAVE").expect(clock.unixMillis() / 1_000);
            client.run("SET c 3").send("SHUTDOWN").expectClosed();
        }
        try (var server = start("save 10 2")) {
            server.connect()
                    .send("DBSIZE")
                    .expect(3)
                    .run("SET d 4")
                    .send("SHUTDOWN NOSAVE")
                    .expectClosed();
        }
        try (var server = start()) {
            server.connect().send("DBSIZE").expect(3);
        }
    }

    @Test
    void aFailedSaveRejectsWritesAndShutdownUntilOneSucceeds() throws IOException {
        try (var server = start("save 1000 1", "loglevel nothing")) {
            Files.createDirectories(dump().resolve("in the way"));
            Client client = server.connect().run("SET a 1", "BGSAVE");
            server.awaitInfo("rdb_last_bgsave_status", "err");
            client.send("SET a 2").expectErrorStarting("MISCONF");
            client.send("GET a").expect("1");
            client.send("SHUTDOWN").expectError("ERR Errors trying to SHUTDOWN. Check logs.");
            Files.move(dump(), directory.resolve("elsewhere"));
            client.run("SAVE", "SET a 2");
        }
    }

    @Test
    void aCancelledSaveLeavesNothing() {
        try (var server = start("rdb-key-save-delay 10000000")) {
            Client client = server.connect().run("SET a 1", "BGSAVE");
            client.send("BGSAVE CANCEL").expect("Background saving cancelled");
            client.send("BGSAVE CANCEL")
                    .expectErrorStarting("ERR Background saving is currently not");
            assertThat(server.getInfoField("rdb_last_bgsave_status")).isEqualTo("ok");
            assertThat(directory).isEmptyDirectory();
        }
    }

    @Test
    void aCorruptFileStopsTheStartAndStaysAsItIs() throws IOException {
        try (var server = start()) {
            server.connect().run("SET key abcdefgh", "SAVE");
        }
        byte[] whole = Files.readAllBytes(dump());
        assertRejected(
                Arrays.copyOf(whole, whole.length - 12),
                "Unexpected EOF (at offset",
                "in the key 'key'");
        whole[whole.length - 12]++;
        assertRejected(whole, "CRC error");
        assertRejected(
                CommandArguments.latin1("REDIS0018d\u0001k").toArray(),
                "RDB type 100",
                "in the key 'k'");
        assertRejected(new byte[20], "not an RDB file");
    }

    private void assertRejected(byte[] content, String... causes) throws IOException {
        Files.write(dump(), content);
        assertThatThrownBy(() -> start("loglevel nothing"))
                .hasMessageContaining(dump().toString())
                .hasMessageContainingAll(causes);
        assertThat(dump()).hasBinaryContent(content);
    }

    @Test
    void othersAreNotifiedThatItIsLoading() {
        try (var server =
                start(
                        "enable-debug-command yes",
                        "key-load-delay 10000",
                        "enable-protected-configs yes")) {
            Client other = server.connect();
            Client client = server.connect().run("DEBUG POPULATE 2000");
            client.send("DEBUG RELOAD");
            server.awaitInfo("loading", 1);
            other.send("GET key:1").expectError("LOADING Redis is loading the dataset in memory");
            other.send("CONFIG SET hz 20 dir elsewhere").expectErrorStarting("LOADING");
            other.run("CONFIG SET key-load-delay 0");
            client.expectOk().send("DBSIZE").expect(2000);
        }
    }

    @Test
    void aSecondServerOnTheSameFilesIsRejected() {
        try (var _ = start("save 60 1")) {
            assertThatThrownBy(() -> start("save 60 1", "loglevel nothing"))
                    .hasMessageContaining("--dir");
        }
    }

    private Path dump() {
        return directory.resolve("dump.rdb");
    }

    private TestServer start(String... settings) {
        return new DataDirectory(directory, clock).start(settings);
    }
}
