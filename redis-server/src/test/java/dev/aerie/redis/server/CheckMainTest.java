package dev.aerie.redis.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ClusterNodes;
import dev.aerie.redis.testkit.CounterModule;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.TestServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** aerie-check, in this JVM. */
class CheckMainTest {
    private record Run(int status, String out, String err) {}

    private static final String SET_A = "*3\r\n$3\r\nSET\r\n$1\r\na\r\n$1\r\n1\r\n";
    private static final String SET_B = SET_A.replace('a', 'b');

    @TempDir Path directory;

    private Run check(String name, String... flags) {
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        int status =
                CheckMain.run(
                        Stream.concat(
                                        Stream.of(directory.resolve(name).toString()),
                                        Stream.of(flags))
                                .toList(),
                        new PrintStream(out, true, UTF_8),
                        new PrintStream(err, true, UTF_8));
        return new Run(status, out.toString(UTF_8), err.toString(UTF_8));
    }

    private TestServer startServer(String... settings) {
        return TestServer.start(
                new ManualClock(),
                List.of(new CounterModule()),
                Stream.concat(Stream.of("dir " + directory), Stream.of(settings))
                        .toArray(String[]::new));
    }

    private void writeAof(String... contents) throws IOException {
        Path aof = Files.createDirectory(directory.resolve("aof"));
        var manifest = new StringBuilder();
        for (int i = 0; i < contents.length; i++) {
            Files.writeString(aof.resolve(i + ".aof"), contents[i], ISO_8859_1);
            manifest.append("file %s.aof seq %s type %s\n".formatted(i, i + 1, i == 0 ? "b" : "i"));
        }
        Files.writeString(aof.resolve("appendonly.aof.manifest"), manifest);
    }

    @Test
    void summarizesAnRdbFileByTypeAndSize() {
        try (var server = startServer("databases 100")) {
            server.connect()
                    .run(
                            "SET small v EX 1",
                            "SETRANGE \"big\\x1b\" 100000 x",
                            "SELECT 99",
                            "HSET h f v",
                            "SAVE");
        }
        Run run = check("dump.rdb");
        assertThat(run.status()).isZero();
        assertThat(run.out())
                .contains("db0: 2 keys, 1 with a TTL", "db99: 1 keys", "\"big\\x1b\" in db0")
                .containsPattern("string +2 +[0-9]{6} +1 +0 +1 +0 ")
                .containsPattern("hash +1 ")
                .endsWith("OK\n");
    }

    @Test
    void reportsTheOffsetOfDamageInAnRdbFileAndNeverChangesIt() throws IOException {
        try (var server = startServer()) {
            server.connect().run("SET key value", "SAVE");
        }
        Path rdb = directory.resolve("dump.rdb");
        String damaged = Files.readString(rdb, ISO_8859_1).replace("value", "valve");
        Files.writeString(rdb, damaged, ISO_8859_1);
        Run run = check("dump.rdb", "--fix");
        assertThat(run.status()).isOne();
        assertThat(run.err())
                .contains(
                        "RDB CRC error",
                        "at offset " + (damaged.length() - 8),
                        "No file was changed");
        assertThat(rdb).content(ISO_8859_1).isEqualTo(damaged);
    }

    @Test
    void namesTheModuleThatAValueNeeds() {
        try (var server = startServer()) {
            server.connect().run("COUNTER.ADD k 1", "SAVE");
        }
        assertThat(check("dump.rdb").err()).contains("module 'countermodule'");
    }

