package dev.aerie.redis.commands.hyperloglog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.ServerTest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HyperLogLogTest extends ServerTest {
    private static final String WRONG_TYPE_ERROR =
            "WRONGTYPE Key is not a valid HyperLogLog string value.";
    private static final String CORRUPTION_ERROR = "INVALIDOBJ Corrupted HLL object detected";

    private void addNumbers(String key, int from, int to) {
        client.send("PFADD " + key, IntStream.range(from, to).boxed().toArray()).expect(1);
    }

    @Test
    void pfaddReturnsWhetherARegisterChanged() {
        client.send("PFCOUNT h").expect(0);
        client.send("PFADD h").expect(1);
        client.send("PFADD h").expect(0);
        client.send("PFADD h a ''").expect(1);
        client.send("PFCOUNT h").expect(2);
        client.send("PFADD h a").expect(0);
        client.send("PFADD h b").expect(1);
        client.send("PFCOUNT h").expect(3);
    }

    @Test
    void encodingIsByteIdenticalToRedis() {
        client.run("PFADD h a b c");
        client.send("GET h")
                .expect(
                        HexFormat.of()
                                .parseHex(
                                        "48594c4c01000000000000000000008060f38050b1844bfb80425a"));
        client.send("PFDEBUG DECODE h").expect("Z:8436 v:1,1 Z:4274 v:2,1 Z:3068 v:1,1 Z:603");
        client.run("PFCOUNT h").send("GETRANGE h 8 15").expect("\3\0\0\0\0\0\0\0");
    }

    @ParameterizedTest
    @CsvSource({"100, 100, 287, sparse", "1000, 1001, 1923, sparse", "20000, 19891, 12304, dense"})
    void countsAndSizesMatchRedis(int elements, int count, int bytes, String encoding) {
        addNumbers("h", 0, elements);
        client.send("PFCOUNT h").expect(count);
        client.send("STRLEN h").expect(bytes);
        client.send("PFDEBUG ENCODING h").expect(encoding);
    }

    @Test
    void conversionToDenseFollowsTheSettingAndKeepsTheTtl() {
        client.run("CONFIG SET hll-sparse-max-bytes 30", "PFADD h a", "EXPIRE h 5");
        addNumbers("h", 0, 10);
        client.send("PFDEBUG ENCODING h").expect("dense");
        client.send("PFDEBUG TODENSE h").expect(0);
        client.send("PFCOUNT h").expect(11);
        client.send("TTL h").expect(5);
    }

    @ParameterizedTest
    @CsvSource({"300, sparse", "1200, dense", "9000, dense"})
    void pfmergeEqualsAddingAllElements(int size, String encoding) {
        addNumbers("a", 0, size);
        addNumbers("b", size / 2, 2 * size);
        addNumbers("all", 0, 2 * size);
        long count = client.call("PFCOUNT all").asLong();
        assertThat(count).isCloseTo(2L * size, withinPercentage(3));
        client.send("PFCOUNT a none b").expect(count);
        client.send("PFMERGE a b none").expectOk();
        client.send("PFDEBUG ENCODING a").expect(encoding);
        client.send("PFCOUNT a").expect(count);
        assertThat(client.call("PFDEBUG GETREG a")).isEqualTo(client.call("PFDEBUG GETREG all"));
    }

    @Test
    void stringsWithoutAValidHeaderAreRejected() {
        client.run("SET short HYLL", "PFADD dense a", "PFDEBUG TODENSE dense", "APPEND dense x");
        client.send("PFADD short a").expectError(WRONG_TYPE_ERROR);
        client.send("PFCOUNT dense").expectError(WRONG_TYPE_ERROR);
        client.send("PFMERGE new short").expectError(WRONG_TYPE_ERROR);
        client.send("EXISTS new").expect(0);
    }

    @Test
    void runsThatCoverTooManyRegistersAreRejected() {
        client.run("PFADD h a", "APPEND h \"" + "\\x7f\\xff".repeat(1_000) + "\\x80\"");
        client.send("PFCOUNT h").expectError(CORRUPTION_ERROR);
        client.send("PFMERGE new h").expectError(CORRUPTION_ERROR);
        client.send("PFDEBUG TODENSE h").expectError(CORRUPTION_ERROR);
    }

    @Test
    void corruptStringIsUnchangedByAFailedCommand() {
        addNumbers("valid", 0, 40);
        byte[] valid = client.call("GET valid").bytes().toArray();
        var random = new SplittableRandom(1);
        for (int round = 0; round < 300; round++) {
            byte[] corrupted = Arrays.copyOf(valid, random.nextInt(17, valid.length + 9));
            corrupted[random.nextInt(16, corrupted.length)] = (byte) random.nextInt();
            for (String command : List.of("PFADD h p q r s", "PFCOUNT h", "PFMERGE h valid")) {
                Frame reply = client.send("SET h", corrupted).expectOk().call(command);
                if (reply.isError()) {
                    assertThat(reply.text()).isEqualTo(CORRUPTION_ERROR);
                    client.send("GET h").expect(corrupted);
                }
            }
        }
    }

    @Test
    void pfselftestPasses() {
        client.send("PFSELFTEST").expectOk();
    }

    @Test
    void aSparseStringThatEndsWithinAnOpcodeIsCorrupt() {
        // 16,383 empty registers, and the first byte of a two-byte opcode for the last one.
        client.run(
                "SET h \"HYLL\\x01\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x80\\x7f\\xfe\\x40\"");
        for (String command : List.of("PFCOUNT h", "PFMERGE to h", "PFDEBUG DECODE h")) {
            client.send(command).expectError("INVALIDOBJ Corrupted HLL object detected");
        }
    }
}
