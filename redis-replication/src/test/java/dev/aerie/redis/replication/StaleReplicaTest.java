package dev.aerie.redis.replication;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A transaction that was queued before the server became a replica without a link. */
class StaleReplicaTest extends ReplicatedTest {
    @ParameterizedTest
    @ValueSource(strings = {"GET a", "PING"})
    void isRejectedIfOneOfItsCommandsWouldBe(String command) {
        execAfterGoingStale(command);
        client.expectErrorStarting("EXECABORT Transaction discarded because of: MASTERDOWN");
    }

    @Test
    void runsIfAllOfThemWould() {
        execAfterGoingStale("SELECT 2");
        client.expectArray("OK", "OK");
    }

    private void execAfterGoingStale(String command) {
        client.run("CONFIG SET replica-serve-stale-data no", "MULTI", "SELECT 1", command);
        primary.connect().run("REPLICAOF 127.0.0.1 0");
        client.send("EXEC");
    }
}
