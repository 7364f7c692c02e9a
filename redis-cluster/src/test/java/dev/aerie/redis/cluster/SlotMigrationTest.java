package dev.aerie.redis.cluster;

import static dev.aerie.redis.testkit.ClusterNodes.awaitTaskState;
import static dev.aerie.redis.testkit.ClusterNodes.call;
import static dev.aerie.redis.testkit.ClusterNodes.countStoredKeys;
import static dev.aerie.redis.testkit.ClusterNodes.getTaskField;
import static dev.aerie.redis.testkit.ClusterNodes.run;
import static dev.aerie.redis.testkit.ClusterNodes.startImport;
import static dev.aerie.redis.testkit.Polling.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.cluster.MigrationFixture.Kind;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ClusterNodes;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SlotMigrationTest {
    private static final String RANGES = MigrationFixture.RANGES;

    @AutoClose private MigrationFixture nodes;
    private int source;
    private int target;

    @BeforeEach
    void startNodes(@TempDir Path directory) throws IOException {
        nodes = new MigrationFixture(directory, Kind.AERIE, Kind.AERIE, Kind.AERIE, Kind.AERIE);
        source = nodes.source;
        target = nodes.target;
    }

    @Test
    void everyTypeMovesWithItsWritesAndStaysHiddenUntilTheHandoff() {
        List<String> keys = nodes.writeEveryType();
        run(source, "DEBUG ASM-FAILPOINT migrate-main-channel handoff-prep");
        run(source, "CONFIG SET rdb-key-save-delay 100000000");
        String taskId = startImport(target, RANGES);
        awaitTaskState(source, taskId, "send-bulk-and-stream");
        nodes.writeDuringMigration(keys);
        run(source, "CONFIG SET rdb-key-save-delay 0");
        run(source, "SAVE");
        awaitTaskState(target, taskId, "wait-stream-eof");

        for (int port : List.of(target, nodes.targetReplica)) {
            waitUntil("all keys have arrived", () -> countStoredKeys(port) == keys.size());
            try (var client = new Client(port)) {
                client.send("DBSIZE")
                        .expect(0)
                        .send("KEYS *")
                        .expectArray()
                        .send("RANDOMKEY")
                        .expectNull();
                client.send("CLUSTER COUNTKEYSINSLOT 15495")
                        .expect(0)
                        .send("CLUSTER GETKEYSINSLOT 15495 9")
                        .expectArray();
                client.send("BLESS SCAN 0 NO-EVICT").expectArray("0", List.of());
            }
        }
        List<String> expected = MigrationFixture.readKeys(source, keys);
        run(source, "DEBUG ASM-FAILPOINT '' ''");
        awaitTaskState(source, taskId, "completed");
        nodes.assertMoved(keys, expected);

        Frame status = call(target, "CLUSTER MIGRATION STATUS ALL").item(0);
        assertThat(
                        Stream.of("slots", "operation", "phase", "last_error")
                                .map(name -> status.field(name).text()))
                .containsExactly("3000-3400 15000-15500", "import", "incremental", "");
        ClusterNodes.moveSlots(RANGES, target, source);
        assertThat(MigrationFixture.readKeys(source, keys)).isEqualTo(expected);
    }

    @Test
    void cancelFlushPauseAndFailoverLeaveTheSlotsWithTheSource() {
        run(source, "MSET {a}1 x {a}2 y");
        run(source, "DEBUG ASM-FAILPOINT migrate-main-channel handoff-prep");
        Map<String, Runnable> interruptions = new LinkedHashMap<>();
        interruptions.put("user request", () -> call(target, "CLUSTER MIGRATION CANCEL ALL"));
        interruptions.put("flush", () -> run(target, "FLUSHALL"));
        interruptions.put("client pause", () -> run(target, "CLIENT PAUSE 100 WRITE"));
        interruptions.put("manual failover", () -> run(nodes.sourceReplica, "CLUSTER FAILOVER"));
        for (var interruption : interruptions.entrySet()) {
            String taskId = startImport(target, RANGES);
            waitUntil("the replica has the keys", () -> countStoredKeys(nodes.targetReplica) == 2);
            interruption.getValue().run();
            int interrupted = interruption.getKey().equals("manual failover") ? source : target;
            awaitTaskState(interrupted, taskId, "canceled");
            assertThat(getTaskField(interrupted, taskId, "last_error"))
                    .contains(interruption.getKey());
            if (interrupted == source) {
                awaitTaskState(target, taskId, "completed"); // from the source's successor
            } else {
                waitUntil(
                        "the keys are trimmed",
                        () -> countStoredKeys(target) + countStoredKeys(nodes.targetReplica) == 0);
                assertThat(call(source, "MGET {a}1 {a}2").texts()).containsExactly("x", "y");
            }
        }
        assertThat(call(target, "MGET {a}1 {a}2").texts()).containsExactly("x", "y");
    }

    @Test
    void writesWaitForTheHandoffAndAreRejectedWhileItsOutcomeIsUnknown() {
        run(source, "SET {a}1 old");
        run(target, "DEBUG ASM-FAILPOINT import-main-channel takeover");
        String taskId = startImport(target, RANGES);
        awaitTaskState(source, taskId, "stream-eof");
        try (var writer = new Client(source);
                var other = new Client(source)) {
            writer.send("SET {a}1 new");
            other.run("SET {c}1 v").send("GET {a}1").expect("old");
            other.send("CLUSTER MIGRATION CANCEL ALL")
                    .expectErrorStarting("ERR Slot migration is in handoff");
            other.send("CLUSTER SETSLOT 15495 STABLE")
                    .expectErrorStarting("ERR Slot 15495 is currently in an active atomic");
            writer.expectNoReply();

            other.run("CONFIG SET cluster-slot-migration-write-pause-timeout 0");
            writer.expectErrorStarting("TRYAGAIN");
            writer.send("EVAL", "return redis.call('SET', '{a}1', 'new')", 0)
                    .expectErrorStarting("TRYAGAIN");

            call(target, "CLUSTER MIGRATION CANCEL ALL");
            awaitTaskState(source, taskId, "failed");
            writer.run(
                    "SET {a}1 new", "CONFIG SET cluster-slot-migration-write-pause-timeout 100000");

            awaitTaskState(source, startImport(target, RANGES), "stream-eof");
            writer.send("SET {a}1 lost");
            run(target, "DEBUG ASM-FAILPOINT '' ''");
            writer.expectError("MOVED 15495 127.0.0.1:" + target);
        }
        assertThat(call(target, "GET {a}1").text()).isEqualTo("new");
    }

    @Test
    void trimThatAPauseDeferredStartsWhenThePauseEnds() {
        run(source, "SET {a}1 v");
        run(source, "DEBUG ASM-FAILPOINT migrate-main-channel handoff-prep");
        String taskId = startImport(target, RANGES);
        awaitTaskState(target, taskId, "wait-stream-eof");
        try (var client = new Client(target).run("CLIENT PAUSE 100000 WRITE")) {
            awaitTaskState(target, taskId, "canceled");
            client.send("CLUSTER SETSLOT 15495 STABLE")
                    .expectErrorStarting("ERR There is a pending trim job");
            client.run("CLIENT UNPAUSE").send("CLUSTER SETSLOT 15495 STABLE").expectOk();
        }
        assertThat(countStoredKeys(target)).isZero();
    }

    @Test
    void standaloneReplicasOfBothNodesFollowAMigration() {
        run(source, "MSET {a}1 x {a}2 y");
        run(source, "SET {c}stays v");
        try (var ofSource = TestServer.start(Clock.SYSTEM, "replicaof 127.0.0.1 " + source);
                var ofTarget = TestServer.start(Clock.SYSTEM, "replicaof 127.0.0.1 " + target)) {
            ofSource.awaitInfo("master_link_status", "up");
            ofTarget.awaitInfo("master_link_status", "up");
            ClusterNodes.moveSlots(RANGES, source, target);
            waitUntil(
                    "the keys have moved",
                    () ->
                            countStoredKeys(ofSource.port()) == 1
                                    && countStoredKeys(ofTarget.port()) == 2);
            ofSource.connect().send("KEYS *").expectArray("{c}stays");
            for (int port : List.of(source, target)) {
                assertThat(call(port, "INFO stats").text())
                        .as("one full sync for each replica")
                        .contains("sync_full:2\r\n");
            }
        }
    }

    @Test
    void targetStopsReadingWritesAtItsBufferLimit() {
        run(source, "SET {a}first v");
        run(source, "CONFIG SET rdb-key-save-delay 100000000");
        run(target, "CONFIG SET replica-full-sync-buffer-limit 100kb");
        String taskId = startImport(target, RANGES);
        awaitTaskState(target, taskId, "accumulate-buffer");
        awaitTaskState(source, taskId, "send-bulk-and-stream");
        String value = "x".repeat(100_000);
        try (var client = new Client(source)) {
            for (int i = 0; i < 100; i++) {
                client.send("SET {a}" + i, value).expectOk();
            }
        }
        run(source, "CONFIG SET rdb-key-save-delay 0");
        awaitTaskState(target, taskId, "completed");

        assertThat(countStoredKeys(target)).isEqualTo(101);
        String peakBytes =
                call(target, "INFO memory")
                        .text()
                        .replaceFirst("(?s).*input_buffer_peak:(\\d+).*", "$1");
        assertThat(Long.parseLong(peakBytes)).isBetween(100L << 10, 3L << 20);
    }

    @Test
    void trimInvalidatesWatchesAndCachesAndRejectsServedSlots() {
        try (var client = new Client(source).resp3()) {
            client.run("SET {a}1 v", "CLIENT TRACKING ON", "GET {a}1", "WATCH {a}1");
            ClusterNodes.moveSlots(RANGES, source, target);
            client.expectPush("invalidate", List.of("{a}1"));
            client.run("MULTI", "PING").send("EXEC").expectNullArray();

            client.send("TRIMSLOTS RANGES 1 0 0")
                    .expectError("ERR the slot 0 is served by this node");
            client.send("TRIMSLOTS RANGES 2 0 0").expectError("ERR invalid number of ranges");
            client.send("TRIMSLOTS RANGES 1 15495 15495").expectOk();
            client.send("CLUSTER MIGRATION IMPORT 0 1")
                    .expectError("ERR this node is already the owner of the slot range");
            client.send("CLUSTER MIGRATION IMPORT 2999 3000")
                    .expectError("ERR slots belong to different source nodes");
            client.send("CLUSTER MIGRATION IMPORT 3000 3002 3002 3003")
                    .expectError("ERR Slot 3002 specified multiple times");
            client.send("CLUSTER MIGRATION STATUS ID unknown").expectArray();
        }
    }
}
