package dev.aerie.redis.commands.string;

import dev.aerie.redis.testkit.ServerTest;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StringRangeTest extends ServerTest {
    @Test
    void appendCreatesAndExtends() {
        client.send("STRLEN k").expect(0);
        client.send("APPEND k ''").expect(0);
        client.send("EXISTS k").expect(1);
        client.send("APPEND k 12").expect(2);
        client.send("APPEND k", "x".repeat(100_000)).expect(100_002);
        client.send("STRLEN k").expect(100_002);
        client.send("SUBSTR k 0 2").expect("12x");
    }

    @ParameterizedTest
    @CsvSource({
        "0, -1, abcde",
        "1, 2, bc",
        "-2, 99, de",
        "3, 1, ''",
        "5, 9, ''",
        "-99, -50, a",
        "-50, -99, ''",
        "-9223372036854775808, 9223372036854775807, abcde"
    })
    void getrangeClampsItsOffsets(long start, long end, String part) {
        client.run("SET k abcde");
        client.send("GETRANGE k", start, end).expect(part);
        client.send("GETRANGE missing", start, end).expect("");
    }

    @Test
    void setrangePadsWithZeros() {
        client.send("SETRANGE k 2 ab").expect(4);
        client.send("SETRANGE k 1 x").expect(4);
        client.send("GET k").expect("\0xab");
    }

    @Test
    void aSetrangeThatWritesNothingCreatesNothing() {
        client.send("SETRANGE k 999999999999 ''").expect(0);
        client.send("SETRANGE k -1 x").expectError("ERR offset is out of range");
        for (long offset : List.of(536_870_912L, Long.MAX_VALUE)) {
            client.send("SETRANGE k", offset, "x")
                    .expectError("ERR string exceeds maximum allowed size (proto-max-bulk-len)");
        }
        client.send("EXISTS k").expect(0);
    }
}
