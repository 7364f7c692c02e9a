package dev.aerie.redis.server.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.server.AerieServer;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Polling;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Replies to commands that were blocked or paused. */
class DeferredRepliesTest {
    private AerieServer server;
    private Client client;

    @BeforeEach
    void start(@TempDir Path directory) throws IOException {
        server =
                AerieServer.builder()
                        .setting("dir", directory.toString())
                        .setting("enable-debug-command", "yes")
                        .start();
        client = new Client(server.port());
    }

    @AfterEach
    void stop() {
        client.close();
        server.close();
    }

    @Test
    void aMutedClientGetsNone() {
        long id = client.call("CLIENT ID").asLong();
        client.send("CLIENT REPLY OFF").send("DEBUG RELOAD").send("BLPOP a 0");
        Polling.waitUntil("it is blocked", () -> info("blocked_clients") == 1);
        server.invoke("CLIENT", "UNBLOCK", id, "ERROR");
        client.send("CLIENT REPLY ON").expectOk().send("PING").expect("PONG");
    }

    @Test
    void aReplyToAClosedClientTakesNoMemory() {
        server.invoke("DEBUG", "POPULATE", 10_000);
        server.invoke("CONFIG", "SET", "key-load-delay", 10_000);
        client.send("DEBUG RELOAD");
        Polling.waitUntil("it loads", () -> info("loading") == 1);
        server.invoke("CLIENT", "KILL", "TYPE", "normal");
        client.expectClosed();
        long before = info("mem_clients_normal");

        server.invoke("CONFIG", "SET", "key-load-delay", 0);
        Polling.waitUntil("it has loaded", () -> info("loading") == 0);
        assertThat(info("mem_clients_normal")).isLessThanOrEqualTo(before);
    }

    private long info(String field) {
        return Long.parseLong(
                server.invoke("INFO")
                        .asText()
                        .replaceFirst("(?s).*\n" + field + ":(\\d+).*", "$1"));
    }
}
