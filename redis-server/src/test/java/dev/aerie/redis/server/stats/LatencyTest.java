package dev.aerie.redis.server.stats;

import static dev.aerie.redis.testkit.Client.list;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.TestServer;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LatencyTest {
    private static final long START = ManualClock.START_MILLIS / 1_000;

    private final ManualClock clock = new ManualClock();
    private final CommandModule stalling =
            registrar ->
                    registrar.add(
                            Command.named("stall")
                                    .arity(2)
                                    .handler((call, _, reply) -> {
                                        clock.advanceMillis(call.asLong(1));
                                        reply.ok();
                                    }));
    private final TestServer server =
            TestServer.start(clock, List.of(stalling), "latency-monitor-threshold 10");
    private final Client client = server.connect();

    @AfterEach
    void stopServer() {
        server.close();
    }

    @Test
    void theWorstSpikeOfEachSecondIsKept() {
        client.run("STALL 9").send("LATENCY LATEST").expectArray();
        client.run("STALL 30", "STALL 10");
        clock.advanceMillis(2_000);
        client.run("STALL 20")
                .send("LATENCY HISTORY command")
                .expectArray(list(START, 30), list(START + 2, 20));
        client.send("LATENCY LATEST").expectArray(list("command", START + 2, 20, 30));
        assertThat(client.call("LATENCY GRAPH command").text().lines())
                .containsExactly(
                        "command - high 30 ms, low 20 ms (all time high 30 ms)",
                        "-".repeat(80),
                        "# ",
                        "| ",
                        "| ",
                        "|_",
                        "  ",
                        "20",
                        "ss");
        assertThat(client.call("LATENCY DOCTOR").text())
                .contains("command: 2 latency spikes, 25 ms on average", "SLOWLOG");
        client.send("LATENCY RESET other").expect(0).send("LATENCY RESET").expect(1);
        client.send("LATENCY GRAPH command")
                .expectError("ERR No samples available for event 'command'");
    }

    @Test
    void theHistoryIsBounded() {
        for (int i = 0; i < 200; i++) {
            client.run("STALL 1000");
        }
        assertThat(client.call("LATENCY HISTORY command").items()).hasSize(160);
    }

    @Test
    void aHistogramIsCumulative() {
        client.run("STALL 10", "STALL 30", "STALL 31");
        client.send("LATENCY HISTOGRAM STALL get nothing")
                .expectMap("stall", list("calls", 3, "histogram_usec", list(16_908, 1, 33_816, 3)));
    }

    @Test
    void theSlowLogHasOnlyWhatReachesItsThreshold() {
        client.run("STALL 9", "MULTI", "STALL 10", "EXEC");
        assertThat(client.call("SLOWLOG GET").items())
                .extracting(entry -> entry.item(2).asLong())
                .containsExactly(10_000L);
    }
}
