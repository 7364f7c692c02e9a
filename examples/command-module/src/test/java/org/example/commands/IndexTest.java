package org.example.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.host.Result;
import dev.aerie.redis.junit.AerieExtension;
import dev.aerie.redis.server.AerieServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The servers find the module as a service. */
@ExtendWith(AerieExtension.class)
class IndexTest {
    @TempDir Path directory;

    @Test
    void coversExistingKeysAndFollowsEveryChange(AerieServer server) {
        server.invoke("HSET", "ann", "city", "Oslo");
        server.invoke("INDEX.CREATE", "city");
        for (String key : List.of("bob", "cy", "dee", "eve")) {
            server.invoke("HSET", key, "city", "Oslo");
        }
        server.invoke("RENAME", "bob", "rob");
        server.invoke("HSET", "cy", "city", "Rome");
        server.invoke("SET", "dee", "no longer a hash");
        server.invoke("HPEXPIREAT", "eve", 1, "FIELDS", 1, "city");

        assertEquals(List.of("ann", "rob"), findKeys(server, "Oslo"));
        assertEquals(List.of("cy"), findKeys(server, "Rome"));
    }

    @Test
    void isCurrentInsideATransaction(AerieServer server) throws IOException {
        server.invoke("INDEX.CREATE", "city");
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
            String commands =
                    """
                    MULTI
                    HSET ann city Oslo
                    INDEX.FIND city Oslo
                    HSET ann city Rome
                    INDEX.FIND city Oslo
                    EXEC
                    QUIT
                    """;
            socket.getOutputStream().write(commands.getBytes(UTF_8));
            List<String> lines =
                    new String(socket.getInputStream().readAllBytes(), UTF_8).lines().toList();

            assertEquals(
                    List.of("*4", ":1", "*1", "$3", "ann", ":0", "*0", "+OK"),
                    lines.subList(5, lines.size()));
        }
    }

    @Test
    void followsSwapdbAndFlushdb(AerieServer server) {
        server.invoke("INDEX.CREATE", "city");
        server.invoke("HSET", "ann", "city", "Oslo");

        server.invoke("SWAPDB", 0, 1);
        assertThrows(CommandException.class, () -> findKeys(server, "Oslo"));
        server.invoke("HSET", "bob", "city", "Oslo");
        server.invoke("SWAPDB", 0, 1);
        assertEquals(List.of("ann"), findKeys(server, "Oslo"));

        server.invoke("FLUSHDB");
        server.invoke("HSET", "ann", "city", "Rome");
        assertEquals(List.of(), findKeys(server, "Oslo"));
        assertEquals(List.of("ann"), findKeys(server, "Rome"));
    }

    @ParameterizedTest
    @CsvSource({"no, yes, SAVE", "yes, yes, BGREWRITEAOF", "yes, no, BGREWRITEAOF"})
    void survivesARestart(String appendOnly, String preamble, String snapshotCommand)
            throws Exception {
        var builder =
                AerieServer.builder()
                        .setting("dir", directory.toString())
                        .setting("appendonly", appendOnly)
                        .setting("aof-use-rdb-preamble", preamble);
        try (var server = builder.start()) {
            server.invoke("INDEX.CREATE", "city");
            server.invoke("HSET", "ann", "city", "Oslo");
            server.invoke(snapshotCommand);
            waitUntil(() -> hasInfoLine(server, "aof_rewrite_in_progress:0"));
            server.invoke("HSET", "bob", "city", "Oslo");
            server.invoke("SHUTDOWN", "SAVE");
        }
        try (var server = builder.start()) {
            assertEquals(List.of("ann", "bob"), findKeys(server, "Oslo"));
        }
    }

    @Test
    void replicaReplacesItsOwnIndexWithThatOfItsPrimary(AerieServer primary) throws Exception {
        primary.invoke("CONFIG", "SET", "repl-diskless-sync-delay", 0);
        primary.invoke("INDEX.CREATE", "city");
        primary.invoke("HSET", "ann", "city", "Oslo");
        try (var replica = AerieServer.builder().setting("dir", directory.toString()).start()) {
            replica.invoke("INDEX.CREATE", "city");
            replica.invoke("HSET", "old", "city", "Oslo");

            replica.invoke("REPLICAOF", "127.0.0.1", primary.port());
            waitUntil(() -> hasInfoLine(replica, "master_link_status:up"));
            assertEquals(List.of("ann"), findKeys(replica, "Oslo"));

            primary.invoke("HSET", "bob", "city", "Oslo");
            waitUntil(() -> replica.invoke("EXISTS", "bob").asLong() == 1);
            assertEquals(List.of("ann", "bob"), findKeys(replica, "Oslo"));
        }
    }

    private static List<String> findKeys(AerieServer server, String city) {
        return server.invoke("INDEX.FIND", "city", city).asList().stream()
                .map(Result::asText)
                .toList();
    }

    private static boolean hasInfoLine(AerieServer server, String line) {
        return server.invoke("INFO").asText().contains(line);
    }

    private static void waitUntil(BooleanSupplier condition) throws InterruptedException {
        long timeoutNanos = System.nanoTime() + Duration.ofSeconds(30).toNanos();
        while (!condition.getAsBoolean()) {
            assertTrue(System.nanoTime() - timeoutNanos < 0, "timed out");
            Thread.sleep(10);
        }
    }
}
