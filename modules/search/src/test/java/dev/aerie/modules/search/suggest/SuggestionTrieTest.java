package dev.aerie.modules.search.suggest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Test;

class SuggestionTrieTest {
    @Test
    void agreesWithExhaustiveSearchUnderRandomChanges() {
        var random = new Random(1);
        var trie = new SuggestionTrie();
        var model = new TreeMap<String, Suggestion>();
        for (int i = 0; i < 3_000; i++) {
            SuggestionTrie snapshot = trie.copy();
            List<Suggestion> before = List.copyOf(model.values());
            String text = createText(random, 1 + random.nextInt(5));
            if (random.nextInt(5) < 2) {
                assertThat(trie.remove(text)).isEqualTo(model.remove(text) != null);
            } else {
                var suggestion = new Suggestion(text, random.nextInt(-2, 6), Bytes.EMPTY);
                assertThat(trie.put(suggestion)).isEqualTo(model.put(text, suggestion) == null);
            }
            if (i % 10 == 0) {
                assertThat(StreamSupport.stream(snapshot.spliterator(), false).toList())
                        .isEqualTo(before);
                String prefix = createText(random, random.nextInt(4));
                int maxDistance = random.nextInt(2);
                assertThat(trie.complete(prefix, maxDistance, 7))
                        .as(prefix)
                        .isEqualTo(rankAll(model.values(), prefix, maxDistance));
            }
        }
        model.keySet().forEach(trie::remove);
        assertThat(trie.getMemoryUsage()).isZero();
    }

    private static List<Suggestion> rankAll(
            Collection<Suggestion> suggestions, String prefix, int maxDistance) {
        var ranked = new ArrayList<Suggestion>();
        for (Suggestion suggestion : suggestions) {
            String text = suggestion.text().toLowerCase(Locale.ROOT);
            int distance =
                    IntStream.rangeClosed(0, text.length())
                            .map(end ->
                                    computeDistance(
                                            prefix.toLowerCase(Locale.ROOT),
                                            text.substring(0, end)))
                            .min()
                            .orElseThrow();
            float score = text.equalsIgnoreCase(prefix) ? Integer.MAX_VALUE : suggestion.score();
            if (distance <= maxDistance) {
                double penalized =
                        (float) (score * Math.exp(-2 * distance))
                                / Math.sqrt(1.0 + Math.abs(text.length() - prefix.length()));
                ranked.add(new Suggestion(suggestion.text(), (float) penalized, Bytes.EMPTY));
            }
        }
        return ranked.stream()
                .sorted(Comparator.comparingDouble(Suggestion::score).reversed())
                .limit(7)
                .toList();
    }

    private static int computeDistance(String first, String second) {
        if (first.isEmpty() || second.isEmpty()) {
            return first.length() + second.length();
        }
        int substitution = computeDistance(first.substring(1), second.substring(1));
        return first.charAt(0) == second.charAt(0)
                ? substitution
                : 1
                        + Math.min(
                                substitution,
                                Math.min(
                                        computeDistance(first.substring(1), second),
                                        computeDistance(first, second.substring(1))));
    }

    private static String createText(Random random, int length) {
        return random.ints(length, 0, 4)
                .mapToObj(index -> "abAé".substring(index, index + 1))
                .collect(Collectors.joining());
    }
}
