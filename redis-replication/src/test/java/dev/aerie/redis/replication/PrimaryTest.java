package dev.aerie.redis.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class PrimaryTest extends ReplicatedTest {
    private static Client pause(TestServer replica) {
        return replica.connect().run("CLIENT PAUSE 100000000 WRITE");
    }

    @Test
    void waitCountsThoseThatHaveTheWriteWhenItsTimeIsUp() throws IOException {
        startReplicaOf(primary);
        Client slow = pause(startReplicaOf(primary));
        client.run("SET k v").send("WAIT 1 0").expect(1);
        primary.sendBlocking(client, "WAIT 2 500");
        clock.advance(Duration.ofMillis(501));
        client.expect(1);

        primary.sendBlocking(client, "WAIT 2 0");
        slow.run("CLIENT UNPAUSE");
        client.expect(2);
    }

    @Test
    void waitInAScriptCountsOnlyReplicasWithTheCallersLastWrite() throws IOException {
        Client replica = startReplicaOf(primary).connect();
        String wait = "return redis.call('WAIT', 1, 0)";
        client.run("SET a 1").send("WAIT 1 0").expect(1).send("EVAL", wait, 0).expect(1);
        client.send("EVAL", "redis.call('SET', 'a', 2) " + wait, 0).expect(0);
        client.send("WAIT 1 0").expect(1);
        replica.run("CLIENT PAUSE 100000 WRITE");
        client.run("SET a 3").send("EVAL", wait, 0).expect(0);
    }

    @Test
    void aReplicaThatStopsReadingItsSnapshotDelaysNoSave() {
        client.run("CONFIG SET rdbcompression no", "DEBUG POPULATE 400 key 100000");
        primary.connect().run("REPLCONF capa eof").send("PSYNC ? -1").read();
        client.run("BGSAVE");
        primary.awaitInfo("rdb_bgsave_in_progress", 0);
        assertThat(primary.getInfoField("rdb_last_bgsave_status")).isEqualTo("ok");
        assertThat(primary.getInfoField("connected_slaves")).isEqualTo("1");
    }

    @Test
    void waitNeverBlocksATransaction() {
        client.run("MULTI", "WAIT 1 0").send("EXEC").expectArray(0);
        client.send("WAIT 1 -1").expectError("ERR timeout is negative");
    }

    @Test
    void waitAofWaitsForTheFilesOfBoth() throws IOException {
        client.send("WAITAOF 1 0 0")
                .expectErrorStarting("ERR WAITAOF cannot be used when numlocal");
        TestServer durable = start("appendonly yes", "appendfsync always");
        startReplicaOf(durable);
        startReplicaOf(durable, "appendonly yes", "appendfsync always");
        Client writer = durable.connect().run("SET k v");
        writer.send("WAITAOF 1 1 0").expectArray(1, 1);
        durable.sendBlocking(writer, "WAITAOF 1 2 100");
        clock.advance(Duration.ofMillis(101));
        writer.expectArray(1, 1);
    }

    @Test
    void waitAofCountsANewBaseAsSynced() throws IOException {
        TestServer replica = start("appendonly yes", "appendfsync no");
        replica.connect().run("SET unsynced 1");
        client.run("SET k v");
        primary.sendBlocking(client, "WAITAOF 0 1 0");
        follow(replica, primary.port());
        client.expectArray(0, 1);
    }

    @Test
    void waitAofSeesASwitchToAlways() throws IOException {
        Client writer = start("appendonly yes", "appendfsync no").connect();
        writer.run("SET k v", "CONFIG SET appendfsync always", "SET k w");
        writer.send("WAITAOF 1 0 0").expectArray(1, 0);
    }

    @Test
    void writesNeedEnoughReplicas() throws IOException {
        client.run("CONFIG SET min-replicas-to-write 1");
        client.send("SET k v").expectError("NOREPLICAS Not enough good replicas to write.");
        client.send("GET k").expectNull();
        try (var mute = new Client(primary.port())) {
            mute.send("SYNC");
            primary.awaitInfo("min_slaves_good_slaves", 1);
            client.send("SET k v").expectOk();
            clock.advance(Duration.ofSeconds(11));
            primary.awaitInfo("min_slaves_good_slaves", 0);
            client.send("SET k v").expectErrorStarting("NOREPLICAS");
        }
    }

    @Test
    void failoverWaitsForTheReplicaAndSwapsRoles() throws IOException {
        TestServer replica = startReplicaOf(primary);
        Client slow = pause(replica);
        client.run("SET k v", "FAILOVER");
        Client writer = primary.sendBlocking("SET late 1");
        assertThat(primary.getInfoField("master_failover_state")).isEqualTo("waiting-for-sync");

        slow.run("CLIENT UNPAUSE");
        advanceClockUntil(
                "the roles are swapped", () -> replica.getInfoField("role").equals("master"));
        writer.expectErrorStarting("READONLY");
        slow.run("APPEND k w").send("WAIT 1 0").expect(1);
        client.send("GET k").expect("vw");
        assertThat(replica.getInfoField("sync_full")).isEqualTo("0");
    }

    @Test
    void writesResumeAfterAFailoverTimesOut() throws IOException {
        pause(startReplicaOf(primary));
        client.run("SET k v", "FAILOVER TIMEOUT 100");
        Client writer = primary.sendBlocking("SET late 1");
        clock.advance(Duration.ofMillis(101));
        writer.expectOk();
    }

    @Test
    void aShutdownWaitsForALaggingReplica() throws IOException {
        Client slow = pause(startReplicaOf(primary));
        client.run("SET k v").send("SHUTDOWN NOSAVE");
        primary.connect().send("GET k").expect("v");
        slow.run("CLIENT UNPAUSE");
        advanceClockUntil(
                "the primary has gone",
                () -> slow.call("INFO replication").text().contains("link_status:down"));
        slow.send("GET k").expect("v");
    }

    @Test
    void freesItsBacklogOnceItHasBeenAloneForLong() throws IOException {
        client.run("CONFIG SET repl-backlog-ttl 1");
        startReplicaOf(primary).close();
        String id = primary.getInfoField("master_replid");
        advanceClockUntil(
                "the backlog is freed",
                () -> primary.getInfoField("repl_backlog_active").equals("0"));
        assertThat(primary.getInfoField("master_replid")).isNotEqualTo(id);
    }

    @Test
    void rejectsAnAddressThatWouldInjectFieldsOfInfo() {
        client.send("REPLCONF ip-address a,port=1").expectErrorStarting("ERR REPLCONF ip-address");
    }
}
