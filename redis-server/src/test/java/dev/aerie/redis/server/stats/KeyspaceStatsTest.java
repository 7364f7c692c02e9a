package dev.aerie.redis.server.stats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.ServerTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyspaceStatsTest extends ServerTest {
    @Override
    protected String[] getSettings() {
        return new String[] {"enable-debug-command yes", "list-max-listpack-size 4"};
    }

    @ParameterizedTest
    @CsvSource({
        "RPUSH new a b, 2",
        "RPUSH new a b c d e f, 6",
        "LPOP small 5, 2",
        "LPOP large 5, 5",
        "LMOVE small new LEFT LEFT, 1",
        "LMOVE large small LEFT LEFT, 1",
        "LMOVE small small LEFT RIGHT, 1",
        "LREM large 0 a, 3",
        "LTRIM large 2 3, 4",
        "SADD new 1 2 a, 3",
        "HSET new a 1 b 2, 2",
        "ZADD new 1 a 2 b, 2",
        "XADD new * a 1, 1",
        "XGROUP CREATE new g 0 MKSTREAM, 1",
        "RENAME small new, 1",
        "MOVE large 1, 1"
    })
    void changesAreElementsAndNotTheStepsThatStoreThem(String command, long expected) {
        client.run("RPUSH small a b", "RPUSH large a b a b a b");
        long before = getChangeCount();
        client.run(command);
        assertThat(getChangeCount() - before).isEqualTo(expected);
    }

    @Test
    void keysPastTheirExpirationTimeAreStaleUntilRemoved() {
        client.run("DEBUG SET-ACTIVE-EXPIRE 0", "SET a 1 PX 10", "SET lasting 1");
        client.run("SELECT 1", "SET b 1 PX 20", "SET c 1 PX 20", "SET d 1 PX 20");
        assertThat(server.getInfoField("expired_stale_perc")).isEqualTo("0.00");
        clock.advanceMillis(11);
        assertThat(server.getInfoField("expired_stale_perc")).isEqualTo("25.00");
        client.run("SELECT 0", "GET a");
        assertThat(server.getInfoField("expired_stale_perc")).isEqualTo("0.00");
    }

    @Test
    void aKeysLastUseIsOnTheLruClock() {
        client.run("SET a 1");
        String then = server.getInfoField("lru_clock");
        clock.advanceMillis(3_000);
        assertThat(client.call("DEBUG OBJECT a").text())
                .endsWith(" lru:" + then + " lru_seconds_idle:3");
    }

    @Test
    void aKeyThatArrivesExpiredIsNotOfferedToItsWaiters() {
        client.run("DEBUG SET-ACTIVE-EXPIRE 0", "SELECT 1", "RPUSH a x", "PEXPIRE a 5");
        var waiter = server.sendBlocking("BLPOP a 0");
        clock.advanceMillis(6);
        client.run("SWAPDB 0 1");
        assertThat(server.getInfoField("expired_keys")).isEqualTo("0");
        client.run("SELECT 0", "RPUSH a y");
        waiter.expectArray("a", "y");
    }

    private long getChangeCount() {
        return Long.parseLong(server.getInfoField("rdb_changes_since_last_save"));
    }
}
