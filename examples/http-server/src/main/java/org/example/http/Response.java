package org.example.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** A response in plain text. The status is a code and its reason, such as {@code 200 OK}. */
record Response(String status, String body) {
    private static final DateTimeFormatter DATE =
            DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
                    .withZone(ZoneOffset.UTC);

    byte[] encode(boolean withBody, boolean keepAlive) {
        return String.join(
                        "\r\n",
                        "HTTP/1.1 " + status,
                        "Date: " + DATE.format(Instant.now()),
                        "Connection: " + (keepAlive ? "keep-alive" : "close"),
                        "Content-Type: text/plain; charset=utf-8",
                        "Content-Length: " + body.getBytes(UTF_8).length,
                        "",
                        withBody ? body : "")
                .getBytes(UTF_8);
    }
}
