package dev.aerie.modules.probabilistic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.ServerTest;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TopKTest extends ServerTest {
    @Test
    void moreFrequentItemExpelsTheLeastFrequent() {
        client.run("TOPK.RESERVE k 2 1000 3 0.9")
                .send("TOPK.ADD k a b a")
                .expectArray(null, null, null);
        client.send("TOPK.INCRBY k c 5")
                .expectArray("b")
                .send("TOPK.QUERY k a b")
                .expectArray(1, 0);
        client.send("TOPK.LIST k")
                .expectArray("c", "a")
                .send("TOPK.COUNT k a b d")
                .expectArray(2, 1, 0);
        client.resp3()
                .send("TOPK.INFO k")
                .expectMap("k", 2, "width", 1000, "depth", 3, "decay", 0.9);
    }

    @Test
    void emptyItemWithoutACountSurvivesDumpAndRestore() {
        client.run("TOPK.RESERVE k 2 10 3 0.9", "TOPK.INCRBY k \"\" 0");
        client.send("RESTORE copy 0", client.call("DUMP k").bytes().toArray()).expectOk();
        client.send("TOPK.QUERY k \"\"").expectArray(1);
        client.send("TOPK.QUERY copy \"\"").expectArray(1);
    }

    /** With a decay of 1 nothing is random. The expected values are RedisBloom 8.12's. */
    @Test
    void tiesAreBrokenAsInRedis() {
        client.run("TOPK.RESERVE k 5 50 3 1");
        client.call(
                "TOPK.INCRBY k",
                IntStream.range(0, 2_000)
                        .boxed()
                        .flatMap(index -> Stream.of("item" + index * index % 101, "" + index % 9))
                        .toArray());
        client.send("TOPK.LIST k WITHCOUNT")
                .expectArray(
                        "item14", 170, "item24", 170, "item47", 170, "item65", 170, "item36", 163);
    }

    @Test
    void heapOfSeveralPagesFindsEveryItem() {
        client.run("TOPK.RESERVE k 20000 100000 3 0.9");
        client.call("TOPK.ADD k", Fixtures.createItems("item", 3_000));
        client.send("RESTORE copy 0", client.call("DUMP k").bytes()).expectOk();

        assertThat(
                        Fixtures.sum(
                                client.call(
                                        "TOPK.QUERY copy", Fixtures.createItems("item", 4_000))))
                .isEqualTo(3_000);
        assertThat(client.call("TOPK.LIST copy")).isEqualTo(client.call("TOPK.LIST k"));
    }

    @Test
    void itemsKeepTheirZeroBytes() {
        var item = new byte[] {'a', 0, 'b'};
        client.run("TOPK.RESERVE k 3 100 3 0.9").call("TOPK.INCRBY k", item, 2, "", 1);
        client.send("RESTORE copy 0", client.call("DUMP k").bytes()).expectOk();
        client.send("TOPK.LIST copy").expectArray(item, "");
    }

    @Test
    void invalidIncrementOrItemRejectsAllPairs() {
        client.run("TOPK.RESERVE k 2");
        assertThat(client.call("TOPK.INCRBY k a 1 b 100001").items())
                .singleElement()
                .matches(Frame::isError);
        client.send("TOPK.ADD k a", new byte[(16 << 20) + 1])
                .expectError("TopK: an item must have at most 16777216 bytes");
        client.send("TOPK.LIST k").expectArray();
    }

    @Test
    void seededCommandsAreOnlyForReplay() {
        client.run("TOPK.RESERVE k 2")
                .send("TOPK._ADD_SEEDED k 1 a")
                .expectErrorStarting("ERR unknown command");
        client.send("EVAL \"return redis.call('TOPK._ADD_SEEDED', 'k', 1, 'a')\" 0")
                .expectErrorStarting("ERR");
    }
}
