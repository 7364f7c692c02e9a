package dev.aerie.redis.commands.bitmap;

import dev.aerie.redis.testkit.ServerTest;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BitmapTest extends ServerTest {
    private final SplittableRandom random = new SplittableRandom(1);

    @Test
    void pipelinedGetbitAcceptsAnyOffset() {
        client.run("SETBIT long 999999 1");
        client.sendRaw("GETBIT long 999999\r\nGETBIT long 4294967295\r\nGETBIT long -8\r\n");
        client.expect(1).expect(0).expectErrorStarting("ERR bit offset");
    }

    @Test
    void bitZeroIsTheMostSignificantBit() {
        client.send("SETBIT k 1 1").expect(0);
        client.send("SETBIT k 1 1").expect(1);
        client.send("SETBIT k 23 0").expect(0);
        client.send("GET k").expect("@\0\0");
        client.send("GETBIT k 1").expect(1);
        client.send("GETBIT k 4294967295").expect(0);
    }

    @Test
    void invalidArgumentsCreateNoKey() {
        client.send("SETBIT k 4294967296 1")
                .expectError("ERR bit offset is not an integer or out of range");
        client.send("SETBIT k 0 2").expectError("ERR bit is not an integer or out of range");
        client.send("BITCOUNT k 0").expectSyntaxError();
        client.send("BITPOS k 2").expectError("ERR The bit argument must be 1 or 0.");
        client.send("BITOP NOT k a b")
                .expectError("ERR BITOP NOT must be called with a single source key.");
        client.send("BITOP DIFF k a")
                .expectError("ERR BITOP DIFF must be called with at least two source keys.");
        client.send("DBSIZE").expect(0);
    }

    @Test
    void bitposPadsWithZerosUnlessEndIsGiven() {
        client.run("SET k \"\\xff\\xff\"");
        client.send("BITPOS k 0").expect(16);
        client.send("BITPOS k 0 1").expect(16);
        client.send("BITPOS k 0 0 -1").expect(-1);
        client.send("BITPOS none 0").expect(0);
        client.send("BITPOS none 1").expect(-1);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void rangesMatchABitByBitScan(int rareBit) {
        var bytes = new byte[30_000];
        Arrays.fill(bytes, (byte) (rareBit - 1));
        random.ints(8, 0, bytes.length).forEach(i -> bytes[i] = (byte) random.nextInt());
        client.send("SET k", bytes).expectOk();
        for (int round = 0; round < 60; round++) {
            int first = random.nextInt(bytes.length * 8);
            int last = first + random.nextInt(round % 2 == 0 ? 20 : bytes.length * 8);
            int[] matchingOffsets =
                    IntStream.rangeClosed(first, last)
                            .filter(i ->
                                    i < bytes.length * 8 && isBitSet(bytes, i) == (rareBit == 1))
                            .toArray();
            int size = Math.min(last + 1, bytes.length * 8) - first;
            client.send("BITCOUNT k", first, last, "BIT")
                    .expect(rareBit == 1 ? matchingOffsets.length : size - matchingOffsets.length);
            client.send("BITPOS k", rareBit, first, last, "BIT")
                    .expect(matchingOffsets.length > 0 ? matchingOffsets[0] : -1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"AND", "OR", "XOR", "DIFF", "DIFF1", "ANDOR", "ONE"})
    void bitopMatchesItsTruthTableWhenTheDestinationIsASource(String operation) {
        byte[] a = storeRandomBytes("a", 9_001);
        byte[] b = storeRandomBytes("b", 17_003);
        byte[] c = storeRandomBytes("c", 12_000);
        var expected = new byte[b.length];
        for (int i = 0; i < expected.length * 8; i++) {
            boolean first = isBitSet(a, i);
            int others = (isBitSet(b, i) ? 1 : 0) + (isBitSet(c, i) ? 1 : 0);
            int all = others + (first ? 1 : 0);
            boolean isSet =
                    switch (operation) {
                        case "AND" -> all == 3;
                        case "OR" -> all > 0;
                        case "XOR" -> all % 2 == 1;
                        case "DIFF" -> first && others == 0;
                        case "DIFF1" -> !first && others > 0;
                        case "ANDOR" -> first && others > 0;
                        default -> all == 1;
                    };
            expected[i / 8] |= (byte) (isSet ? 0x80 >> (i % 8) : 0);
        }
        client.send("BITOP", operation, "c", "a", "b", "c").expect(b.length);
        client.send("GET c").expect(expected);
    }

    @Test
    void bitopOverwritesOrDeletesTheDestination() {
        client.run("SET a \"\\x0f\"", "SET target old EX 5");
        client.send("BITOP NOT target a").expect(1);
        client.send("GET target").expect(new byte[] {(byte) 0xf0});
        client.send("TTL target").expect(-1);
        client.send("BITOP OR target none").expect(0);
        client.send("EXISTS target").expect(0);
    }

    private byte[] storeRandomBytes(String key, int length) {
        var bytes = new byte[length];
        random.nextBytes(bytes);
        client.send("SET", key, bytes).expectOk();
        return bytes;
    }

    private static boolean isBitSet(byte[] bytes, int offset) {
        return offset / 8 < bytes.length && (bytes[offset / 8] & (0x80 >> (offset % 8))) != 0;
    }
}