    @Test
    void truncatesALogOnlyWithFixAndKeepsACopy() throws IOException {
        String damaged = SET_A + "*1\r\n$5\r\nMULTI\r\n" + SET_B + "garbage\r\n";
        writeAof("", damaged, SET_B);
        Run report = check("aof");
        assertThat(report.status()).isOne();
        assertThat(report.err())
                .contains(
                        "Bad file format",
                        "1.aof at offset 69",
                        "1.aof to 27 bytes",
                        "discards 78 bytes");
        assertThat(directory.resolve("aof/1.aof")).hasContent(damaged);

        Run repair = check("aof/1.aof", "--fix");
        assertThat(repair.status()).isZero();
        assertThat(repair.out()).contains("db0: 1 keys").endsWith("OK\n");
        assertThat(directory.resolve("aof/1.aof")).hasContent(SET_A);
        assertThat(directory.resolve("aof/2.aof")).isEmptyFile();
        assertThat(directory.resolve("aof.before-fix-1/1.aof")).hasContent(damaged);
        assertThat(directory.resolve("aof.before-fix-1/2.aof")).hasContent(SET_B);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "*1\r\n$10\r\nMODULE.CMD\r\n",
                "*1\r\n$4\r\nSAVE\r\n",
                "*2\r\n$4\r\nLPOP\r\n$1\r\na\r\n"
            })
    void aCommandThatCannotRunIsNoReasonToTruncate(String command) throws IOException {
        writeAof("", SET_A + command + SET_B);
        Run run = check("aof", "--fix");
        assertThat(run.status()).isOne();
        assertThat(run.err()).contains("at offset 27", "No file was changed");
        assertThat(directory.resolve("aof/1.aof")).hasContent(SET_A + command + SET_B);
    }

    @Test
    void aBaseIsNeverTruncated() throws IOException {
        writeAof(SET_A + "*3", SET_B);
        assertThat(check("aof", "--fix").err())
                .contains("Unexpected end of file", "No file was changed");
    }

    @Test
    void truncatesToATimestamp() throws IOException {
        String kept = "#TS:100\r\n" + SET_A;
        Files.writeString(
                directory.resolve("old.aof"), kept + "#TS:101\r\n*1\r\n$8\r\nFLUSHALL\r\n");
        assertThat(check("old.aof", "--truncate-to-timestamp", "101").out())
                .contains("No keys", "nothing was truncated");
        assertThat(check("old.aof", "--truncate-to-timestamp", "100").out())
                .contains("db0: 1 keys");
        assertThat(directory.resolve("old.aof")).hasContent(kept);
    }

    @Test
    void repairsAJournalThatThenLoadsButNotWhileAServerUsesIt(@TempDir Path crashed)
            throws IOException {
        try (var server = startServer("save 3600 1")) {
            server.connect().run("SET saved 1", "SAVE", "SET logged 1");
            assertThat(check("dump.rdb.journal").out()).contains("db0: 2 keys");
            assertThat(check("dump.rdb.journal", "--fix").err()).contains("A server is using");
            try (var files = Files.walk(directory)) {
                for (Path file : files.skip(1).toList()) {
                    Files.copy(
                            file,
                            crashed.resolve(directory.relativize(file)),
                            StandardCopyOption.COPY_ATTRIBUTES);
                }
            }
        }
        directory = crashed;
        try (var segments =
                Files.newDirectoryStream(crashed.resolve("dump.rdb.journal"), "*.aof")) {
            for (Path segment : segments) {
                Files.writeString(segment, "garbage\r\n", APPEND);
            }
        }
        assertThatThrownBy(this::startServer).hasMessageContaining("aerie-check --fix");
        assertThat(check("dump.rdb.journal", "--fix").status()).isZero();
        try (var server = startServer()) {
            server.connect().send("EXISTS saved logged").expect(2);
        }
    }

    @ParameterizedTest
    @CsvSource({"appendonly yes, appendonlydir", "save 3600 1, dump.rdb.journal"})
    void replaysTheLogsOfBothNodesOfASlotMigration(String persistence, String logName)
            throws IOException {
        try (var source = startClusterNode("source", persistence);
                var target = startClusterNode("target", persistence)) {
            ClusterNodes.join(List.of(source.port(), target.port()));
            Client client =
                    source.connect()
                            .run("SET {b}stays v", "HSET {a}hash f v", "SET {a}ttl v EX 1000");
            client.call("EVAL", "for i = 1, 2000 do redis.call('SET', '{a}' .. i, i) end", 0);
            ClusterNodes.moveSlots("15000 15500", source.port(), target.port());

            Polling.waitUntil(
                    "the source has trimmed the keys",
                    () -> ClusterNodes.countStoredKeys(source.port()) == 1);
            client.run("SET {b}later v");

            assertThat(check("source/" + logName).out()).contains("db0: 2 keys").endsWith("OK\n");
            assertThat(check("target/" + logName).out())
                    .contains("db0: 2002 keys, 1 with a TTL")
                    .endsWith("OK\n");
        }
    }

    private TestServer startClusterNode(String name, String persistence) throws IOException {
        return TestServer.start(
                Clock.SYSTEM,
                "dir " + Files.createDirectory(directory.resolve(name)),
                persistence,
                "cluster-enabled yes",
                "cluster-ping-interval 100",
                "cluster-allow-replica-migration no",
                "enable-debug-command yes");
    }

    @Test
    void rejectsWrongArguments() {
        assertThat(check("missing").err()).contains("No such file");
        assertThat(check(".").err()).contains("has no AOF manifest");
        assertThat(check("a", "b").status()).isEqualTo(2);
        assertThat(check("a", "--fixx").status()).isEqualTo(2);
        assertThat(check("a", "--truncate-to-timestamp", "1700000000000").err())
                .contains("in seconds");
    }
}
