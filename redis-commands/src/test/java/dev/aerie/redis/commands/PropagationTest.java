package dev.aerie.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.PropagationRecordingServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Propagated commands must have the same effect at any later time and on any server. */
class PropagationTest {
    private final ManualClock clock = new ManualClock();
    private PropagationRecordingServer server;
    private Client client;

    @BeforeEach
    void startServer() throws IOException {
        server = new PropagationRecordingServer(clock);
        client = new Client(server.port());
        client.run("SET text 5", "SET timed 5 EX 100", "SADD set a", "ZADD zset 1 a 2 b 3 c");
        client.run("HSET hash a 1 b 2", "HEXPIRE hash 100 FIELDS 1 b", "PFADD counter a");
        client.run("RPUSH list a b");
        server.drainWrites();
    }

    @AfterEach
    void stopServer() {
        client.close();
        server.close();
    }

    @ParameterizedTest
    @CsvSource(
            textBlock =
                    """
                    SET k v NX EX 1,                      SET k v PXAT 1800000001000
                    SET text v GET KEEPTTL,               SET text v KEEPTTL
                    SET text v IFEQ 5,                    SET text v
                    PSETEX k 5 v,                         SET k v PXAT 1800000000005
                    MSETEX 2 a 1 b 2 PX 5,                MSETEX 2 a 1 b 2 PXAT 1800000000005
                    MSETEX 1 a 1 EX 9 nx EX 1,            MSETEX 1 a 1 NX PXAT 1800000001000
                    MSETEX 1 timed 1 KEEPTTL,             MSETEX 1 timed 1 KEEPTTL
                    INCREX timed BYINT 9 UBOUND 7 SATURATE, SET timed 7 KEEPTTL
                    INCREX timed EX 1 ENX,                SET timed 6 KEEPTTL
                    INCREX text BYFLOAT 0.1 PX 5,         SET text 5.1 PXAT 1800000000005
                    INCREX timed PERSIST,                 SET timed 6
                    INCREX text PXAT 1,                   DEL text
                    LMOVEM list to LEFT LEFT COUNT 9 OBO, LMOVEM list to LEFT LEFT COUNT 9 OBO
                    BLMOVEM list to LEFT LEFT 0,          LMOVEM list to LEFT LEFT EXACTLY 1 BULK
                    BLMOVEM list to RIGHT LEFT 0 COUNT 9 OBO, LMOVEM list to RIGHT LEFT EXACTLY 2 OBO
                    ZMOVE zset to BYSCORE 1 2,            ZMOVE zset to BYSCORE 1 2
                    BZMOVE zset to MAX 0 COUNT 2,         ZMOVE zset to MAX COUNT 2
                    ZMOVEMEMBER zset to MEMBERS 1 a,      ZMOVEMEMBER zset to MEMBERS 1 a
                    MOVE text 1 REPLACE,                  MOVE text 1
                    HSETEX hash XX FIELDS 1 a 2,          HSETEX hash FIELDS 1 a 2
                    GETSET text v,                        SET text v
                    GETDEL text,                          DEL text
                    DELEX text IFNE 6,                    DEL text
                    GETEX text EX 1,                      PEXPIREAT text 1800000001000
                    GETEX text PXAT 1,                    DEL text
                    GETEX timed PERSIST,                  PERSIST timed
                    INCRBYFLOAT timed 0.1,                SET timed 5.1 KEEPTTL
                    EXPIRE text 1 NX,                     PEXPIREAT text 1800000001000 NX
                    EXPIRE text -1,                       DEL text
                    HINCRBYFLOAT hash b 0.1,              HSETEX hash KEEPTTL FIELDS 1 b 2.1
                    HEXPIRE hash 1 NX FIELDS 3 a b c,     HPEXPIREAT hash 1800000001000 NX FIELDS 1 a
                    HEXPIRE hash 0 FIELDS 3 a b c,        HDEL hash a; HDEL hash b
                    HSETEX hash FXX PX 5 FIELDS 1 a 2,    HSETEX hash FXX PXAT 1800000000005 FIELDS 1 a 2
                    HSETEX hash PXAT 1 FIELDS 1 a 2,      HDEL hash a
                    HGETEX hash PX 5 FIELDS 1 a,          HPEXPIREAT hash 1800000000005 FIELDS 1 a
                    HGETEX hash PERSIST FIELDS 1 b,       HPERSIST hash FIELDS 1 b
                    HGETEX hash FIELDS 2 a c PX 5,        HPEXPIREAT hash 1800000000005 FIELDS 1 a
                    HSETEX hash FIELDS 1 b 2 KEEPTTL FXX, HSETEX hash FXX KEEPTTL FIELDS 1 b 2
                    HEXPIRE hash 1 FIELDS 1 a nx,         HPEXPIREAT hash 1800000001000 NX FIELDS 1 a
                    SADDEX set MEMBERS 1 b PX 5 MNX,      SADDEX set MNX PXAT 1800000000005 MEMBERS 1 b
                    SADDEX set PXAT 1 MEMBERS 2 a b,      SREM set a
                    SEXPIRE set 1 NX MEMBERS 2 a b,       SPEXPIREAT set 1800000001000 NX MEMBERS 1 a
                    SEXPIRE set 0 MEMBERS 2 a b,          SREM set a
                    SET text v PXAT 1,                    DEL text
                    ZREMRANGEBYLEX zset [b +,             ZREMRANGEBYRANK zset 1 2
                    ZRANGESTORE to zset [b - BYLEX REV,   ZRANGESTORE to zset 0 1
                    ZRANGESTORE text zset - (a BYLEX,     ZRANGESTORE text zset 1 0
                    BITFIELD k OVERFLOW FAIL SET u2 0 9,  BITFIELD k OVERFLOW FAIL SET u2 0 9
                    HGETDEL hash FIELDS 1 a,              HDEL hash a
                    SPOP set,                             SREM set a
                    SPOP set 2,                           DEL set
                    BZPOPMIN none zset 0,                 ZPOPMIN zset
                    ZMPOP 2 none zset MAX COUNT 2,        ZPOPMAX zset 2
                    BZMPOP 0 1 zset MIN COUNT 9,          ZPOPMIN zset 3
                    BRPOP none list 0,                    RPOP list
                    BLMPOP 0 1 list LEFT COUNT 9,         LPOP list 2
                    BLMOVE list to LEFT RIGHT 0,          LMOVE list to LEFT RIGHT
                    BRPOPLPUSH list to 0,                 RPOPLPUSH list to
                    GEOADD g CH 0 0 m,                    ZADD g CH 3377699720527872 m
                    XADD x * f v,                         XADD x 1800000000000-0 f v
                    XADD x MAXLEN ~ 9 7-* f v,            XADD x MAXLEN = 1 7-0 f v
                    PFCOUNT counter,                      PFCOUNT counter
                    """)
    void commandIsPropagatedInDeterministicForm(String command, String writes) {
        client.run(command);
        assertThat(server.drainWrites()).containsExactly(writes.split("; ", -1));
    }

