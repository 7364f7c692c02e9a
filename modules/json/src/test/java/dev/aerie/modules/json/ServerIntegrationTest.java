package dev.aerie.modules.json;

import static dev.aerie.redis.testkit.Client.list;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.modules.json.path.JsonPath;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.Ports;
import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.SimulatedDisk;
import dev.aerie.redis.testkit.SimulatedServer;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** JSON documents with the rest of the server. */
final class ServerIntegrationTest extends ServerTest {
    private static final String LARGE_TEXT = Documents.createArray(10_000, Documents::createRecord);

    @Override
    protected String[] getSettings() {
        return new String[] {"enable-debug-command yes", "repl-diskless-sync-delay 0"};
    }

    @Test
    void theModuleHasRedisJsonsNames() {
        client.run("JSON.SET doc $ 1");

        client.send("TYPE doc").expect("ReJSON-RL");
        client.send("MODULE LIST")
                .expectArray(list("name", "ReJSON", "ver", 81200, "path", "", "args", list()));
        assertThat(client.call("INFO modules").text()).contains("module:name=ReJSON,ver=81200");
        assertThat(client.call("COMMAND DOCS json.get").item(1).field("module").text())
                .isEqualTo("ReJSON");
        assertThat(client.call("ACL CAT json").texts()).hasSize(25).contains("json.set");
    }

    @Test
    void aLoadmoduleLineGivesSettings() {
        try (var configured =
                TestServer.start(
                        clock,
                        "loadmodule /usr/lib/redis/modules/rejson.so JSON-AUTO-CREATE-DEEP-PATHS yes")) {
            configured.connect().send("JSON.SET doc $.a.b 1").expectOk();
        }
        assertThatThrownBy(() -> TestServer.start(clock, "loadmodule rejson.so depth 3"))
                .hasMessageContaining("'depth' is not a setting");
        assertThatThrownBy(() ->
                        TestServer.start(
                                clock, "loadmodule rejson.so json-auto-create-deep-paths 3"))
                .hasMessageContaining("Invalid value");
        try (var disabled = TestServer.start(clock, "disabled-modules ReJSON")) {
            disabled.connect().send("JSON.GET doc").expectErrorStarting("ERR unknown command");
        }
    }

    @Test
    void eachWritePublishesItsEventOnce() {
        client.run("CONFIG SET notify-keyspace-events Kdo");
        Client subscriber = server.connect().run("SUBSCRIBE __keyspace@0__:doc");

        client.run("JSON.SET doc $ [1]").send("JSON.SET doc $", LARGE_TEXT).expectOk();
        client.run(
                "JSON.SET doc $[0].missing.a 1",
                "JSON.NUMINCRBY doc $[:3].id 1",
                "JSON.MSET doc $ [1]",
                "JSON.FORGET doc");

        for (String event :
                List.of("json.set", "json.set", "json.numincrby", "json.mset", "json.del")) {
            subscriber.expectPush("message", "__keyspace@0__:doc", event);
        }
    }

    @Test
    void aWriteKeepsTheTtlAndInvalidatesWatchersAndCaches() {
        client.run("JSON.SET doc $ [1]", "EXPIRE doc 100");
        Client watcher = server.connect().run("WATCH doc");
        Client cache = server.connect().resp3().run("CLIENT TRACKING ON", "JSON.GET doc");

        client.send("JSON.SET doc $", LARGE_TEXT).expectOk();

        client.send("TTL doc").expect(100);
        cache.expectPush("invalidate", list("doc"));
        watcher.run("MULTI", "PING").send("EXEC").expectNullArray();
    }

    @Test
    void scriptsAndTransactionsRunTheCommands() {
        client.run("MULTI", "JSON.SET doc $ [1]", "JSON.ARRAPPEND doc $ 2")
                .send("EXEC")
                .expectArray("OK", list(2));
        client.send("EVAL", "return cjson.decode(redis.call('JSON.GET', KEYS[1]))[2]", 1, "doc")
                .expect(2);
    }

    @Test
    void aCopyIsIndependentAndHasTheSameDigest() {
        client.send("JSON.SET doc $", LARGE_TEXT).expectOk().run("COPY doc copy");
        assertThat(client.call("DEBUG DIGEST-VALUE copy"))
                .isEqualTo(client.call("DEBUG DIGEST-VALUE doc"));

        client.run("JSON.CLEAR copy $[*].tags").send("JSON.GET doc").expect(LARGE_TEXT);
    }

    @Test
    void documentsCountAgainstMaxmemoryAndAreEvicted() {
        client.run(
                "CONFIG SET maxmemory-policy allkeys-lru",
                "CONFIG SET maxmemory "
                        + (Long.parseLong(server.getInfoField("used_memory")) + 4_000_000));
        for (int i = 0; i < 20; i++) {
            client.send("JSON.SET doc" + i + " $", LARGE_TEXT).expectOk();
        }
        assertThat(client.call("DBSIZE").asLong()).isBetween(1L, 10L);

        client.run("CONFIG SET maxmemory-policy noeviction", "CONFIG SET maxmemory 1");
        client.send("JSON.SET doc $ 1").expectErrorStarting("OOM");
        client.send("JSON.DEL doc").expect(0);
    }

