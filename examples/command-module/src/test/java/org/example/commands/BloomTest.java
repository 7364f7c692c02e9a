package org.example.commands;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.junit.AerieExtension;
import dev.aerie.redis.server.AerieServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The servers find the module as a service. */
@ExtendWith(AerieExtension.class)
class BloomTest {
    @Test
    void missesNoMemberAndErrsAtAboutItsRate(AerieServer server) {
        server.invoke("BLOOM.RESERVE", "seen", 0.05, 500);
        IntStream.range(0, 500).forEach(i -> server.invoke("BLOOM.ADD", "seen", i));
        assertEquals(500, countSeen(server, 0, 500));
        long falsePositives = countSeen(server, 500, 2_500);
        assertTrue(falsePositives > 50 && falsePositives < 150, falsePositives + " of 2,000");
    }

    @Test
    void aCopyGoesItsOwnWay(AerieServer server) {
        server.invoke("BLOOM.ADD", "original", 0);
        server.invoke("COPY", "original", "seen");
        server.invoke("BLOOM.ADD", "original", 1);
        assertEquals(1, countSeen(server, 0, 2));
    }

    @Test
    void rejectsAFilterThatIsTooLarge(AerieServer server) {
        assertThrows(
                CommandException.class,
                () -> server.invoke("BLOOM.RESERVE", "seen", 0.01, Long.MAX_VALUE));
    }

    @Test
    void survivesARestartWithAnotherDefault(@TempDir Path directory) throws IOException {
        var builder =
                AerieServer.builder()
                        .setting("dir", directory.toString())
                        .setting("appendonly", "yes");
        long bytes;
        try (var server = builder.start()) {
            server.invoke("CONFIG", "SET", "example.bloom-capacity", 50_000);
            server.invoke("BLOOM.ADD", "seen", 0);
            bytes = server.invoke("MEMORY", "USAGE", "seen").asLong();
        }
        try (var server = builder.start()) {
            assertEquals(1, countSeen(server, 0, 2));
            assertEquals(bytes, server.invoke("MEMORY", "USAGE", "seen").asLong());
        }
    }

    private static long countSeen(AerieServer server, int from, int to) {
        return IntStream.range(from, to)
                .mapToLong(i -> server.invoke("BLOOM.EXISTS", "seen", i).asLong())
                .sum();
    }
}
