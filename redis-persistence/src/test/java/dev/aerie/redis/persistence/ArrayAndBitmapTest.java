package dev.aerie.redis.persistence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.TestServer;
import dev.aerie.redis.testkit.differential.RedisPeer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Saves and loads arrays and compressed bitmaps, in every format and with Redis. */
class ArrayAndBitmapTest {
    private static final List<String> ARRAYS = List.of("small-array", "large-array");
    private static final List<String> BITMAPS = List.of("zeros", "mixed", "repetitive", "inverted");

    @TempDir Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void valuesSurviveAsCommandsAndAfterARewrite(String usesPreamble) {
        String[] settings = {"appendonly yes", "aof-use-rdb-preamble " + usesPreamble};
        List<Object> expected;
        try (var server = start(settings)) {
            expected = describe(fill(server.connect()));
        }
        try (var server = start(settings)) {
            assertThat(describe(server.connect()).equals(expected)).as("after a replay").isTrue();
            server.connect().run("BGREWRITEAOF");
            server.awaitInfo("aof_rewrite_in_progress", 0);
            assertThat(server.getInfoField("aof_last_bgrewrite_status")).isEqualTo("ok");
        }
        try (var server = start(settings)) {
            assertThat(describe(server.connect()).equals(expected)).as("after a rewrite").isTrue();
        }
    }

    @Test
    void replayDoesNotFollowTheCompressionSetting() {
        try (var server = start("appendonly yes")) {
            server.connect().run("SETBIT string 0 1", "BITOP NOT result string");
        }
        try (var server = start("appendonly yes", "bitmap-default-roaring yes")) {
            server.connect().send("MGET string result").expectArray(new byte[] {-128}, "\177");
        }
    }

    @ParameterizedTest
    @CsvSource({"ARSET k 0 a, 14", "SETBIT k 0 1, 17"})
    void payloadDeclaresTheLowestVersion(String command, byte version) {
        try (var server = start("bitmap-default-roaring yes")) {
            Bytes payload = server.connect().run(command).call("DUMP k").bytes();
            assertThat(payload.byteAt(payload.length() - Short.BYTES - Long.BYTES))
                    .isEqualTo(version);
        }
    }

    @Tag("peers")
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void valuesMoveBetweenAerieAndRedis(boolean isAerieTheSource) throws IOException {
        assumeTrue(RedisPeer.isAtLeast("8.12"));
        try (var server = start();
                var peer = new RedisPeer(List.of("dir " + directory, "enable-debug-command yes"));
                var redis = new Client(peer.port())) {
            Client source = fill(isAerieTheSource ? server.connect() : redis);
            Client target = isAerieTheSource ? redis : server.connect();
            List<Object> expected = describe(source);
            for (String key : source.call("KEYS *").texts()) {
                target.send("RESTORE", key, 0, source.call("DUMP", key).bytes().toArray())
                        .expectOk();
            }
            assertThat(describe(target).equals(expected)).as("after RESTORE").isTrue();
            source.run("SAVE");
            target.run("FLUSHALL", "DEBUG RELOAD NOSAVE");
            assertThat(describe(target).equals(expected)).as("from an RDB file").isTrue();
        }
    }

    private TestServer start(String... settings) {
        return TestServer.start(
                Clock.SYSTEM,
                Stream.concat(
                                Stream.of("dir " + directory, "enable-debug-command yes"),
                                Stream.of(settings))
                        .toArray(String[]::new));
    }

    private static Client fill(Client client) {
        client.run(
                "ARINSERT small-array '' 0 -7 1.5 100.0 -0.0 0.1 1.50 007 short 2305843009213693952",
                "ARSET small-array 18446744073709551614 'a longer string'",
                "ARSEEK small-array 18446744073709551615");
        var random = new SplittableRandom(1);
        Object[] elements =
                random.doubles(20_000)
                        .mapToObj(number -> number < 0.5 ? "" + 1 / number : "text " + number)
                        .toArray();
        client.send("ARSET large-array 4000", elements).expect(elements.length);
        client.send("ARSET large-array 9", "long".repeat(100_000)).expect(1);
        var noise = new byte[300_000];
        random.nextBytes(noise);
        client.send("SET mixed", noise).expectOk();
        client.send("SET repetitive", "\1\0\0\0".repeat(10_000)).expectOk();
        return client.run(
                "CONFIG SET bitmap-default-roaring yes proto-max-bulk-len 2gb",
                "BITOP NOT inverted repetitive",
                "SETBIT zeros 99 0",
                "SETBIT repetitive 0 1",
                "BITFIELD mixed SET i64 4294967270 -1 SET u1 9000000000 1",
                "BITOP NOT mixed mixed",
                "CONFIG SET bitmap-default-roaring no");
    }

    private static List<Object> describe(Client client) {
        var replies = new ArrayList<Object>();
        for (String key : ARRAYS) {
            replies.add(client.call("ARSCAN", key, 0, "18446744073709551614").items());
            replies.add(client.call("ARNEXT", key));
        }
        for (String key : BITMAPS) {
            client.send("TYPE", key).expect("bitmap");
            replies.add(client.call("BITCOUNT", key).asLong());
            replies.add(client.call("BITRANGEINTARRAY", key, 0, 9_000).items());
            replies.add(client.call("BITRANGEINTARRAY", key, 299_000, -1, "ZEROS").items());
        }
        return replies;
    }
}
