package dev.aerie.redis.server.memory;

import static dev.aerie.redis.server.memory.MemoryTestSupport.createString;
import static dev.aerie.redis.server.memory.MemoryTestSupport.getInfoNumber;
import static dev.aerie.redis.server.memory.MemoryTestSupport.runRepeatedly;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.ServerTest;
import org.junit.jupiter.api.Test;

class CompactionTest extends ServerTest {
    private void awaitFragmentationBelow(long bytes) {
        Polling.waitUntil(
                "the gaps are closed",
                () -> {
                    clock.advanceMillis(100);
                    return getInfoNumber(server, "allocator_frag_bytes") < bytes;
                });
    }

    private void keepEveryTenthOf(int count) {
        runRepeatedly(client, count, i -> "SETRANGE k" + i + " 990 " + (1_000_000 + i));
        runRepeatedly(client, count, i -> i % 10 == 0 ? "PING" : "DEL k" + i);
    }

    @Test
    void theCronReclaimsFragmentationAfterDeletions() {
        keepEveryTenthOf(10_000);
        awaitFragmentationBelow(1 << 20);
        assertThat(getInfoNumber(server, "active_defrag_hits")).isPositive();
        for (int i = 0; i < 10_000; i += 10) {
            client.send("GETRANGE k" + i + " 990 -1").expect("" + (1_000_000 + i));
        }
        server.awaitInfo("active_defrag_running", 0);
    }

    @Test
    void purgeReclaimsTheFragmentationThatTheCronLeaves() {
        keepEveryTenthOf(1_500);
        assertThat(getInfoNumber(server, "allocator_frag_bytes")).isGreaterThan(1 << 20);
        client.send("MEMORY PURGE").expectOk();
        awaitFragmentationBelow(200_000);
    }

    @Test
    void pagesStayNearTheLimitWhileSizesDrift() {
        client.run("CONFIG SET maxmemory 32mb maxmemory-policy allkeys-random");
        for (int bytes : new int[] {2_000, 5_000, 3_000}) {
            for (int round = 0; round < 16; round++) {
                String prefix = bytes + ":" + round + ":";
                runRepeatedly(client, (2 << 20) / bytes, i -> createString(prefix + i, bytes));
                assertThat(getInfoNumber(server, "allocator_active")).isLessThan(40 << 20);
            }
        }
    }

    @Test
    void theIndexShrinksWithItsKeys() {
        runRepeatedly(client, 10_000, i -> "SET k" + i + " 1");
        long full = indexBytes();
        runRepeatedly(client, 9_900, i -> "DEL k" + i);
        assertThat(indexBytes()).isLessThan(full / 10);
    }

    private long indexBytes() {
        return client.call("MEMORY STATS").field("db.0").field("overhead.hashtable.main").asLong();
    }
}
