package dev.aerie.redis.persistence;

import static dev.aerie.redis.persistence.DataDirectory.encodeResp;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The append-only file, on the real disk. */
class AofTest {
    private static final String MANIFEST = "appendonlydir/appendonly.aof.manifest";
    private static final String INCREMENT = "appendonlydir/appendonly.aof.1.incr.aof";
    private static final String ONE_INCREMENT = "file appendonly.aof.1.incr.aof seq 1 type i\n";

    private final ManualClock clock = new ManualClock();
    private DataDirectory dataDirectory;

    @BeforeEach
    void createDataDirectory(@TempDir Path directory) {
        dataDirectory = new DataDirectory(directory, clock);
    }

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void everyTypeSurvivesAsCommandsAndAsABase(String rdbBase) {
        Map<String, String> written;
        try (var server = start()) {
            SampleValues.fill(server.connect(), true);
            written = SampleValues.describe(server.connect());
        }
        try (var server = start("aof-use-rdb-preamble " + rdbBase)) {
            Client client = server.connect();
            assertThat(withoutStream(SampleValues.describe(client)))
                    .isEqualTo(withoutStream(written));
            client.sendRaw("BGREWRITEAOF\r\nRPUSH large-list during\r\n")
                    .expect("Background append only file rewriting started")
                    .read();
            server.awaitInfo("aof_rewrite_in_progress", 0);
            written = SampleValues.describe(client.run("RPUSH large-list after"));
        }
        assertThat(dataDirectory.listNames("appendonlydir"))
                .containsExactly(
                        "appendonly.aof.2.base." + (rdbBase.equals("yes") ? "rdb" : "aof"),
                        "appendonly.aof.2.incr.aof",
                        "appendonly.aof.manifest",
                        "appendonly.aof.stamp");
        try (var server = start()) {
            assertThat(SampleValues.describe(server.connect())).isEqualTo(written);
        }
    }

    /** Commands do not carry when a consumer was last active. */
    private static Map<String, String> withoutStream(Map<String, String> described) {
        described.remove("0/stream");
        return described;
    }

    @Test
    void aWriteIsInTheFileBeforeItsReply() throws IOException {
        try (var server = start()) {
            Client client =
                    server.connect()
                            .run(
                                    "SET a 1",
                                    "GET a",
                                    "MULTI",
                                    "INCR a",
                                    "SELECT 2",
                                    "SET b 2",
                                    "EXEC");
            String expected =
                    encodeResp(
                            "SELECT 0",
                            "SET a 1",
                            "MULTI",
                            "INCR a",
                            "SELECT 2",
                            "SET b 2",
                            "EXEC");
            assertThat(dataDirectory.read(INCREMENT)).isEqualTo(expected);
            client.run("SADD s 1 2 3 4 5 6 7 8 9 10 11 12", "SPOP s 11");
            assertThat(dataDirectory.read(INCREMENT)).contains("*13\r\n$4\r\nSREM\r\n");
        }
    }

    @Test
    void replayIgnoresExpirationTimesThatHavePassedSince() {
        try (var server = start()) {
            server.connect()
                    .run(
                            "SET a 1 PX 100",
                            "INCR a",
                            "PERSIST a",
                            "RPUSH b 1",
                            "PEXPIRE b 100",
                            "RPUSH b 2");
        }
        clock.advance(Duration.ofSeconds(1));
        try (var server = start()) {
            server.connect().send("GET a").expect("2").send("EXISTS b").expect(0);
        }
    }

    @Test
    void anyTruncationLosesOnlyTheIncompleteWrite() throws IOException {
        String whole = encodeResp("SET a 1");
        String transaction = encodeResp("MULTI", "SET a 2", "SET b 2", "EXEC");
        dataDirectory.write(MANIFEST, ONE_INCREMENT);
        for (int length = 1; length < transaction.length(); length += 7) {
            dataDirectory.write(
                    INCREMENT,
                    whole + transaction.substring(0, length) + "\0".repeat(length % 2 * 100));
            try (var server = start("loglevel nothing")) {
                server.connect().send("MGET a b").expectArray("1", null);
            }
            assertThat(dataDirectory.read(INCREMENT)).isEqualTo(whole);
        }
    }

    @Test
    void corruptionStopsTheStartAndIsLeftAsItIs() throws IOException {
        dataDirectory.write(MANIFEST, ONE_INCREMENT);
        assertRejected(
                encodeResp("SET a 1") + "!!!" + encodeResp("SET b 1"),
                "Bad file format",
                "at offset 27");
        assertRejected(encodeResp("SET a 1", "NOSUCH a"), "Unknown command 'NOSUCH'");
        assertRejected(
                encodeResp("SET a 1", "SET a 1 NEWOPTION"),
                "'set' failed with 'ERR syntax error'",
                "at offset 27");
        assertRejected(
                encodeResp("MULTI", "RESTORE a 0 newtype", "EXEC"),
                "'restore' failed",
                "at offset 15");
        assertRejected(encodeResp("SET a"), "Wrong number of arguments");
        assertRejected(encodeResp("SELECT 99", "SET a 1"), "'databases'");
        assertRejected(encodeResp("MULTI", "SET a 1"), "Unexpected end of file", "at offset 0");
    }

