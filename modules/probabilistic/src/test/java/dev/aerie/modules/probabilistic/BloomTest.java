package dev.aerie.modules.probabilistic;

import static dev.aerie.modules.probabilistic.Fixtures.computeChecksum;
import static dev.aerie.modules.probabilistic.Fixtures.createItems;
import static dev.aerie.modules.probabilistic.Fixtures.dumpChunks;
import static dev.aerie.modules.probabilistic.Fixtures.loadChunks;
import static dev.aerie.modules.probabilistic.Fixtures.sum;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.ServerTest;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.jupiter.api.Test;

class BloomTest extends ServerTest {
    @Test
    void addCreatesAFilterWithTheDefaults() {
        client.send("BF.ADD k a").expect(1).send("BF.ADD k a").expect(0);
        client.send("BF.MADD k a b").expectArray(0, 1).send("BF.CARD k").expect(2);
        client.send("BF.EXISTS k b").expect(1).send("BF.MEXISTS k a c").expectArray(1, 0);
        client.send("BF.INFO k")
                .expectMap(
                        "Capacity",
                        100,
                        "Size",
                        240,
                        "Number of filters",
                        1,
                        "Number of items inserted",
                        2,
                        "Expansion rate",
                        2);
        client.send("BF.INFO k items").expectArray(2).send("TYPE k").expect("MBbloom--");
        client.resp3().send("BF.INFO k FILTERS").expectMap("Number of filters", 1);
        client.send("BF.MEXISTS k a c").expectArray(true, false);
    }

    /** The expected values are RedisBloom 8.12's. */
    @Test
    void scaledFilterHasTheBitsOfRedis() {
        client.run("BF.RESERVE k 0.001 5000");
        assertThat(sum(client.call("BF.MADD k", createItems("item", 20_000)))).isEqualTo(19_993);

        client.send("BF.DEBUG k")
                .expectArray(
                        "size:19993",
                        "bytes:9888 bits:79104 hashes:11 hashwidth:64 capacity:5000 size:5000 ratio:0.0005",
                        "bytes:21584 bits:172672 hashes:12 hashwidth:64 capacity:10000 size:10000 ratio:0.00025",
                        "bytes:46768 bits:374144 hashes:13 hashwidth:64 capacity:20000 size:4993 ratio:0.000125");
        assertThat(computeChecksum(dumpChunks(client, "BF", "k"))).isEqualTo(2_069_156_170L);
        loadChunks(client, "BF", "copy", dumpChunks(client, "BF", "k"));
        assertThat(sum(client.call("BF.MEXISTS copy", createItems("item", 20_000))))
                .isEqualTo(20_000);
        assertThat(sum(client.call("BF.MEXISTS copy", createItems("other", 20_000)))).isEqualTo(25);
    }

    @Test
    void nonScalingFilterEndsTheReplyWhenItIsFull() {
        client.send("BF.INSERT k CAPACITY 2 ERROR 0.00001 NONSCALING ITEMS a b a c d")
                .expectRaw("*4\r\n:1\r\n:1\r\n:0\r\n-ERR non scaling filter is full\r\n");
        client.send("BF.INFO k EXPANSION").expectArray((Object) null);
        assertThat(client.call("BF.DEBUG k").item(1).text()).endsWith("size:2 ratio:1e-05");
    }

    @Test
    void subFilterPastTheSizeLimitIsNotAppended() {
        client.run("BF.RESERVE k 0.000000001 1 NONSCALING", "BF.ADD k a");
        ByteBuffer header =
                ByteBuffer.wrap(dumpChunks(client, "BF", "k").getFirst().data().toArray())
                        .order(ByteOrder.LITTLE_ENDIAN);
        client.send(
                        "BF.LOADCHUNK full 1",
                        header.putLong(0, 1L << 40)
                                .putInt(12, 5)
                                .putLong(36, 1L << 40)
                                .putLong(64, 1L << 40)
                                .array())
                .expectOk();

        client.send("BF.ADD full a").expectError("ERR problem inserting into filter");
        client.send("BF.INFO full FILTERS").expectArray(1);
    }

    @Test
    void filterFromAnOldRedisKeepsItsHashAndPowerOfTwoSizes() {
        client.run("BF.RESERVE k 0.01 2");
        ByteBuffer header =
                ByteBuffer.wrap(dumpChunks(client, "BF", "k").getFirst().data().toArray())
                        .order(ByteOrder.LITTLE_ENDIAN);
        client.send("BF.LOADCHUNK old 1", header.putInt(12, 0).put(72, (byte) 6).array())
                .expectOk();

        client.send("BF.MADD old a b c a").expectArray(1, 1, 1, 0);
        assertThat(client.call("BF.DEBUG old").item(2).text())
                .isEqualTo("bytes:8 bits:64 hashes:9 hashwidth:32 capacity:5 size:1 ratio:0.0025");
    }

    @Test
    void keyOfAnotherTypeHasNoItems() {
        client.run("SET k text")
                .send("BF.EXISTS k a")
                .expect(0)
                .send("BF.ADD k a")
                .expectWrongType();
        client.send("BF.CARD k").expectWrongType().send("BF.CARD missing").expect(0);
    }

    @Test
    void invalidChunkChangesNothing() {
        client.run("BF.ADD k a");
        var chunks = dumpChunks(client, "BF", "k");
        client.send("BF.LOADCHUNK k 146 ab")
                .expectError("ERR invalid chunk - Too big for current filter");
        client.send("BF.LOADCHUNK k 999 ab").expectError("ERR invalid offset - no link found");
        client.send("BF.LOADCHUNK k -5 ab").expectError("ERR received bad data");
        assertThat(dumpChunks(client, "BF", "k")).isEqualTo(chunks);
    }
}
