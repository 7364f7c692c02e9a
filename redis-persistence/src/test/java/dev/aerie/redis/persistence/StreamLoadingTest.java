package dev.aerie.redis.persistence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams as other servers and Aerie's first release save them, and what Aerie saves for them. */
class StreamLoadingTest extends ServerTest {
    @TempDir Path directory;

    @Override
    protected String[] getSettings() {
        return new String[] {"rdbcompression no"};
    }

    @Test
    void trimmingTheLastLiveEntryOfANodeSavesNoNode() {
        client.run("XADD k 1-0 f v", "XADD k 2-0 f v", "XDEL k 2-0", "XTRIM k MINID 2-0");
        assertSavedAs(new RdbBytes().addHex("15 00").addLengths(0, 2, 0, 0, 0, 2, 0, 2, 0));
    }

    @Test
    void aNodeWithoutLiveEntriesIsOmitted() throws IOException {
        loadFile(
                new RdbBytes()
                        .addHex("15 01")
                        .addNodeId(1)
                        .addListpack(false, 0, 2, 1, "f", 0, 3, 0, 0, "v", 4, 3, 1, 0, "v", 4)
                        .addLengths(0, 2, 0, 0, 0, 2, 0, 2, 0));
        assertSavedAs(new RdbBytes().addHex("15 00").addLengths(0, 2, 0, 0, 0, 2, 0, 2, 0));
    }

    /** The node 5-0 was emptied, XSETID lowered the last id, and then 2-0 was added. */
    @Test
    void anEntryBelowTheIdOfItsNodeGetsANewNode() throws IOException {
        loadFile(
                new RdbBytes()
                        .addHex("15 01")
                        .addNodeId(5)
                        .addHex("29 29000000 0f00 0101 0101 0101 816602 0001")
                        .addHex("0301 0001 0001 817602 0401  0201 dffd02 0001 817702 0401 ff")
                        .addLengths(1, 2, 0, 2, 0, 1, 0, 3, 0));
        assertSavedAs(
                new RdbBytes()
                        .addHex("15 01")
                        .addNodeId(2)
                        .addListpack(false, 1, 0, 1, "f", 0, 2, 0, 0, "w", 4)
                        .addLengths(1, 2, 0, 2, 0, 1, 0, 3, 0));
    }

    @Test
    void reencodingANodeKeepsElementsOfEveryEncoding() {
        var texts =
                List.of(
                        "127",
                        "128",
                        "-1",
                        "4095",
                        "-4096",
                        "4096",
                        "-32768",
                        "32768",
                        "8388608",
                        "-2147483648",
                        "2147483648",
                        "-9223372036854775808",
                        "007",
                        "",
                        "x".repeat(64),
                        "x".repeat(4095),
                        "x".repeat(4096));
        for (String text : texts) {
            // Integers as text and long headers on short texts are valid, but not canonical.
            var stream =
                    new RdbBytes()
                            .addHex("15 01")
                            .addNodeId(1)
                            .addListpack(false, 1, 0, 1, "0", 0, 2, 0, 0, text, 4)
                            .addLengths(1, 1, 0, 1, 0, 0, 0, 1, 0);
            client.run("DEL k expected").send("RESTORE k 0", stream.toPayload(11)).expectOk();
            client.send("XADD expected 1-0 0", text).expect("1-0");
            assertThat(client.call("DUMP k")).isEqualTo(client.call("DUMP expected"));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "3, 9, 3, 3",
        "0, 1, 1, 1",
        "-9223372036854775808, 5, 9223372036854775807, 5",
        "3, -9223372036854775808, 3, -1"
    })
    void countersThatRedisRejectsAreClamped(
            long added, long read, long expectedAdded, long expectedRead) throws IOException {
        loadFile(createStream("15", added, read).addHex("00 00"));
        Frame info = client.call("XINFO STREAM k FULL");
        assertThat(info.field("entries-added").asLong()).isEqualTo(expectedAdded);
        Frame entriesRead = info.field("groups").item(0).field("entries-read");
        assertThat(entriesRead.isNull() ? -1 : entriesRead.asLong()).isEqualTo(expectedRead);
    }

