package dev.aerie.redis.server.stats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.TestServer;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MonitorTest extends ServerTest {
    private static String next(Client monitor) {
        return monitor.read().text().replaceFirst(" 127\\.0\\.0\\.1:\\d+]", "]");
    }

    @Test
    void aCommandStaysOnOneLine() {
        Client monitor = server.connect().run("MONITOR");
        clock.advanceMillis(5);
        client.run("SELECT 2")
                .send("SET k", new byte[] {'\r', '\n', '"', '\\', 7, 0, -1, ' '})
                .expectOk();
        assertThat(next(monitor)).isEqualTo("1800000000.005000 [0] \"SELECT\" \"2\"");
        assertThat(next(monitor))
                .isEqualTo("1800000000.005000 [2] \"SET\" \"k\" \"\\r\\n\\\"\\\\\\a\\x00\\xff \"");
    }

    @Test
    void commandsShowWhenTheyRunAndAdministrationNever() {
        Client monitor = server.connect().run("MONITOR");
        client.run("CONFIG GET hz", "MULTI", "GET k", "EXEC");
        for (String command : List.of("\"MULTI\"", "\"GET\" \"k\"", "\"EXEC\"")) {
            assertThat(next(monitor)).endsWith(command);
        }
    }

    @Test
    void resetEndsIt() {
        Client monitor = server.connect().run("MONITOR").send("RESET").expect("RESET");
        client.run("PING");
        monitor.send("GET k").expectNull();
    }

    @Test
    void theReplayOfAFileIsNotShown(@TempDir Path directory) {
        try (var logging =
                TestServer.start(
                        clock,
                        "dir '" + directory + "'",
                        "appendonly yes",
                        "enable-debug-command yes")) {
            Client writer = logging.connect().run("SET a 1");
            Client monitor = logging.connect().run("MONITOR");
            writer.run("DEBUG LOADAOF", "GET a");
            assertThat(next(monitor)).endsWith("\"GET\" \"a\"");
        }
    }
}
