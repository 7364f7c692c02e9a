package dev.aerie.redis.server.limits;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.server.AerieCluster;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tries the limits of docs/limits.md on the files and settings that a server starts with. */
@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FileLimitsTest {
    private static final String MANIFEST = "appendonlydir/appendonly.aof.manifest";

    @TempDir Path directory;

    private TestServer start(String... settings) {
        return TestServer.start(
                new ManualClock(),
                Stream.concat(
                                Stream.of("dir " + directory, "loglevel nothing"),
                                Stream.of(settings))
                        .toArray(String[]::new));
    }

    private Path create(String name, String content) throws IOException {
        Files.createDirectories(directory.resolve(name).getParent());
        return Files.writeString(directory.resolve(name), content);
    }

    @ParameterizedTest
    @CsvSource({
        "big, 64, include big",
        "big, 64, aclfile big",
        "nodes.conf, 64, cluster-enabled yes;cluster-port auto",
        MANIFEST + ", 1, appendonly yes",
        "big, 4, tls-port auto;tls-auth-clients no;tls-cert-file big;tls-key-file big"
    })
    void aFileOfOneByteTooManyStopsTheStart(String name, int megabytes, String settings)
            throws IOException {
        try (var sparse = new RandomAccessFile(create(name, "").toFile(), "rw")) {
            sparse.setLength((megabytes << 20) + 1);
        }
        assertThatThrownBy(() -> start(settings.split(";")))
                .hasMessageMatching(".*(larger|longer) than.*");
    }

    @ParameterizedTest
    @CsvSource({"databases 1000001", "io-threads 129"})
    void aNumberPastItsBoundStopsTheStart(String setting) {
        assertThatThrownBy(() -> start(setting)).hasMessageContaining("must be between");
    }

    @Test
    void aClusterHasAtMostAHundredNodes() {
        assertThatThrownBy(() -> AerieCluster.start(101, 0, _ -> {}))
                .hasMessageContaining("at most 100");
    }

    @Test
    void aStringInAFileIsRejectedByItsLength() throws IOException {
        String gigabyteAndOne = "\200\100\0\0\1";
        Files.writeString(
                directory.resolve("dump.rdb"), "REDIS0011\0\1k" + gigabyteAndOne, ISO_8859_1);
        assertThatThrownBy(this::start).hasMessageContaining("longer than 1 GB");
    }

    @Test
    void aLaterRdbVersionIsTriedUnlessTheCheckIsStrict() throws IOException {
        String empty = "REDIS0018\u00ff" + "\0".repeat(Long.BYTES);
        Files.writeString(directory.resolve("dump.rdb"), empty, ISO_8859_1);
        start().close();
        assertThatThrownBy(() -> start("rdb-version-check strict"))
                .hasMessageContaining("version 18 is too new");
    }

    @Test
    void includesNestSixteenDeep() throws IOException {
        for (int i = 1; i <= 17; i++) {
            create(i + ".conf", i == 1 ? "" : "include " + (i - 1) + ".conf");
        }
        start("include 16.conf").close();
        assertThatThrownBy(() -> start("include 17.conf")).hasMessageContaining("16 deep");
    }

    @Test
    void includesCannotFanOutWithoutEnd() throws IOException {
        create("empty", "");
        create("many", "include empty\n".repeat(10_000));
        assertThatThrownBy(() -> start("include many")).hasMessageContaining("10000 files");
    }

    @Test
    void theLongestNameReadsBackFromItsManifest() {
        String setting =
                "appendfilename " + "\\x01".repeat(220).transform(name -> '"' + name + '"');
        try (var server = start("appendonly yes", setting)) {
            server.connect().run("SET kept 1");
        }
        try (var server = start("appendonly yes", setting)) {
            server.connect().send("GET kept").expect("1");
        }
        assertThatThrownBy(() -> start("appendfilename " + "x".repeat(221)))
                .hasMessageContaining("longer than 220 bytes");
    }

    @Test
    void aManifestThatQuotingWouldMakeTooLongIsRejected() throws IOException {
        create(MANIFEST, "file " + "\1".repeat(255) + " seq 1 type i\n");
        assertThatThrownBy(() -> start("appendonly yes")).hasMessageContaining("too long line");
    }

    @Test
    void aManifestMayEndWithBlankLines() throws IOException {
        create("appendonlydir/a", "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$1\r\n1\r\n");
        create(MANIFEST, "file a seq 1 type i\r\n\r\n \n");
        try (var server = start("appendonly yes")) {
            server.connect().send("GET k").expect("1");
        }
    }

    @Test
    void aManifestIsReadToItsEndHoweverLong() throws IOException {
        String lines =
                IntStream.rangeClosed(1, 40_000)
                        .mapToObj("file a seq %d type i\n"::formatted)
                        .collect(Collectors.joining());
        create(MANIFEST, lines + "x".repeat(1025));
        assertThatThrownBy(() -> start("appendonly yes"))
                .hasMessageContaining("too long line, in line 40001");
    }
}
