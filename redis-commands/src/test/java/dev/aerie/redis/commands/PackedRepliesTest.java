package dev.aerie.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.ServerTest;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replies that take the elements of listpacks in batches. */
class PackedRepliesTest extends ServerTest {
    private final SplittableRandom random = new SplittableRandom(1);

    @Override
    protected String[] getSettings() {
        return new String[] {"hash-max-listpack-value 9999", "set-max-listpack-value 9999"};
    }

    /**
     * Returns distinct elements: integers of every width, and texts of up to {@code maxLength}
     * letters.
     */
    private List<String> createElements(int count, int maxLength) {
        return IntStream.range(0, count)
                .mapToObj(_ ->
                        random.nextInt(4) == 0
                                ? Long.toString(random.nextLong() >> random.nextInt(Long.SIZE))
                                : random.ints(random.nextInt(1, maxLength), 'a', 'z')
                                        .collect(
                                                StringBuilder::new,
                                                StringBuilder::appendCodePoint,
                                                StringBuilder::append)
                                        .toString())
                .distinct()
                .toList();
    }

    @ParameterizedTest
    @ValueSource(ints = {20, 70, 300, 5_000})
    void listRangesSpanBatchesAndNodes(int maxLength) {
        List<String> elements = createElements(1_000, maxLength);
        elements.forEach(element -> client.call("RPUSH list " + element));
        assertThat(client.call("LRANGE list 0 -1").texts()).isEqualTo(elements);
        for (int i = 0; i < 30; i++) {
            int from = random.nextInt(elements.size() - 200);
            int to = from + random.nextInt(200);
            assertThat(client.call("LRANGE list " + from + " " + to).texts())
                    .isEqualTo(elements.subList(from, to + 1));
        }
        assertThat(client.call("RPOP list 300").texts())
                .isEqualTo(elements.reversed().subList(0, 300));
    }

    @ParameterizedTest
    @ValueSource(ints = {20, 70, 300})
    void hashesAndSetsAreSentInOrder(int maxLength) {
        List<String> elements = createElements(200, maxLength).subList(0, 120);
        client.run(
                "HSET hash " + String.join(" ", elements),
                "SADD set text " + String.join(" ", elements));
        assertThat(client.call("HGETALL hash").texts()).isEqualTo(elements);
        assertThat(client.call("SMEMBERS set").texts().subList(1, 121)).isEqualTo(elements);
    }

    @Test
    void emptyElementIsSent() {
        client.run("RPUSH list a \"\" b").send("LRANGE list 0 -1").expectArray("a", "", "b");
    }
}
