package dev.aerie.redis.commands.hash;

import dev.aerie.redis.testkit.ServerTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The order of the options of HSETEX, HGETEX and HEXPIRE, and their errors in Redis 8.12. */
class FieldOptionsTest extends ServerTest {
    @Test
    void optionsMayFollowTheFields() {
        client.send("HSETEX h FIELDS 2 a 1 b 2 EX 10 FNX").expect(1);
        client.send("HSETEX h EX 10 FIELDS 1 a 9 FNX").expect(0);
        client.send("HEXPIRE h 20 FIELDS 1 a GT").expectArray(1);
        client.send("HEXPIRE h 5 FIELDS 1 a GT").expectArray(0);
        client.send("HGETEX h FIELDS 1 b PERSIST").expectArray("2");
        client.send("HTTL h FIELDS 2 a b").expectArray(20, -1);
        client.send("HGETALL h").expectMap("a", "1", "b", "2");
    }

    @Test
    void keysAndFieldsMayBeNamedLikeOptions() {
        client.send("HSETEX fields FIELDS 2 EX FIELDS FIELDS KEEPTTL").expect(1);
        client.send("HGETEX fields FIELDS 3 EX FIELDS PERSIST")
                .expectArray("FIELDS", "KEEPTTL", null);
    }

    @Test
    void hsetexAcceptsAFieldTwice() {
        client.send("HSETEX h EX 10 FIELDS 2 a 1 a 2").expect(1).send("HGET h a").expect("2");
        client.send("HSETEX h PXAT 1 FIELDS 2 a 1 a 2").expect(1).send("EXISTS h").expect(0);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    HSETEX h FIELDS 1 a 1 FIELDS 1 b 2  | FIELDS keyword specified multiple times
                    HSETEX h FIELDS 2 a 1 b             | wrong number of arguments
                    HSETEX h FIELDS 1 a 1 EX            | missing expire time
                    HSETEX h FIELDS 1 a 1 PERSIST       | unknown argument: PERSIST
                    HSETEX h FNX FIELDS 1 a 1 FXX       | Only one of FXX or FNX arguments can be specified
                    HGETEX h EX 1 FIELDS                | wrong number of arguments for 'hgetex' command
                    HGETEX h FIELDS 2147483648 a        | invalid number of fields
                    HGETEX h FIELDS 1 a KEEPTTL         | unknown argument: KEEPTTL
                    HGETEX h PERSIST FIELDS 1 a EX 1    | Only one of EX, PX, EXAT, PXAT or PERSIST arguments can be specified
                    HEXPIRE h 1 NX NX NX                | missing FIELDS argument
                    HEXPIRE h 1 NX FIELDS 1             | FIELDS requires at least numfields and one field argument
                    HEXPIRE h 1 FIELDS 2147483647 a     | wrong number of arguments
                    HEXPIRE h 1 FIELDS 0 a              | Parameter `numFields` should be greater than 0
                    HEXPIRE h 1 XX FIELDS 1 a GT        | Multiple condition flags specified
                    """)
    void invalidArgumentsAreRejected(String command, String message) {
        client.send(command).expectError("ERR " + message).send("EXISTS h").expect(0);
    }
}
