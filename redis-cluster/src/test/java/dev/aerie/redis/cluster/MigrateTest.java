package dev.aerie.redis.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ClusterNodes;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MigrateTest extends ServerTest {
    private final TestServer target = TestServer.start(clock);
    private final Client targetClient = target.connect();

    @AfterEach
    void stopTarget() {
        target.close();
    }

    private Client migrate(String rest) {
        return client.send("MIGRATE 127.0.0.1 " + target.port() + " " + rest);
    }

    @Test
    void aKeyMovesWithItsExpirationTime() {
        client.run("HSET k f v", "PEXPIRE k 5000");
        migrate("k 3 5000").expectOk().send("EXISTS k").expect(0);
        targetClient.run("SELECT 3").send("HGET k f").expect("v").send("PTTL k").expect(5000);
        migrate("k 3 5000").expect("NOKEY");
    }

    @ParameterizedTest
    @CsvSource({"127.0.0.2, 127.0.0.2", "::1, 127.0.0.1"})
    @EnabledOnOs(OS.LINUX) // where all of 127/8 is local
    void itConnectsFromTheSourceAddressIfItCan(String source, String seen) {
        targetClient.run("CONFIG SET protected-mode no");
        client.run("SET k v", "CONFIG SET bind-source-addr " + source);
        migrate("k 0 5000").expectOk();
        assertThat(targetClient.call("CLIENT LIST").text())
                .containsPattern(" addr=" + seen + ":.*restore");
    }

    @Test
    void onlyWhatTheTargetHasTakenIsDeleted() {
        client.run("MSET a 1 b 2 c 3");
        targetClient.run("SET b old");
        migrate("\"\" 0 5000 KEYS a a none b c")
                .expectErrorStarting("ERR Target instance replied with error: BUSYKEY");
        client.send("KEYS *").expectArray("b");
        migrate("b 0 5000 COPY REPLACE").expectOk().send("GET b").expect("2");
        targetClient.send("MGET a b c").expectArray("1", "2", "3");
    }

    @Test
    void aRejectedDatabaseGetsNoKeyAndNorDoesAnother() {
        client.run("SET k v");
        migrate("k 99 5000")
                .expectErrorStarting("ERR Target instance replied with error: ERR DB index");
        targetClient.send("DBSIZE").expect(0);
    }

    @Test
    void authRequiresTheRightPasswordAndIsNotLogged() {
        client.run("MSET a 1 b 2", "CONFIG SET slowlog-log-slower-than 0");
        targetClient.run("CONFIG SET requirepass secret");
        migrate("a 0 5000 AUTH wrong")
                .expectErrorStarting("ERR Target instance replied with error: WRONGPASS");
        migrate("a 0 5000 AUTH2 default secret").expectOk();
        migrate("b 0 5000").expectErrorStarting("ERR Target instance replied with error: NOAUTH");
        assertThat(client.call("SLOWLOG GET 3").toString())
                .contains("AUTH2")
                .doesNotContain("secret", "wrong");
    }

    @Test
    void aKeptConnectionIsReplacedIfItHasBrokenAndClosedWhenIdle() {
        client.run("MSET a 1 b 2");
        migrate("a 0 5000").expectOk();
        targetClient.send("CLIENT KILL TYPE normal").expect(1);
        migrate("b 0 5000").expectOk();
        assertThat(server.getInfoField("migrate_cached_sockets")).isEqualTo("1");
        clock.advance(Duration.ofSeconds(12));
        server.awaitInfo("migrate_cached_sockets", 0);
    }

    @Test
    void aTargetThatFallsSilentCostsNoKey() throws IOException {
        client.run("SET small v", "CONFIG SET rdbcompression no", "SETRANGE large 30000000 v");
        try (var listener = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
            String start = "MIGRATE 127.0.0.1 " + listener.getLocalPort();
            client.send(start + " large 0 300");
            try (Socket accepted = listener.accept()) {
                accepted.getOutputStream().write("+OK\r\n".getBytes(UTF_8));
                client.expectError("IOERR error or timeout writing to target instance");
            }
            client.send(start + " small 0 20")
                    .expectError("IOERR error or timeout reading to target instance");
        }
        client.send("DBSIZE").expect(2);
    }

    @Test
    void replicasDeleteWhatHasMovedEvenIfTheRestFailed() {
        try (var replica = TestServer.start(clock)) {
            client.run("CONFIG SET repl-diskless-sync-delay 0", "MSET a 1 b 2");
            Client reader = replica.connect().run("REPLICAOF 127.0.0.1 " + server.port());
            Polling.waitUntil("it is in sync", () -> ClusterNodes.isInSync(replica.port()));
            targetClient.run("SET b old");
            migrate("\"\" 0 5000 KEYS a b").expectErrorStarting("ERR Target");
            client.send("WAIT 1 0").expect(1);
            reader.send("KEYS *").expectArray("b");
        }
    }

    @Test
    void itsKeysAreFoundPastAPasswordThatLooksLikeAnOption() {
        client.send("COMMAND GETKEYS MIGRATE h 1 \"\" 0 1 AUTH KEYS KEYS a b")
                .expectArray("a", "b");
    }
}