    @Test
    void commandWithoutEffectIsNotPropagated() {
        client.run("SET text v NX", "SET text v IFEQ 6", "MSETNX text 1 k 2", "SETRANGE text 0 ''");
        client.run("GETEX text", "GETEX text PERSIST", "GETDEL none", "SETBIT text 0 0");
        client.run("EXPIRE text 1 XX", "PERSIST text", "DEL none", "RENAMENX text set");
        client.run("HSETNX hash a 2", "HDEL hash c", "HPERSIST hash FIELDS 1 a");
        client.run("HSETEX hash FNX FIELDS 1 a 2", "HGETEX hash EX 1 FIELDS 1 c");
        client.run("SADD set a", "SREM set b", "SPOP set 0", "SINTERSTORE none set none");
        client.run("ZADD zset 1 a", "ZADD zset GT 0 b", "ZREM zset d", "ZPOPMIN zset 0");
        client.run("LPOP list 0", "LREM list 0 c", "LINSERT list AFTER c d", "LPUSHX none a");
        client.run("PFADD counter a", "BITFIELD text GET u8 0");
        client.run("INCREX text UBOUND 5 EX 1", "LMOVEM list to LEFT LEFT EXACTLY 3 OBO");
        client.run("ZMOVE zset zset MIN", "ZMOVEMEMBER zset to XX MEMBERS 1 a");
        client.run("SET none v PXAT 1", "ZREMRANGEBYLEX zset [d +");
        assertThat(server.drainWrites()).isEmpty();
    }

