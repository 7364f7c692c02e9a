package dev.aerie.redis.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AtomicFileTest {
    @Test
    void whatCouldNotBeReadBackIsNotWritten(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("redis.conf"), "hz 20");
        assertThatThrownBy(() -> AtomicFile.replace(file, new byte[(64 << 20) + 1]))
                .hasMessageContaining("larger than the 64 MB");
        assertThat(file).hasContent("hz 20");
    }
}
