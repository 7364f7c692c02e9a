package dev.aerie.ae.tls;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.ae.IoVector;
import dev.aerie.ae.net.Connection;
import dev.aerie.ae.net.Receiver;
import dev.aerie.ae.net.Transport;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

final class TransferTest extends TlsFixture {
    /** More than the kernel's buffers hold. */
    private static final byte[] PAYLOAD = new byte[6 << 20];

    static {
        new Random(1).nextBytes(PAYLOAD);
    }

    private final Recorder client = new Recorder();

    @Test
    void everyKindOfWriteIsEchoedAfterAHalfClose() throws IOException {
        int port =
                startServer(
                        buildServer().build(),
                        (connection, bytes, offset, length) -> {
                            connection.write(bytes, offset, length);
                            return length;
                        });
        MemorySegment payload = MemorySegment.ofArray(PAYLOAD);
        Connection connection = connect("127.0.0.1", port, buildClient().build(), client);
        connection.write(payload, 0, 10); // before the handshake
        runUntil(() -> client.tls != null);
        connection.write(new IoVector().add(payload, 10, 90).add(payload, 100, 199_900));
        connection.writeFile(
                Files.write(directory.resolve("payload"), PAYLOAD),
                200_000,
                PAYLOAD.length - 200_000);
        connection.shutdownOutput();

        assertClientReceivesThePayload();
    }

    @Test
    void serverRepliesToAHalfClosedClientAndClosesAfterItsLastRecord() throws IOException {
        int port =
                startServer(
                        buildServer().build(),
                        new Recorder() {
                            @Override
                            public void inputShutdown(Connection connection) {
                                connection.write(MemorySegment.ofArray(PAYLOAD));
                                connection.close();
                            }
                        });
        connect("127.0.0.1", port, buildClient().build(), client).shutdownOutput();

        assertClientReceivesThePayload();
    }

    @Test
    void recordsThatAreBufferedDuringAPauseAreDeliveredAfterIt() throws IOException {
        int port =
                startServer(
                        buildServer().build(),
                        new Recorder() {
                            @Override
                            public void opened(Connection connection) {
                                connection.write(MemorySegment.ofArray(PAYLOAD));
                                connection.close();
                            }
                        });
        connect(
                "127.0.0.1",
                port,
                buildClient().build(),
                new Receiver() {
                    @Override
                    public int receive(
                            Connection connection, MemorySegment bytes, int offset, int length) {
                        connection.pauseReading();
                        loop.execute(connection::resumeReading);
                        return client.receive(connection, bytes, offset, Math.min(length, 10_000));
                    }

                    @Override
                    public void closed(Connection connection, Throwable cause) {
                        client.closed(connection, cause);
                    }
                });

        assertClientReceivesThePayload();
    }

    @Test
    void eofWithoutCloseNotifyIsAnErrorAfterTheData() throws IOException {
        var server = new Recorder();
        var socket = new AtomicReference<Transport>();
        TlsClientContext tls = buildClient().build();
        Connection connection =
                connect(
                        "127.0.0.1",
                        startServer(buildServer().build(), server),
                        (socketLoop, plain) -> {
                            socket.set(plain);
                            return tls.wrap(socketLoop, plain);
                        },
                        client);
        runUntil(() -> client.tls != null);
        connection.write(MemorySegment.ofArray(PAYLOAD), 0, 100);
        socket.get().shutdownOutput();

        runUntil(() -> server.isClosed);
        connection.abort(); // its close_notify could not be sent
        assertThat(server.input.size()).isEqualTo(100);
        assertThat(server.closeCause)
                .isInstanceOf(EOFException.class)
                .hasMessageContaining("close_notify");
    }

    private void assertClientReceivesThePayload() {
        runUntil(() -> client.isClosed);
        assertThat(client.closeCause).isNull();
        assertThat(Arrays.mismatch(client.input.toByteArray(), PAYLOAD)).isEqualTo(-1);
    }
}
