package dev.aerie.modules.search.suggest;

import dev.aerie.redis.testkit.ServerTest;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SuggestionCommandsTest extends ServerTest {
    @TempDir private static Path directory;

    @Override
    protected String[] getSettings() {
        return new String[] {"enable-debug-command yes", "dir " + directory};
    }

    @BeforeEach
    void addSuggestions() {
        client.run(
                "FT.SUGADD birds Heron 20 PAYLOAD grey",
                "FT.SUGADD birds hen 1",
                "FT.SUGADD birds wren 4");
    }

    @Test
    void ranksByScoreLengthAndDistance() {
        client.send("FT.SUGGET birds HE WITHSCORES WITHPAYLOADS MAX 1")
                .expectArray("Heron", "10", "grey");
        client.send("FT.SUGGET birds hen FUZZY").expectArray("hen", "Heron");
        client.send("FT.SUGGET birds he TRIM").expectArray("Heron");
        client.send("FT.SUGGET missing he").expectArray();
    }

    @Test
    void incrementKeepsThePayload() {
        client.send("FT.SUGADD birds Heron 2 INCR").expect(3);
        client.send("FT.SUGGET birds he WITHSCORES WITHPAYLOADS MAX 1")
                .expectArray("Heron", "11", "grey");
    }

    @Test
    void deletingTheLastStringDeletesTheKey() {
        client.send("FT.SUGDEL birds heron")
                .expect(0)
                .run("FT.SUGDEL birds Heron", "FT.SUGDEL birds hen");
        client.send("FT.SUGLEN birds")
                .expect(1)
                .send("FT.SUGDEL birds wren")
                .expect(1)
                .send("EXISTS birds")
                .expect(0);
    }

    @Test
    void copyIsIndependentAndSurvivesReload() {
        client.run("COPY birds copy", "FT.SUGDEL birds Heron", "DEBUG RELOAD");
        client.send("TYPE copy").expect("trietype0").send("FT.SUGLEN birds").expect(2);
        client.send("FT.SUGGET copy her WITHPAYLOADS").expectArray("Heron", "grey");
    }

    @Test
    void invalidArgumentChangesNothing() {
        client.send("FT.SUGADD new a x").expectError("ERR invalid score");
        client.send("FT.SUGADD new a 1 NX").expectError("Unknown argument `NX`");
        client.send("FT.SUGADD new " + "a".repeat(256) + " 1")
                .expectErrorStarting("ERR the string must be UTF-8");
        client.send("FT.SUGGET birds a OPTIMIZE")
                .expectError("SEARCH_PARSE_ARGS Unrecognized argument: OPTIMIZE");
        client.send("EXISTS new")
                .expect(0)
                .run("SET new 1")
                .send("FT.SUGLEN new")
                .expectWrongType();
    }
}
