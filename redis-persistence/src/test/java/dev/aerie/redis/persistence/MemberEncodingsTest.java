package dev.aerie.redis.persistence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.TestServer;
import dev.aerie.redis.testkit.differential.RedisPeer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Saves and loads sets with member TTLs, template hashes and compressed lists. */
class MemberEncodingsTest {
    private static final String TIME_1000 = "e803000000000000";

    private DataDirectory directory;

    @BeforeEach
    void useDirectory(@TempDir Path path) {
        directory = new DataDirectory(path, new ManualClock());
    }

    private TestServer start(String... settings) {
        return directory.start(
                Stream.concat(Stream.of("enable-debug-command yes"), Stream.of(settings))
                        .toArray(String[]::new));
    }

    private static void fill(Client client) {
        client.run(
                "SADD small a 1",
                "SADDEX small PXAT " + SampleValues.EXPIRATION_MILLIS + " MEMBERS 2 b 2");
        client.call("SADD large", IntStream.range(0, 6_000).boxed().toArray());
        client.run(
                "SPEXPIREAT large " + SampleValues.EXPIRATION_MILLIS + " MEMBERS 2 7 4000",
                "SPEXPIREAT large 4000000000009 MEMBERS 1 9");
        for (int i = 0; i < 30; i++) {
            client.run("HIMPORT PREPARE set name " + i % 10);
            client.send("HIMPORT SET hash" + i + " set", "v".repeat(4 * i), i).expectOk();
            client.run("PEXPIREAT hash" + i + " " + (SampleValues.EXPIRATION_MILLIS + i));
        }
        client.run("HIMPORT DISCARDALL", "CONFIG SET list-compress-depth 1");
        client.call(
                "RPUSH list", IntStream.range(0, 6_000).mapToObj(i -> "element-" + i).toArray());
    }

    private static List<Object> describe(Client client) {
        return List.of(
                SampleValues.describe(client),
                client.call("SPEXPIRETIME small MEMBERS 4 a 1 b 2").texts(),
                client.call("SPEXPIRETIME large MEMBERS 4 7 8 9 4000").texts(),
                IntStream.range(0, 30)
                        .mapToObj(i -> client.call("OBJECT ENCODING hash" + i).text())
                        .toList());
    }

