package dev.aerie.redis.persistence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.TestServer;
import dev.aerie.redis.testkit.differential.RedisPeer;
import dev.aerie.redis.testkit.differential.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs random commands on one server, and loads its RDB file and its DUMP payloads into a server of
 * the other kind. {@code aerie.seed} and {@code aerie.commands} change the seed and the length.
 */
@Tag("peers")
@ParameterizedClass
@CsvSource({"redis, false", "redis, true", "valkey, false", "valkey, true"})
class SavedDataDifferentialTest {
    private static final long SEED = Long.getLong("aerie.seed", 1);
    private static final int COMMAND_COUNT = Integer.getInteger("aerie.commands", 3_000);
    private static final int BATCH_SIZE = 100;

    /** Long elements stay in listpacks, and streams have many nodes. */
    private static final List<String> ENCODING_SETTINGS =
            List.of(
                    "hash-max-listpack-value 20000",
                    "hash-max-listpack-entries 6",
                    "set-max-listpack-value 20000",
                    "set-max-intset-entries 4",
                    "zset-max-listpack-value 20000",
                    "list-max-listpack-size -5",
                    "stream-node-max-bytes 0",
                    "stream-node-max-entries 3");

    @Parameter(0)
    String family;

    @Parameter(1)
    boolean changesEncodings;

    @TempDir Path directory;

    @Test
    void peerLoadsWhatAerieSaves() throws IOException {
        try (var aerie = startAerie();
                var peer = startPeer();
                var peerClient = new Client(peer.port())) {
            // Valkey 9.1.0 to 9.1.2 read only their own form of the back-length.
            boolean readsBoundarySizes =
                    family.equals("redis") || RedisPeer.isAtLeast("valkey-server", "9.1.3");
            transferRandomData(createWorkload(readsBoundarySizes), aerie.connect(), peerClient);
        }
    }

    @Test
    void aerieLoadsWhatPeerSaves() throws IOException {
        try (var aerie = startAerie();
                var peer = startPeer();
                var peerClient = new Client(peer.port())) {
            transferRandomData(createWorkload(true), peerClient, aerie.connect());
        }
    }

    private static void transferRandomData(Workload workload, Client source, Client target) {
        var random = new SplittableRandom(SEED);
        for (int sentCount = 0; sentCount < COMMAND_COUNT; sentCount += BATCH_SIZE) {
            for (List<Bytes> command : workload.commands(random, BATCH_SIZE)) {
                source.call("", command.toArray());
            }
            String label = "aerie.seed=%d, after %d commands".formatted(SEED, sentCount);
            Map<String, String> expected = SampleValues.describe(source);
            SampleValues.copy(source, target.run("FLUSHALL"));
            assertContents(target, expected, label + ", RESTORE");
            source.run("SAVE");
            assertContents(target.run("DEBUG RELOAD NOSAVE"), expected, label + ", RDB file");
            SampleValues.copy(target, target);
            assertContents(target, expected, label + ", saved again");
        }
    }

    private static void assertContents(Client client, Map<String, String> expected, String label) {
        Map<String, String> actual = SampleValues.describe(client);
        assertThat(actual.keySet()).as(label).isEqualTo(expected.keySet());
        expected.forEach((key, value) ->
                assertThat(actual.get(key)).as("%s, key %s", label, key).isEqualTo(value));
    }

