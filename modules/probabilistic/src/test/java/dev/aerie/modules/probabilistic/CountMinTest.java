package dev.aerie.modules.probabilistic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.ServerTest;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CountMinTest extends ServerTest {
    /** The expected values are RedisBloom 8.12's. */
    @Test
    void estimatesAreThoseOfRedis() {
        client.run("CMS.INITBYDIM k 1500 5");
        client.call(
                "CMS.INCRBY k",
                IntStream.range(0, 20_000)
                        .boxed()
                        .flatMap(index -> Stream.of("item" + index, "" + index % 7))
                        .toArray());

        client.send("CMS.QUERY k", Fixtures.createItems("item", 6))
                .expectArray(22, 27, 19, 18, 22, 16);
        client.send("CMS.INFO k")
                .expectMap("width", 1500, "depth", 5, "count", 59_997, "cell_size", 4);
    }

    @Test
    void probabilityThatIsAPowerOfTwoNeedsItsExponentOfRows() {
        for (int exponent = 1; exponent < 60; exponent++) {
            client.run("DEL k", "CMS.INITBYPROB k 0.001 " + Math.scalb(1.0, -exponent));
            client.send("CMS.INFO k")
                    .expectMap("width", 2000, "depth", exponent, "count", 0, "cell_size", 4);
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 255", "2, 65535", "4, 4294967295", "8, 9223372036854775807"})
    void counterNeitherOverflowsNorUnderflows(int cellSize, long maxCount) {
        client.run("CMS.INITBYDIM k 20000 3 CELL_SIZE " + cellSize)
                .send("CMS.INCRBY k a", maxCount)
                .expectArray(maxCount);
        client.send("CMS.INCRBY k a 1 b -1 a -5")
                .expectRaw(
                        "*3\r\n-CMS: INCRBY overflow\r\n-CMS: INCRBY underflow\r\n:"
                                + (maxCount - 5)
                                + "\r\n");
        client.send("CMS.MERGE k 2 k k").expectError("CMS: MERGE overflow");
        client.send("CMS.MERGE k 1 k WEIGHTS -1").expectError("CMS: MERGE overflow");
        client.send("CMS.MERGE k 1 k")
                .expectOk()
                .send("CMS.QUERY k a b")
                .expectArray(maxCount - 5, 0);
    }

    @Test
    void mergeStoresTheWeightedSum() {
        client.run(
                "CMS.INITBYDIM a 9000 3",
                "COPY a b",
                "COPY a c",
                "CMS.INCRBY a x 5 y 1",
                "CMS.INCRBY b x 2",
                "CMS.INCRBY c z 9");
        client.send("CMS.MERGE c 2 a b WEIGHTS 3 -2")
                .expectOk()
                .send("CMS.QUERY c x y z")
                .expectArray(11, 3, 0);
        assertThat(client.call("CMS.INFO c").field("count").asLong()).isEqualTo(14);
        client.run("CMS.INITBYDIM d 9000 2")
                .send("CMS.MERGE d 1 a")
                .expectError("CMS: width/depth is not equal");
    }
}
