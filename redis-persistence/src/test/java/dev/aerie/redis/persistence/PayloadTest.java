package dev.aerie.redis.persistence;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.store.rdb.Crc64;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.ServerTest;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** DUMP and RESTORE, and the encodings that only older servers write. */
class PayloadTest extends ServerTest {
    private static final String BAD_DATA = "ERR Bad data format";

    @Override
    protected String[] getSettings() {
        return new String[] {"enable-debug-command yes"};
    }

    @Test
    void debugObjectNotifiesTheSerializedLength() {
        client.run("SET text hello", "SET number 1000");
        assertThat(client.call("DEBUG OBJECT text").text()).contains(" serializedlength:6 ");
        assertThat(client.call("DEBUG OBJECT number").text()).contains(" serializedlength:3 ");
    }

    @Test
    void theChecksumIsIndependentOfTheChunkSize() {
        var bytes = new byte[100];
        new SplittableRandom(1).nextBytes(bytes);
        long byteByByte = 0;
        for (int end = 1; end <= bytes.length; end++) {
            byteByByte = Crc64.update(byteByByte, bytes, end - 1, end);
            long firstThird = Crc64.update(0, bytes, 0, end / 3);
            assertThat(Crc64.update(firstThird, bytes, end / 3, end)).isEqualTo(byteByByte);
        }
    }

    @Test
    void theChecksumIsJonesCrc() {
        assertThat(Crc64.update(0, "123456789".getBytes(US_ASCII), 0, 9))
                .isEqualTo(0xe9c6d914c4b8d9caL);
    }

    @ParameterizedTest
    @ValueSource(strings = {"redis", "valkey"})
    void everyTypeIsRestoredAsItWasDumped(String flavour) {
        SampleValues.fill(client.run("CONFIG SET rdb-flavour " + flavour), true);
        Map<String, String> before = SampleValues.describe(client);
        SampleValues.copy(client, client);
        assertThat(SampleValues.describe(client)).isEqualTo(before);
    }

    @Test
    void restoreAcceptsAZeroChecksumButNoOtherWrongOne() {
        byte[] payload = new RdbBytes().addHex("00 0176").toPayload(11);
        client.send("RESTORE k 0", payload).expectOk().send("GET k").expect("v");
        payload[payload.length - 1] = 1;
        client.send("RESTORE other 0", payload)
                .expectError("ERR DUMP payload version or checksum are wrong");
        client.run("DEBUG SET-SKIP-CHECKSUM-VALIDATION 1")
                .send("RESTORE other 0", payload)
                .expectOk();
    }

