package dev.aerie.modules.search.commands;

import static dev.aerie.redis.testkit.Client.list;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Frame;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Index definitions, and how an index follows the keyspace. */
class IndexLifecycleTest extends SearchTestBase {
    private static final String CREATE =
            "FT.CREATE idx PREFIX 1 doc: SCHEMA n NUMERIC tag TAG text TEXT";

    @Override
    protected String[] getSettings() {
        return new String[] {"enable-debug-command local"};
    }

    @Test
    void queriesSeeEarlierWritesOfTransactionsAndScripts() {
        client.run(
                CREATE,
                "MULTI",
                "HSET doc:1 tag a",
                "FT.SEARCH idx @tag:{a} NOCONTENT",
                "HDEL doc:1 tag",
                "FT.SEARCH idx @tag:{a}");
        client.send("EXEC").expectArray(1, list(1, "doc:1"), 1, list(0));
        client.send(
                        "EVAL",
                        "redis.call('HSET', 'doc:2', 'n', 5) return redis.call('FT.SEARCH', 'idx', '@n:[5 5]', 'NOCONTENT')",
                        0)
                .expectArray(1, "doc:2");
    }

    @Test
    void indexFollowsRenameCopyMoveAndOverwrite() {
        client.run(CREATE, "HSET doc:1 n 1", "HSET doc:2 n 2", "HSET doc:3 n 3", "HSET other n 4");
        client.run(
                "RENAME doc:1 gone",
                "RENAME other doc:4",
                "COPY doc:2 doc:5",
                "MOVE doc:2 1",
                "SET doc:3 text");
        assertMatches("@n:[0 9]", "doc:4 doc:5");
        client.run("SWAPDB 0 1");
        assertMatches("*", "doc:2");
        client.run("SELECT 1", "FLUSHDB")
                .send("FT.SEARCH idx *")
                .expectArray(1, "doc:2", list("n", "2"));
        client.run("FLUSHALL").send("FT._LIST").expectArray();
    }

    @Test
    void expiredKeysAndFieldsDoNotMatchBeforeTheyAreDeleted() {
        client.run(
                "DEBUG SET-ACTIVE-EXPIRE 0",
                CREATE,
                "HSET doc:1 n 1",
                "HSET doc:2 n 2 tag a",
                "HSET doc:3 n 3",
                "HSET doc:4 n 4");
        client.run(
                "PEXPIRE doc:1 100",
                "HPEXPIRE doc:2 100 FIELDS 1 n",
                "HPEXPIRE doc:3 100 FIELDS 1 n",
                "PEXPIRE doc:4 100",
                "PERSIST doc:4");
        clock.advanceMillis(99);
        assertMatches("@n:[0 9]", "doc:1 doc:2 doc:3 doc:4");
        clock.advanceMillis(2);
        assertMatches("@n:[0 9]", "doc:4");
        assertMatches("*", "doc:2 doc:4");
    }

    @Test
    void existingKeysAreIndexedInTheBackground() {
        addDocuments(5_000);
        client.run("HPEXPIRE doc:7 100000 FIELDS 1 n", CREATE);
        while (getInfo("indexing").text().equals("1")) {
            client.run("PING");
        }
        assertThat(getInfo("num_docs").text()).isEqualTo("5000");
        client.run("FT.CREATE skipped SKIPINITIALSCAN SCHEMA n NUMERIC")
                .send("FT.SEARCH skipped *")
                .expectArray(0);
        client.run("FT.CREATE waited SCHEMA tag TAG")
                .send("FT.SEARCH waited @tag:{t3} LIMIT 0 0")
                .expectArray(500);
        client.run("FT.ALTER waited SCHEMA ADD n NUMERIC")
                .send("FT.SEARCH waited @n:[0,99] LIMIT 0 0")
                .expectArray(100);
    }

    @Test
    void scanWaitsForMemoryAndQueriesDoNotAnswerInPart() {
        addDocuments(20_000);
        client.run("CONFIG SET maxmemory " + (getUsedBytes() + 1_000_000), CREATE);
        client.send("FT.SEARCH idx *").expectErrorStarting("SEARCH_OOM The index is incomplete");
        client.run("CONFIG SET maxmemory 0").send("FT.SEARCH idx * LIMIT 0 0").expectArray(20_000);
    }

    @Test
    void filterAndInvalidValuesKeepAKeyOut() {
        client.run(
                "FT.CREATE idx FILTER @n>1 SCHEMA n NUMERIC m NUMERIC",
                "HSET a n 1",
                "HSET b n 2",
                "HSET c n 3",
                "HSET c m x");
        assertMatches("*", "b");
        assertThat(getInfo("Index Errors").items().stream().map(Frame::text))
                .containsExactly(
                        "indexing failures",
                        "1",
                        "last indexing error",
                        "SEARCH_NUMERIC_VALUE_INVALID Invalid numeric value: 'x'",
                        "last indexing error key",
                        "c");
    }

    @Test
    void memoryCountsAndEvictionShrinksTheIndex() {
        addDocuments(10_000);
        long dataBytes = getUsedBytes();
        client.run(CREATE, "FT.SEARCH idx *");
        long indexBytes = getUsedBytes() - dataBytes;
        assertThat(indexBytes).isBetween(1_000_000L, 6_000_000L);
        client.run(
                "CONFIG SET maxmemory-policy allkeys-random maxmemory "
                        + (dataBytes + indexBytes * 3 / 4));
        while (getUsedBytes() > dataBytes + indexBytes * 3 / 4 + 100_000) {
            client.run("SET k v", "DEL k");
        }
        client.run("CONFIG SET maxmemory 0");
        int keyCount = Integer.parseInt(client.call("DBSIZE").text());
        assertThat(keyCount).isBetween(5_000, 9_500);
        client.send("FT.SEARCH idx common LIMIT 0 0").expectArray(keyCount);
        client.run("FT.DROPINDEX idx");
        assertThat(getUsedBytes()).isLessThan(dataBytes + 200_000);
    }

