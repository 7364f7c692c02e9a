package dev.aerie.redis.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ReplicaTest extends ReplicatedTest {
    @Test
    void slaveofIsAnAliasOfReplicaof() throws IOException {
        TestServer replica = start();
        client.run("SET k v");
        Client replicaClient = replica.connect().run("SLAVEOF 127.0.0.1 " + primary.port());
        awaitSync(primary, replica);
        replicaClient.send("GET k").expect("v").run("SLAVEOF NO ONE").send("SET k w").expectOk();
    }

    @Test
    void getsTheDataAndThenEachWrite() throws IOException {
        client.run("SET old 1", "SELECT 3", "RPUSH list a b");
        TestServer replica = startReplicaOf(primary);
        client.run("RPUSH list c", "MULTI", "INCR n", "SELECT 0", "DEL old", "EXEC");
        client.send("WAIT 1 0").expect(1);

        Client reader = replica.connect();
        reader.send("GET old").expectNull();
        reader.run("SELECT 3").send("LRANGE list 0 -1").expectArray("a", "b", "c");
        assertSameData(primary, replica);
    }

    @Test
    void reportsSyncAttemptsAndLinkUptime() throws IOException {
        TestServer replica = startReplicaOf(primary);
        assertThat(replica.getInfoField("master_total_sync_attempts")).isEqualTo("1");
        client.run("CLIENT KILL TYPE replica");
        advanceClockUntil(
                "the replica has reconnected",
                () -> primary.getInfoField("sync_partial_ok").equals("1"));
        awaitSync(primary, replica);
        assertThat(replica.getInfoField("master_total_sync_attempts")).isEqualTo("2");
        assertThat(replica.getInfoField("master_current_sync_attempts")).isEqualTo("1");
        long downSeconds = Long.parseLong(replica.getInfoField("total_disconnect_time_sec"));
        clock.advance(Duration.ofSeconds(7));
        assertThat(Long.parseLong(replica.getInfoField("master_link_up_since_seconds")))
                .isGreaterThanOrEqualTo(7);
        assertThat(replica.getInfoField("total_disconnect_time_sec"))
                .isEqualTo(Long.toString(downSeconds));
    }

    @Test
    void reportsItsRole() throws IOException {
        TestServer replica =
                startReplicaOf(
                        primary, "replica-announce-ip cache.example", "replica-announce-port 7");
        Polling.waitUntil(
                "the replica is online",
                () ->
                        primary.getInfoField("slave0")
                                .matches(
                                        "ip=cache.example,port=7,state=online,offset=0,lag=0,io-thread=\\d"));
        Client reader = replica.connect();

        client.send("ROLE")
                .expectArray("master", 0, Client.list(Client.list("cache.example", "7", "0")));
        reader.send("ROLE").expectArray("slave", "127.0.0.1", primary.port(), "connected", 0);
        reader.send("CONFIG GET replicaof").expectArray("replicaof", "127.0.0.1 " + primary.port());
        reader.send("REPLICAOF 127.0.0.1 " + primary.port())
                .expect("OK Already connected to specified master");
        assertThat(reader.call("HELLO").field("role").text()).isEqualTo("replica");
        assertThat(reader.call("CLIENT LIST TYPE master").text()).contains("flags=M");
    }

    @Test
    void rejectsWritesAndPerhapsStaleReads() throws IOException {
        Client reader = startReplicaOf(primary, "replica-serve-stale-data no").connect();
        reader.send("SET k v").expectError("READONLY You can't write against a read only replica.");
        reader.send("EVAL \"redis.call('SET', 'k', 'v')\" 0").expectErrorStarting("READONLY");
        reader.send("GET k").expectNull();

        reader.run("REPLICAOF 127.0.0.1 0");
        reader.send("GET k").expectErrorStarting("MASTERDOWN");
        reader.run("REPLICAOF NO ONE").send("SET k v").expectOk();
    }

    @Test
    void hidesExpiredKeysUntilThePrimaryDeletesThem() throws IOException {
        TestServer replica = startReplicaOf(primary);
        client.run("DEBUG SET-ACTIVE-EXPIRE 0", "SET k v PX 100").send("WAIT 1 0").expect(1);
        clock.advance(Duration.ofMillis(101));

        Client reader = replica.connect();
        reader.send("GET k").expectNull().send("DBSIZE").expect(1);
        client.send("GET k").expectNull().send("WAIT 1 0").expect(1);
        reader.send("DBSIZE").expect(0);
    }

    @Test
    void thePrimarysCommandsSeeExpiredKeys() throws IOException {
        TestServer replica = startReplicaOf(primary);
        Client reader = replica.connect().run("CLIENT PAUSE 100000 WRITE");
        client.run("SET n 5 PX 100", "INCR n", "PERSIST n");
        clock.advance(Duration.ofMillis(101));
        reader.run("CLIENT UNPAUSE");

        client.send("WAIT 1 0").expect(1);
        reader.send("GET n").expect("6");
    }

    @Test
    void aWritableReplicaExpiresItsOwnKeys() throws IOException {
        TestServer replica = startReplicaOf(primary, "replica-read-only no");
        Client writer = replica.connect().run("SET own 1 PX 100", "SET lasting 1");
        advanceClockUntil("the key is gone", () -> writer.call("DBSIZE").asLong() == 1);
        replica.awaitInfo("slave_expires_tracked_keys", 0);
    }

    @Test
    void passesMessagesOn() throws IOException {
        Client listener = startReplicaOf(primary).connect().run("SUBSCRIBE news");
        client.send("PUBLISH news hello").expect(0);
        listener.expectArray("message", "news", "hello");
    }

    @Test
    void logsInToItsPrimary() throws IOException {
        client.run(
                "SET k v",
                "ACL SETUSER copier on >secret +psync +replconf",
                "CONFIG SET requirepass other");
        TestServer replica =
                start(
                        "masteruser copier",
                        "masterauth secret",
                        "replicaof 127.0.0.1 " + primary.port());
        replica.awaitInfo("master_link_status", "up");
        replica.connect().send("GET k").expect("v");
    }

    @Test
    void skipsWhatItCannotApplyOnlyOnRequest() throws IOException {
        TestServer replica = startReplicaOf(primary, "propagation-error-behavior ignore");
        client.run(
                "SET k text", "DEBUG REPLICATE nonsense", "DEBUG REPLICATE INCR k", "SET after 1");
        awaitSync(primary, replica);
        assertThat(replica.getInfoField("unexpected_error_replies")).isEqualTo("2");
        assertSameData(primary, replica);
    }

    @Test
    void becomingAReplicaEndsBlockedCalls() {
        Client blocked = primary.sendBlocking("BLPOP queue 0");
        client.run("REPLICAOF 127.0.0.1 0");
        blocked.expectErrorStarting("UNBLOCKED force unblock").expectClosed();
    }
}
