package dev.aerie.redis.persistence;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.testkit.CommandArguments;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A server's {@code dir} on the real file system. */
record DataDirectory(Path path, ManualClock clock) {
    TestServer start(String... settings) {
        return TestServer.start(
                clock,
                Stream.concat(Stream.of("dir " + path), Stream.of(settings))
                        .toArray(String[]::new));
    }

    Path resolve(String name) {
        return path.resolve(name);
    }

    List<String> listNames(String directory) {
        return Stream.of(resolve(directory).toFile().list()).sorted().toList();
    }

    /** Writes one byte for each character. */
    void write(String name, String content) throws IOException {
        Files.createDirectories(resolve(name).getParent());
        Files.writeString(resolve(name), content, ISO_8859_1);
    }

    String read(String name) throws IOException {
        return Files.readString(resolve(name), ISO_8859_1);
    }

    /** Commands in RESP. */
    static String encodeResp(String... lines) {
        var text = new StringBuilder();
        for (String line : lines) {
            List<Bytes> words = CommandArguments.split(line);
            text.append("*" + words.size() + "\r\n");
            words.forEach(
                    word -> text.append("$" + word.length() + "\r\n" + word.toLatin1() + "\r\n"));
        }
        return text.toString();
    }
}
