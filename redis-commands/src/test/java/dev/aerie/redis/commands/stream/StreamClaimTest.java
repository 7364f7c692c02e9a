package dev.aerie.redis.commands.stream;

import static dev.aerie.redis.testkit.Client.list;
import static dev.aerie.redis.testkit.ManualClock.START_MILLIS;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ServerTest;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** XNACK and XREADGROUP CLAIM. */
class StreamClaimTest extends ServerTest {
    @BeforeEach
    void deliverThreeOfFourEntries() {
        for (int millis = 1; millis <= 4; millis++) {
            client.send("XADD s", millis, "f", "v").expect(millis + "-0");
        }
        client.run("XGROUP CREATE s g 0", "XREADGROUP GROUP g a COUNT 3 STREAMS s >");
    }

    @Test
    void claimReturnsNackedThenIdleThenNewEntries() {
        clock.advanceMillis(10);
        client.run("XCLAIM s g b 0 1", "XNACK s g SILENT IDS 1 3");
        clock.advanceMillis(20);
        client.send("XREADGROUP GROUP g c CLAIM 20 STREAMS s >")
                .expectArray(
                        list(
                                "s",
                                list(
                                        createEntry(3, START_MILLIS + 30, 0),
                                        createEntry(2, 30, 1),
                                        createEntry(1, 20, 2),
                                        createEntry(4, 0, 0))));
        client.send("XPENDING s g").expectArray(4, "1-0", "4-0", list(list("c", "4")));
    }

    @Test
    void claimSkipsDeletedAndRecentEntries() {
        clock.advanceMillis(10);
        client.run("XDEL s 1 4", "XREADGROUP GROUP g a STREAMS s 2");
        client.send("XREADGROUP GROUP g b CLAIM 10 STREAMS s >")
                .expectArray(list("s", List.of(createEntry(2, 10, 1))));
        client.send("XREADGROUP GROUP g b CLAIM 10 STREAMS s >").expectNullArray();
    }

    @Test
    void blockedClaimIsServedOnceAnEntryIsIdle() {
        client.run("XDEL s 4");
        clock.advanceMillis(300);
        Client reader =
                server.sendBlocking("XREADGROUP GROUP g b COUNT 1 BLOCK 0 CLAIM 1000 STREAMS s >");
        clock.advanceMillis(701);
        reader.expectArray(list("s", List.of(createEntry(1, 1001, 1))));
    }

    @Test
    void blockedClaimIsServedByXnack() {
        client.run("XDEL s 4");
        Client reader = server.sendBlocking("XREADGROUP GROUP g b BLOCK 0 CLAIM 1000 STREAMS s >");
        client.send("XNACK s g FAIL IDS 2 2 9").expect(1);
        reader.expectArray(list("s", List.of(createEntry(2, START_MILLIS, 1))));
    }

    private static Object createEntry(int millis, long idleMillis, long deliveryCount) {
        return list(millis + "-0", list("f", "v"), idleMillis, deliveryCount);
    }
}
