package dev.aerie.redis.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.TestServer;
import dev.aerie.redis.testkit.replication.FaultInjectingProxy;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResyncTest extends ReplicatedTest {
    private static void assertSyncs(TestServer server, int full, int partial) {
        assertThat(
                        List.of(
                                server.getInfoField("sync_full"),
                                server.getInfoField("sync_partial_ok")))
                .containsExactly("" + full, "" + partial);
    }

    private void write(int megabytes) {
        var value = new byte[1 << 20];
        new Random(megabytes).nextBytes(value);
        for (int i = 0; i < megabytes; i++) {
            client.send("SET big" + i, value).expectOk();
        }
    }

    @Test
    void aTruncatedTransactionIsAppliedOnceAndInItsDatabase() throws IOException {
        FaultInjectingProxy proxy = closeAfterTest(new FaultInjectingProxy(primary.port()));
        TestServer replica = start("replicaof 127.0.0.1 " + proxy.port());
        awaitSync(primary, replica);
        client.run("SELECT 5", "SET n 0").send("WAIT 1 0").expect(1);

        proxy.disconnectAfter(50);
        client.run("MULTI", "INCR n", "INCR n", "INCR n", "EXEC");
        awaitSync(primary, replica);
        replica.connect().run("SELECT 5").send("GET n").expect("3");
        assertSyncs(primary, 1, 1);
    }

    @Test
    void aReplicaThatMissesMoreThanTheBacklogSyncsInFull() throws IOException {
        TestServer replica = startReplicaOf(primary);
        replica.connect().run("REPLICAOF 127.0.0.1 0");
        primary.awaitInfo("connected_slaves", 0);
        write(2);
        follow(replica, primary.port());
        awaitSync(primary, replica);
        assertSyncs(primary, 2, 0);
        assertSameData(primary, replica);
    }

    @Test
    void theOthersGoOnFromAPromotedReplica() throws IOException {
        TestServer promoted = startReplicaOf(primary);
        TestServer sibling = startReplicaOf(primary);
        client.run("SET before 1").send("WAIT 2 0").expect(2);
        promoted.connect().run("REPLICAOF NO ONE", "SET after 1");

        for (TestServer other : List.of(sibling, primary)) {
            follow(other, promoted.port());
            awaitSync(promoted, other);
            assertSameData(promoted, other);
        }
        assertSyncs(promoted, 0, 2);
    }

    @Test
    void aPrimaryThatWroteAfterThePromotionSyncsInFull() throws IOException {
        TestServer promoted = startReplicaOf(primary);
        promoted.connect().run("REPLICAOF NO ONE", "SET winner " + "x".repeat(100));
        client.run("SET loser 1");
        follow(primary, promoted.port());
        awaitSync(promoted, primary);
        client.send("KEYS *").expectArray("winner");
    }

    @Test
    void aRestartedReplicaResumesFromItsFile() {
        String[] settings = {"save ''", "replicaof 127.0.0.1 " + primary.port()};
        TestServer replica = startIn(temporaryDirectory, settings);
        awaitSync(primary, replica);
        client.run("SELECT 2", "INCR n").send("WAIT 1 0").expect(1);
        replica.connect().run("SAVE");
        replica.close();
        client.run("INCR n");

        TestServer restarted = startIn(temporaryDirectory, settings);
        awaitSync(primary, restarted);
        assertSyncs(primary, 1, 1);
        assertSameData(primary, restarted);
    }

    @Test
    void aRestartedPrimaryNotifiesItsReplicaWhatHasExpired() throws IOException {
        TestServer first = startIn(temporaryDirectory, "save ''");
        TestServer replica = startReplicaOf(first);
        first.connect().run("SET kept 1", "SET gone 1 PX 500", "WAIT 1 0", "SAVE");
        first.close();
        clock.advance(Duration.ofSeconds(1));

        TestServer restarted = startIn(temporaryDirectory, "save ''");
        follow(replica, restarted.port());
        awaitSync(restarted, replica);
        assertSyncs(restarted, 0, 1);
        replica.connect().send("DBSIZE").expect(1);
    }

    @Test
    void aChainedReplicaStartsInTheStreamsDatabase() throws IOException {
        TestServer middle = startReplicaOf(primary);
        client.run("SELECT 4", "INCR n").send("WAIT 1 0").expect(1);
        TestServer last = startReplicaOf(middle);
        client.run("INCR n");
        awaitSync(primary, last);
        last.connect().run("SELECT 4").send("GET n").expect("2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void replicasThatComeTogetherAreAllServed(String diskless) throws IOException {
        write(6);
        client.run(
                "CONFIG SET repl-diskless-sync "
                        + diskless
                        + " repl-diskless-sync-delay 1000 repl-diskless-sync-max-replicas 2");
        String line = "replicaof 127.0.0.1 " + primary.port();
        for (TestServer replica : List.of(start(line), start(line))) {
            awaitSync(primary, replica);
            assertSameData(primary, replica);
        }
    }

    /** A replica whose full sync has begun, and goes on when the proxy is released. */
    private TestServer startStalledReplica(FaultInjectingProxy proxy) throws IOException {
        client.run(
                "CONFIG SET client-output-buffer-limit 'replica 1mb 0 0' repl-diskless-sync-delay 1000");
        TestServer replica = start("replicaof 127.0.0.1 " + proxy.port());
        primary.awaitInfo("connected_slaves", 1);
        proxy.pauseForwarding();
        client.run("CONFIG SET repl-diskless-sync-delay 0");
        advanceClockUntil(
                "the snapshot is sent", () -> primary.getInfoField("slave0").contains("online"));
        return replica;
    }

    @Test
    void writesDuringAFullSyncSpillToDisk() throws IOException {
        FaultInjectingProxy proxy = closeAfterTest(new FaultInjectingProxy(primary.port()));
        TestServer replica = startStalledReplica(proxy);
        write(12);
        client.run("PING");
        assertThat(Long.parseLong(primary.getInfoField("mem_total_replication_buffers")))
                .isLessThan(3 << 20);

        proxy.resumeForwarding();
        awaitSync(primary, replica);
        assertSyncs(primary, 1, 0);
        assertSameData(primary, replica);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "2mb"})
    void theSpillHasABound(String limit) throws IOException {
        client.run("CONFIG SET repl-spill-limit " + limit);
        startStalledReplica(closeAfterTest(new FaultInjectingProxy(primary.port())));
        write(4);
        advanceClockUntil(
                "the replica is dropped",
                () -> primary.getInfoField("connected_slaves").equals("0"));
    }

    @Test
    void bothSidesGiveUpASilentLink() throws IOException {
        FaultInjectingProxy proxy = closeAfterTest(new FaultInjectingProxy(primary.port()));
        TestServer replica = start("replicaof 127.0.0.1 " + proxy.port());
        awaitSync(primary, replica);
        try (var mute = new Client(primary.port())) {
            mute.send("PSYNC " + primary.getInfoField("master_replid") + " 1").expect("CONTINUE");
            proxy.pauseForwarding();
            clock.advance(Duration.ofSeconds(62));
            replica.awaitInfo("master_link_status", "down");
            mute.expectClosed();
        }
    }
}
