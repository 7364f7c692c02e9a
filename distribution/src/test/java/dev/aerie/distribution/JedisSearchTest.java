package dev.aerie.distribution;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.ServerTest;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.json.Path2;
import redis.clients.jedis.search.Combiners;
import redis.clients.jedis.search.Document;
import redis.clients.jedis.search.FTCreateParams;
import redis.clients.jedis.search.FTProfileParams;
import redis.clients.jedis.search.FTSearchParams;
import redis.clients.jedis.search.FTSpellCheckParams;
import redis.clients.jedis.search.IndexDataType;
import redis.clients.jedis.search.aggr.AggregationBuilder;
import redis.clients.jedis.search.aggr.AggregationResult;
import redis.clients.jedis.search.aggr.Reducers;
import redis.clients.jedis.search.hybrid.FTHybridParams;
import redis.clients.jedis.search.hybrid.FTHybridSearchParams;
import redis.clients.jedis.search.hybrid.FTHybridVectorParams;
import redis.clients.jedis.search.schemafields.GeoShapeField;
import redis.clients.jedis.search.schemafields.NumericField;
import redis.clients.jedis.search.schemafields.TagField;
import redis.clients.jedis.search.schemafields.TextField;
import redis.clients.jedis.search.schemafields.VectorField;

/** The query engine through Jedis's own API, under both protocols. */
@ParameterizedClass
@EnumSource(
        value = RedisProtocol.class,
        names = {"RESP2", "RESP3"})
class JedisSearchTest extends ServerTest {
    @Parameter RedisProtocol protocol;
    @AutoClose private RedisClient jedis;

    @BeforeEach
    void createIndex() {
        jedis =
                RedisClient.builder()
                        .hostAndPort("127.0.0.1", server.port())
                        .clientConfig(DefaultJedisClientConfig.builder().protocol(protocol).build())
                        .build();
        jedis.ftCreate(
                "birds",
                FTCreateParams.createParams().on(IndexDataType.JSON).prefix("bird:"),
                TextField.of("$.notes").as("notes"),
                TagField.of("$.family").as("family"),
                NumericField.of("$.wingspan").as("wingspan").sortable(),
                GeoShapeField.of("$.nest", GeoShapeField.CoordinateSystem.FLAT).as("nest"),
                new VectorField(
                                "$.embedding",
                                VectorField.VectorAlgorithm.FLAT,
                                Map.of("TYPE", "FLOAT32", "DIM", 2, "DISTANCE_METRIC", "L2"))
                        .as("embedding"));
        addBird("eagle", "eagles hunt hares", "raptor", 212);
        addBird("owl", "owls hunt voles", "raptor", 89);
        addBird("swift", "swifts sleep aloft", "swift", 45);
    }

    @Test
    void searchesTextShapesAndVectors() {
        Document owl =
                jedis.ftSearch(
                                "birds",
                                "hunting @wingspan:[0 100]",
                                FTSearchParams.searchParams().returnFields("notes"))
                        .getDocuments()
                        .getFirst();
        assertThat(owl.getString("notes")).isEqualTo("owls hunt voles");
        assertThat(
                        findKeys(
                                "@nest:[WITHIN $area]",
                                FTSearchParams.searchParams()
                                        .addParam("area", "POLYGON((0 0, 50 0, 50 5, 0 5, 0 0))")))
                .containsExactly("bird:swift");
        assertThat(
                        findKeys(
                                "*=>[KNN 2 @embedding $v AS distance]",
                                FTSearchParams.searchParams()
                                        .addParam("v", encodeVector(200))
                                        .sortBy(
                                                "distance",
                                                redis.clients.jedis.args.SortingOrder.ASC)))
                .containsExactly("bird:eagle", "bird:owl");
        assertThat(
                        jedis.ftProfileSearch(
                                        "birds",
                                        FTProfileParams.profileParams(),
                                        "hunt",
                                        FTSearchParams.searchParams())
                                .getKey()
                                .getTotalResults())
                .isEqualTo(2);
    }

    @Test
    void aggregatesWithCursor() {
        var aggregation =
                new AggregationBuilder()
                        .groupBy("@family", Reducers.sum("@wingspan").as("total"))
                        .sortByDesc("@total");
        assertThat(
                        jedis.ftProfileAggregate(
                                        "birds", FTProfileParams.profileParams(), aggregation)
                                .getKey()
                                .getRows())
                .hasSize(2);

        AggregationResult first = jedis.ftAggregate("birds", aggregation.cursor(1));
        assertThat(first.getResults()).containsExactly(Map.of("family", "raptor", "total", "301"));
        assertThat(jedis.ftCursorRead("birds", first.getCursorId(), 1).getRow(0).getLong("total"))
                .isEqualTo(45);
        assertThat(jedis.ftCursorDel("birds", first.getCursorId())).isEqualTo("OK");
    }

    @Test
    void fusesTextAndVectorResults() {
        List<Document> documents =
                jedis.ftHybrid(
                                "birds",
                                FTHybridParams.builder()
                                        .search(
                                                FTHybridSearchParams.builder()
                                                        .query("voles")
                                                        .build())
                                        .vectorSearch(
                                                FTHybridVectorParams.builder()
                                                        .field("@embedding")
                                                        .vector("$v")
                                                        .method(FTHybridVectorParams.Knn.of(2))
                                                        .filter("@family:{raptor}")
                                                        .build())
                                        .combine(Combiners.rrf().constant(0))
                                        .param("v", encodeVector(200))
                                        .build())
                        .getDocuments();
        assertThat(documents).extracting(Document::getId).containsExactly("bird:owl", "bird:eagle");
        assertThat(documents).extracting(Document::getScore).containsExactly(1.5, 1.0);
    }

    @Test
    void administersIndexesAndDictionaries() {
        jedis.ftAliasAdd("current", "birds");
        assertThat(jedis.ftInfo("current")).containsEntry("index_name", "birds");
        assertThat(jedis.ftTagVals("birds", "family")).containsOnly("raptor", "swift");
        jedis.ftSynUpdate("birds", "rest", "sleep", "doze");
        assertThat(jedis.ftSynDump("birds")).containsEntry("doze", List.of("rest"));
        jedis.ftDictAdd("extra", "moles");
        assertThat(
                        jedis.ftSpellCheck(
                                "birds",
                                "poles",
                                FTSpellCheckParams.spellCheckParams().includeTerm("extra")))
                .isEqualTo(Map.of("poles", Map.of("voles", 1.0 / 3, "moles", 0.0)));
        jedis.ftSugAdd("names", "Barn Owl", 1);
        assertThat(jedis.ftSugGet("names", "born", true, 5)).containsExactly("Barn Owl");
        jedis.ftDropIndexDD("birds");
        assertThat(jedis.ftList()).isEmpty();
    }

    private void addBird(String name, String notes, String family, int wingspan) {
        jedis.jsonSetWithEscape(
                "bird:" + name,
                Path2.ROOT_PATH,
                Map.of(
                        "notes",
                        notes,
                        "family",
                        family,
                        "wingspan",
                        wingspan,
                        "nest",
                        "POINT(" + wingspan + " 1)",
                        "embedding",
                        List.of(wingspan, 0)));
    }

    private List<String> findKeys(String query, FTSearchParams parameters) {
        return jedis.ftSearch("birds", query, parameters).getDocuments().stream()
                .map(Document::getId)
                .toList();
    }

    private static byte[] encodeVector(float wingspan) {
        return ByteBuffer.allocate(2 * Float.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putFloat(wingspan)
                .array();
    }
}
