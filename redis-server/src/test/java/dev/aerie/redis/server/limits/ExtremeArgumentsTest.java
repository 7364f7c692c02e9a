package dev.aerie.redis.server.limits;

import static dev.aerie.redis.server.limits.ExtremeCallGenerator.words;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.CommandArguments;
import dev.aerie.redis.testkit.Connection;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No command or setting fails, hangs or takes memory out of proportion, whatever it is given. */
class ExtremeArgumentsTest {
    private static final int CALLS = Integer.getInteger("aerie.extreme-calls", 25);

    private static final String[] FLAGS =
            ("--proto-max-bulk-len 1mb --enable-debug-command yes --enable-module-command yes"
                            + " --repl-diskless-sync-delay 0")
                    .split(" ");
    private static final Pattern USED_MEMORY = Pattern.compile("used_memory:(\\d+)");

    private static SmallHeapServer standalone;
    private static TestServer target;

    private SmallHeapServer server = standalone;
    private Client client = server.connect();
    private final ExtremeCallGenerator calls = new ExtremeCallGenerator(client, target.port());

    @BeforeAll
    static void startServers(@TempDir Path directory) throws IOException {
        target = TestServer.start(new ManualClock());
        standalone = new SmallHeapServer(directory, FLAGS);
    }

    @AfterAll
    static void stopServers() throws IOException {
        target.close();
        standalone.close();
    }

    @AfterEach
    void disconnect() {
        client.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 200})
    void dataCommands(int elements) {
        fill(elements, "0 1");
        List<String> names = calls.names().stream().filter(calls::isDataCommand).toList();
        assertThat(names).hasSizeGreaterThan(170);
        for (String name : names) {
            String key = calls.pickKey(name);
            for (List<String> call : distinctCalls(name)) {
                // On a fresh copy of the key, and in a transaction so that it cannot block.
                String copy = "COPY " + key + " " + key + " DB 0 REPLACE";
                var lines = List.of("SELECT 1", copy, "SELECT 0", "MULTI", call.getFirst(), "EXEC");
                sendPipelined(client, lines);
                lines.forEach(_ -> client.read());
                assertThat(server.newFailure()).as(call.getFirst()).isEmpty();
            }
            assertLittleMemory(name);
        }
    }

    @Test
    void allOtherCommandsAndThoseThatBlock() {
        fill(3, "0");
        List<String> blocking = client.call("ACL CAT blocking").texts();
        List<String> names =
                calls.names().stream()
                        .filter(name -> !calls.isDataCommand(name) || blocking.contains(name))
                        .toList();
        assertThat(names).hasSizeGreaterThan(150);
        names.forEach(this::callFromNewConnections);
    }

    @Test
    void clusterCommandsOnANode(@TempDir Path directory) throws IOException {
        String[] flags =
                Stream.concat(
                                Stream.of(FLAGS),
                                words("--cluster-enabled yes --cluster-port auto").stream())
                        .toArray(String[]::new);
        try (var node = new SmallHeapServer(directory, flags)) {
            server = node;
            reconnect();
            client.run("CLUSTER ADDSLOTSRANGE 0 16383");
            fill(3, "0");
            calls.names().stream()
                    .filter(name -> name.matches("cluster\\|.*|debug|migrate|s(un)?subscribe"))
                    .forEach(this::callFromNewConnections);
        }
    }

    @Test
    void settings() {
        List<String> settings = client.call("CONFIG GET *").texts();
        for (int i = 0; i < settings.size(); i += 2) {
            String name = settings.get(i);
            String usual = settings.get(i + 1);
            // Ports would be listened on.
            if (usual.matches("-?\\d+") && !name.endsWith("port")) {
                for (String value : words("0 2147483647 9223372036854775807")) {
                    trySetting(name, value, usual);
                }
                assertLittleMemory(name);
            }
        }
    }

    /** Works under the setting, in a transaction since it may shut out every further command. */
    private void trySetting(String name, String value, String usual) {
        List<String> lines =
                """
                MULTI
                CONFIG SET %1$s %2$s
                SET a b EX 9
                RPUSH l a b
                HSET h a b
                SADD s 1 a
                ZADD z 1 a
                XADD x MAXLEN ~ 1 * a b
                PFADD p a
                EVAL 'return 1' 0
                CONFIG SET %1$s %3$s
                DEL a l h s z x p
                EXEC
                """
                        .formatted(name, value, usual)
                        .lines()
                        .toList();
        sendPipelined(client, lines);
        lines.forEach(_ -> client.read());
        assertThat(server.newFailure()).as(name + " " + value).isEmpty();
    }

    /** Many of these change what a connection is, or never answer, so nothing is read. */
    private void callFromNewConnections(String name) {
        client.call(
                "FUNCTION LOAD",
                "#!lua name=l\nredis.register_function('echo', function(k, a) return {k, a} end)");
        for (List<String> call : distinctCalls(name)) {
            long id;
            try (Client caller = server.connect()) {
                id = caller.call("CLIENT ID").asLong();
                sendPipelined(caller, call);
            }
            Polling.waitUntil(call + " is over", () -> isDisconnected(id));
            assertThat(server.newFailure())
                    .as(call.toString())
                    .matches(
                            name.startsWith("module|load")
                                    ? "(?s)|.*IOException: cannot load.*"
                                    : "");
        }
        assertThat(client.call("INFO commandstats").text()).contains("cmdstat_" + name + ":");
        assertLittleMemory(name);
    }

    private boolean isDisconnected(long id) {
        try {
            return client.call("CLIENT LIST ID", id).text().isEmpty();
        } catch (UncheckedIOException _) { // CLIENT KILL has hit it
            reconnect();
            return false;
        }
    }

    private void reconnect() {
        client.close();
        client = server.connect();
    }

    private List<List<String>> distinctCalls(String name) {
        return Stream.generate(() -> calls.next(name)).limit(CALLS).distinct().toList();
    }

    private static void sendPipelined(Client sender, List<String> lines) {
        sender.sendRaw(
                Connection.encode(lines.stream().map(CommandArguments::split).toList()).toLatin1());
    }

    private void assertLittleMemory(String name) {
        var used = USED_MEMORY.matcher(client.call("INFO memory").text());
        assertThat(used.find()).isTrue();
        assertThat(Long.parseLong(used.group(1))).as(name).isLessThan(20_000_000);
    }

    private void fill(int elements, String databases) {
        client.run("FLUSHALL");
        for (String database : words(databases)) {
            client.run(
                    "SELECT " + database,
                    "SET string 12345",
                    "RPUSH list" + each(elements, " %d"),
                    "SADD set" + each(elements, " m%d"),
                    "HSET hash" + each(elements, " m%d 1"),
                    "ZADD zset" + each(elements, " %1$d m%1$d"),
                    "GEOADD geo" + each(elements, " 13.%1$d 38 m%1$d"),
                    "PFADD hll" + each(elements * 20, " %d"));
            IntStream.rangeClosed(1, elements)
                    .forEach(id -> client.run("XADD stream " + id + " field value"));
            client.run(
                    "XGROUP CREATE stream group 0",
                    "XREADGROUP GROUP group m1 COUNT 2 STREAMS stream >");
        }
    }

    private static String each(int count, String format) {
        return IntStream.range(0, count).mapToObj(format::formatted).collect(Collectors.joining());
    }
}
