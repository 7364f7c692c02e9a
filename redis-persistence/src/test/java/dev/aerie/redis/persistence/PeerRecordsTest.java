package dev.aerie.redis.persistence;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The RDB records that only Redis 8.12 or Valkey 9.2 write, built from their formats. */
class PeerRecordsTest {
    private static final String REDIS = "REDIS0017";
    private static final String VALKEY = "VALKEY081";
    private static final String EXPIRED = hex("fc 0100000000000000");

    /** The opcode, the module id of "ft_index0", and the position before the keys. */
    private static final String SEARCH_AUX = hex("f7 81 7edfe29dd7b1d01b 02 01");

    /** One class "KMT1" that may be ignored, with a field of each type. */
    private static final String METADATA =
            hex("f3 01 01f5c428 0205 0300000000 040000000000000000 05026869 00");

    private final ManualClock clock = new ManualClock();
    @TempDir Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"REDIS0013", "REDIS0015", REDIS, VALKEY})
    void strictCheckAcceptsEveryKnownVersion(String signature) throws IOException {
        writeFile(signature, string("k", "v"));
        try (var server = start("rdb-version-check strict")) {
            server.connect().send("GET k").expect("v");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"00", "02 00 00"})
    void emptyAuxiliaryRecordOfMissingModuleIsSkipped(String fieldsHex) throws IOException {
        writeFile(REDIS, SEARCH_AUX, hex(fieldsHex), string("k", "v"));
        try (var server = start()) {
            server.connect().send("KEYS *").expectArray("k");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"02 01 05 01 69 00", "02 00 02 00 00", "05 00 00"})
    void auxiliaryRecordWithDataIsRejected(String fieldsHex) throws IOException {
        writeFile(REDIS, SEARCH_AUX, hex(fieldsHex));
        assertThatThrownBy(this::start).hasMessageContainingAll("'ft_index0'", "FT.DROPINDEX");
    }

    @Test
    void ignorableKeyMetadataIsSkippedAndKeepsTheTtl() throws IOException {
        writeFile(REDIS, hex("fc 0000000000100000"), METADATA, string("k", "v"));
        try (var server = start()) {
            Client client = server.connect();
            client.send("PEXPIRETIME k").expect(1L << 44);
            client.send("RESTORE copy 0", toPayload(METADATA + "\0\1w", 17)).expectOk();
            client.send("GET copy").expect("w");
        }
    }

    @Test
    void mandatoryKeyMetadataIsRejectedByName() {
        try (var server = start()) {
            server.connect()
                    .send("RESTORE k 0", toPayload(hex("f3 01 00f5c428 00") + "\0\1w", 17))
                    .expectErrorStarting(
                            "ERR Bad data format: A key has the module metadata class 'KMT1'");
        }
    }

    @Test
    void pathHashIsRejectedWithARemedy() throws IOException {
        writeFile(VALKEY, "\u0017\1k\0");
        assertThatThrownBy(this::start)
                .hasMessageContainingAll("path hash", "Convert it", "in the key 'k'");
    }

    @Test
    void wholeFileCompressionIsRejectedWithARemedy() throws IOException {
        writeFile("VCS\1\1\0\1");
        assertThatThrownBy(this::start)
                .hasMessageContainingAll("whole-file compression", "rdbcompression yes");
    }

    @Test
    void keysOfAnUnfinishedSlotImportAreSkipped() throws IOException {
        // "b" is in slot 3300, and "a" in slot 15495.
        String slotImport = hex("f3 28") + "j".repeat(40) + hex("02 0001 4ce4 4ce5");
        writeFile(VALKEY, slotImport, string("a", "owned"), string("b", "partial copy"));
        try (var server = start()) {
            server.connect().send("KEYS *").expectArray("a");
        }
    }

    @Test
    void inlineCommandsApplyInOrderBetweenTheKeys() throws IOException {
        String longValue = "x".repeat(600_000);
        writeFile(
                VALKEY,
                string("a", "1"),
                EXPIRED + string("persisted", "1"),
                command("MULTI")
                        + command("INCR a")
                        + command("PERSIST persisted")
                        + command("EXEC"),
                string("b", "2"),
                command("RENAME b c") + command("SWAPDB 0 1") + command("SET long " + longValue),
                hex("fe 01") + string("d", "4") + command("APPEND d 5"));
        try (var server = start()) {
            Client client = server.connect();
            client.send("GET long").expect(longValue).send("DBSIZE").expect(1).run("SELECT 1");
            client.send("MGET a persisted b c d").expectArray("2", "1", null, "2", "45");
        }
    }

    @Test
    void inlineCommandsAreNotLoggedAgain() throws IOException {
        writeFile(VALKEY, string("n", "1"), command("INCR n"));
        for (int expected = 3; expected <= 4; expected++) {
            try (var server = start("save 3600 1")) {
                server.connect().send("INCR n").expect(expected);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "CONFIG SET maxmemory 1, is not a write",
        "NOSUCH k, Unknown inline command 'NOSUCH'",
        "INCR, Wrong number of arguments",
        "LPUSH k v, WRONGTYPE"
    })
    void invalidInlineCommandFailsTheLoad(String line, String expectedError) throws IOException {
        writeFile(VALKEY, string("k", "v"), command(line));
        assertThatThrownBy(this::start).hasMessageContaining(expectedError);
    }

    private TestServer start(String... settings) {
        return TestServer.start(
                clock,
                Stream.concat(Stream.of("dir '" + directory + "'"), Arrays.stream(settings))
                        .toArray(String[]::new));
    }

    private void writeFile(String signature, String... records) throws IOException {
        Files.writeString(
                directory.resolve("dump.rdb"),
                signature + String.join("", records) + hex("ff 0000000000000000"),
                ISO_8859_1);
    }

    private static String string(String key, String value) {
        return "\0" + (char) key.length() + key + (char) value.length() + value;
    }

    private static String command(String line) {
        return hex("f2") + DataDirectory.encodeResp(line);
    }

    private static byte[] toPayload(String content, int version) {
        return (content + (char) version + "\0".repeat(9)).getBytes(ISO_8859_1);
    }

    private static String hex(String digits) {
        return new String(HexFormat.of().parseHex(digits.replace(" ", "")), ISO_8859_1);
    }
}
