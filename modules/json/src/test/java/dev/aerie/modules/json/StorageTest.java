package dev.aerie.modules.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.testkit.ServerTest;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The size of stored documents, and the values that span several blocks. */
final class StorageTest extends ServerTest {
    static Stream<Arguments> createDocuments() {
        var random = new Random(1);
        return Stream.of(
                argumentSet("one record", Documents.createObject(3, Documents::createRecord)),
                argumentSet("4 KB of records", Documents.createArray(50, Documents::createRecord)),
                argumentSet(
                        "array of records", Documents.createArray(10_000, Documents::createRecord)),
                argumentSet(
                        "object of records",
                        Documents.createObject(10_000, Documents::createRecord)),
                argumentSet(
                        "object of short strings",
                        Documents.createObject(40_000, i -> "\"value" + i + "\"")),
                argumentSet(
                        "identifiers",
                        Documents.createArray(5000, _ -> '"' + "x".repeat(36) + '"')),
                argumentSet(
                        "paragraphs",
                        Documents.createArray(500, i -> '"' + "x".repeat(500 + 7 * i) + '"')),
                argumentSet("digits", Documents.createArray(50_000, i -> String.valueOf(i % 10))),
                argumentSet(
                        "embedding",
                        Documents.createArray(
                                1536, _ -> String.valueOf(random.nextDouble(0.01, 1)))));
    }

    @ParameterizedTest
    @MethodSource("createDocuments")
    void aKeyTakesLessMemoryThanItsText(String text) {
        client.send("JSON.SET doc $", text).expectOk();

        client.send("JSON.GET doc").expect(text);
        assertThat(client.call("MEMORY USAGE doc").asLong()).isLessThan(text.length());
    }

    @Test
    void everyMemberOfALargeObjectIsFoundWhileItGrowsAndShrinks() {
        client.send("JSON.SET doc $", Documents.createObject(20_000, String::valueOf)).expectOk();
        client.send(
                        "JSON.MERGE doc $",
                        Documents.createObject(
                                30_000, i -> i % 3 == 0 ? "null" : String.valueOf(-i)))
                .expectOk();

        client.send("JSON.OBJLEN doc").expect(20_000);
        String names =
                IntStream.range(0, 30_000)
                        .mapToObj(i -> "'key" + i + "'")
                        .collect(Collectors.joining(",", "$[", "]"));
        client.send("JSON.GET doc", names)
                .expect(Documents.createArray(20_000, i -> String.valueOf(-(i + i / 2 + 1))));
    }

    @Test
    void theLastValueOfARepeatedNameWinsInALargeObject() {
        String first = Documents.createObject(500, _ -> '"' + "x".repeat(3000) + '"');
        String second = Documents.createObject(500, String::valueOf);
        client.send(
                        "JSON.SET doc $",
                        first.substring(0, first.length() - 1) + "," + second.substring(1))
                .expectOk();

        client.send("JSON.GET doc").expect(second);
        assertThat(client.call("MEMORY USAGE doc").asLong()).isLessThan(50_000);
    }

    @Test
    void aStringMayBeLongerThanABlock() {
        String text = '"' + "x".repeat(Blocks.MAX_BLOCK_BYTES) + '"';
        client.send("JSON.SET doc $", text).expectOk();

        client.send("JSON.STRAPPEND doc", "\"\\n\"").expect(Blocks.MAX_BLOCK_BYTES + 1);
        client.send("JSON.GET doc").expect(text.substring(0, text.length() - 1) + "\\n\"");
    }

    @Test
    void stringsOfEveryLengthAndContentReadBack() {
        var random = new Random(1);
        List<String> symbols = List.of("a", "~", "\\u0000", "\\u0001", "\\\"", "\u007f", "é");
        String text =
                Documents.createArray(
                        3000,
                        i -> {
                            int symbolCount = 1 + i % symbols.size();
                            int length =
                                    i % 100 == 0
                                            ? 16_380 + i / 100
                                            : i % 10 == 0 ? 2000 + i / 30 : random.nextInt(100);
                            return random.ints(length, symbolCount / 3, symbolCount)
                                    .mapToObj(symbols::get)
                                    .collect(Collectors.joining("", "\"", "\""));
                        });
        client.send("JSON.SET doc $", Bytes.of(text)).expectOk();

        assertThat(client.call("JSON.GET doc").bytes()).isEqualTo(Bytes.of(text));
        client.send("JSON.GET doc", "$[?@ != concat(@)]").expect("[]");
    }

    @Test
    void aLargeValueIsCopiedToEachMatch() {
        String value = Documents.createObject(300, Documents::createRecord);
        client.run("JSON.SET doc $ [0,0]").send("JSON.SET doc $[*]", value).expectOk();

        client.send("JSON.DEL doc $[0].key7").expect(1);
        client.send("JSON.ARRPOP doc").expect(value);
    }

    @Test
    void doublesKeepTheirValue() {
        var random = new Random(1);
        double[] numbers =
                DoubleStream.generate(() ->
                                random.nextBoolean()
                                        ? Double.longBitsToDouble(random.nextLong())
                                        : Double.parseDouble(
                                                (random.nextLong() >> random.nextInt(64))
                                                        + "e"
                                                        + random.nextInt(-140, 140)))
                        .filter(Double::isFinite)
                        .limit(20_000)
                        .toArray();
        client.send("JSON.SET doc $", Arrays.toString(numbers)).expectOk();

        String text = client.call("JSON.GET doc").text();
        assertThat(
                        Stream.of(text.substring(1, text.length() - 1).split(",", -1))
                                .mapToDouble(Double::parseDouble)
                                .toArray())
                .isEqualTo(numbers);
        assertThat(
                        client.call("JSON.RESP doc").texts().stream()
                                .skip(1)
                                .mapToDouble(Double::parseDouble)
                                .toArray())
                .isEqualTo(numbers);
    }
}
