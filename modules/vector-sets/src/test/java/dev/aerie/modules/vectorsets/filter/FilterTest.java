package dev.aerie.modules.vectorsets.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FilterTest {
    private static final Bytes ATTRIBUTES =
            Bytes.of(
                    """
                    { "skipped": {"year": 1, "s": "]},"}, "year": 1984, "rating": 7.5, "genre": "sci-fi", "code": "12",
                      "tags": ["a", 2, [3]], "seen": true, "lent": false, "note": null, "empty": "",
                      "title": "caf\\u00e9 \\"\\ud83d\\ude00\\"\\n", "a-b_1": -1e2, "broken": 1-, "after": 1\
                    """);

    private static boolean matches(String expression) {
        return Filter.compile(Bytes.of(expression)).matches(ATTRIBUTES);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                ".year == 1984",
                ".year>=1984&&.year<=1984",
                ".year != 1 and .rating > 7 and .rating < 8",
                "0 || 1",
                "1 or 1 and 0",
                "1 + 2 * 3 == 7",
                "(1 + 2) * 3 == 9",
                "2 ** 3 ** 2 == 512",
                "8 - 2 - 1 == 5",
                "7 / 2 == 3.5",
                "-7 % 4 == -3",
                "3 -1 == 2",
                "1e-2 == 0.01",
                "not 0",
                "!!2",
                "not 1 + 1",
                ".genre == 'sci-fi'",
                ".code == 12",
                ".code != '12.0'",
                ".genre in [1, \"sci-fi\",]",
                "'a' in .tags and 2 in .tags",
                "'ci-f' in .genre",
                "'' in .genre",
                "'aab' in 'aaab'",
                ".seen and not .lent",
                ".note == null",
                ".note != 0",
                "!.empty",
                ".tags",
                ".title == 'café \\\"😀\"\\n'",
                ".a-b_1 == -100",
                ".after"
            })
    void isTrue(String expression) {
        assertThat(matches(expression)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                ".year == 1",
                "1 or .missing",
                "not .missing",
                ".skipped or 1",
                ".broken or 1",
                "3 in .tags",
                "1 in []",
                "1 in 1",
                "'fix' in .genre",
                "0 / 0 == 0 / 0",
                "null",
                "(1 or 1) and 0",
                ".s"
            })
    void isFalse(String expression) {
        assertThat(matches(expression)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "[1]",
                "{",
                "{\"a\"",
                "{\"a\":",
                "{\"a\":\"\\",
                "{\"a\":truer}",
                "{\"a\":[1,]}",
                "{\"b\":1},\"a\":1",
                "{a:1}"
            })
    void invalidAttributesMatchNothing(String attributes) {
        assertThat(Filter.compile(Bytes.of(".a or 1")).matches(Bytes.of(attributes))).isFalse();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '`',
            value = {
                "``;``",
                "1 +;1 +",
                "(1;(1",
                "1);1)",
                "1 2;1 2",
                "1 @ 2;@ 2",
                ".a = 1;` 1`",
                "'a;'a",
                "1 in [.a];.a]",
                "1.2.3+1;+1",
                "1 not 1;1 not 1"
            })
    void aSyntaxErrorQuotesTheRest(String expression, String rest) {
        assertThatThrownBy(() -> matches(expression))
                .hasMessage("ERR syntax error in FILTER expression near: " + rest);
    }

    @Test
    void limitsNestingAndLengthButNotChains() {
        assertThat(matches("(".repeat(Filter.MAX_DEPTH) + "1" + ")".repeat(Filter.MAX_DEPTH)))
                .isTrue();
        assertThat(matches("0 or ".repeat(100_000) + "1")).isTrue();
        for (String prefix : List.of("(", "!", "1**")) {
            assertThatThrownBy(() -> matches(prefix.repeat(100_000) + "1"))
                    .hasMessageContaining("nested more than 256");
        }
        assertThatThrownBy(() -> matches(" ".repeat(Filter.MAX_BYTES) + "1"))
                .hasMessageContaining("longer than 1048576");
        assertThat(
                        AttributeReader.findField(
                                Bytes.of("{\"a\":" + "[".repeat(100_000)), Bytes.of("a")))
                .isNull();
    }
}
