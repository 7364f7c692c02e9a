package dev.aerie.modules.probabilistic;

import static dev.aerie.modules.probabilistic.Fixtures.computeChecksum;
import static dev.aerie.modules.probabilistic.Fixtures.createItems;
import static dev.aerie.modules.probabilistic.Fixtures.dumpChunks;
import static dev.aerie.modules.probabilistic.Fixtures.loadChunks;
import static dev.aerie.modules.probabilistic.Fixtures.sum;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.ServerTest;
import java.util.Collections;
import org.junit.jupiter.api.Test;

class CuckooTest extends ServerTest {
    @Test
    void itemsAreCountedAndDeleted() {
        client.send("CF.ADD k a")
                .expect(1)
                .send("CF.ADD k a")
                .expect(1)
                .send("CF.ADDNX k a")
                .expect(0);
        client.send("CF.INSERTNX k ITEMS a b").expectArray(0, 1).send("CF.COUNT k a").expect(2);
        client.send("CF.DEL k b").expect(1).send("CF.DEL k b").expect(0);
        client.send("CF.EXISTS k a").expect(1).send("CF.MEXISTS k a b").expectArray(1, 0);
        client.send("CF.INFO k")
                .expectMap(
                        "Size",
                        1080,
                        "Number of buckets",
                        512,
                        "Number of filters",
                        1,
                        "Number of items inserted",
                        2,
                        "Number of items deleted",
                        1,
                        "Bucket size",
                        2,
                        "Expansion rate",
                        1,
                        "Max iterations",
                        20);
        client.resp3()
                .send("CF.INSERT k ITEMS c")
                .expectArray(true)
                .send("CF.INSERTNX k ITEMS c")
                .expectArray(0);
    }

    /** The expected values are RedisBloom 8.12's. */
    @Test
    void displacementAndCompactionLeaveTheBucketsOfRedis() {
        client.run("CF.RESERVE k 6000 BUCKETSIZE 3 EXPANSION 2");
        assertThat(sum(client.call("CF.INSERT k ITEMS", createItems("item", 20_000))))
                .isEqualTo(20_000);
        assertThat(computeChecksum(dumpChunks(client, "CF", "k"))).isEqualTo(4_059_171_563L);
        loadChunks(client, "CF", "copy", dumpChunks(client, "CF", "k"));

        client.send(
                        "EVAL \"for i = 0, 14999 do redis.call('CF.DEL', KEYS[1], 'item' .. i) end\" 1 copy")
                .expectNull();
        client.send("CF.DEBUG copy")
                .expect(
                        "bktsize:3 buckets:2048 items:5000 deletes:262 filters:2 max_iterations:20 expansion:2");
        assertThat(computeChecksum(dumpChunks(client, "CF", "copy"))).isEqualTo(3_139_107_806L);
    }

    @Test
    void compactionFreesAnEmptiedSubFilter() {
        client.run("CF.RESERVE k 64 EXPANSION 1024");
        long initialBytes = client.call("MEMORY USAGE k").asLong();
        client.run("CF.INSERT k ITEMS b c d e f g h i j k l m n o p a a a a a", "CF.DEL k a");
        assertThat(client.call("MEMORY USAGE k").asLong()).isGreaterThan(65_536);

        client.send("CF.COMPACT k").expectOk().send("CF.COUNT k a").expect(4);
        client.send("MEMORY USAGE k").expect(initialBytes);
    }

    @Test
    void failedInsertionIsNoWrite() {
        client.run("CF.RESERVE k 4 EXPANSION 0 MAXITERATIONS 65535")
                .send("CF.INSERT k ITEMS a a a")
                .expectArray(1, 1, -1);
        client.run("WATCH k");
        server.connect().send("CF.ADD k a").expectError("Filter is full");
        client.run("MULTI", "CF.EXISTS k a").send("EXEC").expectArray(1);
    }

    @Test
    void growthIsLimitedForEachCommandAndByTheSetting() {
        client.run("CF.RESERVE k 2 BUCKETSIZE 1 MAXITERATIONS 1");
        Frame results = client.call("CF.INSERT k ITEMS", Collections.nCopies(2_060, "a").toArray());

        assertThat(results.texts()).startsWith("1").endsWith("-1");
        assertThat(client.call("CF.INFO k").field("Number of filters").asLong()).isEqualTo(1_025);
        client.send("CF.ADD k b").expectError("Maximum expansions reached");
        client.send("RESTORE copy 0", client.call("DUMP k").bytes()).expectOk();
    }
}
