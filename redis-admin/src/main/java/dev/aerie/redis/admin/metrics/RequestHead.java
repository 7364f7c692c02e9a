package dev.aerie.redis.admin.metrics;

import java.net.ProtocolException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The method of an HTTP/1 request, and its path without the query. Headers are ignored. */
public record RequestHead(String method, String path) {
    private static final Pattern END = Pattern.compile("\n\r?\n");
    private static final Pattern REQUEST_LINE =
            Pattern.compile("([A-Z]++) (/[!->@-~]*+)(?:\\?[!-~]*+)? HTTP/1\\.[01]\r?\n");

    /** Parses the start of {@code input}. Returns null until the empty line after the headers. */
    public static @Nullable RequestHead parse(String input) throws ProtocolException {
        if (input.indexOf('\n') < 0) {
            return null;
        }
        Matcher line = REQUEST_LINE.matcher(input);
        if (!line.lookingAt()) {
            throw new ProtocolException("Expected a request line such as GET /metrics HTTP/1.1");
        }
        return END.matcher(input).find() ? new RequestHead(line.group(1), line.group(2)) : null;
    }
}
