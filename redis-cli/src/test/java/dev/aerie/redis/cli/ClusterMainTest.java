package dev.aerie.redis.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.testkit.TestServer;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ClusterMainTest {
    private static final int KEY_COUNT = 300;

    @AutoClose private final TestServer first = startNode();
    @AutoClose private final TestServer second = startNode();
    @AutoClose private final TestServer third = startNode();

    private static TestServer startNode() {
        return TestServer.start(
                Clock.SYSTEM,
                "cluster-enabled yes",
                "cluster-ping-interval 100",
                "requirepass secret");
    }

    private CliRun run(String subcommand, Object... addresses) {
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        List<String> arguments =
                Stream.concat(Stream.of(subcommand, "-p", first.port()), Stream.of(addresses))
                        .map(String::valueOf)
                        .toList();
        int status =
                ClusterMain.run(
                        arguments,
                        Map.of("REDISCLI_AUTH", "secret"),
                        new PrintStream(out, true, UTF_8),
                        new PrintStream(err, true, UTF_8));
        return new CliRun(status, out.toString(UTF_8), err.toString(UTF_8));
    }

    @Test
    void addsEmptyNodesAndGivesEachItsShareOfSlotsAndKeys() {
        var client = first.connect().run("AUTH secret", "CLUSTER ADDSLOTSRANGE 0 16383");
        IntStream.range(0, KEY_COUNT).forEach(i -> client.run("SET key" + i + " v"));

        assertThat(run("add-node", second.port()).out())
                .contains("[1/1] Moving 8192 slots from 127.0.0.1:" + first.port());
        assertThat(run("add-node", "127.0.0.1:" + third.port()).out())
                .contains("[2/2] Moving", "balanced across 3 primaries");
        assertThat(run("rebalance"))
                .isEqualTo(CliRun.succeeded("The slots are balanced across 3 primaries.\n"));

        var nodes =
                Stream.of(first, second, third)
                        .map(node -> node.connect().run("AUTH secret"))
                        .toList();
        assertThat(
                        nodes.stream()
                                .map(node ->
                                        node.call("CLUSTER SLOT-STATS SLOTSRANGE 0 16383")
                                                .items()
                                                .size()))
                .containsExactlyInAnyOrder(5461, 5461, 5462);
        assertThat(nodes.stream().mapToLong(node -> node.call("DBSIZE").asLong()).sum())
                .isEqualTo(KEY_COUNT);
    }

    @Test
    void rejectsANodeWithSlotsAndAnInvalidAddress() {
        second.connect().run("AUTH secret", "CLUSTER ADDSLOTS 1");

        assertThat(run("add-node", second.port()).err()).contains("is not empty");
        assertThat(run("add-node", "nowhere").status()).isEqualTo(2);
        assertThat(run("rebalance", "7001").status()).isEqualTo(2);
    }
}
