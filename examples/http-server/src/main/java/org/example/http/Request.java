package org.example.http;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The head of a request. The names of its headers are in lower case. */
record Request(String method, String target, boolean isHttp11, Map<String, String> headers) {
    private static final Pattern FIRST_LINE = Pattern.compile("([A-Z]+) (\\S+) HTTP/1\\.([01])");
    private static final Pattern HEADER = Pattern.compile("([\\w!#$%&'*+.^`|~-]+):([^\r\n]*)");

    /** Empty if the head is malformed. */
    static Optional<Request> parse(String head) {
        List<String> lines = List.of(head.strip().split("\r\n"));
        var first = FIRST_LINE.matcher(lines.getFirst());
        if (!first.matches()) {
            return Optional.empty();
        }
        Map<String, String> headers = new HashMap<>();
        for (String line : lines.subList(1, lines.size())) {
            var header = HEADER.matcher(line);
            if (!header.matches()) {
                return Optional.empty();
            }
            headers.merge(
                    header.group(1).toLowerCase(Locale.ROOT),
                    header.group(2).strip(),
                    (a, b) -> a + ", " + b);
        }
        return Optional.of(
                new Request(first.group(1), first.group(2), first.group(3).equals("1"), headers));
    }

    boolean hasBody() {
        return headers.containsKey("transfer-encoding")
                || !headers.getOrDefault("content-length", "0").equals("0");
    }

    boolean isKeepAlive() {
        String options = headers.getOrDefault("connection", "").toLowerCase(Locale.ROOT);
        return isHttp11 ? !options.contains("close") : options.contains("keep-alive");
    }
}
