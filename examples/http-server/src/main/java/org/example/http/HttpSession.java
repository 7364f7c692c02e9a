package org.example.http;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.aerie.ae.net.Connection;
import dev.aerie.ae.net.Receiver;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import java.util.function.Function;

/** Handles one connection's GET and HEAD requests, which may be pipelined, in order. */
final class HttpSession implements Receiver {
    private static final int MAX_HEAD_BYTES = 8 * 1024;
    private static final int BLANK_LINE = '\r' << 24 | '\n' << 16 | '\r' << 8 | '\n';
    private static final Set<String> METHODS = Set.of("GET", "HEAD");

    private final Function<Request, Response> application;

    // The scan offset in the current request head, and the four bytes before it.
    private int scannedBytes;
    private int lastFourBytes;

    HttpSession(Function<Request, Response> application) {
        this.application = application;
    }

    @Override
    public int receive(Connection connection, MemorySegment bytes, int offset, int length) {
        while (lastFourBytes != BLANK_LINE) {
            if (scannedBytes == MAX_HEAD_BYTES) {
                rejectRequest(connection, "431 Request Header Fields Too Large");
                return length;
            }
            if (scannedBytes == length) {
                return 0;
            }
            lastFourBytes =
                    lastFourBytes << 8
                            | Byte.toUnsignedInt(bytes.get(JAVA_BYTE, offset + scannedBytes++));
        }
        byte[] head = bytes.asSlice(offset, scannedBytes).toArray(JAVA_BYTE);
        scannedBytes = 0;
        lastFourBytes = 0;
        Request.parse(new String(head, ISO_8859_1))
                .ifPresentOrElse(
                        request -> handleRequest(connection, request),
                        () -> rejectRequest(connection, "400 Bad Request"));
        return head.length;
    }

    private void handleRequest(Connection connection, Request request) {
        if (!METHODS.contains(request.method())) {
            rejectRequest(connection, "501 Not Implemented");
        } else if (request.hasBody()
                || (request.isHttp11() && !request.headers().containsKey("host"))) {
            rejectRequest(connection, "400 Bad Request");
        } else {
            sendResponse(
                    connection,
                    application.apply(request),
                    request.method().equals("GET"),
                    request.isKeepAlive());
        }
    }

    /** Also closes the connection, since the start of the next request is unknown. */
    private static void rejectRequest(Connection connection, String status) {
        sendResponse(connection, new Response(status, ""), false, false);
    }

    private static void sendResponse(
            Connection connection, Response response, boolean withBody, boolean keepAlive) {
        connection.write(MemorySegment.ofArray(response.encode(withBody, keepAlive)));
        if (!keepAlive) {
            connection.close();
        }
    }
}
