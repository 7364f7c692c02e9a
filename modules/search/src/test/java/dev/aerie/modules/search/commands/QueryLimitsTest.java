package dev.aerie.modules.search.commands;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Steps that cannot pause, and whose work is the product of a query's and a document's size. */
class QueryLimitsTest extends SearchTestBase {
    private static final String LONG_WORD = "a".repeat(100_000);

    @BeforeEach
    void createIndex() {
        client.run("FT.CREATE idx SCHEMA text TEXT shape GEOSHAPE FLAT");
    }

    @Test
    void backtrackingOfAPatternIsLimited() {
        client.send("HSET doc text", LONG_WORD).expect(1);
        assertMatches("*aaab*", null);
        client.send("FT.SEARCH idx", "*" + "a".repeat(1_000) + "b*")
                .expectErrorStarting("SEARCH_LIMIT_OVER A pattern is too complex");
    }

    @Test
    void spellingOfALongWordIsChecked() {
        client.send("HSET doc text", LONG_WORD).expect(1);
        assertThat(client.call("FT.SPELLCHECK idx", "b" + LONG_WORD).item(0).item(2).items())
                .hasSize(1);
        assertThat(client.call("FT.SPELLCHECK idx", "b" + LONG_WORD + "b").item(0).item(2).items())
                .isEmpty();
    }

    @Test
    void markupOfOneValueIsLimited() {
        client.send("HSET doc text", "ab ".repeat(40_000)).expect(1);
        client.send("FT.SEARCH idx ab HIGHLIGHT TAGS", "<".repeat(1_024), ">".repeat(1_024))
                .expectErrorStarting("SEARCH_LIMIT_OVER Tags and separators");
    }

    @Test
    void overlappingEdgesAreLimitedWithinAndBetweenShapes() {
        client.send("HSET doc shape", createZigzag("%d %d", 0)).expect(1);
        assertMatches("@shape:[INTERSECTS $p]", "doc", "PARAMS", 2, "p", createZigzag("%d %d", 0));
        String query = "FT.SEARCH idx '@shape:[WITHIN $p]' DIALECT 2 PARAMS 2 p";
        client.send(query, createZigzag("%2$d %1$d", 0)).expectErrorStarting("SEARCH_LIMIT_OVER");
        client.send(query, createZigzag("%d %d", 3_000))
                .expectErrorStarting("SEARCH_VALUE_BAD Error querying geoshape index: More than");
    }

    /** Returns a polygon with 3,000 long edges, whose tips are displaced by {@code slant}. */
    private static String createZigzag(String pointFormat, int slant) {
        return IntStream.rangeClosed(0, 3_000)
                .mapToObj(i -> pointFormat.formatted(i + i % 2 * slant, i % 2 * 3_000))
                .collect(joining(",", "POLYGON((", "," + pointFormat.formatted(0, -1) + "))"));
    }
}
