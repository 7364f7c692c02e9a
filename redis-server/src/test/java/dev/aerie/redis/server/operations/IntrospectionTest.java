package dev.aerie.redis.server.operations;

import static dev.aerie.redis.testkit.Client.list;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.TestServer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;

class IntrospectionTest extends ServerTest {
    @Test
    void everyContainerListsItsSubcommandsInItsHelp() {
        List<String> names = client.call("COMMAND LIST").texts();
        for (String help : names.stream().filter(name -> name.endsWith("|help")).toList()) {
            String prefix = help.substring(0, help.indexOf('|') + 1);
            try (var node =
                    TestServer.start(
                            clock,
                            "enable-module-command yes",
                            "cluster-enabled " + (prefix.equals("cluster|") ? "yes" : "no"))) {
                assertThat(node.connect().call(help.replace('|', ' ')).texts())
                        .map(line -> prefix + line.split(" ", 2)[0].toLowerCase(Locale.ROOT))
                        .containsAll(
                                names.stream().filter(name -> name.startsWith(prefix)).toList());
            }
        }
    }

    @Test
    void infoDescribesTheServer() {
        clock.advance(Duration.ofHours(49));
        assertThat(server.getInfoField("redis_version")).isEqualTo("8.12.2");
        assertThat(server.getInfoField("aerie_version")).matches("\\d+\\.\\d+\\.\\d+.*");
        assertThat(server.getInfoField("run_id"))
                .matches("[0-9a-f]{40}")
                .isEqualTo(server.getInfoField("run_id"));
        assertThat(server.getInfoField("tcp_port")).isEqualTo(Integer.toString(server.port()));
        assertThat(server.getInfoField("uptime_in_days")).isEqualTo("2");
        assertThat(server.getInfoField("role")).isEqualTo("master");
        assertThat(Long.parseLong(server.getInfoField("jvm_loop_allocated_bytes"))).isPositive();
    }

    @Test
    void infoTakesSectionsInAnyCaseAndOrder() {
        client.send("INFO CLUSTER nothing Modules")
                .expect("# Modules\r\n\r\n# Cluster\r\ncluster_enabled:0\r\n");
        assertThat(client.call("INFO").text()).startsWith("# Server").doesNotContain("# JVM");
    }

    @Test
    void commandInfoComesFromTheDeclaration() {
        var begin = list("type", "index", "spec", list("index", 1));
        var find = list("type", "range", "spec", list("lastkey", 0, "keystep", 1, "limit", 0));
        var spec = list("flags", list("RO", "access"), "begin_search", begin, "find_keys", find);
        client.send("COMMAND INFO GET nothing")
                .expectArray(
                        list(
                                "get",
                                2,
                                list("readonly", "fast"),
                                1,
                                1,
                                1,
                                list("@read", "@string", "@fast"),
                                list(),
                                list(spec),
                                list()),
                        null);
        assertThat(client.call("COMMAND").items())
                .hasSize((int) client.call("COMMAND COUNT").asLong());
    }

    @Test
    void commandListFilters() {
        client.send("COMMAND LIST FILTERBY PATTERN CONFIG|?ET")
                .expectUnordered("config|get", "config|set");
        assertThat(client.call("COMMAND LIST FILTERBY ACLCAT String").texts())
                .contains("get")
                .doesNotContain("del");
        client.send("COMMAND LIST FILTERBY ACLCAT nothing").expectArray();
        client.send("COMMAND LIST FILTERBY MODULE any").expectArray();
        client.send("COMMAND LIST FILTERBY COLOUR red").expectSyntaxError();
        client.send("COMMAND LIST FILTERBY PATTERN").expectSyntaxError();
    }

    @Test
    void commandFindsKeys() {
        client.send("COMMAND GETKEYS MSET a 1 b 2").expectArray("a", "b");
        client.send("COMMAND GETKEYS OBJECT ENCODING a").expectArray("a");
        client.send("COMMAND GETKEYSANDFLAGS GET a").expectArray(list("a", list("RO", "access")));
        client.send("COMMAND GETKEYS NOTHING a").expectError("ERR Invalid command specified");
        client.send("COMMAND GETKEYS CONFIG NOTHING").expectError("ERR Invalid command specified");
        client.send("COMMAND GETKEYS PING").expectError("ERR The command has no key arguments");
        client.send("COMMAND GETKEYS GET a b")
                .expectError("ERR Invalid number of arguments specified for command");
    }

    @Test
    void everyCommandHasDocsWhoseSyntaxParses() {
        Frame docs = client.call("COMMAND DOCS");
        assertThat(docs.isError()).as(docs.toString()).isFalse();
        for (int i = 1; i < docs.items().size(); i += 2) {
            assertThat(docs.item(i).field("summary").text()).isNotBlank();
        }
        Frame key = docs.field("get").field("arguments").item(0);
        assertThat(key.field("type").text()).isEqualTo("key");
        assertThat(key.field("key_spec_index").asLong()).isZero();
        assertThat(client.call("COMMAND DOCS nothing config|get").item(0).text())
                .isEqualTo("config|get");
    }

    @Test
    void timeReadsTheServersClock() {
        clock.advanceMillis(1_250);
        client.send("TIME")
                .expectArray(Long.toString(ManualClock.START_MILLIS / 1_000 + 1), "250000");
    }

    @Test
    void lolwutDrawsOnePictureForEachVersion() {
        String picture = client.call("LOLWUT VERSION 5").text();
        assertThat(picture).contains("~v~").endsWith("Redis ver. 8.12.2\n");
        client.send("LOLWUT VERSION 5").expect(picture);
        assertThat(client.call("LOLWUT VERSION 6").text()).isNotEqualTo(picture);
        client.send("LOLWUT VERSION five").expectNotAnInteger();
    }
}
