package dev.aerie.modules.json;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.ServerTest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Replays the {@code .transcript} resources. A line has a command's arguments, separated by two or
 * more spaces, then {@code =>} and the reply, in which an array is in parentheses.
 */
final class TranscriptTest extends ServerTest {
    @ParameterizedTest
    @ValueSource(strings = {"commands", "text", "paths", "deep-paths", "resp3"})
    void repliesAsRecorded(String name) throws IOException {
        List<String> lines;
        try (InputStream in =
                Objects.requireNonNull(getClass().getResourceAsStream(name + ".transcript"))) {
            lines =
                    new String(in.readAllBytes(), StandardCharsets.UTF_8)
                            .lines()
                            .filter(line -> !line.isBlank() && !line.startsWith("#"))
                            .toList();
        }
        if (name.equals("resp3")) {
            client.resp3();
        }
        List<String> actual = new ArrayList<>();
        for (String line : lines) {
            String request = line.substring(0, line.indexOf(" => "));
            List<String> words = List.of(request.split(" {2,}", -1));
            Object[] arguments = words.stream().skip(1).map(Bytes::of).toArray();
            actual.add(request + " => " + format(client.call(words.getFirst(), arguments)));
        }
        assertThat(String.join("\n", actual))
                .isEqualToNormalizingNewlines(String.join("\n", lines));
    }

    private static String format(Frame reply) {
        if (reply.isNull()) {
            return "nil";
        }
        if (reply.isAggregate()) {
            return reply.items().stream()
                    .map(TranscriptTest::format)
                    .collect(Collectors.joining(" ", reply.type() == '%' ? "%(" : "(", ")"));
        }
        return (reply.type() == '$' ? "" : String.valueOf(reply.type())) + reply.bytes();
    }
}
