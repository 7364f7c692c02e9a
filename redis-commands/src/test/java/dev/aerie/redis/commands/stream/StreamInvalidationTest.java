package dev.aerie.redis.commands.stream;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ServerTest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Client-side caches see changes to a stream's metadata. As in Redis, WATCH does not. */
class StreamInvalidationTest extends ServerTest {
    private Client watcher;
    private Client tracker;

    @BeforeEach
    void watchAndTrackStream() {
        client.run("XADD s 1 f v", "XADD s 2 f v", "XGROUP CREATE s g 0", "XGROUP CREATE s done $");
        client.run("XREADGROUP GROUP g c COUNT 1 STREAMS s >", "XGROUP CREATECONSUMER s done c");
        watcher = server.connect().run("WATCH s", "MULTI");
        tracker = server.connect().resp3().run("CLIENT TRACKING ON", "XPENDING s g");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "XSETID s 9",
                "XGROUP CREATE s other 0",
                "XGROUP SETID s g 0",
                "XGROUP CREATECONSUMER s g other",
                "XGROUP DELCONSUMER s done c",
                "XREADGROUP GROUP g c NOACK STREAMS s >",
                "XREADGROUP GROUP g c STREAMS s 0",
                "XACK s g 1",
                "XCLAIM s g c 0 1",
                "XAUTOCLAIM s g c 0 0"
            })
    void aChangeInvalidatesTheKey(String command) {
        client.run(command);
        watcher.send("EXEC").expectArray();
        tracker.expectPush("invalidate", Client.list("s"));
    }

    @Test
    void destroyingAGroupAlsoAbortsAWatch() {
        client.run("XGROUP DESTROY s g");
        watcher.send("EXEC").expectNullArray();
        tracker.expectPush("invalidate", Client.list("s"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "XGROUP CREATECONSUMER s g c",
                "XGROUP DELCONSUMER s g other",
                "XREADGROUP GROUP done c STREAMS s >",
                "XACK s g 2",
                "XCLAIM s g c 1000 1",
                "XTRIM s MAXLEN 9",
                "XINFO STREAM s FULL"
            })
    void commandWithoutEffectDoesNotInvalidate(String command) {
        client.run(command);
        watcher.send("EXEC").expectArray();
        tracker.send("PING").expect("PONG");
    }
}
