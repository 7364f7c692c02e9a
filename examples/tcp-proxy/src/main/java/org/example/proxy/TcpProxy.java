package org.example.proxy;

import dev.aerie.ae.net.Connection;
import dev.aerie.ae.net.Receiver;
import dev.aerie.ae.net.TcpClient;
import dev.aerie.ae.net.TcpServer;
import dev.aerie.ae.tls.TlsIdentity;
import dev.aerie.ae.tls.TlsServerContext;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;

/**
 * A TCP proxy with back-pressure, half-close and draining. Given PEM files, it terminates TLS.
 * Arguments: {@code PORT UPSTREAM_HOST UPSTREAM_PORT [CERTIFICATE_FILE KEY_FILE]}.
 */
public final class TcpProxy {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(30);

    private TcpProxy() {}

    static void main(String[] args) throws IOException {
        if (args.length != 3 && args.length != 5) {
            System.err.println(
                    "Usage: TcpProxy PORT UPSTREAM_HOST UPSTREAM_PORT [CERTIFICATE_FILE KEY_FILE]");
            System.exit(2);
        }
        var listener =
                TcpServer.on("127.0.0.1", Integer.parseInt(args[0]))
                        .loops(Runtime.getRuntime().availableProcessors());
        if (args.length == 5) {
            var identity = TlsIdentity.read(Path.of(args[3]), Path.of(args[4]));
            listener.transport(TlsServerContext.builder(identity).build());
        }
        var upstream =
                TcpClient.to(args[1], Integer.parseInt(args[2])).connectTimeout(CONNECT_TIMEOUT);
        var server = start(listener, upstream.build());
        Runtime.getRuntime().addShutdownHook(new Thread(() -> server.shutdown(DRAIN_TIMEOUT)));
        IO.println("Proxying port " + server.port() + ", with " + server.backendName());
    }

    public static TcpServer start(TcpServer.Builder listener, TcpClient upstream)
            throws IOException {
        return listener.start(() ->
                new Forwarder(null) {
                    @Override
                    public void opened(Connection client) {
                        // The two directions are independent: only the peer's writability pauses
                        // reading.
                        client.setAutoPause(false);
                        peer = upstream.connect(client.loop(), new Forwarder(client));
                    }
                });
    }

    /** Forwards the input of one connection to its peer, which runs on the same loop. */
    private static class Forwarder implements Receiver {
        Connection peer;

        Forwarder(Connection peer) {
            this.peer = peer;
        }

        @Override
        public int receive(Connection connection, MemorySegment bytes, int offset, int length) {
            peer.write(bytes, offset, length);
            return length;
        }

        @Override
        public void writabilityChanged(Connection connection) {
            if (connection.isWritable()) {
                peer.resumeReading();
            } else {
                peer.pauseReading();
            }
        }

        @Override
        public void inputShutdown(Connection connection) {
            peer.shutdownOutput();
        }

        /** A proxy cannot see message boundaries, so it drains until the endpoints close. */
        @Override
        public void shutdownRequested(Connection connection) {}

        @Override
        public void closed(Connection connection, Throwable cause) {
            if (peer != null && cause == null) {
                peer.close();
            } else if (peer != null) {
                peer.abort(); // EOF would make a truncated stream look complete.
            }
            Receiver.super.closed(connection, cause); // Reports a failed connect.
        }
    }
}
