package dev.aerie.modules.search.commands;

import static dev.aerie.redis.testkit.Client.list;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.aerie.redis.testkit.Frame;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class VectorQueryTest extends SearchTestBase {
    @ParameterizedTest
    @ValueSource(strings = {"FLAT", "HNSW"})
    void nearestAndRangeQueriesApplyFilters(String algorithm) {
        client.run(
                "FT.CREATE idx SCHEMA n NUMERIC v VECTOR "
                        + algorithm
                        + " 6 TYPE FLOAT32 DIM 2 DISTANCE_METRIC L2");
        for (int i = 0; i < 600; i++) {
            client.send("HSET " + i + " n " + i % 100 + " v", encodeFloats(i, 0)).expect(2);
        }
        Object[] parameters = {"PARAMS", 2, "q", encodeFloats(10.25, 0)};
        assertMatches("*=>[KNN 3 @v $q]", "9 10 11", parameters);
        assertMatches("@n:[50 50]=>[KNN 2 @v $q]", "50 150", parameters);
        assertMatches("-@n:[10 10]=>[KNN 2 @v $q HYBRID_POLICY BATCHES]", "9 11", parameters);
        assertMatches("(@n:[10 10])=>[KNN 1000 @v $q]", "10 110 210 310 410 510", parameters);
        assertMatches("@v:[VECTOR_RANGE 2 $q]", "9 10 11", parameters);
        assertMatches("@v:[VECTOR_RANGE 2 $q] @n:[11 20]", "11", parameters);
        client.run("DEL 10");
        client.send("HSET 599 v", encodeFloats(10.25, 0.5)).expect(0);
        client.send(
                        "FT.SEARCH idx '*=>[KNN 2 @v $q AS d]' SORTBY d RETURN 1 d DIALECT 2",
                        parameters)
                .expectArray(2, "599", list("d", "0.25"), "11", list("d", "0.5625"));
    }

    @ParameterizedTest
    @CsvSource({
        "L2, FLOAT16, 10",
        "IP, FLOAT64, -2",
        "COSINE, FLOAT32, 0.4",
        "L2, INT8, 10",
        "IP, BFLOAT16, -2"
    })
    void jsonDocumentHasItsNearestVectorsDistance(String metric, String type, double expected) {
        client.run(
                "FT.CREATE idx ON JSON SCHEMA $.v[*] AS v VECTOR HNSW 6 DIM 2 TYPE "
                        + type
                        + " DISTANCE_METRIC "
                        + metric,
                "JSON.SET a $ '{\"v\":[[-9,0],[3,4]]}'");
        byte[] query =
                switch (type) {
                    case "FLOAT16" -> new byte[] {0, 0x3c, 0, 0};
                    case "BFLOAT16" -> new byte[] {(byte) 0x80, 0x3f, 0, 0};
                    case "FLOAT64" ->
                            ByteBuffer.allocate(16)
                                    .order(ByteOrder.LITTLE_ENDIAN)
                                    .putDouble(1)
                                    .array();
                    case "INT8" -> new byte[] {1, 0};
                    default -> encodeFloats(1, 0);
                };
        Frame reply =
                client.call(
                        "FT.SEARCH idx '*=>[KNN 5 @v $q]' RETURN 1 __v_score DIALECT 2 PARAMS 2 q",
                        query);
        assertThat(reply.items().getFirst().text()).isEqualTo("1");
        assertThat(Double.parseDouble(reply.items().get(2).items().get(1).text()))
                .isCloseTo(metric.equals("L2") ? 2 * expected : expected, within(1e-6));
    }

    @Test
    void invalidVectorsAreRejected() {
        client.run(
                "FT.CREATE idx SCHEMA v VECTOR FLAT 6 TYPE FLOAT32 DIM 2 DISTANCE_METRIC L2",
                "HSET a v abc");
        assertThat(getInfo("hash_indexing_failures").text()).isEqualTo("1");
        client.send("FT.SEARCH idx '*=>[KNN 1 @v $q]' DIALECT 2 PARAMS 2 q abc")
                .expectErrorStarting(
                        "SEARCH_QUERY_BAD Error parsing vector similarity query: query vector blob size (3)");
        client.send("FT.SEARCH idx '*=>[KNN 1 @v $q EF_RUNTIME 5]' DIALECT 2 PARAMS 2 q abcdefgh")
                .expectErrorStarting("SEARCH_OPTION_INVALID");
    }
}
