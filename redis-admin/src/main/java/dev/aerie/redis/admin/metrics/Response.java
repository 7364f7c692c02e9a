package dev.aerie.redis.admin.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

/** An HTTP response in plain text, after which the connection closes. */
record Response(Status status, String body) {
    enum Status {
        OK("200 OK"),
        BAD_REQUEST("400 Bad Request"),
        NOT_FOUND("404 Not Found"),
        METHOD_NOT_ALLOWED("405 Method Not Allowed"),
        HEAD_TOO_LARGE("431 Request Header Fields Too Large"),
        UNAVAILABLE("503 Service Unavailable");

        private final String line;

        Status(String line) {
            this.line = line;
        }
    }

    byte[] encode(boolean includesBody) {
        String head =
                """
                HTTP/1.1 %s\r
                Content-Type: text/plain; version=0.0.4; charset=utf-8\r
                Content-Length: %s\r
                Allow: GET, HEAD\r
                Connection: close\r
                \r
                """
                        .formatted(status.line, body.getBytes(UTF_8).length);
        return (includesBody ? head + body : head).getBytes(UTF_8);
    }
}
