package dev.aerie.redis.persistence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.Polling;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** BACKUP, and restoring with {@code preload-file}. */
class BackupTest {
    private static final String MANIFEST = "backupdir/appendonly.aof.manifest";

    private final ManualClock clock = new ManualClock();
    private DataDirectory source;
    private DataDirectory target;

    @BeforeEach
    void createDirectories(@TempDir Path sourcePath, @TempDir Path targetPath) {
        source = new DataDirectory(sourcePath, clock);
        target = new DataDirectory(targetPath, clock);
    }

    @ParameterizedTest
    @ValueSource(strings = {"save ''", "save 3600 1", "appendonly yes", "aof-use-rdb-preamble no"})
    void sealedBackupHoldsExactlyTheWritesBeforeSeal(String setting) {
        try (var server = source.start(setting)) {
            Client client =
                    server.connect()
                            .run("SET before 1", "SELECT 3", "INCR n", "BACKUP START", "INCR n");
            awaitState(client, "incrementing");
            assertThat(server.getInfoField("backup_in_progress")).isEqualTo("1");
            assertThat(client.call("BACKUP LIST").texts())
                    .singleElement()
                    .asString()
                    .contains(".1.base.");
            client.run("INCR n", "BACKUP SEAL", "INCR n");
            assertThat(client.call("BACKUP LIST").texts())
                    .hasSize(3)
                    .endsWith(source.resolve(MANIFEST).toString());
            assertThat(server.getInfoField("backup_in_progress")).isEqualTo("0");
        }
        try (var server = target.start(preloadBackup())) {
            server.connect()
                    .send("GET before")
                    .expect("1")
                    .run("SELECT 3")
                    .send("GET n")
                    .expect("3");
        }
    }

    @Test
    void transactionAroundStartIsInTheBaseAndOneAroundSealIsLeftOut() {
        try (var server = source.start()) {
            Client client =
                    server.connect().run("MULTI", "INCR n", "BACKUP START", "INCR n", "EXEC");
            awaitState(client, "incrementing");
            client.run(
                    "INCR n",
                    "MULTI",
                    "INCR n",
                    "SET large " + "x".repeat(100_000),
                    "BACKUP SEAL",
                    "INCR n",
                    "EXEC");
        }
        try (var server = target.start(preloadBackup(), "aof-load-truncated no")) {
            server.connect().send("MGET n large").expectArray("3", null);
        }
    }

    @Test
    void rejectsInvalidTransitions() throws IOException {
        try (var server = source.start()) {
            Client client = server.connect();
            client.send("BACKUP STATUS")
                    .expectMap("state", "idle", "error", "", "start_time", 0, "end_time", 0);
            assertThat(client.call("BACKUP HELP").texts()).contains("SEAL");
            client.send("BACKUP ABORT").expectError("ERR No backup in progress");
            client.send("BACKUP SEAL").expectErrorStarting("ERR No backup ready to seal");
            source.write("backupdir/stale", "");
            client.send("BACKUP START")
                    .expectError("ERR Backup directory backupdir is not empty, CLEANUP it first");
            client.run("BACKUP CLEANUP", "BACKUP START");
            client.send("BACKUP START").expectErrorStarting("ERR A backup is already in progress");
            client.send("BACKUP CLEANUP").expectError("ERR Backup is in progress");
            awaitState(client, "incrementing");
            client.run("BACKUP SEAL")
                    .send("BACKUP START")
                    .expectErrorStarting("ERR A sealed backup exists");
            client.run("BACKUP CLEANUP");
            assertThat(source.listNames("backupdir")).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "BACKUP ABORT, aborted by user",
        "DEBUG RELOAD, debug reload executed",
        "DEBUG POPULATE 1, a command changed keys without propagating that",
        "CONFIG SET appendonly no, appendonly is stopped"
    })
    void failedBackupLeavesNoFiles(String command, String expectedError) {
        try (var server = source.start("appendonly yes", "enable-debug-command yes")) {
            Client client = server.connect().run("SET k v", "BACKUP START", command, "SET k w");
            assertThat(client.call("BACKUP STATUS").field("error").text()).isEqualTo(expectedError);
            assertThat(source.listNames("backupdir")).isEmpty();
        }
    }

