package dev.aerie.modules.search.persistence;

import static dev.aerie.redis.testkit.Client.list;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.TestServer;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Definitions, aliases, synonyms and dictionaries through each way of moving a dataset. */
class PersistentCatalogTest {
    private static final List<String> INFO_FIELDS =
            List.of("index_options", "index_definition", "attributes", "stopwords_list");

    private final ManualClock clock = new ManualClock();
    @TempDir private Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"appendonly no", "aof-use-rdb-preamble yes", "aof-use-rdb-preamble no"})
    void surviveRestart(String persistence) {
        String[] settings = {"dir " + directory, "appendonly yes", persistence};
        List<String> expected;
        try (var server = TestServer.start(clock, settings)) {
            Client client = server.connect();
            expected = createIndexes(client);
            client.run(persistence.equals("appendonly no") ? "SAVE" : "BGREWRITEAOF");
            server.awaitInfo("aof_rewrite_in_progress", 0);
        }
        try (var server = TestServer.start(clock, settings)) {
            checkIndexes(server.connect(), expected);
        }
    }

    @Test
    void reachAReplicaByFullSyncAndByItsStream() {
        try (var primary = TestServer.start(clock, "repl-diskless-sync-delay 0");
                var replica = TestServer.start(clock)) {
            Client client = primary.connect();
            List<String> expected = createIndexes(client);
            Client reader =
                    replica.connect()
                            .run(
                                    "FT.CREATE stale SCHEMA t TEXT",
                                    "FT.DICTADD stale word",
                                    "REPLICAOF 127.0.0.1 " + primary.port());
            replica.awaitInfo("master_link_status", "up");
            checkIndexes(reader, expected);
            reader.send("FT._LIST")
                    .expectUnordered("hashes", "json")
                    .send("FT.DICTDUMP stale")
                    .expectArray();

            client.run(
                            "FT.DICTDEL words wren",
                            "FT.SYNUPDATE json g2 lark",
                            "FT.SUGADD names lark 1")
                    .send("WAIT 1 0")
                    .expect(1);
            reader.send("FT.DICTDUMP words")
                    .expectArray("tit")
                    .send("FT.SYNDUMP json")
                    .expectArray("lark", list("g2"))
                    .send("FT.SUGLEN names")
                    .expect(1);
        }
    }

    /** Returns the description of the indexes. */
    private static List<String> createIndexes(Client client) {
        client.run(
                "FT.CREATE hashes PREFIX 2 a: b: FILTER @n>0 LANGUAGE german LANGUAGE_FIELD l SCORE 0.5 SCORE_FIELD s PAYLOAD_FIELD p NOHL NOFREQS"
                        + " TEMPORARY 600 STOPWORDS 1 der SCHEMA t AS text TEXT WEIGHT 2 NOSTEM PHONETIC dm:en SORTABLE UNF WITHSUFFIXTRIE"
                        + " k TAG SEPARATOR ; CASESENSITIVE INDEXEMPTY INDEXMISSING n NUMERIC SORTABLE g GEO NOINDEX shape GEOSHAPE FLAT"
                        + " v VECTOR HNSW 14 TYPE FLOAT16 DIM 3 DISTANCE_METRIC IP M 5 EF_CONSTRUCTION 7 EF_RUNTIME 9 EPSILON 0.5",
                "FT.ALTER hashes SCHEMA ADD sortable TAG",
                "FT.ALTER hashes SCHEMA ADD noindex TEXT WEIGHT inf weight NUMERIC",
                "FT.CREATE json ON JSON NOOFFSETS STOPWORDS 0 SCHEMA $.k AS k TAG $.v[*] AS v VECTOR FLAT 6 TYPE UINT8 DIM 2 DISTANCE_METRIC COSINE",
                "FT.ALIASADD current hashes",
                "FT.SYNUPDATE hashes g1 owl skipinitialscan eule",
                "FT.DICTADD words wren tit",
                "HSET a:1 t eule n 1",
                "HSET a:2 t eule n 0");
        client.send("JSON.SET j $", "{\"k\":\"x\"}").expectOk();
        return describeIndexes(client);
    }

    private static void checkIndexes(Client client, List<String> expected) {
        assertThat(describeIndexes(client)).isEqualTo(expected);
        client.send("FT.SEARCH current owl NOCONTENT").expectArray(1, "a:1");
        client.send("FT.SEARCH json @k:{x} NOCONTENT").expectArray(1, "j");
        client.send("FT.SYNDUMP hashes")
                .expectArray("owl", list("g1"), "skipinitialscan", list("g1"), "eule", list("g1"));
        client.send("FT.DICTDUMP words").expectArray("tit", "wren");
    }

    private static List<String> describeIndexes(Client client) {
        return Stream.of("hashes", "json")
                .map(name -> client.call("FT.INFO", name))
                .flatMap(info -> INFO_FIELDS.stream().map(field -> info.field(field).toString()))
                .toList();
    }
}
