package dev.aerie.redis.persistence;

import static dev.aerie.redis.testkit.ManualClock.START_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.ServerTest;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Idempotent IDs and NACKed entries in the append-only file. */
class StreamReplayFromFileTest extends ServerTest {
    @Override
    protected String[] getSettings() {
        return new String[] {
            "appendonly yes", "aof-use-rdb-preamble no", "enable-debug-command yes"
        };
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void stateSurvivesAReload(boolean isRewritten) {
        client.run("XGROUP CREATE s g 0 MKSTREAM", "XCFGSET s IDMP-MAXSIZE 2");
        for (String iid : List.of("a", "b", "c", "c")) {
            client.run("XADD s IDMP p " + iid + " * f v");
        }
        client.run(
                "XREADGROUP GROUP g c STREAMS s >", "XNACK s g FATAL IDS 1 " + START_MILLIS + "-1");
        Frame expected = client.call("XINFO STREAM s FULL");
        if (isRewritten) {
            client.run("BGREWRITEAOF");
            Polling.waitUntil(
                    "the rewrite ends",
                    () -> server.getInfoField("aof_rewrite_in_progress").equals("0"));
        }
        client.run("DEBUG LOADAOF");
        assertThat(client.call("XINFO STREAM s FULL")).isEqualTo(expected);
    }

    @Test
    void largeStreamIsRewrittenEntryByEntry() throws IOException {
        client.run("XGROUP CREATE s g 0 MKSTREAM", "XADD s IDMP p i * f v");
        for (int i = 0; i < 300; i++) {
            client.run("XADD s * f" + i / 100 + " " + "v".repeat(16_000) + " n " + i);
        }
        client.run(
                "XREADGROUP GROUP g c COUNT 5 STREAMS s >",
                "XNACK s g FATAL IDS 1 " + START_MILLIS + "-3",
                "XTRIM s MAXLEN 299",
                "XDEL s " + START_MILLIS + "-300");
        Frame expected = client.call("XINFO STREAM s FULL COUNT 0");

        client.run("BGREWRITEAOF");
        Polling.waitUntil(
                "the rewrite ends",
                () -> server.getInfoField("aof_rewrite_in_progress").equals("0"));
        client.run("DEBUG LOADAOF");
        assertThat(client.call("XINFO STREAM s FULL COUNT 0")).isEqualTo(expected);
        try (Stream<Path> files =
                Files.list(
                        Path.of(client.call("CONFIG GET dir").item(1).text(), "appendonlydir"))) {
            Path base =
                    files.filter(file -> file.toString().contains(".base."))
                            .findAny()
                            .orElseThrow();
            assertThat(
                            Files.readString(base, StandardCharsets.ISO_8859_1)
                                    .split("\r\nXADD\r\n", -1))
                    .hasSize(1 + 298);
        }
        client.run("BGSAVE");
        Polling.waitUntil(
                "the save ends", () -> server.getInfoField("rdb_bgsave_in_progress").equals("0"));
        client.run("DEBUG RELOAD NOSAVE");
        assertThat(client.call("XINFO STREAM s FULL COUNT 0")).isEqualTo(expected);
    }

    @Test
    void duplicateIsNotAppendedAfterItsIidHasExpired() {
        client.run("XADD s IDMP p i * f v", "XADD s IDMP p i * f v");
        clock.advanceMillis(100_000);
        client.run("DEBUG LOADAOF").send("XLEN s").expect(1);
    }
}