    @ParameterizedTest
    @CsvSource({"1a, ''", "1b, 00"})
    void ordinaryStreamsOfRedis86AndLaterLoad(String typeHex, String nackedHex) {
        var stream =
                createStream(typeHex, 1, 1)
                        .addHex("00 00" + nackedHex)
                        .addLengths(100, 100, 0, 0, 0);
        client.send("RESTORE k 0", stream.toPayload(81)).expectError("ERR Bad data format");
        client.send("RESTORE k 0", stream.toPayload(14)).expectOk();
        assertSavedAs(createStream("15", 1, 1).addHex("00 00"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    1a 00 00 05 4064 00 00 00                                          | 13
                    1a 00 00 4064 4064 00 01 02                                        | 13
                    1a 00 00 4064 03 01 0170 01 0169 81000008f0d1800000 07 09 00       | 13
                    1b 01 ID 0000000000000000 03 00 01 ID 4064 4064 00 00 00           | 14
                    """)
    void newerDataIsSavedAsItWasLoaded(String hex, int version) throws IOException {
        RdbBytes stream = createStreamWithTail(hex);
        loadFile(stream);
        assertSavedAs(stream, version);
    }

    @Test
    void acknowledgingTheLastNackedEntryLowersTheVersion() throws IOException {
        loadFile(createStreamWithTail("1b 01 ID 0000000000000000 03 00 01 ID 4064 4064 00 00 00"));
        client.send("XACK k g 1-0").expect(1);
        assertSavedAs(createStreamWithTail("15 00 00"));
    }

    @Test
    void expiredIdempotentIdsAreOmitted() throws IOException {
        loadFile(createStreamWithTail("1a 00 00 4064 4064 01 0170 01 0169 01 00 01 00"));
        assertSavedAs(createStreamWithTail("1a 00 00 4064 4064 00 01 00"), 13);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1a 00 00 00 4064 00 00 00",
                "1a 00 00 4064 6711 00 00 00",
                "1a 00 00 4064 4064 02 0170 01 0169 81000008f0d1800000 00 0170 01 016a 81000008f0d1800000 01 02 00",
                "1b 00 00 01 ID 4064 4064 00 00 00",
                "1b 01 ID 0000000000000000 03 00 00 4064 4064 00 00 00",
                "1b 01 ID 0000000000000000 03 00 02 ID ID 4064 4064 00 00 00"
            })
    void inconsistentNewerDataIsRejected(String hex) {
        client.send("RESTORE k 0", createStreamWithTail(hex).toPayload(14))
                .expectError("ERR Bad data format");
    }

    /** {@code hex} is the RDB type, and then all from the group's pending entries on. */
    private static RdbBytes createStreamWithTail(String hex) {
        return createStream(hex.substring(0, 2), 1, 1)
                .addHex(hex.substring(2).replace("ID", "%016x%016x".formatted(1, 0)));
    }

    /** A stream with the entry 1-0 and one group, up to that group's pending entries. */
    private static RdbBytes createStream(String typeHex, long entriesAdded, long entriesRead) {
        return new RdbBytes()
                .addHex(typeHex + "01")
                .addNodeId(1)
                .addListpack(false, 1, 0, 1, "f", 0, 2, 0, 0, "v", 4)
                .addLengths(1, 1, 0, 1, 0, 0, 0, entriesAdded, 1)
                .addHex("0167")
                .addLengths(1, 0, entriesRead);
    }

    private void loadFile(RdbBytes value) throws IOException {
        Files.write(directory.resolve("dump.rdb"), value.toFile());
        server.close();
        server = TestServer.start(clock, "dir " + directory, "rdbcompression no");
        client = server.connect();
    }

    private void assertSavedAs(RdbBytes expected) {
        assertSavedAs(expected, 11);
    }

    private void assertSavedAs(RdbBytes expected, int version) {
        byte[] payload = client.call("DUMP k").bytes().toArray();
        Arrays.fill(payload, payload.length - Long.BYTES, payload.length, (byte) 0);
        assertThat(payload).isEqualTo(expected.toPayload(version));
    }
}