    private static Workload createWorkload(boolean withBoundarySizes) {
        var millis = new AtomicLong(100);
        // Sizes at which an element's header or back-length grows.
        int[] sizes = {
            63, 64, 125, 126, 4095, 4096, 16377, withBoundarySizes ? 16378 : 16376, 16379
        };
        return Workload.of(
                        """
                        14* ! XADD $stream [$trim] $new (f $text|f $text|($text $text)...)
                        6* ! XDEL $stream $id...
                        4* ! XTRIM $stream $trim
                        2* ! XADD $stream $new f v ; XDEL $=stream $=new ; XTRIM $=stream MINID $=new
                        3* ! XSETID $stream ($new|$id) [ENTRIESADDED $count] [MAXDELETEDID $id]
                        3* ! XGROUP CREATE $stream $group ($id|0|'$') MKSTREAM [ENTRIESREAD $count]
                        3* ! XGROUP SETID $stream $group ($id|0|'$'|+) [ENTRIESREAD $count]
                        ! XGROUP (CREATECONSUMER|DELCONSUMER) $stream $group $consumer
                        6* ! XREADGROUP GROUP $group $consumer COUNT {1..4} [NOACK] STREAMS $stream (>|>|0)
                        2* ! XCLAIM $stream $group $consumer 0 $id... [TIME (0|5)] [RETRYCOUNT $count] [FORCE] [LASTID $id]
                        ! XAUTOCLAIM $stream $group $consumer 0 0 COUNT 2
                        ! XACK $stream $group $id...
                        ! (XDELEX $stream|XACKDEL $stream $group) (KEEPREF|DELREF|ACKED) IDS #($id)
                        ! DEL lowered ; XADD lowered 5 f v ; XADD lowered 6 f v ; XDEL lowered 6 ; XTRIM lowered MINID {5..6} ; XSETID lowered 6 MAXDELETEDID 1 ; XSETID lowered (1|5) ; XADD lowered (2|5-1) f $text
                        ! XADD extreme (1-1|9223372036854775808-0|18446744073709551615-18446744073709551615) f v
                        3* ! HSET $hash ($field $text)...
                        3* ! HPEXPIREAT $hash $time FIELDS #($field)
                        2* ! HSETEX $hash (PXAT $time|KEEPTTL) FIELDS #($field $text)
                        2* ! (HPERSIST|HGETDEL) $hash FIELDS #($field)
                        3* ! (LPUSH|RPUSH) $list $text...
                        ! (LSET $list {-2..2} $text|LINSERT $list AFTER $text $text|LTRIM $list {0..2} {-2..9})
                        2* ! SADD $set ($edge|$text)...
                        ! SADD integers $edge...
                        ! SPOP ($set|integers) {1..4}
                        3* ! ZADD $zset ($double $text)...
                        ! (ZPOPMIN $zset {1..3}|ZUNIONSTORE $zset 2 $zset $set WEIGHTS $double $double)
                        ! SET text{0..1} $text [PXAT ($time|9223372036854775807)]
                        ! PEXPIREAT $any ($time|9223372036854775807)
                        2* ! DEL $any
                        """)
                .define("stream", "stream{0..2}")
                .define("hash", "hash{0..2}")
                .define("list", "list{0..1}")
                .define("set", "set{0..1}")
                .define("zset", "zset{0..1}")
                .define("any", "$stream|$hash|$list|$set|$zset|extreme")
                .define("sized", random -> "x".repeat(sizes[random.nextInt(sizes.length)]))
                .define("text", "v{0..9}|v{0..9}|{0..9}|$edge|''|-0|007|$sized")
                .define("field", "f{0..5}|f{0..5}|{0..2}|$text")
                .define("time", "400000000000{0..3}|400000000000{0..3}|70368744177663|1")
                .define(
                        "new",
                        random -> millis.addAndGet(random.nextInt(2)) + "-" + random.nextInt(2))
                .define("id", random -> millis.get() - random.nextInt(6) + "-" + random.nextInt(2))
                .define("count", "{0..5}|{0..50}|922337203685477580{6..7}")
                .define("trim", "(MAXLEN ['~'] {0..8}|MINID ['~'] $id) [|DELREF|ACKED]")
                .define("group", "g{0..1}")
                .define("consumer", "c{0..1}|''");
    }

    private TestServer startAerie() {
        return TestServer.start(
                Clock.SYSTEM, listSettings("rdb-flavour " + family).toArray(String[]::new));
    }

    private RedisPeer startPeer() throws IOException {
        return new RedisPeer(family + "-server", listSettings("sanitize-dump-payload yes"));
    }

    private List<String> listSettings(String ownSetting) {
        var settings =
                new ArrayList<>(
                        List.of(
                                ownSetting,
                                "dir " + directory,
                                "save ''",
                                "enable-debug-command yes"));
        if (changesEncodings) {
            settings.addAll(ENCODING_SETTINGS);
        }
        return settings;
    }
}
