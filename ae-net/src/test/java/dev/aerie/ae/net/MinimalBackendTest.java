package dev.aerie.ae.net;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.ae.EventLoop;
import dev.aerie.ae.LoopOptions;
import dev.aerie.ae.UdpSocket;
import dev.aerie.ae.testkit.BackendContract;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** Backends that predate the optional methods keep working, and pass the contract. */
final class MinimalBackendTest {
    private static final LoopOptions OPTIONS = LoopOptions.defaults().withBackend("minimal");

    @Nested
    final class Contract extends BackendContract {
        Contract() {
            super("minimal");
        }
    }

    @Test
    void missingFeaturesThrowWithTheBackendsName() throws IOException {
        try (var loop = EventLoop.open(OPTIONS)) {
            var address = (InetSocketAddress) loop.localAddress(loop.listen("127.0.0.1", 0));
            int handle = loop.connect(address);
            Connection connection =
                    TcpClient.to("127.0.0.1", address.getPort())
                            .build()
                            .connect(loop, new RecordingReceiver());
            for (Runnable call :
                    List.<Runnable>of(
                            () -> loop.shutdownOutput(handle),
                            () -> loop.getSocketError(handle),
                            connection::shutdownOutput)) {
                assertThatThrownBy(call::run)
                        .isInstanceOf(UnsupportedOperationException.class)
                        .hasMessage("The minimal backend does not support HALF_CLOSE");
            }
            assertThatThrownBy(() -> UdpSocket.bind(loop, address))
                    .hasMessage("The minimal backend does not support UDP");
        }
    }

    @Test
    void aServerEchoesAndClosesAtEof() throws Exception {
        try (var server =
                        TcpServer.on("127.0.0.1", 0)
                                .options(_ -> OPTIONS)
                                .start(() -> NetFixture::echo);
                var socket = new Socket(NetFixture.LOOPBACK, server.port())) {
            socket.setSoTimeout(20_000);
            FutureTask<?> writer =
                    NetFixture.startThread(() -> {
                        socket.getOutputStream().write(NetFixture.LARGE_PAYLOAD);
                        socket.shutdownOutput();
                        return null;
                    });
            NetFixture.assertReadsUntilEof(socket, NetFixture.LARGE_PAYLOAD);
            writer.get();
        }
    }
}
