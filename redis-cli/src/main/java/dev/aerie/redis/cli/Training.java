package dev.aerie.redis.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;

/** The training run from which {@code bin/aerie-cli} creates the JVM's AOT cache. */
final class Training {
    private Training() {}

    static void main() throws IOException {
        try (var listener = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
            Thread.ofPlatform().daemon().start(() -> answerClient(listener));
            // No variables: with REDISCLI_AUTH, the client would wait for a reply to AUTH as well.
            System.exit(
                    Main.run(
                            List.of(
                                    "-p",
                                    Integer.toString(listener.getLocalPort()),
                                    "--no-raw",
                                    "LRANGE",
                                    "list",
                                    "0",
                                    "1"),
                            new Main.Environment(
                                    System.in,
                                    new FileOutputStream(FileDescriptor.out),
                                    System.err,
                                    false,
                                    false,
                                    Map.of())));
        }
    }

    private static void answerClient(ServerSocket listener) {
        try (Socket client = listener.accept()) {
            client.getOutputStream().write("*2\r\n$1\r\na\r\n:1\r\n".getBytes(US_ASCII));
            client.getInputStream().readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
