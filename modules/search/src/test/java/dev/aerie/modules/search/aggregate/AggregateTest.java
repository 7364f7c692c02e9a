package dev.aerie.modules.search.aggregate;

import static dev.aerie.redis.testkit.Client.list;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Frame;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AggregateTest extends AggregateTestBase {
    @BeforeEach
    void createIndex() {
        client.run(
                "FT.CREATE idx PREFIX 1 bird: SCHEMA name TEXT SORTABLE family TAG wingspan NUMERIC SORTABLE",
                "HSET bird:1 name Eagle family raptor wingspan 212.0 habitats moor,cliff",
                "HSET bird:2 name Owl family raptor wingspan 89 habitats farm",
                "HSET bird:3 name Swift family swift wingspan 45 habitats town,cliff",
                "HSET bird:4 name Dodo");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
                    owl LOAD 5 @__key name @habitats AS home | __key=bird:2 name=Owl home=farm
                    dodo LOAD * | name=Dodo
                    owl LOAD * APPLY upper(@habitats) AS home | habitats=farm home=FARM name=Owl family=raptor wingspan=89
                    eagle APPLY @wingspan/100 | wingspan=212 @wingspan/100=2.12
                    eagle APPLY @name AS sortable LOAD 1 @name | name=Eagle sortable=eagle
                    * FILTER exists(@wingspan)&&@wingspan<90 | wingspan=89; wingspan=45
                    * SORTBY 2 @wingspan DESC | wingspan=212; wingspan=89; wingspan=45;
                    * SORTBY 3 @family @name DESC MAX 2 | family=raptor name=owl; family=raptor name=eagle
                    * LIMIT 1 1 SORTBY 1 @name | name=eagle
                    * GROUPBY 1 @family REDUCE COUNT 0 | family=raptor __generated_aliascount=2; family=swift __generated_aliascount=1; family=null __generated_aliascount=1
                    -dodo LOAD 1 habitats APPLY split(@habitats) AS h GROUPBY 1 @h REDUCE TOLIST 1 name AS n FILTER @h=='cliff' | h=cliff n=[eagle, swift]
                    * GROUPBY 1 @family REDUCE COUNT 0 AS n GROUPBY 1 @n REDUCE COUNT 0 AS families | n=2 families=1; n=1 families=2
                    swift APPLY matched_terms() AS terms | terms=[swift]
                    swift ADDSCORES SCORER BM25STD.NORM | __score=1
                    """)
    void runsSteps(String request, String expected) {
        assertThat(String.join("; ", aggregate(request)).strip()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    SUM 1 @wingspan | 346
                    SUM 1 @name | nan
                    AVG 1 @wingspan | 115.333333333
                    MIN 1 @wingspan | 45
                    MAX 1 @wingspan | 212
                    STDDEV 1 @wingspan | 86.5582655402
                    QUANTILE 2 @wingspan 0.5 | 89
                    COUNT_DISTINCT 1 @family | 2
                    COUNT_DISTINCTISH 1 @family | 2
                    TOLIST 1 @family | [raptor, swift]
                    FIRST_VALUE 1 @name | eagle
                    FIRST_VALUE 4 @name BY @wingspan ASC | swift
                    RANDOM_SAMPLE 2 @wingspan 5 | [212, 89, 45]
                    COLLECT 9 FIELDS 1 @name SORTBY 1 @wingspan LIMIT 1 2 | [[name, owl], [name, eagle]]
                    COLLECT 4 FIELDS 1 @family DISTINCT | [[family, raptor], [family, swift], []]
                    """)
    void reducesGroup(String reducer, String expected) {
        assertThat(aggregate("* GROUPBY 0 REDUCE " + reducer + " AS r"))
                .containsExactly("r=" + expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    APPLY @family | SEARCH_PROP_NOT_FOUND Property not loaded nor in pipeline: `family`
                    APPLY @wingspan+1 | SEARCH_VALUE_NOT_FOUND
                    GROUPBY 1 family | SEARCH_PARSE_ARGS Bad arguments for GROUPBY: Unknown property `family`
                    GROUPBY 2 @name @name | SEARCH_FIELD_DUP
                    GROUPBY 0 REDUCE HLL 1 @name | SEARCH_REDUCER_NOT_FOUND No such reducer: HLL
                    GROUPBY 0 REDUCE SUM 2 @wingspan x | SEARCH_ARG_UNRECOGNIZED Unknown argument `x`
                    GROUPBY 0 LOAD 1 name | SEARCH_QUERY_BAD LOAD cannot be applied after
                    SORTBY 1 @habitats | SEARCH_PROP_NOT_FOUND Property `habitats` not loaded nor in schema
                    SORTBY 1 @name SORTBY 1 @name | SEARCH_PARSE_ARGS Multiple SORTBY
                    WITHSCORES | SEARCH_ARG_UNRECOGNIZED Unknown argument `WITHSCORES`
                    FORMAT EXPAND | SEARCH_VALUE_BAD
                    """)
    void rejectsRequest(String steps, String expectedStart) {
        client.send("FT.AGGREGATE idx * " + steps).expectErrorStarting(expectedStart);
    }

    @Test
    void totalCountsTheRowsThatWereRead() {
        client.send("FT.AGGREGATE idx * LIMIT 0 0").expectArray(4);
        client.send("FT.AGGREGATE idx * LIMIT 0 1").expectArray(1, list());
        client.send("FT.AGGREGATE idx * WITHCOUNT LIMIT 0 1").expectArray(4, list());
        client.send("FT.AGGREGATE idx * FILTER @name!='owl' SORTBY 1 @name MAX 1")
                .expectArray(3, list("name", "dodo"));
    }

    @Test
    void resp3ExpandsJsonValues() {
        client.run("FT.CREATE json ON JSON SCHEMA $.eggs[*] AS eggs NUMERIC")
                .send("JSON.SET nest $", "{\"eggs\":[2,1.5]}")
                .expectOk();
        client.send("FT.AGGREGATE json * LOAD 1 @eggs APPLY @eggs*2 AS twice DIALECT 3")
                .expectArray(1, list("eggs", "[2,1.5]", "twice", "4"));
        client.resp3()
                .send("FT.AGGREGATE json * LOAD 1 @eggs FORMAT EXPAND")
                .expectMap(
                        "attributes",
                        list(),
                        "format",
                        "EXPAND",
                        "results",
                        list(
                                list(
                                        "extra_attributes",
                                        list("eggs", list(2, 1.5)),
                                        "values",
                                        list())),
                        "total_results",
                        1,
                        "warning",
                        list());
    }

    @Test
    void seesEarlierWritesOfTheTransaction() {
        client.run(
                "MULTI",
                "DEL bird:1",
                "FT.AGGREGATE idx * GROUPBY 0 REDUCE MAX 1 @wingspan AS max");
        client.send("EXEC").expectArray(1, list(1, list("max", "89")));
    }

    @Test
    void profileCountsTheRowsOfEachStage() {
        Frame reply = client.call("FT.PROFILE idx AGGREGATE QUERY owl|eagle GROUPBY 1 @family");
        assertThat(formatRows(reply.item(0))).containsExactly("family=raptor");
        Frame profile = reply.item(1).field("Shards").item(0);
        assertThat(profile.field("Iterators profile").field("Type").text()).isEqualTo("UNION");
        assertThat(profile.field("Result processors profile").items())
                .map(stage ->
                        stage.field("Type").text() + " " + stage.field("Results processed").text())
                .containsExactly("Index 2", "Loader 2", "Grouper 1");
        assertThat(client.call("FT.PROFILE idx SEARCH LIMITED QUERY owl NOCONTENT").item(0).texts())
                .containsExactly("1", "bird:2");
    }

    @Test
    void agreesWithStreamsOnRandomDocuments() {
        client.run("FLUSHALL", "FT.CREATE idx SCHEMA kind TAG size NUMERIC");
        var random = new Random(7);
        var documents = new HashMap<Integer, List<Integer>>();
        for (int i = 1; i <= 1_500; i++) {
            int id = random.nextInt(300);
            if (random.nextInt(4) == 0) {
                documents.remove(id);
                client.call("DEL", id);
            } else {
                documents.put(id, List.of(random.nextInt(9), random.nextInt(100)));
                client.call(
                        "HSET",
                        id,
                        "kind",
                        documents.get(id).getFirst(),
                        "size",
                        documents.get(id).getLast());
            }
            if (i % 50 == 0) {
                int minSize = random.nextInt(100);
                var sizesByKind = new TreeMap<Integer, List<Integer>>();
                documents.values().stream()
                        .filter(fields -> fields.getLast() >= minSize)
                        .sorted(Comparator.comparing(List::getLast))
                        .forEach(fields ->
                                sizesByKind
                                        .computeIfAbsent(fields.getFirst(), _ -> new ArrayList<>())
                                        .add(fields.getLast()));
                var expected = new ArrayList<String>();
                sizesByKind.forEach((kind, sizes) ->
                        expected.add(
                                "kind=%d sum=%d distinct=%d q3=%d"
                                        .formatted(
                                                kind,
                                                sizes.stream().mapToInt(size -> size).sum(),
                                                Set.copyOf(sizes).size(),
                                                sizes.get(Math.ceilDiv(sizes.size() * 3, 4) - 1))));
                assertThat(
                                aggregate(
                                        "@size>="
                                                + minSize
                                                + " DIALECT 2 GROUPBY 1 @kind REDUCE SUM 1 @size AS sum"
                                                + " REDUCE COUNT_DISTINCT 1 @size AS distinct REDUCE QUANTILE 2 @size 0.75 AS q3 SORTBY 1 @kind"))
                        .isEqualTo(expected);
            }
        }
    }
}
