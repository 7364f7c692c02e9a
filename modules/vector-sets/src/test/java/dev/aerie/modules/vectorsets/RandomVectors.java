package dev.aerie.modules.vectorsets;

import static java.util.stream.Collectors.joining;

import dev.aerie.redis.testkit.Client;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** Seeded vectors as command arguments. */
final class RandomVectors {
    private final RandomGenerator random = new SplittableRandom(1);
    private final int dimension;

    RandomVectors(int dimension) {
        this.dimension = dimension;
    }

    String createValues() {
        return random.ints(dimension, -999, 1000)
                .mapToObj(Integer::toString)
                .collect(joining(" ", "VALUES " + dimension + " ", ""));
    }

    /**
     * Adds the elements {@code e0} and so on to {@code key}, each with its index as the attribute
     * {@code n}.
     */
    void fill(Client client, String key, int size, String options) {
        for (int i = 0; i < size; i++) {
            client.send(
                    "VADD %s %s e%d EF 20 SETATTR '{\"n\":%d}' %s"
                            .formatted(key, createValues(), i, i, options));
        }
        for (int i = 0; i < size; i++) {
            client.expect(1);
        }
    }
}
