package dev.aerie.redis.server.stats;

import static dev.aerie.redis.testkit.Client.list;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.TestServer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HotkeysTest extends ServerTest {
    @Override
    protected String[] getSettings() {
        return new String[] {"enable-debug-command yes"};
    }

    @Test
    void reportsTheTrafficOfEachKey() {
        client.send("HOTKEYS GET").expectNull().send("HOTKEYS STOP").expectNull();
        client.run("HOTKEYS START METRICS 1 NET COUNT 2", "SET a 1", "MGET a b", "GET c", "PING");
        client.send("HOTKEYS RESET")
                .expectError("ERR hotkey tracking session in progress, stop tracking first");
        client.send("HOTKEYS START METRICS 1 NET")
                .expectError("ERR hotkey tracking session already in progress");
        clock.advanceMillis(1_500);
        client.send("HOTKEYS STOP").expectOk().run("GET c", "GET c");

        client.send("HOTKEYS GET")
                .expectArray(
                        list(
                                "tracking-active",
                                0,
                                "sample-ratio",
                                1,
                                "selected-slots",
                                list(list(0, 16_383)),
                                "all-commands-all-slots-us",
                                0,
                                "net-bytes-all-commands-all-slots",
                                101,
                                "collection-start-time-unix-ms",
                                ManualClock.START_MILLIS,
                                "collection-duration-ms",
                                1_500,
                                "total-net-bytes",
                                101,
                                "by-net-bytes",
                                list("a", 54, "c", 25)));
        client.send("HOTKEYS RESET").expectOk().send("HOTKEYS GET").expectNull();
    }

    @Test
    void countsEachCommandOfATransactionAndAScriptAsOne() {
        client.run(
                "HOTKEYS START METRICS 1 NET",
                "MULTI",
                "GET queued",
                "EVAL \"return redis.call('get', 'inner')\" 1 declared",
                "EXEC");

        assertThat(readField(client, "by-net-bytes").texts())
                .contains("queued", "declared")
                .hasSize(4);
    }

    @Test
    void stopsAfterItsDuration() {
        client.run("HOTKEYS START METRICS 1 CPU DURATION 2");
        assertThat(server.getInfoField("hotkeys-tracking-active")).isEqualTo("1");

        clock.advanceMillis(2_000);

        server.awaitInfo("hotkeys-tracking-active", 0);
    }

    @Test
    void debugShiftsTheStart() {
        client.send("DEBUG HOTKEYS-SHIFT-START 1")
                .expectError("ERR HOTKEYS tracking was not started");
        client.run("HOTKEYS START METRICS 1 NET", "DEBUG HOTKEYS-SHIFT-START 3000000000");

        assertThat(readField(client, "collection-duration-ms").asLong()).isEqualTo(3_000_000_000L);
    }

    @Test
    void timesEachCallOfAPipeline() {
        try (var timed = TestServer.start(Clock.SYSTEM)) {
            Client other = timed.connect().run("HOTKEYS START METRICS 1 CPU");
            other.sendRaw("GET a\r\nGET b\r\nGET c\r\n").expectNull().expectNull().expectNull();

            assertThat(readField(other, "by-cpu-time-us").texts()).contains("a", "b", "c");
        }
    }

    @Test
    void tracksOnlyTheSelectedSlots() {
        try (var node =
                TestServer.start(
                        clock, "cluster-enabled yes", "cluster-require-full-coverage no")) {
            Client other = node.connect().run("CLUSTER ADDSLOTSRANGE 3000 16000");
            other.send("HOTKEYS START METRICS 1 NET SLOTS 1 5")
                    .expectError("ERR slot 5 not handled by this node");
            other.send("HOTKEYS START METRICS 1 NET SLOTS 2 3300 3300")
                    .expectError("ERR duplicate slot number");
            other.run(
                    "HOTKEYS START METRICS 1 NET SLOTS 3 9000 3300 3301",
                    "GET a",
                    "GET b"); // slots 15495 and 3300

            assertThat(readField(other, "by-net-bytes").texts()).containsExactly("b", "25");
            assertThat(readField(other, "net-bytes-all-commands-all-slots").asLong()).isEqualTo(50);
            assertThat(readField(other, "selected-slots").items())
                    .map(Frame::texts)
                    .containsExactly(List.of("3300", "3301"), List.of("9000"));
            other.run("HOTKEYS STOP", "HOTKEYS START METRICS 1 NET");
            assertThat(readField(other, "selected-slots").item(0).texts())
                    .containsExactly("3000", "16000");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            textBlock =
                    """
                    COUNT 1; METRICS parameter is required
                    METRICS 3 CPU; METRICS count must be > 0 and <= 2
                    METRICS 2 CPU; METRICS count does not match number of metric types provided
                    METRICS 2 NET net; METRICS NET defined more than once!
                    METRICS 1 disk; METRICS no valid metrics passed. Supported: CPU|NET
                    METRICS 1 CPU COUNT 65; COUNT must be between 1 and 64
                    METRICS 1 CPU DURATION -1; DURATION must be between 0 and 1000000
                    METRICS 1 CPU SAMPLE 0; SAMPLE ratio must be positive
                    METRICS 1 CPU SLOTS 1 0; SLOTS parameter cannot be used in non-cluster mode
                    METRICS 1 CPU COUNT; syntax error
                    """)
    void rejectsInvalidOptions(String options, String message) {
        client.send("HOTKEYS START " + options).expectError("ERR " + message);
    }

    private static Frame readField(Client source, String name) {
        return source.call("HOTKEYS GET").item(0).field(name);
    }
}
