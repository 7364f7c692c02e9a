package org.example.commands;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.host.Result;
import dev.aerie.redis.junit.AerieExtension;
import dev.aerie.redis.server.AerieServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(AerieExtension.class)
class SeriesTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 1_024, 50_000})
    void survivesCopyRestoreAndARestart(int length, @TempDir Path directory) throws IOException {
        var builder = AerieServer.builder().setting("dir", directory.toString());
        try (var server = builder.start()) {
            Object[] arguments =
                    Stream.concat(Stream.of("original"), IntStream.range(0, length).boxed())
                            .toArray();
            assertEquals(length, server.invoke("SERIES.ADD", arguments).asLong());
            server.invoke("COPY", "original", "copy");
            server.invoke("SERIES.ADD", "original", 0.5);
            server.invoke("RESTORE", "restored", 0, server.invoke("DUMP", "copy").asBytes());
            server.invoke("SAVE");
        }
        try (var server = builder.start()) {
            assertEquals("ex-series", server.invoke("TYPE", "restored").asText());
            assertEquals(
                    length * (length - 1L) / 2, server.invoke("SERIES.SUM", "restored").asLong());
            assertEquals(length / 2, server.invoke("SERIES.GET", "restored", length / 2).asLong());
            assertTrue(server.invoke("SERIES.GET", "restored", length).isNil());
            assertEquals("0.5", server.invoke("SERIES.GET", "original", length).asText());
        }
    }

    @Test
    void invalidSampleAddsNothing(AerieServer server) {
        assertThrows(CommandException.class, () -> server.invoke("SERIES.ADD", "k", 1, "x"));
        assertEquals(0, server.invoke("EXISTS", "k").asLong());
    }

    @Test
    void commandsHaveTheirOwnAclCategory(AerieServer server) {
        assertEquals(
                List.of("series.add", "series.get", "series.sum"),
                server.invoke("ACL", "CAT", "series").asList().stream()
                        .map(Result::asText)
                        .toList());
    }
}
