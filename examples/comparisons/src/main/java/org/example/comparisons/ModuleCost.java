package org.example.comparisons;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import dev.aerie.redis.server.AerieServer;
import java.io.IOException;
import java.util.stream.IntStream;
import org.example.commands.BuiltIn;
import org.example.commands.Bundled;

/**
 * Measures THROTTLE as a guarded, bundled or built-in command. Arguments: {@code
 * module|bundled|built-in}, and the pipeline's depth.
 */
final class ModuleCost {
    private static final String REQUEST =
            "*5\r\n$8\r\n%s\r\n$9\r\nuser:%04d\r\n$7\r\n9000000\r\n$1\r\n1\r\n$1\r\n1\r\n";
    private static final String REPLY = "*3\r\n:1\r\n:8999999\r\n:0\r\n";

    void main(String[] args) throws IOException {
        int depth = Integer.parseInt(args[1]);
        String command =
                switch (args[0]) {
                    case "module" -> "THROTTLE";
                    case "bundled" -> Bundled.NAME;
                    default -> BuiltIn.NAME;
                };
        try (var server = AerieServer.builder().module(new Bundled()).start()) {
            Load.measure(
                    args[0] + ", depth " + depth,
                    server.port(),
                    connection ->
                            IntStream.range(0, depth)
                                    .mapToObj(
                                            i -> REQUEST.formatted(command, connection * depth + i))
                                    .collect(joining())
                                    .getBytes(US_ASCII),
                    depth * REPLY.length(),
                    depth);
        }
    }
}