    @Test
    void valkeyOptionsArePropagatedAsCommandsThatRedisHas() {
        client.run("COPY text text DB 1", "GEOADD g 0 0 inside 9 9 outside");
        server.drainWrites();
        client.run("MOVE text 1 REPLACE", "GEOSEARCHSTORE list g BYPOLYGON 3 -1 -1 2 -1 0 2");
        assertThat(server.drainWrites())
                .containsExactly(
                        "COPY text text DB 1 REPLACE",
                        "DEL text",
                        "DEL list",
                        "ZADD list 3377699720527872 inside");
    }

    @Test
    void hpersistOmitsAFieldThatHasExpired() {
        client.run("HEXPIRE hash 200 FIELDS 1 a", "HPEXPIRE hash 1 FIELDS 1 b");
        server.drainWrites();
        clock.advanceMillis(2); // less than the cron's interval, so the field is still stored
        client.send("HPERSIST hash FIELDS 2 a b").expectArray(1, -2);
        assertThat(server.drainWrites())
                .filteredOn(write -> write.startsWith("HPERSIST"))
                .containsExactly("HPERSIST hash FIELDS 1 a");
    }

    @Test
    void spopIsPropagatedAsSrem() {
        client.run("SADD set b c d");
        server.drainWrites();
        List<String> popped = client.call("SPOP set 2").texts();
        assertThat(server.drainWrites()).containsExactly("SREM set " + String.join(" ", popped));
    }

    @Test
    void unblockedCommandIsPropagatedAfterTheWrite() {
        try (var blockedClient = new Client(server.port())) {
            blockedClient.send("BZPOPMAX queue 0");
            Polling.waitUntil(
                    "the client is blocked",
                    () -> client.call("INFO clients").text().contains("blocked_clients:1"));
            client.run("ZADD queue 1 a");
            blockedClient.expectArray("queue", "a", "1");
        }
        assertThat(server.drainWrites()).containsExactly("ZADD queue 1 a", "ZPOPMAX queue");
    }

    @Test
    void lazyExpirationIsPropagatedBeforeTheCommand() {
        clock.advanceMillis(100_001);
        client.run("INCR timed", "HINCRBY hash b 1");
        assertThat(server.drainWrites())
                .containsSubsequence("DEL timed", "INCR timed")
                .containsSubsequence("HDEL hash b", "HINCRBY hash b 1")
                .hasSize(4);
    }

    @Test
    void eachExpiredFieldIsPropagatedAsHdel() {
        client.run("HSETEX volatile PX 1 FIELDS 2 a 1 b 2");
        server.drainWrites();
        clock.advanceMillis(2);
        client.run("HRANDFIELD volatile 2");
        assertThat(server.drainWrites()).contains("HDEL volatile a", "HDEL volatile b");
    }

    @Test
    void activeExpirationIsPropagated() {
        clock.advanceMillis(100_001);
        var writes = new ArrayList<String>();
        Polling.waitUntil(
                "both have expired",
                () -> {
                    writes.addAll(server.drainWrites());
                    return writes.size() >= 2;
                });
        assertThat(writes).containsExactlyInAnyOrder("DEL timed", "HDEL hash b");
    }
}
