package dev.aerie.redis.persistence;

import dev.aerie.redis.testkit.ServerTest;
import org.junit.jupiter.api.Test;

class SortedSetLoadingTest extends ServerTest {
    @Test
    void aSmallBtreeKeepsAScoreOfNegativeZero() {
        client.run(
                "CONFIG SET zset-max-listpack-entries 0",
                "ZADD source -0 a",
                "CONFIG SET zset-max-listpack-entries 128");
        client.send("RESTORE restored 0", client.call("DUMP source").bytes()).expectOk();
        client.send("ZSCORE restored a").expect("-0");
    }
}
