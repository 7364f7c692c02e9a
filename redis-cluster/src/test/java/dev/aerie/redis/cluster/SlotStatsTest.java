package dev.aerie.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.TestServer;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The tag {b} has the slot 3300, and {a} has 15495. */
class SlotStatsTest {
    @AutoClose
    private final TestServer server =
            TestServer.start(Clock.SYSTEM, "cluster-enabled yes", "cluster-slot-stats-enabled yes");

    private final Client client = server.connect().run("CLUSTER ADDSLOTSRANGE 0 16383");

    private long getMetric(int slot, String name) {
        return client.call("CLUSTER SLOT-STATS SLOTSRANGE " + slot + " " + slot)
                .item(0)
                .item(1)
                .field(name)
                .asLong();
    }

    @Test
    void countsRequestsRepliesTimeAndMemoryBySlot() {
        client.run("SET {b} v");
        assertThat(getMetric(3300, "network-bytes-in"))
                .isEqualTo("*3\r\n$3\r\nSET\r\n$3\r\n{b}\r\n$1\r\nv\r\n".length());
        assertThat(getMetric(3300, "network-bytes-out")).isEqualTo("+OK\r\n".length());

        client.run("CONFIG RESETSTAT", "MULTI", "GET {b}", "EXEC");
        assertThat(getMetric(3300, "network-bytes-in")).isEqualTo(15 + 22 + 14);

        client.call("EVAL", "for i = 1, 2000 do redis.call('SADD', '{a}', 'member ' .. i) end", 0);
        assertThat(getMetric(15495, "cpu-usec")).isPositive();
        assertThat(getMetric(15495, "memory-bytes")).isGreaterThan(20_000);
        client.run("DEL {a}");
        assertThat(getMetric(15495, "memory-bytes")).isZero();

        client.run("CLUSTER DELSLOTS 15495")
                .send("CLUSTER SLOT-STATS SLOTSRANGE 15495 15495")
                .expectArray();
        client.run("CLUSTER ADDSLOTS 15495");
        assertThat(getMetric(15495, "cpu-usec")).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 10_000})
    void countsEachDeliveryToAShardSubscriber(int payloadLength) {
        for (int i = 0; i < 2; i++) {
            server.connect().call("SSUBSCRIBE {b}");
        }
        String payload = "x".repeat(payloadLength);
        String message =
                "*3\r\n$8\r\nsmessage\r\n$3\r\n{b}\r\n$"
                        + payloadLength
                        + "\r\n"
                        + payload
                        + "\r\n";
        client.run("CONFIG RESETSTAT").send("SPUBLISH {b}", payload).expect(2);
        long expectedBytes = ":2\r\n".length() + 2L * message.length();
        assertThat(getMetric(3300, "network-bytes-out")).isEqualTo(expectedBytes);

        client.run(
                "CONFIG SET cluster-slot-stats-enabled no",
                "SPUBLISH {b} uncounted",
                "CONFIG SET cluster-slot-stats-enabled net");
        assertThat(getMetric(3300, "network-bytes-out")).isEqualTo(expectedBytes);
    }

    @Test
    void countsAnInlineRequestAtTheLengthOfItsLine() {
        String line = "SET {b}  'v'\r\n";
        client.sendRaw(line).expectOk();
        assertThat(getMetric(3300, "network-bytes-in")).isEqualTo(line.length());
        client.run("GET {b}");
        assertThat(getMetric(3300, "network-bytes-in")).isEqualTo(line.length() + 22);
    }

    @Test
    void cpuTimeOfAllSlotsEqualsTheCommandStatistics() {
        for (int i = 0; i < 50; i++) {
            client.run("SET {a} v", "SET {b} v");
        }
        long totalMicros = getMetric(3300, "cpu-usec") + getMetric(15495, "cpu-usec");
        assertThat(client.call("INFO commandstats").text())
                .contains("cmdstat_set:calls=100,usec=" + totalMicros + ",");
    }

    @Test
    void sortsByAnEnabledMetric() {
        client.run("MSET {a}1 v {a}2 v", "SET {b} v", "CONFIG SET cluster-slot-stats-enabled no");
        client.send("CLUSTER SLOT-STATS ORDERBY key-count LIMIT 3")
                .expectArray(
                        List.of(15495, List.of("key-count", 2)),
                        List.of(3300, List.of("key-count", 1)),
                        List.of(0, List.of("key-count", 0)));
        client.send("CLUSTER SLOT-STATS ORDERBY key-count ASC LIMIT 1")
                .expectArray(List.of(0, List.of("key-count", 0)));
        client.send("CLUSTER SLOT-STATS ORDERBY cpu-usec")
                .expectError("ERR Unrecognized sort metric for ORDERBY.");
        client.send("CLUSTER SLOT-STATS ORDERBY key-count ASC DESC")
                .expectError("ERR Multiple filters of the same type are disallowed.");
        client.send("CLUSTER SLOT-STATS SLOTSRANGE 2 1")
                .expectError("ERR Start slot number 2 is greater than end slot number 1");
        assertThat(client.call("CONFIG SET cluster-slot-stats-enabled mem").text())
                .endsWith("memory tracking cannot be enabled at runtime");
    }
}
