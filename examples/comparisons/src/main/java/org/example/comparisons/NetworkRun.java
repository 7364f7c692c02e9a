package org.example.comparisons;

import static dev.aerie.ae.EventLoop.READABLE;
import static dev.aerie.ae.EventLoop.WRITABLE;

import dev.aerie.ae.EventLoop;
import dev.aerie.ae.FileProc;
import dev.aerie.ae.net.TcpClient;
import dev.aerie.ae.net.TcpServer;
import dev.aerie.ae.tls.TlsClientContext;
import dev.aerie.ae.tls.TlsIdentity;
import dev.aerie.ae.tls.TlsServerContext;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.example.echo.EchoServer;
import org.example.proxy.TcpProxy;

/**
 * Runs one server on one loop. For each line of standard input it takes a sample, and prints the
 * rate, and the CPU nanoseconds and heap bytes per round trip. Arguments: {@code echo|proxy|tls
 * SERVER MESSAGE_BYTES}, where the server is an ae backend or one of {@link NettyServers}.
 */
final class NetworkRun {
    private static final Duration RAMP_UP_TIME = Duration.ofMillis(50);
    private static final Duration SAMPLE_TIME = Duration.ofMillis(250);

    private final MemorySegment buffer = Arena.ofAuto().allocate(256 * 1024);

    void main(String[] args) throws IOException {
        String server = args[1];
        int messageBytes = Integer.parseInt(args[2]);
        var loadLoop = EventLoop.open();
        Load load =
                switch (args[0]) {
                    case "tls" -> startTlsEcho(server, loadLoop, messageBytes);
                    case "proxy" ->
                            new Load(
                                    loadLoop,
                                    startProxy(server, startUpstream(loadLoop)),
                                    _ -> new byte[messageBytes],
                                    messageBytes);
                    default ->
                            new Load(
                                    loadLoop,
                                    startEcho(server),
                                    _ -> new byte[messageBytes],
                                    messageBytes);
                };
        while (IO.readln() != null) {
            load.takeSample(RAMP_UP_TIME);
            Load.Result result = load.takeSample(SAMPLE_TIME);
            IO.println(result.rate() + " " + result.cpuNanos() + " " + result.heapBytes());
        }
        System.exit(0);
    }

    private static int startEcho(String server) throws IOException {
        return server.startsWith("netty-")
                ? new NettyServers(server).startEcho()
                : EchoServer.start(0, server, 1).port();
    }

    private static Load startTlsEcho(String server, EventLoop loadLoop, int messageBytes)
            throws IOException {
        Path pemFile = createCertificate();
        try {
            var identity = TlsIdentity.read(pemFile, pemFile);
            int port =
                    server.startsWith("netty-")
                            ? new NettyServers(server).startTlsEcho(identity)
                            : TcpServer.on("127.0.0.1", 0)
                                    .options(options -> options.withBackend(server))
                                    .transport(TlsServerContext.builder(identity).build())
                                    .start(() ->
                                            (connection, bytes, offset, length) -> {
                                                connection.write(bytes, offset, length);
                                                return length;
                                            })
                                    .port();
            var client =
                    TcpClient.to("127.0.0.1", port)
                            .transport(TlsClientContext.builder().trust(pemFile).build());
            return new Load(loadLoop, client.build(), messageBytes);
        } finally {
            Files.delete(pemFile);
        }
    }

    /** Returns a temporary file with a self-signed certificate and its key. */
    private static Path createCertificate() throws IOException {
        String command =
                "openssl req -x509 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=echo -addext subjectAltName=IP:127.0.0.1 -keyout -";
        byte[] pem = new ProcessBuilder(command.split(" ")).start().getInputStream().readAllBytes();
        return Files.write(Files.createTempFile("echo", ".pem"), pem);
    }

    private static int startProxy(String server, int upstreamPort) throws IOException {
        if (server.startsWith("netty-")) {
            return new NettyServers(server).startProxy(upstreamPort);
        }
        var listener = TcpServer.on("127.0.0.1", 0).options(options -> options.withBackend(server));
        return TcpProxy.start(listener, TcpClient.to("127.0.0.1", upstreamPort).build()).port();
    }

    /** Starts the proxy's upstream on the load's loop, whose CPU time is not counted. */
    private int startUpstream(EventLoop loop) throws IOException {
        int listener = loop.listen("127.0.0.1", 0);
        loop.createFileEvent(
                listener,
                READABLE,
                (_, _) -> {
                    for (int handle; (handle = loop.accept(listener)) >= 0; ) {
                        loop.setNoDelay(handle, true);
                        loop.createFileEvent(handle, READABLE, new Upstream());
                    }
                });
        return ((InetSocketAddress) loop.localAddress(listener)).getPort();
    }

    /** Sends as many bytes as it receives. */
    private final class Upstream implements FileProc {
        private int unsentBytes;

        @Override
        public void onReady(EventLoop loop, int handle) {
            int capacity = (int) buffer.byteSize();
            unsentBytes += Math.max(loop.read(handle, buffer, 0, capacity), 0);
            unsentBytes -=
                    Math.max(loop.write(handle, buffer, 0, Math.min(unsentBytes, capacity)), 0);
            if (unsentBytes > 0) {
                loop.createFileEvent(handle, WRITABLE, this);
            } else {
                loop.deleteFileEvent(handle, WRITABLE);
            }
        }
    }
}
