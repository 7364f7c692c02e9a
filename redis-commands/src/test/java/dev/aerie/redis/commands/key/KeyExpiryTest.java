package dev.aerie.redis.commands.key;

import static dev.aerie.redis.testkit.ManualClock.START_MILLIS;

import dev.aerie.redis.testkit.ServerTest;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyExpiryTest extends ServerTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "EXPIRE k 3",
                "PEXPIRE k 3000",
                "EXPIREAT k 1800000003",
                "PEXPIREAT k 1800000003000"
            })
    void everyUnitSetsTheSameExpirationTime(String command) {
        client.send(command).expect(0);
        client.run("SET k v").send(command).expect(1);
        client.send("PEXPIRETIME k").expect(START_MILLIS + 3_000);
        client.send("EXPIRETIME k").expect(START_MILLIS / 1_000 + 3);
        clock.advanceMillis(1_500);
        client.send("TTL k").expect(2);
        clock.advanceMillis(1);
        client.send("TTL k").expect(1);
        client.send("PTTL k").expect(1_499);
        clock.advanceMillis(1_500);
        client.send("TTL k").expect(-2);
    }

    @ParameterizedTest
    @CsvSource({
        "-1, 9 NX, 9",
        "-1, 9 XX, -1",
        "-1, 9 GT, -1",
        "-1, 9 LT, 9",
        "-1, 9 XX LT, -1",
        "5, 9 NX, 5",
        "5, 9 xx gt, 9",
        "5, 5 GT, 5",
        "5, 9 LT, 5",
        "5, 1 LT, 1"
    })
    void conditionsTreatAPersistentKeyAsAnInfiniteTtl(int before, String arguments, int after) {
        client.run(before < 0 ? "SET k v" : "SET k v EX " + before);
        client.send("EXPIRE k " + arguments).expect(before == after ? 0 : 1);
        client.send("TTL k").expect(after);
    }

    @ParameterizedTest
    @ValueSource(strings = {"EXPIRE k 0", "PEXPIREAT k -1", "PEXPIRE k -9223372036854775808"})
    void pastExpirationTimeDeletesTheKey(String command) {
        client.run("SET k v").send(command).expect(1);
        client.send("DBSIZE").expect(0);
    }

    @Test
    void invalidArgumentsAreRejected() {
        client.send("EXPIRE k 1 NX GT").expectErrorStarting("ERR NX and XX, GT or LT options");
        client.send("EXPIRE k 1 GT LT").expectErrorStarting("ERR GT and LT options");
        client.send("EXPIRE k 1 soon").expectError("ERR Unsupported option soon");
        for (long seconds : List.of(Long.MAX_VALUE / 1_000, Long.MAX_VALUE, Long.MIN_VALUE)) {
            client.send("EXPIRE k", seconds)
                    .expectError("ERR invalid expire time in 'expire' command");
        }
    }

    @Test
    void maximumExpirationTimeIsNotTruncated() {
        client.run("SET k v").send("PEXPIREAT k", Long.MAX_VALUE).expect(1);
        client.send("PEXPIRETIME k").expect(Long.MAX_VALUE);
    }

    @Test
    void persistRemovesTheTtl() {
        client.run("SET k v EX 1");
        client.send("PERSIST k").expect(1);
        client.send("PERSIST k").expect(0);
        client.send("PERSIST none").expect(0);
        clock.advanceMillis(5_000);
        client.send("PTTL k").expect(-1);
    }
}
