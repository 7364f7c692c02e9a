package dev.aerie.modules.search.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Frame;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CursorTest extends AggregateTestBase {
    @BeforeEach
    void createIndex() {
        client.run("FT.CREATE idx PREFIX 1 doc: SCHEMA n NUMERIC");
        addNumberedDocuments(5);
    }

    @Test
    void readsEachRemainingDocumentOnceWhileKeysChange() {
        long cursor = openCursor("");
        client.run("DEL doc:3", "HSET doc:9 n 9", "HSET doc:0 n 10");
        Frame page = client.call("FT.CURSOR READ idx", cursor, "COUNT", 10);
        assertThat(formatRows(page.item(0))).containsExactly("n=2", "n=4");
        assertThat(page.item(1).asLong()).isZero();
        client.send("FT.CURSOR READ idx", cursor).expectError("Cursor not found, id: " + cursor);
    }

    @Test
    void idleCursorExpires() {
        long cursor = openCursor("MAXIDLE 100");
        clock.advanceMillis(99);
        assertThat(client.call("FT.CURSOR READ idx", cursor).item(1).asLong()).isEqualTo(cursor);
        clock.advanceMillis(101);
        client.run("PING").send("FT.CURSOR DEL idx", cursor).expectError("Cursor does not exist");
    }

    @Test
    void limitsTheCursorsOfAnIndex() {
        client.run("CONFIG SET search-index-cursor-limit 1");
        long cursor = openCursor("");
        client.send("FT.AGGREGATE idx * WITHCURSOR")
                .expectErrorStarting("SEARCH_LIMIT_OVER INDEX_CURSOR_LIMIT of 1");
        assertThat(client.call("FT.INFO idx").field("cursor_stats").field("index_total").asLong())
                .isEqualTo(1);
        client.send("FT.CURSOR DEL idx", cursor).expectOk();
        openCursor("");
        client.run("FT.DROPINDEX idx").send("FT.CURSOR GC idx").expect(1);
    }

    @Test
    void cursorNeedsItsUserAndCurrentPermissions() {
        long otherCursor = openCursor("");
        client.run("ACL SETUSER reader on nopass +@all ~doc:*", "AUTH reader x");
        client.send("FT.CURSOR READ idx", otherCursor).expectErrorStarting("Cursor not found");
        long cursor = openCursor("");
        client.run("ACL SETUSER reader resetkeys ~doc:1");
        client.send("FT.CURSOR READ idx", cursor).expectErrorStarting("NOPERM");
        client.send("FT.AGGREGATE idx *").expectErrorStarting("NOPERM");
    }

    @Test
    void helpListsTheSubcommands() {
        assertThat(client.call("FT.CURSOR HELP").texts()).anyMatch(line -> line.startsWith("READ"));
    }

    private long openCursor(String options) {
        Frame page =
                client.call(("FT.AGGREGATE idx * LOAD 1 @n WITHCURSOR COUNT 2 " + options).strip());
        assertThat(formatRows(page.item(0))).containsExactly("n=0", "n=1");
        return page.item(1).asLong();
    }
}
