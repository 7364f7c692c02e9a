package dev.aerie.modules.search.spelling;

import static dev.aerie.redis.testkit.Client.list;

import dev.aerie.redis.testkit.ServerTest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SpellingCommandsTest extends ServerTest {
    @BeforeEach
    void createIndex() {
        client.run(
                "FT.CREATE idx SCHEMA name TEXT prey TEXT",
                "HSET a name owl prey vole",
                "HSET b name mole prey vole",
                "FT.DICTADD extra Pole hole");
    }

    @Test
    void ranksCorrectionsByDocumentFrequency() {
        client.send("FT.SPELLCHECK idx", "owl sole")
                .expect(list(list("TERM", "sole", list(list("1", "vole"), list("0.5", "mole")))));
        client.send("FT.SPELLCHECK idx @name:sole")
                .expect(list(list("TERM", "sole", list(list("0.5", "mole")))));
        client.resp3()
                .send("FT.SPELLCHECK idx ouul DISTANCE 2")
                .expectMap("results", list("ouul", list(list("owl", 0.5))));
    }

    @Test
    void dictionariesAddAndExcludeTerms() {
        client.send("FT.SPELLCHECK idx pale TERMS INCLUDE extra")
                .expect(list(list("TERM", "pale", list(list("0", "Pole")))));
        client.send("FT.SPELLCHECK idx pole TERMS EXCLUDE extra").expectArray();
        client.send("FT.SPELLCHECK idx pole TERMS EXCLUDE none")
                .expectError("Dict does not exist: none");
        client.send("FT.SPELLCHECK idx pole FULLSCOREINFO")
                .expectErrorStarting("SEARCH_ARG_UNRECOGNIZED Unknown argument `FULLSCOREINFO`");
    }

    @Test
    void dictionaryIsASetThatAFlushDeletes() {
        client.send("FT.DICTADD extra hole role")
                .expect(1)
                .send("FT.DICTDEL extra role none")
                .expect(1);
        client.send("FT.DICTADD extra valid", "").expectErrorStarting("ERR the string must be");
        client.send("FT.DICTDUMP extra").expectArray("Pole", "hole");
        client.run("FLUSHALL").send("FT.DICTDUMP extra").expectArray();
    }

    @Test
    void synonymsApplyToExistingDocuments() {
        client.run("FT.SYNUPDATE idx g1 Hooter owl", "FT.SYNUPDATE idx g2 SKIPINITIALSCAN owl");
        client.send("FT.SYNDUMP idx").expectArray("hooter", list("g1"), "owl", list("g1", "g2"));
        client.send("FT.SEARCH idx hooter NOCONTENT").expectArray(1, "a");
    }
}
