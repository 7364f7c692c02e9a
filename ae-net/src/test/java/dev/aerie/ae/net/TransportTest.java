package dev.aerie.ae.net;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.ae.IoVector;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class TransportTest extends NetFixture {
    /** The key that swaps the case of ASCII letters. */
    private static final Transport.Factory CASE_SWAP =
            (_, socket) -> new XorTransport(socket, (byte) 0x20, true);

    private final RecordingReceiver receiver = new RecordingReceiver();

    @Test
    void everyKindOfWritePassesThroughTheLayer(@TempDir Path directory) throws Exception {
        Path file = Files.writeString(directory.resolve("file"), "f".repeat(100_000));
        serverBuilder.transport(CASE_SWAP);
        Socket socket = connect(startServer(receiver));
        assertThat(read(socket, 1)).isEqualTo("h");
        assertThat(receiver.events).isEmpty();
        send(socket, "hINPUT");
        receiver.expectEvents("opened", "input");
        receiver.runOnLoop(connection -> {
            assertThat(connection.transport()).isInstanceOf(XorTransport.class);
            connection.write(toSegment("a"));
            connection.write(new IoVector().add(toSegment("b")).add(toSegment("c")));
            try {
                connection.writeFile(file);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            connection.shutdownOutput();
        });
        assertReadsUntilEof(socket, ("ABC" + "F".repeat(100_000)).getBytes(US_ASCII));
    }

    @Test
    void aClientBuffersItsWritesUntilTheHandshakeEnds() throws Exception {
        serverBuilder.transport(CASE_SWAP);
        TcpClient.to("127.0.0.1", startServer(NetFixture::echo).port())
                .transport(CASE_SWAP)
                .build()
                .connect(loop, receiver)
                .write(toSegment("early"));
        runUntil(() -> receiver.events.size() == 2);
        receiver.expectEvents("opened", "early");
    }

    @Test
    void aFailedHandshakeResetsTheConnection() throws Exception {
        serverBuilder.transport(CASE_SWAP);
        Socket socket = connect(startServer(receiver));
        send(socket, "?");
        receiver.expectEvents("failed");
        assertThat(receiver.closeCause).hasMessage("Invalid handshake");
        assertReset(socket);
    }

    @Test
    void theConnectTimeoutIncludesTheHandshake() throws Exception {
        var serverReceiver = new RecordingReceiver();
        TcpClient.to("127.0.0.1", startServer(serverReceiver).port())
                .transport(CASE_SWAP)
                .build()
                .connect(loop, receiver);
        runUntil(() -> serverReceiver.events.contains("h"));
        clockNanos.addAndGet(Duration.ofSeconds(30).toNanos());
        runUntil(() -> !receiver.events.isEmpty());
        assertThat(receiver.closeCause).isInstanceOf(SocketTimeoutException.class);
    }
}