    @Test
    void failingCommandsAreSkippedOnlyOnRequest() throws IOException {
        dataDirectory.write(MANIFEST, "file appendonly.aof.1.incr.aof seq 1 type i\n");
        dataDirectory.write(INCREMENT, encodeResp("SET a 1", "LPUSH a x", "INCR a"));
        try (var server = start("propagation-error-behavior ignore", "loglevel nothing")) {
            server.connect().send("GET a").expect("2");
        }
    }

    private void assertRejected(String content, String... causes) throws IOException {
        dataDirectory.write(INCREMENT, content);
        assertThatThrownBy(() -> start("aof-load-truncated no", "loglevel nothing"))
                .hasMessageContaining(INCREMENT)
                .hasMessageContainingAll(causes);
        assertThat(dataDirectory.read(INCREMENT)).isEqualTo(content);
    }

    @ParameterizedTest
    @CsvSource({
        "file ../dump.rdb seq 1 type h, can't be a path",
        "file gone seq 1 type b, No such file",
        "file a seq 1, line 2",
        "'\nfile a seq 2 type i', blank line"
    })
    void aBadManifestIsRejectedWithItsCause(String line, String cause) throws IOException {
        dataDirectory.write(INCREMENT, "");
        dataDirectory.write(MANIFEST, ONE_INCREMENT + line + "\n");
        assertThatThrownBy(() -> start("loglevel nothing")).hasMessageContaining(cause);
    }

    @Test
    void aManifestMayHaveBeenSavedByAnEditor() throws IOException {
        dataDirectory.write(INCREMENT, "#TS:1\r\n" + encodeResp("SET a 1"));
        dataDirectory.write(
                MANIFEST,
                "\u00ef\u00bb\u00bf# note\r\nFILE appendonly.aof.1.incr.aof seq 1 type i startoffset 5\r\n");
        try (var server = start()) {
            server.connect().send("GET a").expect("1");
        }
    }

    @Test
    void aSingleFileWithAnRdbPreambleIsMovedIn() throws IOException {
        try (var server = dataDirectory.start()) {
            server.connect().run("SET a 1", "SAVE");
        }
        dataDirectory.write(
                "appendonly.aof", dataDirectory.read("dump.rdb") + encodeResp("INCR a"));
        try (var server = start()) {
            server.connect().send("GET a").expect("2");
        }
        assertThat(dataDirectory.read(MANIFEST))
                .isEqualTo("file appendonly.aof seq 1 type b\n" + ONE_INCREMENT);
    }

    @Test
    void withOnlyAnRdbFileThatIsLoaded() throws IOException {
        try (var server = dataDirectory.start()) {
            server.connect().run("SET a 1", "SAVE");
        }
        start().close();
        Files.delete(dataDirectory.resolve("dump.rdb"));
        try (var server = start()) {
            server.connect().send("GET a").expect("1");
        }
    }

    @Test
    void itIsSwitchedOnAndOffAtRunTime() {
        try (var server = dataDirectory.start()) {
            Client client = server.connect().run("SET a 1", "CONFIG SET appendonly yes", "INCR a");
            server.awaitInfo("aof_rewrite_in_progress", 0);
            client.run("INCR a", "CONFIG SET appendonly no", "INCR a");
        }
        try (var server = start()) {
            server.connect().send("GET a").expect("3");
        }
    }

    @Test
    void growthCausesARewriteWhichWaitsForASave() {
        try (var server = start("auto-aof-rewrite-min-size 1000")) {
            Client client =
                    server.connect()
                            .run(
                                    "SET a 1",
                                    "CONFIG SET rdb-key-save-delay 10000000",
                                    "BGSAVE",
                                    "SET b " + "x".repeat(2000));
            client.send("BGREWRITEAOF").expect("Background append only file rewriting scheduled");
            assertThat(server.getInfoField("aof_rewrite_in_progress")).isEqualTo("0");
            client.run("BGSAVE CANCEL", "CONFIG SET rdb-key-save-delay 0");
            clock.advance(Duration.ofSeconds(1));
            server.awaitInfo("aof_rewrites", 2);
            server.awaitInfo("aof_rewrite_in_progress", 0);
            client.run("SET b " + "x".repeat(2000));
            clock.advance(Duration.ofSeconds(1));
            server.awaitInfo("aof_rewrites", 3);
        }
    }

    @Test
    void aSecondServerOnTheSameFilesIsRejected() {
        try (var _ = start()) {
            assertThatThrownBy(() -> start("loglevel nothing")).hasMessageContaining("--dir");
        }
    }

    private TestServer start(String... settings) {
        return dataDirectory.start(
                Stream.concat(Stream.of("appendonly yes"), Stream.of(settings))
                        .toArray(String[]::new));
    }
}
