package dev.aerie.modules.vectorsets;

import static dev.aerie.redis.testkit.Client.list;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.ServerTest;
import java.util.List;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandsTest extends ServerTest {
    private void addAxes() {
        client.run(
                "VADD k VALUES 2 2 0 east NOQUANT SETATTR '{\"x\":1}'",
                "VADD k VALUES 2 0 4 north NOQUANT",
                "VADD k VALUES 2 -1 0 west NOQUANT SETATTR '{\"x\":-1}'");
    }

    @Test
    void addsUpdatesAndRemovesElements() {
        client.send("VADD k FP32", new byte[] {0, 0, 0, 64, 0, 0, 0, 0}, "a", "SETATTR", "{}")
                .expect(1);
        client.send("VADD k VALUES 2 0 3 a").expect(0);
        client.send("VEMB k a").expectArray("0", "3");
        client.send("VGETATTR k a").expect("{}");
        client.send("VADD k VALUES 2 0 3 a SETATTR ''").expect(0);
        client.send("VGETATTR k a").expectNull();
        client.send("VSETATTR k a text").expect(1).send("VSETATTR k b text").expect(0);
        client.send("TYPE k")
                .expect("vectorset")
                .send("VCARD k")
                .expect(1)
                .send("VDIM k")
                .expect(2);
        int maxLevel = client.call("VLINKS k a").items().size() - 1;
        client.send("VINFO k")
                .expectMap(
                        "quant-type",
                        "int8",
                        "hnsw-m",
                        16,
                        "vector-dim",
                        2,
                        "projection-input-dim",
                        0,
                        "size",
                        1,
                        "max-level",
                        maxLevel,
                        "attributes-count",
                        1,
                        "vset-uid",
                        0,
                        "hnsw-max-node-uid",
                        3);
        client.resp3()
                .send("VISMEMBER k a")
                .expect(true)
                .send("VREM k b")
                .expect(false)
                .send("VREM k a")
                .expect(true);
        client.send("EXISTS k").expect(0);
    }

    @Test
    void quantizesAsRedisDoes() {
        client.run(
                "VADD q VALUES 3 3 -4 0 a",
                "VADD b VALUES 3 3 -4 12 a BIN",
                "VADD z VALUES 2 0 0 a");
        client.send("VEMB q a RAW")
                .expectArray("int8", new byte[] {95, -127, 0}, "5", "0.800000011920929");
        client.send("VEMB b a RAW").expectArray("bin", new byte[] {5, 0, 0, 0, 0, 0, 0, 0}, "13");
        client.send("VEMB b a").expectArray("1", "-1", "1");
        client.send("VSIM z ELE a WITHSCORES").expectArray("a", "0.5");
    }

    @Test
    void searchesWithEachOption() {
        addAxes();
        client.send("VSIM k VALUES 2 5 0 WITHSCORES")
                .expectArray("east", "1", "north", "0.5", "west", "0");
        client.send("VSIM k ELE west COUNT 2 WITHATTRIBS TRUTH NOTHREAD")
                .expectArray("west", "{\"x\":-1}", "north", null);
        client.send("VSIM k ELE west EPSILON 0.5 EF 1").expectArray("west", "north");
        client.send("VSIM k ELE west FILTER '.x > 0' FILTER-EF 5").expectArray("east");
        client.resp3().send("VSIM k ELE north COUNT 1 WITHSCORES").expectMap("north", 1.0);
        client.send("VSIM k ELE north COUNT 1 WITHSCORES WITHATTRIBS")
                .expectMap("north", list(1.0, null));
        assertThat(client.call("VLINKS k north WITHSCORES").items().getLast().field("east").text())
                .isEqualTo("0.5");
        assertThat(client.call("VLINKS k north").items().getLast().texts())
                .containsExactlyInAnyOrder("east", "west");
    }

    @Test
    void reducesVectors() {
        client.run(
                "VADD k REDUCE 2 VALUES 4 4 2 0 2 a NOQUANT",
                "VADD square REDUCE 2 VALUES 2 1 0 a BIN");
        client.send("VEMB k a").expectArray("4", "0");
        client.send("VSIM k VALUES 4 4 2 0 2 WITHSCORES").expectArray("a", "1");
        client.send("VSIM k VALUES 2 0 1 WITHSCORES").expectArray("a", "0.5");
        client.send("VSIM square VALUES 2 1 0 WITHSCORES").expectArray("a", "1");
        client.send("VSIM k VALUES 3 1 1 1")
                .expectError(
                        "ERR Input dimension mismatch for projection - got 3 but projection expects 4");
        client.send("VADD large REDUCE 1025 FP32", new byte[4 * 65_536], "a")
                .expectError("ERR the projection matrix would have more than 67108864 entries");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    VADD k VALUES 9 1 2 a | invalid vector specification
                    VADD k VALUES 2 1 inf a | invalid vector specification
                    VADD k FP32 abc a | invalid vector specification
                    VADD k REDUCE 3 VALUES 2 1 1 a | invalid vector specification
                    VADD k REDUCE 1 FP32 | invalid vector specification
                    VADD k VALUES 2 1 1 | wrong number of arguments for 'vadd' command
                    VADD k VALUES 2 1 1 a EF | invalid option after element
                    VADD k VALUES 2 1 1 a EF 0 | invalid EF
                    VADD k VALUES 2 1 1 a M 3 | invalid M
                    VADD k VALUES 2 1 1 a | asked quantization mismatch with existing vector set
                    VADD k VALUES 2 1 1 a NOQUANT M 8 | asked M value mismatch with existing vector set
                    VADD k VALUES 1 1 a NOQUANT | Vector dimension mismatch - got 1 but set has 2
                    VADD k REDUCE 1 VALUES 2 1 1 a NOQUANT | cannot add projection to existing set without projection
                    VSIM k ELE a | element not found in set
                    VSIM k VALUES 1 1 | Vector dimension mismatch - got 1 but set has 2
                    VSIM k ELE east COUNT 0 | invalid COUNT
                    VSIM k ELE east EPSILON 0 | invalid EPSILON
                    VSIM k ELE east FILTER-EF 0 | invalid FILTER-EF
                    VSIM k ELE east COUNT | syntax error in VSIM command
                    VEMB k east COOKED | invalid option
                    VDIM missing | key does not exist
                    VRANDMEMBER k x | COUNT value is not an integer
                    VRANDMEMBER k -9999999999 | count is out of range: the reply would exceed proto-max-bulk-len
                    VRANGE k a + | invalid start range format
                    VRANGE k - [ | invalid end range format
                    VRANGE k - + x | invalid COUNT value
                    """)
    void aBadArgumentChangesNothing(String command, String error) {
        addAxes();
        Frame payload = client.call("DUMP k");
        client.send(command).expectError("ERR " + error);
        assertThat(client.call("DUMP k")).isEqualTo(payload);
    }

    @Test
    void repliesForMissingKeysAndOtherTypes() {
        client.send("VSIM k ELE a")
                .expectArray()
                .send("VCARD k")
                .expect(0)
                .send("VINFO k")
                .expectNullArray();
        client.send("VEMB k a")
                .expectNull()
                .send("VLINKS k a")
                .expectNull()
                .send("VRANDMEMBER k")
                .expectNull();
        client.send("VRANDMEMBER k -2").expectArray().send("VRANGE k - +").expectArray();
        client.run("SET k text")
                .send("VADD k VALUES 1 1 a")
                .expectWrongType()
                .send("VSIM k ELE a")
                .expectWrongType();
    }

    @Test
    void drawsRandomElements() {
        addAxes();
        client.send("VRANDMEMBER k 5").expectUnordered("east", "north", "west");
        assertThat(client.call("VRANDMEMBER k -200").texts())
                .hasSize(200)
                .containsOnly("east", "north", "west");
        assertThat(client.call("VRANDMEMBER k").text()).isIn("east", "north", "west");
        for (int i = 0; i < 20; i++) {
            assertThat(client.call("VRANDMEMBER k 2").texts()).hasSize(2).doesNotHaveDuplicates();
        }
    }

    @Test
    void namesAndAttributesMatchASortedMapUnderRandomWrites() {
        var random = new SplittableRandom(1);
        var model = new TreeMap<String, String>();
        Supplier<String> names = () -> "n".repeat(17 * random.nextInt(8)) + random.nextInt(25);
        for (int i = 0; i < 1500; i++) {
            String name = names.get();
            if (random.nextInt(3) == 0) {
                client.send("VREM k", name).expect(model.remove(name) == null ? 0 : 1);
            } else {
                String attributes = Integer.toString(i).repeat(1 + random.nextInt(60));
                client.send("VADD k VALUES 2 1", i, name, "EF", 4, "SETATTR", attributes)
                        .expect(model.put(name, attributes) == null ? 1 : 0);
            }
            if (i % 10 == 0) {
                String start = names.get();
                boolean isInclusive = random.nextBoolean();
                String prefix = isInclusive ? "[" : "(";
                client.send("VGETATTR k", start).expect(model.get(start));
                client.send("VRANGE k", prefix + start, "+", 5)
                        .expect(
                                model.tailMap(start, isInclusive).keySet().stream()
                                        .limit(5)
                                        .toList());
                client.send("VRANGE k -", prefix + start)
                        .expect(List.copyOf(model.headMap(start, isInclusive).keySet()));
            }
        }
    }

    @Test
    void aFilteredGraphSearchFindsWhatAScanFinds() {
        var vectors = new RandomVectors(4);
        vectors.fill(client, "k", 500, "");
        for (int i = 0; i < 10; i++) {
            String query = "VSIM k " + vectors.createValues() + " FILTER '.n % 7 == 0'";
            client.send(query).expect(client.call(query + " TRUTH").texts());
        }
    }

    @Test
    void memoryCountsAgainstMaxmemoryUntilTheSetIsDeleted() {
        long emptyBytes = Long.parseLong(server.getInfoField("used_memory"));
        for (int i = 0; i < 40; i++) {
            client.send("VADD k FP32", new byte[4 * 16_384], "e" + i, "NOQUANT").expect(1);
        }
        assertThat(client.call("MEMORY USAGE k").asLong()).isBetween(40 * 65_536L, 41 * 65_536L);
        client.run("CONFIG SET maxmemory " + (emptyBytes + 2_000_000));
        client.send("VADD other VALUES 1 1 a").expectErrorStarting("OOM");
        client.run("DEL k");
        Polling.waitUntil(
                "the set is freed", () -> !client.call("VADD other VALUES 1 1 a").isError());
    }
}
