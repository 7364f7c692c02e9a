package dev.aerie.distribution;

import static dev.aerie.redis.testkit.ClusterNodes.call;
import static dev.aerie.redis.testkit.ClusterNodes.run;
import static dev.aerie.redis.testkit.Polling.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ClusterNodes;
import dev.aerie.redis.testkit.TestServer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The bundled modules' values move with their slots, and their indexes follow. */
class ModuleMigrationTest {
    private static final String ALL_SLOTS = "0 16383";

    @AutoClose private final TestServer sourceServer = startNode();
    @AutoClose private final TestServer targetServer = startNode();
    private final int source = sourceServer.port();
    private final int target = targetServer.port();

    private static TestServer startNode() {
        return TestServer.start(
                Clock.SYSTEM,
                "cluster-enabled yes",
                "cluster-ping-interval 100",
                "cluster-allow-replica-migration no",
                "enable-debug-command yes");
    }

    @BeforeEach
    void joinNodes() {
        ClusterNodes.join(List.of(source, target));
        run(source, "DEBUG ASM-FAILPOINT migrate-main-channel handoff-prep");
    }

    /** Starts to move all slots, and returns the task's id once only the handoff is left. */
    private String copySlots() {
        String taskId = ClusterNodes.startImport(target, ALL_SLOTS);
        ClusterNodes.awaitTaskState(target, taskId, "wait-stream-eof");
        return taskId;
    }

    private void handOff(String taskId) {
        run(source, "DEBUG ASM-FAILPOINT '' ''");
        ClusterNodes.awaitTaskState(source, taskId, "completed");
    }

    @Test
    void everyTypeMovesWithItsWrites() {
        Client client = sourceServer.connect();
        client.run(
                "JSON.SET json $ '{\"a\":[1]}'",
                "BF.RESERVE bloom 0.001 1000000",
                "CF.ADD cuckoo x",
                "CMS.INITBYDIM sketch 100 5",
                "TOPK.RESERVE top 3",
                "TDIGEST.CREATE digest",
                "VADD vectors VALUES 2 1 0 first",
                "FT.SUGADD suggestions hello 1",
                "TS.CREATE {sensor}raw LABELS room kitchen",
                "TS.CREATE {sensor}sums",
                "TS.CREATERULE {sensor}raw {sensor}sums AGGREGATION sum 10",
                "TS.ADD {sensor}raw 1 2");
        String taskId = copySlots();
        client.run(
                "JSON.ARRAPPEND json $.a 2",
                "BF.ADD bloom x",
                "CF.ADD cuckoo y",
                "CMS.INCRBY sketch x 3",
                "TOPK.ADD top x",
                "TDIGEST.ADD digest 1 2",
                "VADD vectors VALUES 2 0 1 second",
                "FT.SUGADD suggestions help 2",
                "TS.ADD {sensor}raw 2 3");
        String digest = client.call("DEBUG DIGEST").text();
        long keyCount = client.call("DBSIZE").asLong();
        handOff(taskId);

        assertThat(call(target, "DBSIZE").asLong()).isEqualTo(keyCount);
        assertThat(call(target, "DEBUG DIGEST").text()).isEqualTo(digest);
        assertThat(call(target, "FT.SUGGET suggestions hel").texts())
                .containsExactlyInAnyOrder("hello", "help");
        waitUntil(
                "the target answers label queries",
                () -> !call(target, "TS.QUERYINDEX room=kitchen").isError());
        assertThat(call(target, "TS.QUERYINDEX room=kitchen").texts())
                .containsExactly("{sensor}raw");
        // This sample closes the compaction bucket that the source opened.
        targetServer.connect().run("TS.ADD {sensor}raw 11 1");
        assertThat(call(target, "TS.GET {sensor}sums").item(1).text()).isEqualTo("5");
    }

    @Test
    void searchIndexShowsImportedKeysOnlyAfterTheHandoff() {
        // Only a node with all slots can create an index.
        run(source, "DEBUG ASM-FAILPOINT '' ''");
        ClusterNodes.moveSlots(ALL_SLOTS, source, target);
        run(target, "FT.CREATE index SCHEMA word TEXT");
        ClusterNodes.moveSlots(ALL_SLOTS, target, source);
        run(source, "FT.CREATE index SCHEMA word TEXT");
        run(source, "DEBUG ASM-FAILPOINT migrate-main-channel handoff-prep");
        Client client = sourceServer.connect();
        IntStream.range(0, 500).forEach(i -> client.run("HSET document" + i + " word hello"));

        String taskId = copySlots();
        assertThat(ClusterNodes.countStoredKeys(target)).isEqualTo(500);
        assertThat(countDocuments(target)).isZero();
        handOff(taskId);

        waitUntil(
                "the target answers queries",
                () -> !call(target, "FT.SEARCH index hello LIMIT 0 0").isError());
        assertThat(call(target, "FT.SEARCH index hello LIMIT 0 0").item(0).asLong()).isEqualTo(500);
        waitUntil("the source's index is empty", () -> countDocuments(source) == 0);
    }

    private static long countDocuments(int port) {
        return Long.parseLong(call(port, "FT.INFO index").field("num_docs").text());
    }
}
