package dev.aerie.modules.timeseries;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Frame;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SampleTest extends SeriesTest {
    @Test
    void valuesHaveRedisNotation() {
        String[] values =
                "0 -0 100 -1.5 0.25 1e-7 1e15 5e15 1.5e20 12345678901234567 1.0000000000000002 1e-400 nan 5e-324"
                        .split(" ", -1);
        for (int i = 0; i < values.length; i++) {
            addSamples("k", i + " " + values[i]);
        }
        assertThat(client.call("TS.RANGE k - +").items().stream().map(row -> row.item(1).text()))
                .containsExactly(
                        "0",
                        "-0",
                        "100",
                        "-1.5",
                        "2.5E-1",
                        "1E-7",
                        "1000000000000000",
                        "5E15",
                        "1.5E20",
                        "12345678901234568",
                        "1.0000000000000002",
                        "0",
                        "NaN",
                        "5E-324");
        client.send("TS.RANGE k 4 4").expectRaw("*1\r\n*2\r\n:4\r\n+2.5E-1\r\n");
        client.resp3().send("TS.RANGE k 4 4").expectRaw("*1\r\n*2\r\n:4\r\n,0.25\r\n");
    }

    @Test
    void aBadArgumentChangesNothing() {
        for (String value :
                List.of("''", "+1", "01", "1.", ".5", "1e", "1e999", "inf", "0x1", "'1 '", "1d")) {
            client.send("TS.ADD k 1 " + value).expectError("ERR TSDB: invalid value");
        }
        for (String command :
                List.of(
                        "ADD k -1 1",
                        "ADD k 1 1 RETENTION -1",
                        "ADD k 1 1 CHUNK_SIZE 50",
                        "INCRBY k 1 TIMESTAMP -1",
                        "CREATE k LABELS a b,c",
                        "CREATE k ENCODING zip",
                        "CREATE k IGNORE 1",
                        "INCRBY k 1 DUPLICATE_POLICY any")) {
            assertThat(client.call("TS." + command).text()).contains("TSDB: ");
        }
        client.send("TS.CREATE k LABELS a", "x".repeat(2 << 20))
                .expectError("ERR TSDB: the labels exceed 2097152 bytes");
        client.send("DBSIZE").expect(0).run("SET k v");
        client.send("TS.ADD k 1 1").expectError("ERR TSDB: the key is not a TSDB key");
        client.send("TS.GET k").expectErrorStarting("ERR WRONGTYPE");
    }

    @ParameterizedTest
    @CsvSource({"FIRST, 5", "LAST, 3", "MIN, 3", "MAX, 5", "SUM, 8"})
    void aDuplicateFollowsThePolicy(String policy, int expected) {
        addSamples("k", "1 5");
        client.send("TS.ADD k 1 3").expectErrorStarting("ERR TSDB: Error at upsert");
        addSamples("k", "1 3 ON_DUPLICATE " + policy);
        assertReply("TS.GET k", "[1 " + expected + "]");
    }

    @Test
    void retentionHidesSamplesAndFreesChunks() {
        client.run("TS.CREATE k RETENTION 10 CHUNK_SIZE 48 ENCODING UNCOMPRESSED");
        IntStream.rangeClosed(1, 100).forEach(i -> addSamples("k", i + " 1"));
        assertInfo("k", "totalSamples", 11);
        assertInfo("k", "firstTimestamp", 90);
        assertInfo("k", "chunkCount", 5);
        client.send("TS.ADD k 89 1").expectError("ERR TSDB: Timestamp is older than retention");
        client.run("TS.ALTER k RETENTION 1");
        assertReply("TS.RANGE k - +", "[[99 1] [100 1]]");
    }

    @Test
    void incrementsIgnoredSamplesAndBatches() {
        client.run(
                "TS.CREATE k DUPLICATE_POLICY LAST IGNORE 5 0.5",
                "TS.INCRBY k 7 TIMESTAMP 10",
                "TS.DECRBY k 2 TIMESTAMP 10");
        client.send("TS.INCRBY k 1 TIMESTAMP 9")
                .expectErrorStarting("TSDB: timestamp must be equal");
        assertReply(
                "TS.MADD k 15 5.5 none 1 1 k 16 5", "[10 ERR TSDB: the key is not a TSDB key 16]");
        assertReply("TS.REVRANGE k - +", "[[16 5] [10 5]]");
        assertReply("TS.DEL k - +", "2");
        assertReply("TS.GET k", "[]");
    }

    /** Small chunks fill several directory pages, and large ones have many checkpoints. */
    @ParameterizedTest
    @ValueSource(
            strings = {"CHUNK_SIZE 48", "CHUNK_SIZE 4096", "CHUNK_SIZE 64 ENCODING UNCOMPRESSED"})
    void randomEditsMatchASortedMap(String options) {
        var random = new Random(1);
        var model = new TreeMap<Long, Double>();
        client.run("TS.CREATE k DUPLICATE_POLICY LAST " + options);
        long last = 0;
        for (int round = 0; round < 60; round++) {
            var arguments = new ArrayList<Object>();
            for (int i = 0; i < 100; i++) {
                last +=
                        random.nextBoolean()
                                ? 10
                                : 1 + (random.nextLong(1L << 40) >> random.nextInt(41));
                long timestamp = random.nextInt(4) == 0 ? random.nextLong(last) : last;
                double value =
                        random.nextInt(3) == 0 ? random.nextGaussian() * 1e3 : random.nextInt(3);
                model.put(timestamp, value);
                arguments.addAll(List.of("k", timestamp, Double.toString(value)));
            }
            client.call("TS.MADD", arguments.toArray());
            long from = random.nextLong(last);
            long to = from + random.nextLong(last) / (round % 10 == 9 ? 1 : 50);
            if (round % 3 == 0) {
                client.send("TS.DEL k", from, to).expect(model.subMap(from, true, to, true).size());
                model.subMap(from, true, to, true).clear();
            } else {
                assertRows(
                        client.call("TS.REVRANGE k", from, to),
                        model.subMap(from, true, to, true).reversed());
            }
        }
        client.send("RESTORE copy 0", client.call("DUMP k").bytes()).expectOk();
        assertRows(client.call("TS.RANGE copy - +"), model);
        assertInfo("copy", "Chunks", Replies.getInfo(client, "k", "Chunks"));
        client.send("TS.DEL k - +").expect(model.size());
        assertInfo("k", "chunkCount", 1);
    }

    private static void assertRows(Frame reply, Map<Long, Double> expected) {
        assertThat(
                        reply.items().stream()
                                .map(row ->
                                        Map.entry(
                                                row.item(0).asLong(),
                                                Double.valueOf(row.item(1).text())))
                                .toList())
                .isEqualTo(List.copyOf(expected.entrySet()));
    }
}
