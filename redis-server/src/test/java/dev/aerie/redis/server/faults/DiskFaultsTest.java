package dev.aerie.redis.server.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Polling;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Simulates a full disk with a file size limit, which causes short writes and then errors. */
class DiskFaultsTest extends ProcessFixtureTest {
    @ParameterizedTest
    @ValueSource(strings = {"logfile /dev/full", "appendonly yes"})
    void aFullJournalHoldsOneReplyAndRejectsTheRest(String setting) throws Exception {
        try (var server = start(setting);
                var writer = new Client(server.port)) {
            writer.run("SET kept 1");
            server.setResourceLimit("fsize", 1000);
            writer.send("SET held", new byte[5000]);
            awaitWriteError(server.port);
            server.client.send("SET refused 1").expectErrorStarting("MISCONF");
            server.client.send("GET kept").expect("1");
            writer.expectNoReply();
            server.setResourceLimit("fsize", "unlimited");
            writer.expectOk().run("INCR kept");

            server.setResourceLimit("fsize", 6000);
            writer.send("SET lost", new byte[5000]);
            awaitWriteError(server.port);
        }
        try (var next = recover(setting)) {
            next.connect()
                    .send("GET kept")
                    .expect("2")
                    .send("KEYS *")
                    .expectUnordered("kept", "held");
        }
    }

    /**
     * A reply from the iteration in which the write fails is held too, so each probe has its own
     * connection.
     */
    private static void awaitWriteError(int port) {
        Polling.waitUntil(
                "the write fails",
                () -> {
                    try (var probe = new Socket(InetAddress.ofLiteral("127.0.0.1"), port)) {
                        probe.setSoTimeout(1_000);
                        probe.getOutputStream()
                                .write(
                                        "INFO persistence\r\nQUIT\r\n"
                                                .getBytes(StandardCharsets.US_ASCII));
                        return new String(
                                        probe.getInputStream().readAllBytes(),
                                        StandardCharsets.US_ASCII)
                                .contains("aof_last_write_status:err");
                    } catch (IOException _) {
                        return false;
                    }
                });
    }

    @Test
    void aFailedSaveKeepsTheOldFileAndRejectsToShutDown() throws Exception {
        try (var server = start("save 3600 1", "rdbcompression no")) {
            server.client.run("SET kept 1", "SAVE", "SETRANGE large 100000 x");
            byte[] saved = Files.readAllBytes(directory.resolve("dump.rdb"));
            server.setResourceLimit("fsize", 1000);
            server.client.run("BGSAVE");
            server.awaitInfo("rdb_last_bgsave_status", "err");
            server.client.send("SET refused 1").expectErrorStarting("MISCONF");
            server.terminate();
            server.awaitLog("errors trying to shut down");
            assertThat(directory.resolve("dump.rdb")).hasBinaryContent(saved);
            assertThat(directory).isDirectoryNotContaining("glob:**/temp-*");
            server.setResourceLimit("fsize", "unlimited");
            server.terminate();
            assertThat(server.awaitExit()).isZero();
        }
        try (var next = recover()) {
            next.connect().send("KEYS *").expectUnordered("kept", "large");
        }
    }

    @Test
    void aFullSpillFileDropsOnlyItsReplica() throws Exception {
        try (var server =
                        start(
                                "save ''",
                                "repl-diskless-sync-delay 0",
                                "rdb-key-save-delay 100000000",
                                "client-output-buffer-limit replica 1mb 0 0");
                var replica = new Client(server.port)) {
            server.client.run("SET kept 1");
            server.setResourceLimit("fsize", 1000);
            replica.run("REPLCONF capa eof").send("PSYNC ? -1").read();
            fill(server.client, 100);
            server.awaitLog("The temporary file for replica");
            server.awaitInfo("connected_slaves", 0);
            server.client.send("DBSIZE").expect(101);
            assertThat(directory).isEmptyDirectory();
        }
    }

    @Test
    void aNodeThatCannotSaveItsSlotsStopsWithoutClaimingThem() throws Exception {
        try (var server = start("cluster-enabled yes", "cluster-port auto", "save ''")) {
            server.client.run("CLUSTER ADDSLOTS 1");
            server.setResourceLimit("fsize", 10);
            server.client.send("CLUSTER ADDSLOTS 2").expectErrorStarting("ERR");
            assertThat(server.awaitExit()).isEqualTo(1);
            assertThat(server.readLog()).contains("Can't update the cluster config file");
        }
        assertThat(directory.resolve("nodes.conf")).content().contains("connected 1\n");
    }
}
