package dev.aerie.redis.api.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlobTest {
    private static boolean matches(String pattern, String text) {
        return Glob.matches(Bytes.of(pattern), Bytes.of(text));
    }

    @ParameterizedTest
    @CsvSource({
        "h?llo, hello, true",
        "h?llo, hllo, false",
        "h*llo, hllo, true",
        "*a*b, xaxbxb, true",
        "*a*b, xaxbx, false",
        "[a-c]x, bx, true",
        "[c-a]x, bx, true",
        "[^a-c]x, bx, false",
        "[^a-c]x, dx, true",
        "[\\]], ], true",
        "[]a, a, false",
        "[ab, b, true",
        "\\*, *, true",
        "\\*, a, false",
        "a\\, a\\, true",
        "A, a, false",
        "'', '', true",
        "*, '', false"
    })
    void followsRedisSyntax(String pattern, String text, boolean expected) {
        assertThat(matches(pattern, text)).isEqualTo(expected);
    }

    @Test
    void canIgnoreCase() {
        assertThat(Glob.matchesIgnoringCase(Bytes.of("MAX[l-n]*"), Bytes.of("maxMemory"))).isTrue();
    }

    @Test
    void agreesWithRegularExpressions() {
        var random = new SplittableRandom(1);
        for (int i = 0; i < 5_000; i++) {
            String pattern = word(random, "ab*?");
            String text = word(random, "ab");
            assertThat(matches(pattern, text))
                    .as("%s on %s", pattern, text)
                    .isEqualTo(text.matches(pattern.replace('?', '.').replace("*", ".*")));
        }
    }

    @Test
    void manyStarsDoNotTakeExponentialTime() {
        assertThat(matches("a*".repeat(500) + "b", "a".repeat(2_000))).isFalse();
    }

    private static String word(RandomGenerator random, String alphabet) {
        var word = new StringBuilder();
        random.ints(random.nextInt(1, 8), 0, alphabet.length())
                .forEach(i -> word.append(alphabet.charAt(i)));
        return word.toString();
    }
}
