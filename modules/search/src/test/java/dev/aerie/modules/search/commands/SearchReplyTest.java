package dev.aerie.modules.search.commands;

import static dev.aerie.redis.testkit.Client.list;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SearchReplyTest extends SearchTestBase {
    @BeforeEach
    void createIndex() {
        client.run(
                "FT.CREATE idx PREFIX 1 h: SCORE_FIELD rank PAYLOAD_FIELD data SCHEMA title TEXT WEIGHT 2 SORTABLE body TEXT price AS n NUMERIC",
                "HSET h:1 title Cat body 'a dog runs far' price 10 data ab",
                "HSET h:2 title ant body 'cat dog dog' price 9 rank 0.5",
                "HSET h:3 body bird");
    }

    @Test
    void replyHasContentInBothProtocols() {
        client.send("FT.SEARCH idx bird").expectArray(1, "h:3", list("body", "bird"));
        client.send("FT.SEARCH idx @n:[10,10] WITHPAYLOADS RETURN 5 n nope title AS t")
                .expectArray(1, "h:1", "ab", list("n", "10", "t", "Cat"));
        client.send("FT.SEARCH idx * LIMIT 0 0").expectArray(3);
        client.resp3()
                .send("FT.SEARCH idx bird WITHSCORES SCORER DOCSCORE")
                .expectMap(
                        "attributes",
                        list(),
                        "format",
                        "STRING",
                        "results",
                        list(
                                list(
                                        "id",
                                        "h:3",
                                        "score",
                                        1.0,
                                        "extra_attributes",
                                        list("body", "bird"),
                                        "values",
                                        list())),
                        "total_results",
                        1,
                        "warning",
                        list());
    }

    @Test
    void sortingPutsMissingValuesLast() {
        assertThat(search("*", "SORTBY", "n")).containsExactly("h:2", "h:1", "h:3");
        assertThat(search("*", "SORTBY", "n", "DESC")).containsExactly("h:1", "h:2", "h:3");
        assertThat(search("*", "SORTBY", "title")).containsExactly("h:2", "h:1", "h:3");
        assertThat(search("*", "SORTBY", "body")).containsExactly("h:1", "h:3", "h:2");
        client.send("FT.SEARCH idx * SORTBY n WITHSORTKEYS LIMIT 1 1 RETURN 0")
                .expectArray(3, "h:1", "#10");
        client.send("FT.SEARCH idx * SORTBY nope")
                .expectError("SEARCH_PROP_NOT_FOUND Property `nope` not loaded nor in schema");
    }

    /** The weighted lengths are 5, 5 and 1, and h:1 has "cat" in its title, which counts twice. */
    @Test
    void scoresFollowTheirFormulas() {
        double idf = Math.log(1 + 1.5 / 2.5);
        double bm25 = idf * 2 * 2.2 / (2 + 1.2 * (0.25 + 0.75 * 5 / (11 / 3.0)));
        assertThat(getTopScore("cat", "BM25STD")).isCloseTo(bm25, within(1e-6));
        assertThat(getTopScore("cat=>{$weight:3}", "BM25STD")).isCloseTo(3 * bm25, within(1e-6));
        assertThat(getTopScore("cat", "BM25STD.TANH")).isCloseTo(Math.tanh(bm25 / 4), within(1e-6));
        assertThat(getTopScore("cat", "BM25STD.NORM")).isEqualTo(1);
        assertThat(getTopScore("cat", "TFIDF")).isEqualTo(1);
        assertThat(getTopScore("cat", "TFIDF.DOCNORM")).isEqualTo(0.4);
        assertThat(getTopScore("dog far", "TFIDF")).isEqualTo((1 + 2) / 2.0 / 2);
        assertThat(getTopScore("cat|dog", "DISMAX")).isEqualTo(2);
        client.send("FT.SEARCH idx far SCORER HAMMING PAYLOAD ac WITHSCORES NOCONTENT")
                .expectArray(1, "h:1", "0.5");
    }

    @Test
    void highlightingMarksStemsInTheQueriedFields() {
        client.send("FT.SEARCH idx 'running @title:cat' HIGHLIGHT RETURN 2 title body DIALECT 2")
                .expectArray(
                        1, "h:1", list("title", "<b>Cat</b>", "body", "a dog <b>runs</b> far"));
    }

    @Test
    void jsonValuesDependOnTheDialect() {
        client.run(
                "FT.CREATE json ON JSON SCHEMA $.tags[*] AS tag TAG $.n AS n NUMERIC $.ok AS ok TAG $.text AS text TEXT");
        String document =
                "{\"tags\":[\"x,y\",\"z\"],\"n\":[1,5.5],\"ok\":true,\"text\":[\"one\",null,\"two\"]}";
        client.send("JSON.SET j $", document).expectOk();
        client.send("FT.SEARCH json", "@tag:{x\\,y} @n:[5 6] @ok:{true} two")
                .expectArray(1, "j", list("$", document));
        client.send("FT.SEARCH json", "\"one two\"").expectArray(0);
        client.send("FT.SEARCH json @n:[0,9] RETURN 2 tag $.n[1]")
                .expectArray(1, "j", list("tag", "x,y", "$.n[1]", "5.5"));
        client.send("FT.SEARCH json * RETURN 1 tag DIALECT 3")
                .expectArray(1, "j", list("tag", "[\"x,y\",\"z\"]"));
        client.run("JSON.NUMINCRBY j $.n[1] 10")
                .send("FT.SEARCH json @n:[15,16] NOCONTENT")
                .expectArray(1, "j");
        client.run("JSON.SET j $.n '\"text\"'").send("FT.SEARCH json *").expectArray(0);
    }

    @Test
    void unimplementedOptionsAreRejectedByName() {
        client.send("FT.SEARCH idx cat EXPANDER SBSTEM")
                .expectError("SEARCH_OPTION_BAD EXPANDER SBSTEM is not supported");
        client.send("FT.SEARCH idx cat LANGUAGE chinese")
                .expectError("SEARCH_OPTION_BAD LANGUAGE chinese is not supported");
        client.send("FT.SEARCH idx cat NOPE")
                .expectError(
                        "SEARCH_ARG_UNRECOGNIZED Unknown argument `NOPE` at position 1 for <main>");
        client.send("FT.CREATE v SCHEMA v VECTOR SVS-VAMANA 0")
                .expectErrorStarting("SEARCH_OPTION_BAD The vector algorithm SVS-VAMANA");
        client.send("FT.CREATE v SCHEMA v VECTOR HNSW 2 COMPRESSION SQ8")
                .expectErrorStarting("SEARCH_OPTION_BAD The HNSW parameter COMPRESSION");
    }

    private double getTopScore(String query, String scorer) {
        return Double.parseDouble(
                client.call("FT.SEARCH idx", query, "VERBATIM", "WITHSCORES", "SCORER", scorer)
                        .items()
                        .get(2)
                        .text());
    }
}