    @Test
    void aliasesNameAnIndex() {
        client.run(
                CREATE,
                "FT.CREATE second SCHEMA n NUMERIC",
                "HSET key n 1",
                "FT.ALIASADD alias idx",
                "FT._ALIASADDIFNX alias second");
        client.send("FT.ALIASADD alias second")
                .expectError("SEARCH_INDEX_EXISTS Alias already exists");
        client.send("FT.SEARCH alias *").expectArray(0);
        client.run("FT.ALIASUPDATE alias second")
                .send("FT.SEARCH alias * NOCONTENT")
                .expectArray(1, "key");
        client.send("FT.ALIASLIST second").expectArray("alias");
        client.run("FT.ALIASDEL alias", "FT._ALIASDELIFX alias")
                .send("FT.SEARCH alias *")
                .expectError("SEARCH_INDEX_NOT_FOUND Index not found: alias");
    }

    @Test
    void dropDeletesKeysOnlyWhenAsked() {
        client.run(
                CREATE,
                "HSET doc:1 n 1",
                "HSET other n 1",
                "FT.DROPINDEX idx",
                "FT._DROPINDEXIFX idx",
                CREATE,
                "FT.DROP idx KEEPDOCS",
                "FT._DROPIFX idx");
        client.send("DBSIZE").expect(2);
        client.run(CREATE, "FT.DROPINDEX idx DD").send("KEYS *").expectArray("other");
        client.send("FT.DROPINDEX idx").expectError("Unknown index name");
    }

    @Test
    void idleTemporaryIndexIsDroppedWithItsKeys() {
        client.run("FT.CREATE idx TEMPORARY 10 SCHEMA n NUMERIC", "HSET a n 1", "PING");
        clock.advanceMillis(9_000);
        assertMatches("*", "a");
        clock.advanceMillis(9_000);
        client.run("PING").send("FT._LIST").expectArray("idx");
        clock.advanceMillis(2_000);
        server.awaitInfo("search_number_of_indexes", 0);
        client.send("DBSIZE").expect(0);
    }

    @Test
    void fieldMayHaveTheNameOfAnOptionThatTakesAValue() {
        client.run(
                "FT.CREATE idx SCHEMA title TEXT SORTABLE weight NUMERIC body TEXT phonetic AS sound TAG SORTABLE separator TAG",
                "HSET a weight 5 phonetic x separator y");
        assertMatches("@weight:[5 5] @sound:{x} @separator:{y}", "a");
    }

    @Test
    void temporaryIndexOutlivesAPauseOfWrites() {
        client.run("FT.CREATE idx TEMPORARY 1 SCHEMA n NUMERIC", "CLIENT PAUSE 60000 WRITE");
        clock.advanceMillis(2_000);
        client.run("PING").send("FT._LIST").expectArray("idx");
        client.run("CLIENT UNPAUSE");
        clock.advanceMillis(1_000);
        server.awaitInfo("search_number_of_indexes", 0);
    }

    @Test
    void rejectedDefinitionChangesNothing() {
        client.run(
                CREATE,
                "FT._CREATEIFNX idx SCHEMA x TAG",
                "FT._ALTERIFNX idx SCHEMA ADD n TAG",
                "HSET doc:1 tag B,a");
        client.send(CREATE).expectError("SEARCH_INDEX_EXISTS Index already exists");
        client.send("FT.ALTER idx SCHEMA ADD x TAG n TAG")
                .expectError("SEARCH_QUERY_BAD Duplicate field in schema - n");
        client.send("FT.CREATE json ON JSON SCHEMA $[ TAG")
                .expectErrorStarting("SEARCH_PATH_BAD Invalid JSONPath");
        assertThat(getInfo("attributes").items()).hasSize(3);
        client.send("FT.TAGVALS idx tag").expectArray("a", "b");
        client.run("SELECT 1")
                .send("FT.CREATE other SCHEMA n NUMERIC")
                .expectError("Cannot create index on db != 0");
    }

    @Test
    void userNeedsPermissionForAllPrefixes() {
        client.run(
                CREATE,
                "FT.CREATE all SCHEMA n NUMERIC",
                "FT.ALIASADD alias all",
                "HSET doc:1 n 1");
        client.run("ACL SETUSER reader on nopass +@search +auth %R~doc:*", "AUTH reader any");
        assertMatches("*", "doc:1");
        client.send("FT._LIST").expectArray("idx");
        for (String command :
                List.of(
                        "FT.SEARCH alias *",
                        "FT.INFO all",
                        "FT.TAGVALS all n",
                        "FT.DROPINDEX all",
                        "FT.ALIASUPDATE alias idx",
                        "FT.DROPINDEX idx DD",
                        "FT.CREATE new SCHEMA n NUMERIC",
                        "FT.CREATE new PREFIX 1 doc: TEMPORARY 1 SCHEMA n NUMERIC")) {
            client.send(command)
                    .expectErrorStarting("NOPERM User does not have the required permissions");
        }
    }

    private long getUsedBytes() {
        return Long.parseLong(server.getInfoField("used_memory"));
    }
}