    @Test
    void restoreChecksItsArgumentsInRedisOrder() {
        byte[] payload = client.run("SET a 1").call("DUMP a").bytes().toArray();
        client.send("RESTORE a -1 junk").expectError("BUSYKEY Target key name already exists.");
        client.send("RESTORE b -1 junk").expectError("ERR Invalid TTL value, must be >= 0");
        client.send("RESTORE b 0 junk")
                .expectError("ERR DUMP payload version or checksum are wrong");
        client.send("RESTORE b 0 junk FREQ 1 IDLETIME 1").expectSyntaxError();
        client.send("RESTORE b", Long.MAX_VALUE, payload)
                .expectError("ERR invalid expire time in 'restore' command");
        client.send("RESTORE b 500", payload, "IDLETIME", 70).expectOk();
        client.send("PTTL b").expect(500).send("OBJECT IDLETIME b").expect(70);
        client.send("RESTORE b 1", payload, "ABSTTL", "REPLACE")
                .expectOk()
                .send("EXISTS b")
                .expect(0);
        client.send("DUMP b").expectNull();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    01 02 0161 c007                                       | LRANGE k 0 -1          | a 7
                    03 02 0161 03312e35 0162 fe                           | ZRANGE k 0 -1 WITHSCORES | a 1.5 b inf
                    09 0a 01 0161 020178790000ff                          | refused                |
                    09 09 01 0161 0201787900ff                            | HGETALL k              | a xy
                    0a 13 13000000 0f000000 0300 000161 03f8 02fe9c ff    | LRANGE k 0 -1          | a 7 -100
                    0c 10 10000000 0d000000 0200 000161 03f8 ff           | ZRANGE k 0 -1 WITHSCORES | a 7
                    0d 12 12000000 0d000000 0200 000161 03c02c01 ff       | HGETALL k              | a 300
                    0e 01 0e 0e000000 0a000000 0100 000161 ff             | LRANGE k 0 -1          | a
                    12 02 01 0161 02 09 09000000 0100 0701 ff             | LRANGE k 0 -1          | a 7
                    14 0a 0a000000 0100 813702 ff                         | SISMEMBER k 7          | 1
                    11 11 11000000 0400 816202 0201 816102 0101 ff        | ZRANGE k 0 -1          | a b
                    14 0d 0d000000 0200 816102 816102 ff                  | refused                |
                    10 0a 0a000000 0100 816102 ff                         | refused                |
                    0b 0c 02000000 02000000 0200 0100                     | refused                |
                    02 80ffffffff 0161                                    | refused                |
                    00 c3 02 8020000000 0061                              | refused                |
                    05 01 0161 000000000000f87f                           | refused                |
                    02 00                                                 | refused                |
                    """)
    void legacyAndUnusualEncodingsAreReadOrRejected(String hex, String question, String answer) {
        client.send(
                "RESTORE k 0",
                appendFooter(HexFormat.of().parseHex(hex.replace(" ", "") + "0b00")));
        if (question.equals("refused")) {
            client.expectError(BAD_DATA).send("EXISTS k").expect(0);
        } else {
            Frame reply = client.expectOk().call(question);
            assertThat(reply.isAggregate() ? String.join(" ", reply.texts()) : reply.text())
                    .isEqualTo(answer);
        }
    }

    @ParameterizedTest
    @CsvSource({"0000, 0", "0100, 1", "0105,", "0200, 2"})
    void aGroupFromBeforeRedis7GetsItsCountOfEntriesReadWhereThatIsCertain(
            String lastDeliveredId, Long entriesRead) {
        String hex =
                """
                0f 01 10 0000000000000001 0000000000000000
                28 28000000 0f00 0201 0001 0101 816102 0001
                0201 0001 0001 817802 0401 0201 0101 0001 817902 0401 ff
                02 0200 01 0167 %s 00 00 0900
                """
                        .formatted(lastDeliveredId);
        client.send(
                "RESTORE k 0", appendFooter(HexFormat.of().parseHex(hex.replaceAll("\\s", ""))));
        Frame read = client.expectOk().resp3().call("XINFO GROUPS k").item(0).field("entries-read");
        assertThat(read.isNull() ? null : read.asLong()).isEqualTo(entriesRead);
    }

    /** The entries are 1-0, a deleted one, and 3-0. */
    @ParameterizedTest
    @CsvSource({"04, true", "00, false"})
    void aDeletedStreamEntryMayLieBeforeLowerIdsButNotAfterHigherOnes(
            String distance, boolean isSound) {
        String hex =
                """
                0f 01 10 0000000000000001 0000000000000000
                33 33000000 1400 0201 0101 0101 816102 0001
                0201 0001 0001 817802 0401
                0301 %s01 0001 817902 0401
                0201 0201 0001 817a02 0401 ff
                02 0300 00 0900
                """
                        .formatted(distance);
        client.send(
                "RESTORE k 0", appendFooter(HexFormat.of().parseHex(hex.replaceAll("\\s", ""))));
        if (isSound) {
            assertThat(client.expectOk().call("XRANGE k 1 3").items()).hasSize(2);
        } else {
            client.expectError(BAD_DATA);
        }
    }

    /** The store checks every access in tests, so a stray one would show as an internal error. */
    @Test
    void aMutatedPayloadIsRejectedOrGivesAValidValue() {
        client.run(
                "CONFIG SET rdbcompression no",
                "RPUSH list a 1 300 bb",
                "SADD ints 1 2 300",
                "SADD set a b 1",
                "ZADD zset 1 a 2.5 b 2.5 c",
                "HSET hash a 1 b 2",
                "HSET fields a 1 b 2",
                "HEXPIRE fields 100 FIELDS 1 a",
                "XADD stream 1-1 a 1",
                "XADD stream 1-2 a 2",
                "XADD stream 2-1 b 3",
                "XDEL stream 1-2",
                "XGROUP CREATE stream g 0",
                "XREADGROUP GROUP g c STREAMS stream >");
        Map<String, byte[]> payloads = new TreeMap<>();
        client.call("KEYS *")
                .texts()
                .forEach(key -> payloads.put(key, client.call("DUMP", key).bytes().toArray()));
        var random = new SplittableRandom(3);
        payloads.values()
                .forEach(payload -> {
                    for (int i = 0; i < 8 * payload.length; i++) {
                        byte[] changed = Arrays.copyOf(payload, payload.length - Long.BYTES);
                        changed[i % (changed.length - 2)] +=
                                (byte)
                                        (random.nextBoolean()
                                                ? random.nextInt(-2, 3)
                                                : random.nextInt());
                        Frame reply = client.call("RESTORE k 0", appendFooter(changed), "REPLACE");
                        if (reply.isError()) {
                            assertThat(reply.text()).startsWith(BAD_DATA);
                        } else {
                            exercise();
                        }
                    }
                });
    }

    private void exercise() {
        Frame payload = client.call("DUMP k");
        if (!payload.isNull()) {
            client.send("RESTORE again 0", payload.bytes().toArray(), "REPLACE").expectOk();
        }
        List<String> uses =
                switch (client.call("TYPE k").text()) {
                    case "list" -> List.of("RPOP k 2", "LPUSH k x");
                    case "set" -> List.of("SADD k 70000 z", "SPOP k 2");
                    case "zset" -> List.of("ZADD k 2 z", "ZPOPMAX k 2");
                    case "hash" -> List.of("HSET k z 1", "HGETALL k", "HDEL k a");
                    case "stream" ->
                            List.of("XINFO STREAM k FULL", "XREVRANGE k + -", "XTRIM k MAXLEN 1");
                    default -> List.of();
                };
        client.run("DEBUG DIGEST-VALUE k").run(uses.toArray(String[]::new));
    }

    private static byte[] appendFooter(byte[] versioned) {
        return ByteBuffer.allocate(versioned.length + Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(versioned)
                .putLong(Crc64.update(0, versioned, 0, versioned.length))
                .array();
    }
}
