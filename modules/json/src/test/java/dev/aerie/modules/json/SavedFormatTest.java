package dev.aerie.modules.json;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.rdb.Crc64;
import dev.aerie.redis.testkit.ServerTest;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The RDB encodings of {@code ReJSON-RL}, as DUMP payloads. */
final class SavedFormatTest extends ServerTest {
    /**
     * The module value's type, and the 64-bit id of ReJSON-RL without its last byte, the version.
     */
    private static final String HEADER = "07 81 45e25238df912c";

    @Override
    protected String[] getSettings() {
        return new String[] {"rdbcompression no"};
    }

    /** Returns a payload with {@code fields}, each an opcode and its content, in hexadecimal. */
    private static byte[] createPayload(int encodingVersion, String fields) {
        byte[] content = parseHex(HEADER + "%02x".formatted(encodingVersion) + fields + "00 0b00");
        return ByteBuffer.allocate(content.length + Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(content)
                .putLong(Crc64.update(0, content, 0, content.length))
                .array();
    }

    private static byte[] parseHex(String hex) {
        return HexFormat.of().parseHex(hex.replace(" ", ""));
    }

    private static String createStringField(byte[] content) {
        return "05 80%08x".formatted(content.length) + HexFormat.of().formatHex(content);
    }

    private static String createStringField(String text) {
        return createStringField(Bytes.of(text).toArray());
    }

    private void assertRestoresAs(String expected, int encodingVersion, String fields) {
        client.send("RESTORE doc 0", createPayload(encodingVersion, fields), "REPLACE").expectOk();
        client.send("JSON.GET doc").expect(expected);
    }

    @Test
    void aDocumentIsSavedAsTextInVersion3() {
        client.run("JSON.SET doc $ '[ 1, 2.50 ]'");

        assertThat(client.call("DUMP doc").bytes().toArray())
                .startsWith(parseHex(HEADER + "03 05 07 5b312c322e355d 00"));
    }

    @Test
    void theTextVersionsLoad() {
        assertRestoresAs("[1]", 3, createStringField("[1]"));
        assertRestoresAs("[2]", 2, createStringField("[2]") + "0200");
        assertRestoresAs(
                "[3]",
                2,
                createStringField("[3]")
                        + "0201"
                        + createStringField("index")
                        + createStringField("field"));
    }

    @Test
    void theTreeOfVersion0Loads() {
        assertRestoresAs(
                "{\"a\":[null,true,-1,0.5,\"s\",{}]}",
                0,
                "0220 0201 024080 050161 024040 0206 0201 0210 050131 0208 0281ffffffffffffffff 0204 04000000000000e03f 0202 050173 0220 0200");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    a2 6161 01 6162 82 f5 f6       | {"a":1,"b":[true,null]}
                    84 20 3903e7 1818 60           | [-1,-1000,24,""]
                    1b ffffffffffffffff            | 18446744073709551615
                    3b 7fffffffffffffff            | -9223372036854775808
                    83 f93e00 fa47c35000 fb3ff199999999999a | [1.5,100000.0,1.1]
                    82 d848 42 01ff d840 41 ff     | [[1,-1],[255]]
                    82 d84d 42 00ff d84e 40        | [[-256],[]]
                    d847 48 0000000000000080       | [9223372036854775808]
                    d854 44 cd34 003c              | [0.3,1.0]
                    d855 44 9a99993e               | [0.3]
                    da00010000 42 9a3e             | [0.3]
                    d856 48 9a9999999999b93f       | [0.1]
                    """)
    void theCborOfVersion4Loads(String cbor, String expected) {
        assertRestoresAs(expected, 4, createStringField(parseHex(cbor)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "82 01",
                "01 01",
                "a1 01 01",
                "9f ff",
                "41 00",
                "d84d 41 00",
                "d863 40",
                "61 ff",
                "9b 7fffffffffffffff"
            })
    void invalidCborIsRejected(String cbor) {
        client.send("RESTORE doc 0", createPayload(4, createStringField(parseHex(cbor))))
                .expectErrorStarting("ERR");
        client.send("EXISTS doc").expect(0);
    }

    @Test
    void tokensMaySpanThePiecesOfALargeValue() {
        String text =
                Documents.createArray(
                        9000,
                        i ->
                                i % 3000 == 7
                                        ? '"' + "\\t".repeat(70_000) + '"'
                                        : Documents.createRecord(i));
        assertRestoresAs(text, 3, createStringField(text));
        client.send("RESTORE copy 0", client.call("DUMP doc").bytes()).expectOk();
        client.send("JSON.GET copy").expect(text);

        assertRestoresAs(
                Documents.createArray(40_000, _ -> "257"),
                4,
                createStringField(parseHex("d84d 5a00013880" + "0101".repeat(40_000))));
    }

    @Test
    void aSettingDecidesWhetherADeepDocumentLoads() {
        String deep = Documents.createNestedArrays(200);
        assertRestoresAs(deep, 3, createStringField(deep));
        client.send(
                        "RESTORE other 0",
                        createPayload(3, createStringField(Documents.createNestedArrays(513))))
                .expectErrorStarting("ERR");

        client.run("CONFIG SET json-legacy-rdb-depth-limit yes");
        client.send("RESTORE other 0", createPayload(3, createStringField(deep)))
                .expectErrorStarting("ERR");
    }

    @Test
    void theValueOfABsonArgumentIsItsFirstField() {
        client.send(
                        "JSON.SET doc $",
                        parseHex(
                                "20000000 03 7600 18000000 10 6100 07000000 02 6200 02000000 7800 0a 6300 00 00"),
                        "FORMAT",
                        "BSON")
                .expectOk();
        client.send("JSON.GET doc").expect("{\"a\":7,\"b\":\"x\",\"c\":null}");
        client.send("JSON.SET doc $", parseHex("08000000 10 7600 07"), "FORMAT", "BSON")
                .expectErrorStarting("ERR invalid BSON");
    }
}