    @Test
    void aReplicaFollowsEditsDuringItsSynchronizationWithoutThePrimarysSetting() {
        client.send("JSON.SET doc $", LARGE_TEXT)
                .expectOk()
                .run("CONFIG SET json-auto-create-deep-paths yes");
        try (var replica = TestServer.start(clock, "replicaof 127.0.0.1 " + server.port())) {
            for (int i = 0; i < 300; i++) {
                client.run(
                        "JSON.SET doc $[%1$d].new.id %1$d".formatted(30 * i),
                        "JSON.ARRPOP doc $ " + i);
            }
            replica.awaitInfo("master_link_status", "up");
            client.run(
                    "JSON.ARRAPPEND doc $[:40].new.list 1",
                    "JSON.MSET other $.a.b 1 doc $[0].id 5",
                    "JSON.MERGE doc $[:9].new '{\"id\":null}'");
            client.send("JSON.STRAPPEND other", "$['q\"\\\\'].s", "\"x\"").expectArray(1);

            Client reader = replica.connect();
            Frame expected = client.call("JSON.MGET doc other $");
            Polling.waitUntil(
                    "the replica has both documents",
                    () -> reader.call("JSON.MGET doc other $").equals(expected));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"aof-use-rdb-preamble yes", "aof-use-rdb-preamble no"})
    void theAppendOnlyFileKeepsDocuments(String format, @TempDir Path directory) {
        String[] settings = {"dir '" + directory + "'", "appendonly yes", format};
        Frame expected;
        try (var first = TestServer.start(clock, settings)) {
            Client writer = first.connect().send("JSON.SET doc $", LARGE_TEXT).expectOk();
            writer.run("BGREWRITEAOF", "JSON.TOGGLE doc $[5000].active");
            first.awaitInfo("aof_rewrite_in_progress", 0);
            expected = writer.run("JSON.DEL doc $[1].tags").call("JSON.GET doc");
        }
        try (var second = TestServer.start(clock, settings)) {
            second.awaitInfo("loading", 0);
            assertThat(second.connect().call("JSON.GET doc")).isEqualTo(expected);
        }
    }

    @Test
    void theCrashJournalKeepsWritesAfterASave() throws IOException {
        var disk = new SimulatedDisk();
        try (var first = new SimulatedServer(disk)) {
            first.client.send("JSON.SET doc $", LARGE_TEXT).expectOk();
            first.client.run(
                    "SAVE",
                    "CONFIG SET json-auto-create-deep-paths yes",
                    "JSON.NUMINCRBY doc $[9].a.b 2");

            try (var second =
                    new SimulatedServer(
                            disk.copyAfterCrash(
                                    SimulatedDisk.Crash.KILL, new SplittableRandom(1)))) {
                assertThat(second.client.call("JSON.GET doc"))
                        .isEqualTo(first.client.call("JSON.GET doc"));
            }
        }
    }

    @Test
    void aReplayCreatesNoMemberThatThePrimaryHasSkipped() {
        try (var replica =
                TestServer.start(
                        clock,
                        "replicaof 127.0.0.1 " + server.port(),
                        "json-auto-create-deep-paths yes")) {
            replica.awaitInfo("master_link_status", "up");
            String text =
                    "{\"%s\":{\"n\":1},\"a\":{\"n\":1,\"s\":\"\",\"list\":[],\"v\":0,\"m\":{}},\"b\":{}}"
                            .formatted("x".repeat(JsonPath.MAX_BYTES));
            client.send("JSON.SET doc $", text).expectOk();
            client.run(
                    "JSON.SET doc $.*.v 1",
                    "JSON.MERGE doc $..m '{\"k\":1}'",
                    "JSON.NUMINCRBY doc $.*.n 2",
                    "JSON.STRAPPEND doc $.*.s '\"z\"'",
                    "JSON.ARRAPPEND doc $.*.list 1",
                    "JSON.ARRINSERT doc $.*.list 0 2",
                    "JSON.MSET doc $.b.added 1 doc $.absent.member 2");
            client.send("WAIT 1 0").expect(1);
            assertThat(replica.connect().call("JSON.GET doc $.a $.b $.absent $..n"))
                    .isEqualTo(client.call("JSON.GET doc $.a $.b $.absent $..n"));
            client.send("JSON.GET doc .b").expect("{\"added\":1}");
        }
    }

    @Test
    void aClusterRoutesByTheDeclaredKeys() throws IOException {
        try (var node =
                TestServer.start(
                        clock, "cluster-enabled yes", "cluster-port " + Ports.findFreePort())) {
            node.connect()
                    .run("CLUSTER ADDSLOTSRANGE 0 16383")
                    .send("JSON.MSET a $ 1 b $ 2")
                    .expectErrorStarting("CROSSSLOT");
        }
        client.send("COMMAND GETKEYS JSON.MSET a $ 1 b $ 2").expectArray("a", "b");
        client.send("COMMAND GETKEYS JSON.MGET a b $").expectArray("a", "b");
        client.send("COMMAND GETKEYS JSON.DEBUG MEMORY a").expectArray("a");
    }
}
