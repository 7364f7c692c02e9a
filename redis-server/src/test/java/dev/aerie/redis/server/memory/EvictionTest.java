package dev.aerie.redis.server.memory;

import static dev.aerie.redis.server.memory.MemoryTestSupport.createString;
import static dev.aerie.redis.server.memory.MemoryTestSupport.getInfoNumber;
import static dev.aerie.redis.server.memory.MemoryTestSupport.runRepeatedly;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.ServerTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EvictionTest extends ServerTest {
    @Test
    void anOversizedQueryBufferIsReleasedBeforeKeysAreEvictedForIt() {
        client.run("CONFIG SET maxmemory 0").call("EXISTS", "k".repeat(8 << 20));
        client.run("CONFIG SET maxmemory 11mb maxmemory-policy allkeys-lru");
        for (int i = 0; i < 500; i++) {
            client.run("SETRANGE key" + i + " 10000 x");
        }
        client.send("DBSIZE").expect(500);
    }

    private static final String OOM_ERROR =
            "OOM command not allowed when used memory > 'maxmemory'.";
    private static final int LIMIT_BYTES = 1 << 20;
    private static final String VALUE = "v".repeat(1_000);

    private void limit(String policy) {
        client.run("CONFIG SET maxmemory " + LIMIT_BYTES + " maxmemory-policy " + policy);
    }

    private int countExisting(String prefix) {
        return client.call("KEYS " + prefix + "*").items().size();
    }

    @Test
    void withoutAPolicyOnlyCommandsThatNeedMemoryAreRejected() {
        client.run("SET small 1", createString("large", 2 * LIMIT_BYTES));
        limit("noeviction");
        client.send("SET other 1").expectError(OOM_ERROR);
        client.send("GET small").expect("1");
        client.run("MULTI").send("SET other 1").expectError(OOM_ERROR);
        client.send("EXEC").expectErrorStarting("EXECABORT");
        clock.advanceMillis(70);
        assertThat(getInfoNumber(server, "current_eviction_exceeded_time")).isEqualTo(70);

        client.send("DEL large").expect(1);
        client.send("SET other 1").expectOk();
        assertThat(getInfoNumber(server, "current_eviction_exceeded_time")).isZero();
        assertThat(getInfoNumber(server, "total_eviction_exceeded_time")).isEqualTo(70);
        assertThat(getInfoNumber(server, "evicted_keys")).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"allkeys-lru", "allkeys-lfu", "allkeys-random"})
    void allkeysPoliciesEvictAnyKey(String policy) {
        limit(policy);
        assertThat(runRepeatedly(client, 3_000, i -> createString("k" + i, 1_000))).isZero();
        assertThat(getInfoNumber(server, "used_memory"))
                .isBetween(LIMIT_BYTES * 3L / 4, 0L + LIMIT_BYTES);
        client.run("CONFIG SET maxmemory 0"); // or the buffers of the next replies evict more
        assertThat(getInfoNumber(server, "evicted_keys") + countExisting("k")).isEqualTo(3_000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"volatile-lru", "volatile-lfu", "volatile-random", "volatile-ttl"})
    void volatilePoliciesEvictOnlyKeysWithATtl(String policy) {
        limit(policy);
        runRepeatedly(client, 300, i -> createString("kept" + i, 1_000));
        assertThat(runRepeatedly(client, 2_000, i -> "SETEX timed" + i + " 100 " + VALUE)).isZero();
        assertThat(runRepeatedly(client, 2_000, i -> createString("more" + i, 1_000))).isPositive();
        assertThat(countExisting("kept")).isEqualTo(300);
        assertThat(countExisting("timed")).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"allkeys-lru", "allkeys-lfu", "volatile-ttl"})
    void eachPolicyKeepsItsHighestRankedKeys(String policy) {
        limit(policy);
        runRepeatedly(client, 100, i -> "SETEX hot" + i + " 9000 " + VALUE);
        runRepeatedly(client, 600, i -> "SETEX cold" + i + " 100 " + VALUE);
        clock.advanceMillis(10_000);
        runRepeatedly(client, 100, i -> "STRLEN hot" + i);
        runRepeatedly(client, 400, i -> "SETEX new" + i + " 5000 " + VALUE);
        assertThat(getInfoNumber(server, "evicted_keys")).isGreaterThan(100);
        assertThat(countExisting("hot")).isGreaterThanOrEqualTo(98);
    }

    @Test
    void aLoweredLimitIsReachedInSlicesWhileWritesGoOn() {
        runRepeatedly(client, 10_000, i -> createString("k" + i, 1_000));
        client.run("CONFIG SET maxmemory-eviction-tenacity 0 maxmemory-policy allkeys-random");
        client.sendRaw("CONFIG SET maxmemory 1mb\r\nSET new 1\r\nDBSIZE\r\n").expectOk().expectOk();
        assertThat(client.read().asLong()).isGreaterThan(9_000);
        Polling.waitUntil(
                "the limit holds", () -> getInfoNumber(server, "used_memory") <= LIMIT_BYTES);
    }

    @Test
    void incrementalEvictionKeepsUpWithWriters() {
        runRepeatedly(client, 10_000, i -> createString("k" + i, 1_000));
        client.run(
                "CONFIG SET maxmemory-eviction-tenacity 0 maxmemory-policy allkeys-lru",
                "CONFIG SET maxmemory 11mb");
        clock.advanceMillis(10_000);
        assertThat(runRepeatedly(client, 60, i -> createString("large" + i, 100_000))).isZero();
        assertThat(getInfoNumber(server, "used_memory_peak")).isLessThan(12 << 20);
    }

    @Test
    void deletedDataIsFreedBeforeAnyKeyIsEvicted() {
        runRepeatedly(client, 10_000, i -> createString("k" + i, 1_000));
        client.run("SELECT 1", "SET kept 1", "SELECT 0");
        client.run("CONFIG SET maxmemory-policy allkeys-lru");
        client.sendRaw("FLUSHDB ASYNC\r\nCONFIG SET maxmemory 1mb\r\nSET new 1\r\n");
        client.expectOk().expectOk().expectOk();
        server.awaitInfo("lazyfree_pending_objects", 0);
        assertThat(getInfoNumber(server, "evicted_keys")).isZero();
    }

    @Test
    void evictionNeverInterruptsATransaction() {
        client.run("CONFIG SET maxmemory-policy allkeys-lru");
        client.run("MULTI", "INCR n", "CONFIG SET maxmemory 1", "INCR n");
        client.send("EXEC").expectArray(1, "OK", 2);
        client.send("DBSIZE").expect(0);
    }

    @Test
    void nothingIsEvictedDuringAPause() {
        client.run("SET a 1", "CLIENT PAUSE 10000 WRITE");
        client.run("CONFIG SET maxmemory 1 maxmemory-policy allkeys-lru");
        client.send("DBSIZE").expect(1);
        client.run("CLIENT UNPAUSE").send("DBSIZE").expect(0);
    }
}
