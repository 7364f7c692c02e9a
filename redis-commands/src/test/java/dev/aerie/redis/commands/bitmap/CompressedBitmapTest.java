package dev.aerie.redis.commands.bitmap;

import static dev.aerie.redis.testkit.Client.list;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ServerTest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class CompressedBitmapTest extends ServerTest {
    private static final String COMPRESS = "CONFIG SET bitmap-default-roaring yes";
    private static final String DO_NOT_COMPRESS = "CONFIG SET bitmap-default-roaring no";

    @Override
    protected String[] getSettings() {
        return new String[] {"enable-debug-command yes"};
    }

    @Test
    void writeConvertsAStringAndKeepsItsTtl() {
        client.run("SET k a PX 5000", COMPRESS).send("GETBIT k 1").expect(1);
        client.send("TYPE k").expect("string");
        client.send("SETBIT k 14 1").expect(0);
        client.send("TYPE k").expect("bitmap");
        client.send("OBJECT ENCODING k").expect("bitmap-roaring");
        client.send("PTTL k").expect(5000);
        client.send("DEBUG BITMAP-RAW k").expect("a\2");
        client.send("GET k").expectWrongType();
        client.run("RPUSH list a").send("SETBIT list 0 1").expectWrongType();
        client.send("SCAN 0 TYPE bitmap").expectArray("0", list("k"));
    }

    @Test
    void highOffsetsTakeNoMemory() {
        client.run(COMPRESS)
                .send("SETBIT k 4294967296 1")
                .expectError("ERR bit offset is not an integer or out of range");
        client.run(
                "CONFIG SET proto-max-bulk-len 200gb", "SETBIT k 1099511627776 1", "SETBIT k 5 1");
        client.send("BITFIELD k SET i8 #8589934592 -1 GET u4 1099511627774").expectArray(0, 2);
        client.send("BITCOUNT k").expect(10);
        client.send("BITPOS k 1 8589934593").expect(1099511627776L);
        client.send("BITPOS k 0 8589934592").expect(68719476744L);
        assertThat(client.call("MEMORY USAGE k").asLong()).isLessThan(200);
        client.run("CONFIG SET proto-max-bulk-len 1mb");
        client.send("BITOP NOT result k")
                .expectError(
                        "ERR BITOP NOT would materialize more than 65536 missing Roaring chunks");
        client.send("DEBUG BITMAP-RAW k")
                .expectError("ERR bitmap length exceeds proto-max-bulk-len, cannot materialize");
    }

    @ParameterizedTest
    @EnumSource
    void operationGivesTheSameBitsForBothTypes(BitOperation operation) {
        var random = new SplittableRandom(operation.ordinal());
        for (int round = 0; round < 12; round++) {
            var expected = new BitSet();
            var sources = new ArrayList<BitSet>();
            var names = new StringBuilder();
            int byteLength = 0;
            for (int i = 0; i < (operation == BitOperation.NOT ? 1 : 3); i++) {
                byte[] bytes = createBytes(random);
                client.run(DO_NOT_COMPRESS).send("SET s" + i, bytes).expectOk();
                if (random.nextInt(4) > 0) {
                    client.run(COMPRESS, "BITFIELD s" + i + " INCRBY u1 0 0");
                }
                sources.add(BitSet.valueOf(bytes));
                names.append(" s").append(i);
                byteLength = Math.max(byteLength, bytes.length);
            }
            for (int offset = 0; offset < byteLength * Byte.SIZE; offset++) {
                expected.set(offset, computeBit(operation, sources, offset));
            }
            client.run(COMPRESS).send("BITOP " + operation + " s0" + names).expect(byteLength);
            client.send("DEBUG BITMAP-RAW s0")
                    .expect(Arrays.copyOf(expected.toByteArray(), byteLength));
        }
    }

    /** Returns chunks that are empty, sparse, runs or dense. */
    private static byte[] createBytes(SplittableRandom random) {
        var bytes = new byte[random.nextInt(1, 40_000)];
        random.nextBytes(bytes);
        for (int start = 0; start < bytes.length; start += 8192) {
            int kind = random.nextInt(5);
            for (int i = start; i < Math.min(start + 8192, bytes.length) && kind < 4; i++) {
                bytes[i] =
                        kind == 0
                                ? 0
                                : kind == 1 ? (byte) -(i / 700 % 2) : i % 97 == 0 ? bytes[i] : 0;
            }
        }
        return bytes;
    }

    private static boolean computeBit(BitOperation operation, List<BitSet> sources, int offset) {
        boolean first = sources.getFirst().get(offset);
        int count = 0;
        for (BitSet source : sources) {
            count += source.get(offset) ? 1 : 0;
        }
        return switch (operation) {
            case AND -> count == sources.size();
            case OR -> count > 0;
            case XOR -> count % 2 == 1;
            case NOT -> !first;
            case DIFF -> first && count == 1;
            case DIFF1 -> !first && count > 0;
            case ANDOR -> first && count > 1;
            case ONE -> count == 1;
        };
    }

    @Test
    void resultIsCompressedIfAnySourceIs() {
        client.run(COMPRESS, "SETBIT bitmap 0 1", DO_NOT_COMPRESS, "SETBIT string 9 1");
        client.run("BITOP OR k string bitmap").send("TYPE k").expect("bitmap");
        client.run("BITOP OR k string").send("TYPE k").expect("string");
    }

    @ParameterizedTest
    @ValueSource(strings = {COMPRESS, DO_NOT_COMPRESS})
    void offsetsAreListedByRange(String setting) {
        client.run(setting, "BITFIELD k SET u8 0 211 SET u8 #9000 129");
        client.send("BITRANGEINTARRAY k 0 -1").expectArray(0, 1, 3, 6, 7, 72000, 72007);
        client.send("BITRANGEINTARRAY k 2 -2 BIT").expectArray(3, 6, 7, 72000);
        client.send("BITRANGEINTARRAY k 0 -1 LIMIT 2 BIT").expectArray(0, 1);
        client.send("BITRANGEINTARRAY k 0 -1 ZEROS LIMIT 1").expectArray(2, 4, 5);
        client.send("BITRANGEINTARRAY k -1 -2").expectArray();
        client.send("BITRANGEINTARRAY missing 0 -1 ZEROS").expectArray();
        client.send("BITRANGEINTARRAY k 0 1 LIMIT -1").expectError("ERR LIMIT can't be negative");
        client.send("BITRANGEINTARRAY k 0 1 LIMIT").expectSyntaxError();
        assertThat(client.call("BITRANGEINTARRAY k 0 -1 ZEROS").items()).hasSize(72_001);
    }

    @Test
    void oversizedOffsetListIsRejected() {
        client.run(COMPRESS, "SETBIT k 4294967295 1")
                .send("BITRANGEINTARRAY k 0 -1")
                .expectArray(4294967295L);
        client.send("BITRANGEINTARRAY k 0 -1 ZEROS")
                .expectError(
                        "ERR the reply would exceed 67108864 offsets, use LIMIT or a shorter range");
    }

    @Test
    void writesPublishBitmapEvents() {
        Client subscriber =
                server.connect()
                        .run(
                                "CONFIG SET notify-keyspace-events Kbco",
                                "SUBSCRIBE __keyspace@0__:k");
        client.run(
                "SETBIT k 0 1",
                COMPRESS,
                "SETBIT k 0 1",
                "SETBIT k 0 1",
                "BITFIELD k SET u1 1 1",
                "BITOP NOT k k");
        for (String event : List.of("type_changed", "setbit", "overwritten", "set")) {
            subscriber.expectArray("message", "__keyspace@0__:k", event);
        }
    }

    @Test
    void internalCommandsAreUnknownToOrdinaryClients() {
        client.run("SET string a").send("BITCONVERT k").expectErrorStarting("ERR unknown command");
        client.send("DEBUG MARK-INTERNAL-CLIENT").send("BITCONVERT k").expectOk().expectOk();
        client.send("DEBUG BITMAP-RAW k").expect("");
        client.send("BITROAROP NOT k string").expect(1);
        client.send("DEBUG BITMAP-RAW k").expect(new byte[] {~'a'});
        client.run("DEBUG MARK-INTERNAL-CLIENT UNMARK")
                .send("BITROAROP NOT k k")
                .expectErrorStarting("ERR unknown command");
    }
}
