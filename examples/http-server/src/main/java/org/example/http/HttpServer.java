package org.example.http;

import dev.aerie.ae.net.TcpServer;
import java.io.IOException;
import java.time.Duration;

/** A keep-alive HTTP/1.1 server with a loop for each core. Arguments: {@code [PORT [BACKEND]]}. */
final class HttpServer {
    private HttpServer() {}

    static void main(String[] args) throws IOException {
        int port = args.length > 0 ? Integer.parseInt(args[0]) : 8080;
        var server = start(port, args.length > 1 ? args[1] : null);
        IO.println("Serving http://127.0.0.1:" + server.port() + "/, with " + server.backendName());
    }

    static TcpServer start(int port, String backend) throws IOException {
        return TcpServer.on("127.0.0.1", port)
                .loops(Runtime.getRuntime().availableProcessors())
                .options(options -> options.withBackend(backend))
                .idleTimeout(Duration.ofMinutes(1))
                .start(() -> new HttpSession(HttpServer::createResponse));
    }

    private static Response createResponse(Request request) {
        return request.target().equals("/")
                ? new Response("200 OK", "Hello, world\n")
                : new Response("404 Not Found", "There is no such page\n");
    }
}
