package dev.aerie.modules.search.execution;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class TermPatternTest {
    private final SplittableRandom random = new SplittableRandom(1);

    @Test
    void fuzzyWordMatchesByLevenshteinDistance() {
        for (int i = 0; i < 1_000; i++) {
            String word = createWord();
            int maxDistance = random.nextInt(1, 5);
            var pattern = new TermPattern(Bytes.of(word), maxDistance);
            for (int j = 0; j < 5; j++) {
                String term = createWord();
                assertThat(pattern.matches(Bytes.of(term), new WorkBudget(0)))
                        .as("%s and %s within %d", word, term, maxDistance)
                        .isEqualTo(isWithin(word, term, maxDistance));
            }
        }
    }

    private String createWord() {
        return random.ints(random.nextInt(10), 0, 3)
                .mapToObj(i -> "abé".substring(i, i + 1))
                .collect(joining());
    }

    private static boolean isWithin(String first, String second, int distance) {
        if (distance < 0 || first.isEmpty() || second.isEmpty()) {
            return first.length() + second.length() <= distance;
        }
        return isWithin(
                        first.substring(1),
                        second.substring(1),
                        distance - (first.charAt(0) == second.charAt(0) ? 0 : 1))
                || isWithin(first.substring(1), second, distance - 1)
                || isWithin(first, second.substring(1), distance - 1);
    }
}
