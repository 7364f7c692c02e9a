package dev.aerie.redis.server.access;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Closing a connection does not cut a reply that is larger than the kernel's buffers. */
@ParameterizedClass
@ValueSource(ints = {1, 2})
class PendingReplyTest {
    private static final int VALUE_BYTES = 8 << 20;
    private static final int REPLY_BYTES = ("$" + VALUE_BYTES + "\r\n\r\n").length() + VALUE_BYTES;

    @Parameter int ioThreadCount;
    @AutoClose private TestServer server;
    @AutoClose private final Socket socket = new Socket();
    private Client observer;

    @BeforeEach
    void connect() throws IOException {
        server =
                TestServer.start(
                        new ManualClock(), "io-threads " + ioThreadCount, "loglevel nothing");
        observer = server.connect().run("SETRANGE k " + (VALUE_BYTES - 1) + " x");
        socket.setReceiveBufferSize(128 * 1024);
        socket.setSoTimeout(20_000);
        socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), server.port()));
    }

    @Test
    void halfClosedClientGetsItsReply() throws IOException {
        send("GET k\r\n");
        socket.shutdownOutput();

        assertThat(readUntilEof(() -> {})).isEqualTo(REPLY_BYTES);
    }

    @Test
    void halfClosedClientThatIsBlockedTakesNoElement() throws IOException {
        send("GET k\r\nBLPOP list 0\r\n");
        socket.shutdownOutput();
        Polling.waitUntil(
                "the client is closing",
                () -> observer.call("CLIENT LIST").text().matches("(?s).* flags=\\w*c.*"));
        observer.run("RPUSH list element");

        assertThat(readUntilEof(() -> {})).isEqualTo(REPLY_BYTES);
        observer.send("LLEN list").expect(1);
    }

    @Test
    void inputAfterQuitDoesNotResetTheConnection() throws IOException {
        send("GET k\r\nQUIT\r\n");

        assertThat(readUntilEof(() -> send("PING\r\n")))
                .isEqualTo(REPLY_BYTES + "+OK\r\n".length());
    }

    @Test
    void shutdownSendsTheReply() throws IOException {
        send("GET k\r\n");
        int firstBytes = socket.getInputStream().readNBytes(1).length;
        observer.send("SHUTDOWN NOSAVE");

        assertThat(firstBytes + readUntilEof(() -> {})).isEqualTo(REPLY_BYTES);
        socket.close();
        Polling.waitUntil("the server has stopped", () -> !server.isRunning());
    }

    @Test
    void killedClientWithAnIncompleteReplyIsReset() throws IOException {
        send("GET k\r\n");
        assertThat(socket.getInputStream().read()).isEqualTo('$');
        observer.send("CLIENT KILL TYPE normal").expect(1);

        assertThatThrownBy(() -> readUntilEof(() -> {})).isInstanceOf(SocketException.class);
    }

    private void send(String text) {
        try {
            socket.getOutputStream().write(text.getBytes(US_ASCII));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private int readUntilEof(Runnable afterEachRead) throws IOException {
        var buffer = new byte[64 * 1024];
        int totalBytes = 0;
        for (int count; (count = socket.getInputStream().read(buffer)) >= 0; afterEachRead.run()) {
            totalBytes += count;
        }
        return totalBytes;
    }
}
