package dev.aerie.modules.search.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Frame;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HybridTest extends AggregateTestBase {
    @BeforeEach
    void createIndex() {
        client.run(
                "FT.CREATE idx SCORE_FIELD rank SCHEMA text TEXT kind TAG v VECTOR FLAT 6 TYPE FLOAT32 DIM 1 DISTANCE_METRIC L2");
        client.call("HSET a text owl rank 0.25 kind x v", encodeVector(0));
        client.call("HSET b text swift kind y v", encodeVector(1));
        client.call("HSET c text owl rank 0.5 kind y v", encodeVector(2));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    COMBINE RRF 2 CONSTANT 0 | __key=a __score=1.5; __key=c __score=1.33333333333; __key=b __score=0.5
                    COMBINE RRF 4 CONSTANT 1 WINDOW 1 | __key=a __score=0.5; __key=c __score=0.5
                    COMBINE LINEAR 6 ALPHA 4 BETA 1 YIELD_SCORE_AS s LIMIT 0 2 | s=2.2 __key=c; s=2 __key=a
                    KNN 2 K 1 FILTER @kind:{y} YIELD_SCORE_AS near LOAD 1 @text | near=0.5 text=swift; text=owl; text=owl
                    RANGE 2 RADIUS 1 FILTER 1 @kind:{y} YIELD_SCORE_AS near LOAD 1 @__key FILTER exists(@near) | near=0.5 __key=b
                    GROUPBY 1 @kind REDUCE COUNT 0 AS n SORTBY 1 @n | kind=x n=1; kind=y n=2
                    LOAD 1 @__key NOSORT | __key=c; __key=a; __key=b
                    """)
    void fusesResults(String options, String expected) {
        Frame reply =
                client.call(
                        "FT.HYBRID idx SEARCH owl SCORER DOCSCORE VSIM @v $v "
                                + options
                                + " PARAMS 2 v",
                        encodeVector(0));
        assertThat(reply.isError()).as(reply::text).isFalse();
        assertThat(reply.field("results").items())
                .map(AggregateTestBase::formatRow)
                .containsExactly(expected.split("; ", -1));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    SEARCH owl VSIM @text $v | SEARCH_SYNTAX Expected a VECTOR field
                    SEARCH owl VSIM @v $other | SEARCH_PARAM_NOT_FOUND
                    SEARCH owl SLOP 1 | SEARCH_ARG_UNRECOGNIZED Unknown argument `SLOP` in SEARCH
                    SEARCH owl VSIM @v $v KNN 2 EF_RUNTIME 1 | SEARCH_PARSE_ARGS Missing required argument K
                    SEARCH owl VSIM @v $v COMBINE LINEAR 2 ALPHA 1 | SEARCH_SYNTAX Missing value for BETA
                    SEARCH owl VSIM @v $v DIALECT 2 | SEARCH_PARSE_ARGS DIALECT is not supported
                    SEARCH owl VSIM @v $v EXPLAINSCORE | SEARCH_PARSE_ARGS EXPLAINSCORE: Unknown argument
                    SEARCH owl VSIM @v $v NOSORT SORTBY 1 @kind | SEARCH_PARSE_ARGS NOSORT is not allowed
                    """)
    void rejectsRequest(String request, String expectedStart) {
        client.send("FT.HYBRID idx " + request + " PARAMS 2 v", encodeVector(0))
                .expectErrorStarting(expectedStart);
    }

    @Test
    void tagDoesNotAddToTheTextScore() {
        Frame reply =
                client.call(
                        "FT.HYBRID idx SEARCH @kind:{x} YIELD_SCORE_AS s VSIM @v $v LOAD 1 @kind LIMIT 0 1 PARAMS 2 v",
                        encodeVector(0));
        assertThat(formatRow(reply.field("results").item(0))).isEqualTo("s=0 kind=x");
    }

    @Test
    void rejectsVectorClauseInTextQuery() {
        client.send(
                        "FT.HYBRID idx SEARCH",
                        "*=>[KNN 1 @v $v]",
                        "VSIM",
                        "@v",
                        "$v",
                        "PARAMS",
                        2,
                        "v",
                        encodeVector(0))
                .expectErrorStarting("SEARCH_VECTOR_NOT_ALLOWED");
    }

    @Test
    void aggregationReturnsNeighborsByDistance() {
        assertThat(
                        formatRows(
                                client.call(
                                        "FT.AGGREGATE idx",
                                        "*=>[KNN 2 @v $v AS d]",
                                        "PARAMS",
                                        2,
                                        "v",
                                        encodeVector(3),
                                        "DIALECT",
                                        2)))
                .containsExactly("d=1", "d=4");
    }

    @Test
    void profileFollowsTheResults() {
        Frame reply =
                client.resp3()
                        .call(
                                "FT.PROFILE idx HYBRID QUERY SEARCH owl VSIM @v $v PARAMS 2 v",
                                encodeVector(0));
        assertThat(reply.field("total_results").asLong()).isEqualTo(3);
        assertThat(
                        reply.field("Profile")
                                .field("Shards")
                                .item(0)
                                .field("Result processors profile")
                                .items())
                .map(stage -> stage.field("Type").text())
                .contains("Hybrid Merger");
    }

    private static byte[] encodeVector(float element) {
        return ByteBuffer.allocate(Float.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putFloat(element)
                .array();
    }
}
