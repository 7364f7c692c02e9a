package org.example.echo;

import dev.aerie.ae.net.Connection;
import dev.aerie.ae.net.TcpServer;
import java.io.IOException;
import java.lang.foreign.MemorySegment;

/** A TCP echo server. Arguments: {@code [PORT [BACKEND]]}. */
public final class EchoServer {
    private EchoServer() {}

    static void main(String[] args) throws IOException {
        int port = args.length > 0 ? Integer.parseInt(args[0]) : 7000;
        String backend = args.length > 1 ? args[1] : null;
        var server = start(port, backend, Runtime.getRuntime().availableProcessors());
        IO.println("Echoing on port " + server.port() + ", with " + server.backendName());
    }

    /** Starts the server. A null {@code backend} selects the highest-ranked one that can run. */
    public static TcpServer start(int port, String backend, int loopCount) throws IOException {
        return TcpServer.on("127.0.0.1", port)
                .loops(loopCount)
                .options(options -> options.withBackend(backend))
                .start(() -> EchoServer::echo);
    }

    private static int echo(Connection connection, MemorySegment bytes, int offset, int length) {
        connection.write(bytes, offset, length);
        return length;
    }
}
