package dev.aerie.redis.server.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.TestServer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** SIGTERM during a save or a load that per-key delays would prolong for minutes. */
class TerminationTest extends ProcessFixtureTest {
    @ParameterizedTest
    @ValueSource(strings = {"appendonly no", "appendonly yes"})
    void whileLoadingItLeavesTheFilesAlone(String setting) throws Exception {
        try (var first = recover(setting, "save 3600 1", "enable-debug-command yes")) {
            first.connect().run("DEBUG POPULATE 20000", "BGREWRITEAOF");
            first.awaitInfo("aof_rewrite_in_progress", 0);
        }
        try (var server =
                new ServerProcessFixture(directory, List.of(), setting, "key-load-delay 10000")) {
            server.awaitInfo("loading", 1);
            server.terminate();
            assertThat(server.awaitExit()).isZero();
        }
        try (var next = recover(setting)) {
            next.connect().send("DBSIZE").expect(20000);
        }
    }

    @ParameterizedTest
    @CsvSource({"hz 10, BGSAVE", "appendonly yes, BGREWRITEAOF"})
    void whileSavingItSavesTheLaterWritesToo(String setting, String command) throws Exception {
        try (var server = start(setting)) {
            server.client.run("MSET a 1 b 1", "CONFIG SET rdb-key-save-delay 100000000", command);
            server.client.run("INCR a", "CONFIG SET rdb-key-save-delay 0");
            assertThat(server.client.call("INFO persistence").text()).contains("_in_progress:1");
            server.terminate();
            assertThat(server.awaitExit()).isZero();
        }
        assertThat(directory).isDirectoryNotContaining("glob:**/{temp-*,*.journal}");
        try (var next = recover(setting)) {
            next.connect().send("MGET a b").expectArray("2", "1");
        }
    }

    @Test
    void aReplicaThatIsSyncingKeepsItsOldData() throws Exception {
        try (var primary =
                        TestServer.start(
                                Clock.SYSTEM,
                                "enable-debug-command yes",
                                "repl-diskless-sync-delay 0");
                var server = start("key-load-delay 10000")) {
            primary.connect().run("DEBUG POPULATE 20000");
            server.client.run("SET old 1", "REPLICAOF 127.0.0.1 " + primary.port());
            server.awaitInfo("master_sync_in_progress", 1);
            Polling.waitUntil(
                    "some has come",
                    () -> !server.getInfoField("master_sync_read_bytes").equals("0"));
            server.terminate();
            assertThat(server.awaitExit()).isZero();
        }
        try (var next = recover()) {
            next.connect().send("KEYS *").expectArray("old");
        }
    }

    @Test
    void aPrimaryThatIsSyncingSavesItsData() throws Exception {
        try (var server = start("repl-diskless-sync-delay 0", "shutdown-timeout 1");
                var replica = new Client(server.port)) {
            server.client.run("MSET a 1 b 1", "CONFIG SET rdb-key-save-delay 100000000");
            replica.run("REPLCONF capa eof").send("PSYNC ? -1").read();
            server.client.run("INCR a", "CONFIG SET rdb-key-save-delay 0");
            server.terminate();
            assertThat(server.awaitExit()).isZero();
        }
        try (var next = recover()) {
            next.connect().send("MGET a b").expectArray("2", "1");
        }
    }
}
