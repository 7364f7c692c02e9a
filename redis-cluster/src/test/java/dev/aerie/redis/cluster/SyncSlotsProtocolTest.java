package dev.aerie.redis.cluster;

import static dev.aerie.redis.testkit.ClusterNodes.call;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ClusterNodes;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The messages of Redis 8.12's slot migration, with the test as the other node. It owns the slot of
 * {b}.
 */
class SyncSlotsProtocolTest {
    private static final String NODE_ID = "a".repeat(40);
    private static final String PEER_ID = "b".repeat(40);
    private static final String TASK_ID = "c".repeat(40);

    @AutoClose
    private final ServerSocket peer = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());

    @AutoClose
    private final ServerSocket peerBus = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());

    @AutoClose private TestServer server;
    private final ManualClock clock = new ManualClock();
    private Client client;

    SyncSlotsProtocolTest() throws IOException {
        peer.setSoTimeout(30_000);
    }

    @BeforeEach
    void startServer(@TempDir Path directory) throws IOException {
        Files.writeString(
                directory.resolve("nodes.conf"),
                """
                %s 127.0.0.1:1@1 myself,master - 0 0 1 connected 8192-16383
                %s 127.0.0.1:%d@%d master - 0 0 2 connected 0-8191
                vars currentEpoch 2 lastVoteEpoch 0
                """
                        .formatted(NODE_ID, PEER_ID, peer.getLocalPort(), peerBus.getLocalPort()));
        server =
                TestServer.start(
                        clock,
                        "cluster-enabled yes",
                        "cluster-node-timeout 10000000",
                        "enable-debug-command yes",
                        "dir " + directory);
        client = server.connect();
        Polling.waitUntil(
                "the node is up",
                () -> {
                    clock.advanceMillis(500);
                    return ClusterNodes.isUp(server.port());
                });
    }

    @Test
    void sourceSendsTheSnapshotThenTheWritesThenTheEnd() {
        client.run("SET {a}1 one PXAT 4000000000000");
        Client main = server.connect().run("DEBUG MARK-INTERNAL-CLIENT");
        main.send("CLUSTER SYNCSLOTS CONF NODE-ID " + PEER_ID + " CAPA unknown").expectOk();
        main.send("CLUSTER SYNCSLOTS SYNC " + TASK_ID + " 0 1")
                .expectError("ERR This node is not the owner of the slots");
        main.send("CLUSTER SYNCSLOTS SYNC " + TASK_ID + " 15000 15500")
                .expectRaw("+RDBCHANNELSYNCSLOTS\r\n");
        Client rdb = server.connect().run("DEBUG MARK-INTERNAL-CLIENT");
        rdb.send("CLUSTER SYNCSLOTS RDBCHANNEL " + TASK_ID).expectRaw("+SLOTSSNAPSHOT\r\n");
        rdb.expectRaw(
                encode(
                        "CLUSTER SYNCSLOTS CONF SNAPSHOT-INFO 1",
                        "CLUSTER SYNCSLOTS CONF SLOT-INFO 15495:1:0",
                        "SELECT 0",
                        "SET {a}1 one",
                        "PEXPIREAT {a}1 4000000000000",
                        "CLUSTER SYNCSLOTS SNAPSHOT-EOF"));

        client.run("SET {d}stays v", "MULTI", "INCR {a}2", "DEL {a}1", "EXEC");
        String writes = encode("INCR {a}2", "DEL {a}1");
        main.expectRaw(writes);
        main.send("CLUSTER SYNCSLOTS ACK wait-stream-eof " + writes.length());
        main.expectRaw(
                encode(
                        "CLUSTER SYNCSLOTS CONF CAPA fence-epoch=1",
                        "CLUSTER SYNCSLOTS STREAM-EOF"));
    }

    @Test
    void targetAppliesBothChannelsAndTakesTheSlotsAtTheEnd() throws IOException {
        String taskId = ClusterNodes.startImport(server.port(), "3000 3400");
        try (Socket main = acceptMainChannel(taskId);
                Socket rdb = acceptRdbChannel(taskId)) {
            String writes = encode("APPEND {b}1 more");
            write(main, writes);
            write(
                    rdb,
                    encode(
                            "CLUSTER SYNCSLOTS CONF SNAPSHOT-INFO 1:future",
                            "SELECT 0",
                            "CLUSTER SYNCSLOTS CONF SLOT-INFO 3300:1:0",
                            "SET {b}1 one",
                            "CLUSTER SYNCSLOTS SNAPSHOT-EOF"));
            expect(main, encode("CLUSTER SYNCSLOTS ACK wait-stream-eof " + writes.length()));
            client.send("GET {b}1").expectErrorStarting("MOVED 3300");

            write(main, encode("CLUSTER SYNCSLOTS STREAM-EOF"));
            ClusterNodes.awaitTaskState(server.port(), taskId, "completed");
        }
        client.send("GET {b}1").expect("onemore");
        assertThat(ClusterNodes.getNodeLine(server.port(), NODE_ID))
                .endsWith(" 3 connected 3000-3400 8192-16383");
    }

    @ParameterizedTest
    @CsvSource({
        "'*1\r\n$x\r\n', invalid RESP",
        "'*1\r\n$4\r\nNOPE\r\n', unknown command",
        "'*2\r\n$4\r\nINCR\r\n$4\r\n{b}1\r\n', not an integer"
    })
    void invalidSnapshotFailsTheAttemptAndLeavesNoKey(String input, String error)
            throws IOException {
        String taskId = ClusterNodes.startImport(server.port(), "3000 3400");
        try (Socket _ = acceptMainChannel(taskId);
                Socket rdb = acceptRdbChannel(taskId)) {
            write(rdb, encode("SET {b}1 one") + input);
            ClusterNodes.awaitTaskState(server.port(), taskId, "failed");
        }
        assertThat(ClusterNodes.getTaskField(server.port(), taskId, "last_error")).contains(error);
        clock.advanceMillis(200);
        Polling.waitUntil(
                "the key is trimmed", () -> ClusterNodes.countStoredKeys(server.port()) == 0);
    }

    @Test
    void onlyNodesMayUseTheProtocol() {
        client.send("AUTH 'internal connection' " + "0".repeat(40))
                .expectError("WRONGPASS invalid internal password");
        client.send("CLUSTER SYNCSLOTS CONF CAPA x")
                .expectError(
                        "ERR CLUSTER SYNCSLOTS subcommands are only allowed for internal clients")
                .expectClosed();
        assertThat(call(server.port(), "CLUSTER MIGRATION STATUS ALL").items()).isEmpty();
    }

    private Socket acceptMainChannel(String taskId) throws IOException {
        Socket socket = acceptAuthenticated();
        expect(socket, encode("CLUSTER SYNCSLOTS CONF NODE-ID " + NODE_ID));
        write(socket, "+OK\r\n");
        expect(socket, encode("CLUSTER SYNCSLOTS SYNC " + taskId + " 3000 3400"));
        write(socket, "+RDBCHANNELSYNCSLOTS\r\n");
        return socket;
    }

    private Socket acceptRdbChannel(String taskId) throws IOException {
        Socket socket = acceptAuthenticated();
        expect(socket, encode("CLUSTER SYNCSLOTS RDBCHANNEL " + taskId));
        write(socket, "\n+SLOTSSNAPSHOT\r\n");
        return socket;
    }

    private Socket acceptAuthenticated() throws IOException {
        Socket socket = peer.accept();
        socket.setSoTimeout(30_000);
        expect(socket, "*3\r\n$4\r\nAUTH\r\n$19\r\ninternal connection\r\n$40\r\n");
        socket.getInputStream().skipNBytes(42);
        write(socket, "+OK\r\n");
        return socket;
    }

    private static void expect(Socket socket, String expected) throws IOException {
        assertThat(new String(socket.getInputStream().readNBytes(expected.length()), ISO_8859_1))
                .isEqualTo(expected);
    }

    private static void write(Socket socket, String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(ISO_8859_1));
    }

    private static String encode(String... commands) {
        var resp = new StringBuilder();
        for (String command : commands) {
            String[] words = command.split(" ", -1);
            resp.append("*" + words.length + "\r\n");
            Stream.of(words)
                    .forEach(word -> resp.append("$" + word.length() + "\r\n" + word + "\r\n"));
        }
        return resp.toString();
    }
}
