package dev.aerie.redis.commands.bitmap;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.ServerTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BitfieldTest extends ServerTest {
    @Test
    void fieldsMaySpanByteBoundaries() {
        client.send("BITFIELD k SET u8 #1 65 SET i4 4 -1 GET u12 4").expectArray(0, 0, 0xf41);
        client.send("GET k").expect("\017A");
        client.send("BITFIELD k SET i64 19 -2 GET i64 19 GET u8 8").expectArray(0, -2, 65);
        client.send("BITFIELD_RO k GET u1 82 GET u1 81 GET i8 9999").expectArray(0, 1, 0);
    }

    @ParameterizedTest
    @CsvSource({
        "u8, 250, INCRBY, 10, 4, 255",
        "u8, 5, INCRBY, -6, 255, 0",
        "i8, 120, INCRBY, 10, -126, 127",
        "i8, -120, INCRBY, -10, 126, -128",
        "i64, 9223372036854775807, INCRBY, 1, -9223372036854775808, 9223372036854775807",
        "i64, -1, INCRBY, -9223372036854775808, 9223372036854775807, -9223372036854775808",
        "u63, 1, INCRBY, 9223372036854775807, 0, 9223372036854775807",
        "u8, 1, SET, -2, 254, 255",
        "i8, 1, SET, -129, 127, -128",
        "i8, 1, SET, -9223372036854775808, 0, -128"
    })
    void overflowWrapsSaturatesOrFails(
            String type, long start, String action, long operand, long wrapped, long saturated) {
        String write = "%s %s 3 %d GET %s 3".formatted(action, type, operand, type);
        String reset = "BITFIELD k SET %s 3 %d".formatted(type, start);
        client.run(reset).send("BITFIELD k OVERFLOW FAIL " + write).expectArray(null, start);
        assertThat(client.call("BITFIELD k " + write).item(1).asLong()).isEqualTo(wrapped);
        assertThat(client.run(reset).call("BITFIELD k OVERFLOW SAT " + write).item(1).asLong())
                .isEqualTo(saturated);
    }

    @Test
    void oneInvalidOperationRejectsTheCommand() {
        client.send("BITFIELD k SET u8 0 1 GET u64 0")
                .expectErrorStarting("ERR Invalid bitfield type.");
        client.send("BITFIELD k SET u8 0 1 GET i64 #288230376151711744")
                .expectErrorStarting("ERR bit offset");
        client.send("BITFIELD k SET u8 0 1 OVERFLOW NEVER")
                .expectError("ERR Invalid OVERFLOW type specified");
        client.send("BITFIELD k SET u8 0 1 INCRBY u8 0").expectSyntaxError();
        client.send("BITFIELD_RO k SET u8 0 1")
                .expectError("ERR BITFIELD_RO only supports the GET subcommand");
        client.send("BITFIELD k GET u8 0").expectArray(0);
        client.send("EXISTS k").expect(0);
    }
}
