package dev.aerie.redis.server.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.aerie.redis.server.AerieServer;
import dev.aerie.redis.testkit.Client;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddingTest {
    private final AerieServer.Builder builder =
            AerieServer.builder().setting("loglevel", "nothing");

    @Test
    void serversShareNothingAndWriteNoFiles(@TempDir Path directory) throws IOException {
        builder.setting("dir", directory.toString());
        try (var first = builder.start();
                var second = builder.start();
                var one = new Client(first.port());
                var other = new Client(second.port())) {
            one.send("SET a 1").expectOk();
            other.send("GET a").expectNull();
        }
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void closingFreesThePortAndMayBeRepeated() throws IOException {
        var server = builder.start();
        builder.setting("port", Integer.toString(server.port()));
        assertThatIOException().isThrownBy(builder::start);
        server.close();
        server.close();
        try (var next = builder.start();
                var client = new Client(next.port())) {
            client.send("SHUTDOWN").expectClosed();
        }
    }

    @Test
    void rejectsWhatItCannotDo() {
        assertThatIllegalArgumentException()
                .isThrownBy(AerieServer.builder().setting("databases", "many")::start)
                .withMessageContaining("'databases': argument couldn't be parsed into an integer");
        assertThatIllegalArgumentException()
                .isThrownBy(AerieServer.builder().setting("daemonize", "yes")::start)
                .withMessageContaining("does not control its process");
    }

    @Test
    void aRewrittenFileDoesNotKeepTheNextStartFromLoading(@TempDir Path directory)
            throws IOException {
        builder.configFile(
                Files.writeString(
                        directory.resolve("aerie.conf"), "enable-protected-configs yes\n"));
        try (var server = builder.start()) {
            server.invoke("CONFIG", "SET", "dir", directory.toString(), "save", "3600 1");
            server.invoke("CONFIG", "REWRITE");
            server.invoke("SET", "a", "1");
        }
        try (var server = builder.start()) {
            assertThat(server.invoke("DBSIZE").asLong()).isEqualTo(1);
        }
    }
}
