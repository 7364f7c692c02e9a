package dev.aerie.redis.commands.stream;

import static dev.aerie.redis.testkit.ManualClock.START_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.PropagationRecordingServer;
import dev.aerie.redis.testkit.ServerTest;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class IdempotentXaddTest extends ServerTest {
    private static final String FIRST_ID = START_MILLIS + "-0";

    @Test
    void duplicateReturnsTheOriginalIdForItsProducerOnly() {
        client.send("XADD s IDMP p i * f v").expect(FIRST_ID);
        client.send("XADD s MAXLEN 0 IDMP p i * g w").expect(FIRST_ID);
        client.send("XADD s IDMP q i * f v").expect(START_MILLIS + "-1");
        client.send("XLEN s").expect(2);
        assertThat(getCounters("s")).containsExactly(2L, 2L, 2L, 1L);
    }

    @Test
    void automaticIidIgnoresTheOrderOfPairsButNotTheirBoundaries() {
        client.send("XADD s IDMPAUTO p * a b c d").expect(FIRST_ID);
        client.send("XADD s IDMPAUTO p * c d a b").expect(FIRST_ID);
        client.run("XADD s IDMPAUTO p * ab '' c d", "XADD s IDMPAUTO p * a b c d c d c d");
        client.send("XLEN s").expect(3);
    }

    @Test
    void oldestIidIsEvictedAboveTheMaxSize() {
        client.run("XADD s IDMP p a * f v", "XCFGSET s IDMP-MAXSIZE 2");
        assertThat(getCounters("s")).containsExactly(0L, 0L, 1L, 0L);
        for (String iid : List.of("a", "b", "c", "b", "a")) {
            client.run("XADD s IDMP p " + iid + " * f v");
        }
        assertThat(getCounters("s")).containsExactly(1L, 2L, 5L, 1L);
    }

    @Test
    void iidExpiresAfterTheDurationEvenIfItsProducerIsIdle() {
        client.run(
                "CONFIG SET stream-idmp-duration 5",
                "XADD s IDMP p i * f v",
                "XADD s IDMP idle i * f v");
        clock.advanceMillis(4_999);
        client.send("XADD s IDMP p i * f v").expect(FIRST_ID);
        clock.advanceMillis(1);
        client.send("XADD s IDMP p i * f v").expect(START_MILLIS + 5_000 + "-0");
        clock.advanceMillis(200);
        Polling.waitUntil("the idle producer is evicted", () -> getCounters("s").getFirst() == 1);
    }

    @Test
    void copyKeepsTheState() {
        client.run(
                "XADD s 1 f v",
                "XCFGSET s IDMP-DURATION 7",
                "XADD s IDMP p i * f v",
                "COPY s copy");
        assertThat(client.call("XINFO STREAM copy")).isEqualTo(client.call("XINFO STREAM s"));
        client.send("XADD copy IDMP p i * f v").expect(FIRST_ID);
    }

    @Test
    void appendIsPropagatedWithItsIdAndADuplicateWithout() throws IOException {
        try (var primary = new PropagationRecordingServer(clock);
                var writer = new Client(primary.port())) {
            writer.run(
                    "XADD s MAXLEN ~ 9 IDMP p i * f v",
                    "XADD s IDMP p i * f v",
                    "XCFGSET s IDMP-MAXSIZE 100");
            assertThat(primary.drainWrites())
                    .endsWith(
                            "XADD s IDMP p i MAXLEN = 1 " + FIRST_ID + " f v",
                            "XADD s IDMP p i * f v");
        }
    }

    private List<Long> getCounters(String key) {
        Frame info = client.call("XINFO STREAM", key);
        return Stream.of("pids-tracked", "iids-tracked", "iids-added", "iids-duplicates")
                .map(name -> info.field(name).asLong())
                .toList();
    }
}
