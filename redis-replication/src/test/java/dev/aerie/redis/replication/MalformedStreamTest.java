package dev.aerie.redis.replication;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A replica whose primary sends a malformed handshake, snapshot or command stream. */
class MalformedStreamTest extends ReplicatedTest {
    private static final String ID = "a".repeat(40);
    private static final String EOF_MARK = "b".repeat(40);

    private ServerSocket fakePrimary;
    private TestServer replica;
    private Client reader;
    private String snapshot;

    @BeforeEach
    void followFakePrimary() throws IOException {
        TestServer donor = startIn(temporaryDirectory, "save ''");
        donor.connect().run("SET new " + "value".repeat(3), "SAVE");
        snapshot = Files.readString(temporaryDirectory.resolve("dump.rdb"), ISO_8859_1);
        fakePrimary = closeAfterTest(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
        fakePrimary.setSoTimeout(5);
        replica = start();
        reader =
                replica.connect()
                        .run("SET old 1", "REPLICAOF 127.0.0.1 " + fakePrimary.getLocalPort());
    }

    private Socket accept() {
        var accepted = new ArrayList<Socket>();
        advanceClockUntil(
                "the replica connects",
                () -> {
                    try {
                        return accepted.add(closeAfterTest(fakePrimary.accept()));
                    } catch (IOException _) {
                        clock.advance(Duration.ofSeconds(1));
                        return false;
                    }
                });
        return accepted.getFirst();
    }

    /** Answers the handshake with a full sync, hangs up, and returns all that the replica said. */
    private String serve(String payload) throws IOException {
        return serve(100, payload);
    }

    private String serve(long offset, String payload) throws IOException {
        try (Socket socket = accept()) {
            socket.getOutputStream()
                    .write(
                            ("+OK\r\n".repeat(3)
                                            + "+FULLRESYNC "
                                            + ID
                                            + " "
                                            + offset
                                            + "\r\n\n"
                                            + payload)
                                    .getBytes(ISO_8859_1));
            socket.shutdownOutput();
            return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
        }
    }

    private String whole() {
        return "$" + snapshot.length() + "\r\n" + snapshot;
    }

    @Test
    void aTruncatedOrCorruptSnapshotLeavesTheOldData() throws IOException {
        String marked = "$EOF:" + EOF_MARK + "\r\n" + snapshot;
        for (String payload :
                List.of(
                        whole().substring(0, 60),
                        whole().substring(0, whole().length() - 1),
                        whole().replace("valuevalue", "valueVALUE"),
                        "$" + (snapshot.length() - 9) + "\r\n" + snapshot,
                        "$" + (snapshot.length() + 2) + "\r\n" + snapshot + "xx",
                        marked + EOF_MARK.substring(1),
                        marked + ID,
                        "$-5\r\n",
                        "x".repeat(5_000))) {
            serve(payload);
            reader.send("KEYS *").expectArray("old");
        }
        serve(marked + EOF_MARK);
        reader.send("KEYS *").expectArray("new");
    }

    @Test
    void aTruncatedCommandIsRequestedAgain() throws IOException {
        serve(whole() + "*2\r\n$4\r\nINCR\r\n$1\r\nn\r\n*2\r\n$4\r\nINCR\r\n");
        reader.send("GET n").expect("1");
        assertThat(serve("")).endsWith(ID + "\r\n$3\r\n122\r\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"*1\r\n:1\r\n", "FLUSHALL\r\n"})
    void aDamagedStreamIsNotResumed(String damage) throws IOException {
        serve(whole() + damage);
        reader.send("KEYS *").expectArray("new");
        assertThat(serve("")).endsWith("?\r\n$2\r\n-1\r\n");
    }

    /** Valkey's format: a key, an inline INCR of it, {@code trailer}, and a zero checksum. */
    private static String formatForklessSnapshot(String trailer) {
        return "$EOF:"
                + EOF_MARK
                + "\r\nVALKEY081\0\1n\0011\u00f2*2\r\n$4\r\nINCR\r\n$1\r\nn\r\n"
                + trailer
                + "\u00ff"
                + "\0".repeat(8)
                + EOF_MARK;
    }

    @Test
    void replicaWithDataNeitherOffersNorAcceptsAForklessSync() throws IOException {
        assertThat(serve(-1, formatForklessSnapshot(""))).doesNotContain("inband-repl");
        serve(formatForklessSnapshot(""));
        reader.send("KEYS *").expectArray("old");
    }

    @Test
    void forklessSyncOfEmptyReplicaIsCompleteOrLeavesItEmpty() throws IOException {
        accept().close();
        reader.run(
                "REPLICAOF NO ONE",
                "FLUSHALL",
                "REPLICAOF 127.0.0.1 " + fakePrimary.getLocalPort());
        String position =
                "\u00fa\16repl-stream-db\0010\u00fa\7repl-id(" + ID + "\u00fa\13repl-offset\003700";
        String complete = formatForklessSnapshot(position);
        for (String payload : List.of(complete.substring(0, 100), formatForklessSnapshot(""))) {
            serve(-1, payload);
            advanceClockUntil(
                    "the load has ended", () -> replica.getInfoField("loading").equals("0"));
            reader.send("DBSIZE").expect(0);
        }
        assertThat(serve(-1, complete + "*2\r\n$4\r\nINCR\r\n$1\r\nn\r\n")).contains("inband-repl");
        reader.send("GET n").expect("3");
        assertThat(replica.getInfoField("master_repl_offset")).isEqualTo("721");
    }

    @Test
    void writesToAMissingDatabaseLandNowhere() throws IOException {
        serve(whole() + "*2\r\n$6\r\nSELECT\r\n$2\r\n99\r\n*2\r\n$4\r\nINCR\r\n$1\r\nn\r\n");
        reader.send("KEYS *").expectArray("new");
        assertThat(replica.getInfoField("unexpected_error_replies")).isEqualTo("1");
    }
}
