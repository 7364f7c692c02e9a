package dev.aerie.redis.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A replica that cannot apply what its primary sends. */
class DivergenceTest extends ReplicatedTest {
    private TestServer replica;

    @BeforeEach
    void startReplica() throws IOException {
        replica = startReplicaOf(primary);
    }

    @ParameterizedTest
    @ValueSource(strings = {"NEWCOMMAND k", "SET k v NEWOPTION", "RESTORE k 0 newtype", "GET"})
    void itAcknowledgesNothingUntilAFullSync(String command) {
        client.run("DEBUG REPLICATE " + command, "SET after 1");
        awaitDivergence();
        assertThat(replica.getInfoField("replica_apply_error"))
                .containsIgnoringCase(command.split(" ", -1)[0]);
        assertThat(replica.getInfoField("slave_priority")).isEqualTo("0");
        replica.connect().send("EXISTS after").expect(0);
        client.run("MULTI", "WAIT 1 0").send("EXEC").expectArray(0);

        awaitSync(primary, replica);
        assertThat(primary.getInfoField("sync_full")).isEqualTo("2");
        assertThat(replica.getInfoField("slave_priority")).isEqualTo("100");
        assertSameData(primary, replica);
    }

    @Test
    void aFailoverCannotPromoteIt() {
        client.run("DEBUG REPLICATE NEWCOMMAND");
        awaitDivergence();
        replica.connect()
                .send("PSYNC " + replica.getInfoField("master_replid") + " 1 FAILOVER")
                .expectErrorStarting("ERR This replica could not apply");
        assertThat(replica.getInfoField("role")).isEqualTo("slave");
    }

    @Test
    void theDelayBeforeEachFullSyncDoubles() {
        for (int delaySeconds : new int[] {1, 2, 4, 8}) {
            client.run("DEBUG REPLICATE NEWCOMMAND");
            awaitDivergence();
            clock.advance(Duration.ofSeconds(delaySeconds).minusMillis(1));
            Client observer = replica.connect().run("PING", "PING");
            assertThat(observer.call("ROLE").item(3).text()).isEqualTo("connect");
            clock.advanceMillis(1);
            replica.awaitInfo("master_link_status", "up");
            awaitSync(primary, replica);
        }
    }

    private void awaitDivergence() {
        replica.awaitInfo("master_link_status", "down");
        primary.awaitInfo("connected_slaves", 0);
    }
}
