package dev.aerie.redis.server.memory;

import static dev.aerie.redis.server.memory.MemoryTestSupport.createString;
import static dev.aerie.redis.server.memory.MemoryTestSupport.getInfoNumber;
import static dev.aerie.redis.server.memory.MemoryTestSupport.runRepeatedly;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.ServerTest;
import org.junit.jupiter.api.Test;

class MemoryReportsTest extends ServerTest {
    @Test
    void usageCountsKeyAndValueWithoutUsingThem() {
        client.run(createString("a", 10_000));
        clock.advanceMillis(5_000);
        assertThat(client.call("MEMORY USAGE a").asLong()).isBetween(10_000L, 11_000L);
        assertThat(client.call("MEMORY USAGE a samples 0"))
                .isEqualTo(client.call("MEMORY USAGE a"));
        client.send("OBJECT IDLETIME a").expect(5);
        client.send("MEMORY USAGE missing").expectNull();
        client.send("MEMORY USAGE a SAMPLES").expectSyntaxError();
        client.send("MEMORY USAGE a SAMPLES -1").expectSyntaxError();
        client.send("MEMORY USAGE a SAMPLES x").expectNotAnInteger();
    }

    @Test
    void frequencyRisesWithUseAndDecaysWithTime() {
        client.run("CONFIG SET maxmemory-policy allkeys-lfu lfu-log-factor 0", "SET a 1");
        runRepeatedly(client, 10, _ -> "GET a");
        client.send("OBJECT FREQ a").expect(15);
        clock.advanceMillis(3 * 60_000);
        client.send("OBJECT FREQ a").expect(12);
        client.send("OBJECT IDLETIME a").expectErrorStarting("ERR An LFU maxmemory policy is sel");
    }

    @Test
    void statsAddUp() {
        runRepeatedly(client, 100, i -> createString("k" + i, 1_000));
        Frame stats = client.resp3().call("MEMORY STATS");
        assertThat(stats.field("keys.count").asLong()).isEqualTo(100);
        assertThat(stats.field("dataset.bytes").asLong()).isBetween(100_000L, 110_000L);
        assertThat(stats.field("dataset.bytes").asLong() + stats.field("overhead.total").asLong())
                .isEqualTo(stats.field("total.allocated").asLong());
        assertThat(stats.field("peak.percentage").type()).isEqualTo(',');
        assertThat(client.call("MEMORY MALLOC-STATS").text()).contains("live blocks: ");
    }

    @Test
    void thePeakSurvivesTheData() {
        assertThat(client.call("MEMORY DOCTOR").text()).doesNotContain("Peak");
        client.run(createString("a", 12 << 20), "DEL a");
        server.awaitInfo("lazyfree_pending_objects", 0);
        assertThat(getInfoNumber(server, "used_memory")).isLessThan(1 << 20);
        assertThat(getInfoNumber(server, "used_memory_peak")).isBetween(12L << 20, 16L << 20);
        assertThat(client.call("MEMORY DOCTOR").text()).contains("Peak");
    }

    @Test
    void flushedKeysAreFreedInTheBackground() {
        runRepeatedly(client, 5_000, i -> "SET k" + i + " 1");
        client.run(createString("large", 1 << 20), "FLUSHALL ASYNC");
        server.awaitInfo("lazyfree_pending_objects", 0);
        assertThat(getInfoNumber(server, "lazyfreed_objects")).isEqualTo(5_001);
        assertThat(getInfoNumber(server, "used_memory_dataset")).isZero();
    }

    @Test
    void keysThatClientsCacheCountAsUsedMemory() {
        client.resp3().run("CLIENT TRACKING ON");
        runRepeatedly(client, 1_000, i -> "EXISTS " + "k".repeat(1_000) + i);
        assertThat(client.call("MEMORY STATS").field("tracking.table").asLong())
                .isBetween(1_000_000L, 1_200_000L);
        assertThat(getInfoNumber(server, "used_memory")).isGreaterThan(1_000_000);
        client.run("CLIENT TRACKING OFF");
        assertThat(client.call("MEMORY STATS").field("tracking.table").asLong()).isZero();
    }
}