    @Test
    void survivesAnRdbFileAndDumpPayloads() throws IOException {
        try (var server = start()) {
            Client client = server.connect();
            fill(client);
            List<Object> expected = describe(client);
            assertThat(describe(client.run("DEBUG RELOAD"))).isEqualTo(expected);
            assertThat(directory.read("dump.rdb")).startsWith("REDIS0017");
            SampleValues.copy(client, client);
            assertThat(describe(client)).isEqualTo(expected);
            server.awaitInfo("hash_template_keys", 30);
            client.run("FLUSHALL");
            server.awaitInfo("hash_templates", 0);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void survivesAnAofAndItsRewrite(String rdbPreamble) {
        List<Object> expected;
        try (var server = start("appendonly yes")) {
            fill(server.connect());
            expected = describe(server.connect());
        }
        try (var server =
                start(
                        "appendonly yes",
                        "list-compress-depth 1",
                        "aof-use-rdb-preamble " + rdbPreamble)) {
            assertThat(describe(server.connect())).isEqualTo(expected);
            server.connect().run("BGREWRITEAOF");
            server.awaitInfo("aof_rewrite_in_progress", 0);
        }
        try (var server = start("appendonly yes")) {
            assertThat(describe(server.connect())).isEqualTo(expected);
        }
    }

    @Test
    void snapshotKeepsTemplatesThatAreFreedAndReusedWhileItRuns() {
        try (var server = start("hash-min-template-entries 1")) {
            Client client = server.connect();
            var setup = new StringBuilder();
            var writes = new StringBuilder("BGSAVE\r\n");
            for (int i = 0; i < 300; i++) {
                setup.append("HSET k%d old%1$d 1\r\n".formatted(i));
                writes.append("DEL k%d\r\nHSET k%1$d new%1$d 2\r\n".formatted(i));
            }
            client.sendRaw(setup.toString());
            IntStream.range(0, 300).forEach(_ -> client.expect(1));
            String digest = client.call("DEBUG DIGEST").text();
            client.sendRaw(writes.toString()).read();
            IntStream.range(0, 600).forEach(_ -> client.expect(1));
            server.awaitInfo("rdb_bgsave_in_progress", 0);
            client.run("DEBUG RELOAD NOSAVE").send("DEBUG DIGEST").expect(digest);
        }
    }

    @ParameterizedTest
    @CsvSource({"redis, REDIS0015, template-listpack", "valkey, REDIS0011, listpack"})
    void templateIsSavedOnlyInRedisFlavour(String flavour, String signature, String encoding)
            throws IOException {
        try (var server = start("rdb-flavour " + flavour)) {
            Client client =
                    server.connect()
                            .run("HIMPORT PREPARE set a", "HIMPORT SET k set 1", "DEBUG RELOAD");
            assertThat(directory.read("dump.rdb")).startsWith(signature);
            client.send("OBJECT ENCODING k").expect(encoding).send("HGETALL k").expectMap("a", "1");
        }
    }

    @Test
    void loadConvertsTheHashesWhoseNamesEnoughKeysShare() {
        try (var server =
                start(
                        "hash-rdb-load-min-template-entries 2",
                        "hash-rdb-load-max-template-entries 2",
                        "hash-rdb-load-template-disassembly-threshold 2")) {
            Client client = server.connect();
            client.run(
                    "HSET k1 a 1 b 2", "HSET k2 b 3 a 4", "HSET k3 a 5 b 6", "HSET rare a 1 c 2");
            client.run(
                    "HSET short1 a 1",
                    "HSET short2 a 1",
                    "HSET long1 a 1 b 2 c 3",
                    "HSET long2 a 1 b 2 c 3");
            Map<String, String> expected = SampleValues.describe(client);
            assertThat(SampleValues.describe(client.run("DEBUG RELOAD"))).isEqualTo(expected);
            assertThat(server.getInfoField("hash_template_keys")).isEqualTo("3");
            client.run("HSET rare2 a 1 c 2", "DEBUG RELOAD")
                    .send("OBJECT ENCODING rare")
                    .expect("listpack");
        }
    }

    @Test
    void restoresTheLayoutsThatRedisWrites() {
        try (var server = start()) {
            Client client = server.connect().run("DEBUG SET-ACTIVE-EXPIRE 0");
            byte[] table =
                    new RdbBytes().addHex("23 00409452a3030000 02 06 0161 00 0162").toPayload(17);
            client.send("RESTORE table 0", table).expectOk();
            client.send("SPEXPIRETIME table MEMBERS 2 a b")
                    .expectArray(SampleValues.EXPIRATION_MILLIS + 5, -1);
            byte[] packed =
                    new RdbBytes()
                            .addHex("22" + TIME_1000)
                            .addListpack(false, "a", 100, "b", 0)
                            .toPayload(17);
            client.send("RESTORE packed 0", packed)
                    .expectOk()
                    .send("SMEMBERS packed")
                    .expectSet("b");
            byte[] hash =
                    new RdbBytes()
                            .addHex("1d 00")
                            .addListpack(false, 7, "ab")
                            .addListpack(false, 99, "x", 5)
                            .toPayload(15);
            client.send("RESTORE hash 0", hash)
                    .expectOk()
                    .send("HGETALL hash")
                    .expectMap("7", "x", "ab", "5");
        }
    }

    static Stream<RdbBytes> createCorruptValues() {
        return Stream.of(
                new RdbBytes().addHex("22" + TIME_1000).addListpack(false, "a"),
                new RdbBytes().addHex("22" + TIME_1000).addListpack(false, "a", "text"),
                new RdbBytes().addHex("22" + TIME_1000).addListpack(false, "a", 1, "a", 2),
                new RdbBytes().addHex("23" + TIME_1000 + "02 01 0161 00 0161"),
                new RdbBytes().addHex("23 ffffffffffffffff 01 01 0161"),
                new RdbBytes().addHex("23" + TIME_1000 + "01").addLengths(1L << 48).addHex("0161"),
                new RdbBytes().addHex("1f 01 00"),
                new RdbBytes().addHex("1f 02 01 0161 0178"),
                new RdbBytes().addHex("1f 01 02 0162 0161 0178 0179"),
                new RdbBytes().addHex("1f 01 02 0161 0161 0178 0179"),
                new RdbBytes().addHex("1f 01 02 0161 0162 0178"),
                new RdbBytes().addHex("1d 01 01 0161").addListpack(false),
                new RdbBytes().addHex("1d 01 01 0161").addListpack(false, "id", "x"),
                new RdbBytes().addHex("1d 01 01 0161").addListpack(false, 0, "x", "y"),
                new RdbBytes().addHex("1e").addListpack(false, 0, "x"),
                new RdbBytes().addHex("20 00 0178"));
    }

    @ParameterizedTest
    @MethodSource("createCorruptValues")
    void corruptPayloadIsRejected(RdbBytes value) {
        try (var server = start()) {
            server.connect()
                    .send("RESTORE k 0", value.toPayload(17))
                    .expectError("ERR Bad data format");
            assertThat(server.getInfoField("hash_templates")).isEqualTo("0");
        }
    }

    @Tag("peers")
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void movesBetweenAerieAndRedis(boolean fromAerie) throws IOException {
        assumeTrue(RedisPeer.isAtLeast("8.12"));
        try (var server = start();
                var peer =
                        new RedisPeer(
                                List.of(
                                        "dir " + directory.path(),
                                        "enable-debug-command yes",
                                        "sanitize-dump-payload yes"));
                var peerClient = new Client(peer.port())) {
            Client source = fromAerie ? server.connect() : peerClient;
            Client target = fromAerie ? peerClient : server.connect();
            fill(source);
            List<Object> expected = describe(source);
            SampleValues.copy(source, target);
            assertThat(describe(target)).isEqualTo(expected);
            source.run("SAVE");
            assertThat(describe(target.run("DEBUG RELOAD NOSAVE"))).isEqualTo(expected);
        }
    }
}
