package dev.aerie.redis.commands.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.ServerTest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No command leaves counters that Redis 8.12 rejects in an RDB file. */
class StreamCountersTest extends ServerTest {
    @BeforeEach
    void addEntries() {
        client.run("XADD s 1 f v", "XADD s 2 f v", "XADD s 3 f v");
    }

    @ParameterizedTest
    @CsvSource({
        "XGROUP CREATE s g 0 ENTRIESREAD 9, 3",
        "XGROUP CREATE s g 0; XGROUP SETID s g 1 ENTRIESREAD 9, 3",
        "XGROUP CREATE s g 1 ENTRIESREAD 3; XREADGROUP GROUP g c STREAMS s >, 3",
        "XGROUP CREATE s g 3 ENTRIESREAD 3; XTRIM s MAXLEN 1; XSETID s 3 ENTRIESADDED 2, 2",
        "XSETID s 3 ENTRIESADDED MAX; XGROUP CREATE s g 1 ENTRIESREAD MAX; XREADGROUP GROUP g c STREAMS s >, 9223372036854775807"
    })
    void entriesReadNeverExceedsEntriesAdded(String commands, long expected) {
        client.run(commands.replace(" MAX;", " " + Long.MAX_VALUE + ";").split("; ", -1));
        assertThat(client.call("XINFO GROUPS s").item(0).field("entries-read").asLong())
                .isEqualTo(expected);
    }

    @Test
    void entriesAddedDoesNotOverflow() {
        client.run("XSETID s 3 ENTRIESADDED " + Long.MAX_VALUE, "XADD s 4 f v");
        assertThat(client.call("XINFO STREAM s").field("entries-added").asLong())
                .isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void deliveryCountDoesNotOverflow() {
        client.run(
                "XGROUP CREATE s g 0",
                "XCLAIM s g c 0 1 FORCE RETRYCOUNT " + Long.MAX_VALUE,
                "XCLAIM s g c 0 1",
                "XREADGROUP GROUP g c STREAMS s 0");
        assertThat(client.call("XPENDING s g - + 1").item(0).item(3).asLong())
                .isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void approximateTrimmingWithDelrefRemovesPartOfANode() {
        client.run("XGROUP CREATE s g 0", "XREADGROUP GROUP g c STREAMS s >");
        client.send("XTRIM s MAXLEN ~ 1").expect(0);
        client.send("XTRIM s MAXLEN ~ 1 DELREF").expect(2);
        assertThat(client.call("XPENDING s g").item(0).asLong()).isEqualTo(1);
    }
}