    @Test
    void sealedBackupIsDeletedAfterItsTtl() {
        try (var server = source.start("backup-sealed-ttl 600")) {
            Client client = server.connect().run("BACKUP START");
            awaitState(client, "incrementing");
            client.run("BACKUP SEAL");
            clock.advance(Duration.ofSeconds(599));
            assertThat(client.call("BACKUP LIST").texts()).hasSize(3);
            awaitState(client, "idle");
            assertThat(source.listNames("backupdir")).isEmpty();
        }
    }

    @Test
    void cleanupKeepsActiveLogsAndAnotherServersBackup() {
        try (var server = source.start("appendonly yes", "backupdirname appendonlydir")) {
            server.connect().send("BACKUP CLEANUP").expectErrorStarting("ERR Can't clean up");
            assertThat(source.listNames("appendonlydir")).contains("appendonly.aof.manifest");
        }
        try (var first = source.start();
                var second = source.start()) {
            first.connect().run("BACKUP START");
            second.connect().send("BACKUP CLEANUP").expectErrorStarting("ERR Can't clean up");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"save 3600 1", "appendonly yes"})
    void preloadReplacesLocalDataDurablyAndLeavesTheBackupUnchanged(String setting)
            throws IOException {
        Map<String, String> expected;
        try (var server = source.start()) {
            Client client = server.connect();
            SampleValues.fill(client, true);
            awaitState(client.run("BACKUP START"), "incrementing");
            expected =
                    SampleValues.describe(client.run("SET during 1", "BACKUP SEAL", "SET after 1"));
        }
        String increment = source.read("backupdir/appendonly.aof.1.incr.aof");
        try (var server = target.start(setting)) {
            server.connect().run("SET local 1");
        }
        try (var server = target.start(setting, preloadBackup())) {
            server.connect().run("SET after 1");
            assertThat(server.getInfoField("aof_rewrites")).isEqualTo("0");
        }
        try (var server = target.start(setting)) {
            assertThat(SampleValues.describe(server.connect())).isEqualTo(expected);
        }
        assertThat(source.read("backupdir/appendonly.aof.1.incr.aof")).isEqualTo(increment);
    }

    @Test
    void preloadedFileMayHaveTheNameOfTheNextBase() throws IOException {
        try (var server = target.start("appendonly yes")) {
            server.connect().run("SET k v", "SAVE", "SET local 1");
        }
        Path file = target.resolve("appendonlydir/appendonly.aof.2.base.rdb");
        Files.move(target.resolve("dump.rdb"), file);
        try (var server = target.start("appendonly yes", "preload-file rdb:" + file)) {
            server.connect().run("BGREWRITEAOF").send("KEYS *").expectArray("k");
            server.awaitInfo("aof_rewrite_in_progress", 0);
        }
        assertThat(target.read("appendonlydir/appendonly.aof.manifest")).contains("3.base.rdb");
    }

    @ParameterizedTest
    @CsvSource({
        "/tmp/a.rdb, must be in the format",
        "rdb:/tmp/../a.rdb, normalized absolute",
        "aof://tmp/a.aof, normalized absolute",
        "rdb:/tmp.d/a, end with an extension",
        "aof:/tmp/a.rdb, .aof or .manifest",
        "rdb:/no-such-directory/a.rdb, No such file"
    })
    void invalidPreloadFileStopsTheStart(String value, String expectedError) {
        assertThatThrownBy(() -> target.start("preload-file " + value))
                .hasMessageContaining(expectedError);
    }

    @Test
    void corruptTailIsDiscardedOnlyBelowTheLimit() throws IOException {
        target.write("appendonlydir/appendonly.aof.manifest", "file a seq 1 type i\n");
        target.write("appendonlydir/a", DataDirectory.encodeResp("SET k v") + "0123456789");
        assertThatThrownBy(
                        () -> target.start("appendonly yes", "aof-load-corrupt-tail-max-size 10"))
                .hasMessageContainingAll(
                        "Bad file format", "aof-load-corrupt-tail-max-size above 10");
        try (var server = target.start("appendonly yes", "aof-load-corrupt-tail-max-size 11")) {
            server.connect().send("GET k").expect("v");
        }
        assertThat(target.read("appendonlydir/a")).isEqualTo(DataDirectory.encodeResp("SET k v"));
    }

    private String preloadBackup() {
        return "preload-file aof:" + source.resolve(MANIFEST);
    }

    private void awaitState(Client client, String state) {
        Polling.waitUntil(
                "the backup is " + state,
                () -> {
                    clock.advance(Duration.ofMillis(10));
                    return client.call("BACKUP STATUS").field("state").text().equals(state);
                });
    }
}
