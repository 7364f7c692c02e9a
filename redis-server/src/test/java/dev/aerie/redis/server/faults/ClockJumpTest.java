package dev.aerie.redis.server.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.ServerTest;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Expiration times follow a step of the wall clock. Ages, timeouts and intervals do not. */
class ClockJumpTest extends ServerTest {
    @TempDir Path directory;

    @Override
    protected String[] getSettings() {
        return new String[] {"dir " + directory};
    }

    @Test
    void expirationTimesAreTimesOfTheWall() {
        client.run("SET k v EX 60");
        clock.stepWallClock(Duration.ofHours(-1));
        client.send("TTL k").expect(3660);
        clock.stepWallClock(Duration.ofHours(2));
        client.send("GET k").expectNull();
    }

    @Test
    void streamIdsNeverGoBack() {
        String first = client.call("XADD s * f v").text();
        clock.stepWallClock(Duration.ofHours(-1));
        client.send("XADD s * f v").expect(first.replace("-0", "-1"));
    }

    @ParameterizedTest
    @ValueSource(ints = {-24, 24})
    void keysAreNoIdler(int hours) {
        client.run("SET k v");
        clock.stepWallClock(Duration.ofHours(hours));
        clock.advance(Duration.ofSeconds(3));
        client.send("OBJECT IDLETIME k").expect(3);
    }

    @ParameterizedTest
    @ValueSource(ints = {-24, 24})
    void clientsTimeOutWhenTheyWouldHave(int hours) {
        Client idle = server.connect().run("CLIENT SETNAME idle", "CONFIG SET timeout 60");
        Client blocked = server.sendBlocking("BLPOP list 100");
        clock.stepWallClock(Duration.ofHours(hours));
        clock.advance(Duration.ofSeconds(40));
        client.run("PING", "PING");
        assertThat(client.call("CLIENT LIST").text()).contains("name=idle age=40 idle=40 ");
        clock.advance(Duration.ofSeconds(40));
        client.run("PING");
        idle.expectClosed();
        blocked.expectNoReply();
        clock.advance(Duration.ofSeconds(40));
        client.run("PING");
        blocked.expectNullArray();
    }

    @ParameterizedTest
    @ValueSource(ints = {-24, 24})
    void aSavePointFallsDueWhenItWouldHave(int hours) {
        client.run("CONFIG SET save '60 1'", "SET k v");
        clock.stepWallClock(Duration.ofHours(hours));
        clock.advance(Duration.ofSeconds(30));
        client.run("PING").run("PING");
        assertThat(server.getInfoField("rdb_saves")).isEqualTo("0");
        clock.advance(Duration.ofSeconds(31));
        Polling.waitUntil(
                "it saves", () -> server.getInfoField("rdb_changes_since_last_save").equals("0"));
        client.send("LASTSAVE").expect(clock.unixMillis() / 1000);
    }
}
