package org.example.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.aerie.ae.BackendUnavailableException;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HttpServerTest {
    @Test
    void servesARealClient() throws IOException {
        try (var server = HttpServer.start(0, null);
                var page =
                        URI.create("http://127.0.0.1:" + server.port() + "/")
                                .toURL()
                                .openStream()) {
            assertEquals("Hello, world\n", new String(page.readAllBytes(), UTF_8));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"io_uring", "epoll", "select", "nio"})
    void keepsAConnectionAliveUntilConnectionClose(String backend) throws IOException {
        assertEquals(
                List.of(
                        "HTTP/1.1 200 OK",
                        "Hello, world",
                        "HTTP/1.1 200 OK",
                        "HTTP/1.1 404 Not Found"),
                exchange(
                        backend,
                        "GET / HTTP/1.1\r\nHost: a\r\n\r\nHEAD / HTTP/1.1\r\nHost: a\r\n\r",
                        "\nHEAD /other HTTP/1.1\r\nHOST: a\r\nConnection: Close\r\n\r\n"));
    }

    @Test
    void rejectsMalformedAndUnsupportedRequests() throws IOException {
        assertEquals(List.of("HTTP/1.1 400 Bad Request"), exchange(null, "hello\r\n\r\n"));
        assertEquals(
                List.of("HTTP/1.1 400 Bad Request"),
                exchange(null, "GET / HTTP/1.0\r\nContent-Length: 5\r\n\r\n"));
        assertEquals(
                List.of("HTTP/1.1 501 Not Implemented"), exchange(null, "PUT / HTTP/1.0\r\n\r\n"));
        assertEquals(
                List.of("HTTP/1.1 431 Request Header Fields Too Large"),
                exchange(null, "a".repeat(8 * 1024)));
    }

    /** The status lines and bodies that the server sends before it closes. */
    private static List<String> exchange(String backend, String... fragments) throws IOException {
        try (var server = HttpServer.start(0, backend);
                var socket = new Socket("127.0.0.1", server.port())) {
            socket.setSoTimeout(20_000);
            for (String fragment : fragments) {
                socket.getOutputStream().write(fragment.getBytes(UTF_8));
            }
            return new String(socket.getInputStream().readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.isEmpty() && !line.contains(":"))
                    .toList();
        } catch (BackendUnavailableException e) {
            return abort(e.getMessage());
        }
    }
}
