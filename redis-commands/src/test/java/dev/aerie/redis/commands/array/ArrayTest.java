package dev.aerie.redis.commands.array;

import static dev.aerie.redis.testkit.Client.list;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ServerTest;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArrayTest extends ServerTest {
    private static final String MAX_INDEX = "18446744073709551614";
    private static final String INVALID_INDEX = "ERR invalid array index";

    @Test
    void elementsAreSetAndReadByIndex() {
        client.send("ARSET k 2 a b").expect(2);
        client.send("ARMSET k 3 c 5000 1.50").expect(1);
        client.send("ARGET k 3").expect("c");
        client.send("ARGET k 4").expectNull();
        client.send("ARMGET k 5000 0 +02").expectArray("1.50", null, "a");
        client.send("ARGETRANGE k 1 4").expectArray(null, "a", "c", null);
        client.send("ARGETRANGE k 3 0").expectArray("c", "a", null, null);
        client.send("ARGETRANGE missing 0 1").expectArray(null, null);
        client.send("ARSCAN k 9999 0 LIMIT 2").expectArray(list(5000, "1.50"), list(3, "c"));
        client.send("ARLEN k").expect(5001);
        client.send("ARCOUNT k").expect(3);
        client.send("TYPE k").expect("array");
        client.send("OBJECT ENCODING k").expect("sliced-array");
        client.run("SET other 1").send("SCAN 0 TYPE array").expectArray("0", list("k"));
    }

    @Test
    void deletingTheLastElementDeletesTheKey() {
        client.run("ARSET k 0 a b c d e f");
        client.send("ARDEL k 5 5 9").expect(1);
        client.send("ARLEN k").expect(5);
        client.send("ARDELRANGE k 1 0 4 " + MAX_INDEX).expect(3);
        client.send("ARDELRANGE k 0 9").expect(2);
        client.send("EXISTS k").expect(0);
    }

    @Test
    void indexesFrom2To63AreBigNumbers() {
        client.send("ARSET k " + MAX_INDEX + " a").expect(1);
        client.send("ARLEN k").expect("18446744073709551615");
        client.resp3().send("ARGREP k - + EXACT a").expectRaw("*1\r\n(" + MAX_INDEX + "\r\n");
        client.send("ARSET k " + MAX_INDEX + " a b").expectError("ERR array index overflow");
        client.send("ARSEEK k 18446744073709551615").expect(1);
        client.send("ARNEXT k").expectNull();
        client.send("ARINSERT k a").expectError("ERR insert index overflow");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-1",
                "-02",
                "''",
                "1.0",
                "'1\\x00'",
                "18446744073709551615",
                "18446744073709551616"
            })
    void invalidIndexChangesNothing(String index) {
        client.send("ARMSET k 0 a " + index + " b").expectError(INVALID_INDEX);
        client.send("EXISTS k").expect(0);
        client.run("ARSET k 0 a").send("ARDEL k 0 " + index).expectError(INVALID_INDEX);
        client.send("ARMGET k 0 " + index).expectError(INVALID_INDEX);
        client.send("ARCOUNT k").expect(1);
    }

    @Test
    void repliesWithNullsAreLimited() {
        client.run("ARSET k 2000000 a");
        client.send("ARGETRANGE k 0 1000000")
                .expectError("ERR range exceeds maximum of 1000000 items");
        client.send("ARLASTITEMS k 1000001")
                .expectError("ERR count exceeds maximum of 1000000 items");
    }

    @Test
    void insertIndexAdvancesAndCanBeMoved() {
        client.send("ARSEEK k 5").expect(0);
        client.send("ARNEXT k").expect(0);
        client.send("ARINSERT k a b").expect(1);
        client.send("ARSEEK k 3").expect(1);
        client.send("ARINSERT k c").expect(3);
        client.send("ARNEXT k").expect(4);
        client.send("ARLASTITEMS k 3").expectArray("b", null, "c");
        client.send("ARLASTITEMS k 9 REV").expectArray("c", null, "b", "a");
    }

    @Test
    void resizedRingKeepsItsNewestElementsAndItsTtl() {
        client.send("ARRING k 4 a b c d e f").expect(1);
        client.run("PEXPIRE k 5000").send("ARLASTITEMS k 4").expectArray("c", "d", "e", "f");
        client.send("ARRING k 6 g").expect(4);
        client.send("ARGETRANGE k 0 5").expectArray("c", "d", "e", "f", "g", null);
        client.send("ARRING k 3 h").expect(0);
        client.send("ARGETRANGE k 0 3").expectArray("h", "f", "g", null);
        client.send("PTTL k").expect(5000);
        client.send("ARRING k 0 a").expectError("ERR size must be positive");
    }

    @ParameterizedTest
    @CsvSource({
        "SUM, 1 2.5 text -0.25 1e2 0x10, 119.25",
        "SUM, 0.1 0.2, 0.3",
        "SUM, 2000000000000000000 2000000000000000000 2000000000000000000 2000000000000000000 2000000000000000000, 1e+19",
        "SUM, 0.00001, 1e-05",
        "SUM, inf 1 -inf, nan",
        "MIN, 3 2.75 2.8 1e1, 2.75",
        "MAX, 3 2.75 1e1 nan, 10",
        "MAX, 3 Infinity, inf",
        "SUM, text, "
    })
    void numericAggregatesAreStrings(String operation, String elements, String expected) {
        client.run("ARSET k 0 " + elements).send("AROP k 0 99 " + operation).expect(expected);
    }

    @Test
    void bitwiseAggregatesTruncateAndCountsSkipHoles() {
        client.run("ARSET k 0 7 13.9 text 1e30 7", "ARSET k 9000 -1");
        client.send("AROP k 0 9000 AND").expect(5);
        client.send("AROP k 4 0 OR").expect(15);
        client.send("AROP k 0 9000 XOR").expect(-14);
        client.send("AROP k 2 3 XOR").expectNull();
        client.send("AROP k 0 9000 MATCH 7").expect(2);
        client.send("AROP k 1 9000 USED").expect(5);
        client.send("AROP k 0 1 AVG").expectError("ERR unknown operation");
    }

    @Test
    void infoDescribesTheSlices() {
        client.send("ARINFO k").expectError("ERR no such key");
        client.run(
                "CONFIG SET array-slice-size 256",
                "ARINSERT k 0 1 2 3 4 5 6 7 8 9 10 11",
                "ARSET k 256 a b");
        client.resp3()
                .send("ARINFO k FULL")
                .expectMap(
                        "count",
                        14,
                        "len",
                        258,
                        "next-insert-index",
                        12,
                        "slices",
                        2,
                        "directory-size",
                        2,
                        "super-dir-entries",
                        0,
                        "slice-size",
                        256,
                        "dense-slices",
                        1,
                        "sparse-slices",
                        1,
                        "avg-dense-size",
                        16.0,
                        "avg-dense-fill",
                        0.75,
                        "avg-sparse-size",
                        2.0);
        client.run("ARDELRANGE k 4 11");
        assertThat(client.call("ARINFO k FULL").field("sparse-slices").asLong()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({
        "array-slice-size 1000, must be a power of two",
        "array-sparse-kmax 5, must be greater than array-sparse-kmin",
        "array-sparse-kmin 10, must be less than array-sparse-kmax"
    })
    void inconsistentSettingIsRejected(String setting, String cause) {
        assertThat(client.call("CONFIG SET " + setting).text()).contains(cause);
    }

    @Test
    void writesPublishArrayEvents() {
        Client subscriber =
                server.connect()
                        .run("CONFIG SET notify-keyspace-events Kag", "SUBSCRIBE __keyspace@0__:k");
        client.run(
                "ARSET k 0 a",
                "ARMSET k 1 b",
                "ARDEL k 9",
                "ARSEEK k 2",
                "ARINSERT k c",
                "ARRING k 3 d",
                "ARDEL k 0",
                "ARDELRANGE k 0 9");
        for (String event :
                List.of(
                        "arset",
                        "armset",
                        "arseek",
                        "arinsert",
                        "arring",
                        "ardel",
                        "ardelrange",
                        "del")) {
            subscriber.expectArray("message", "__keyspace@0__:k", event);
        }
    }

    @Test
    void aclCategoryCoversTheFamily() {
        assertThat(client.call("ACL CAT array").texts())
                .hasSize(18)
                .allMatch(name -> name.startsWith("ar"));
        client.run("SET k text").send("ARGET k 0").expectWrongType();
    }
}
