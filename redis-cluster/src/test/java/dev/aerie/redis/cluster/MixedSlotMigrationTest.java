package dev.aerie.redis.cluster;

import static dev.aerie.redis.testkit.ClusterNodes.awaitTaskState;
import static dev.aerie.redis.testkit.ClusterNodes.call;
import static dev.aerie.redis.testkit.ClusterNodes.getTaskField;
import static dev.aerie.redis.testkit.ClusterNodes.run;
import static dev.aerie.redis.testkit.ClusterNodes.startImport;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.aerie.redis.cluster.MigrationFixture.Kind;
import dev.aerie.redis.testkit.differential.RedisPeer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Atomic slot migration with Redis nodes, as source, target and replicas. */
@Tag("peers")
class MixedSlotMigrationTest {
    @ParameterizedTest
    @CsvSource({
        "REDIS, AERIE, AERIE, REDIS",
        "AERIE, REDIS, REDIS, AERIE",
        "REDIS, REDIS, AERIE, AERIE",
        "AERIE, AERIE, REDIS, REDIS"
    })
    void everyTypeMovesWithItsWrites(
            Kind sourceKind,
            Kind targetKind,
            Kind sourceReplicaKind,
            Kind targetReplicaKind,
            @TempDir Path directory)
            throws IOException {
        assumeTrue(RedisPeer.isAtLeast("8.12"));
        try (var nodes =
                new MigrationFixture(
                        directory, sourceKind, targetKind, sourceReplicaKind, targetReplicaKind)) {
            List<String> keys = nodes.writeEveryType();
            run(nodes.source, "DEBUG ASM-FAILPOINT migrate-main-channel handoff-prep");
            run(nodes.source, "CONFIG SET rdb-key-save-delay 20000");
            String taskId = startImport(nodes.target, MigrationFixture.RANGES);
            awaitTaskState(nodes.source, taskId, "send-bulk-and-stream");
            nodes.writeDuringMigration(keys);
            List<String> expected = MigrationFixture.readKeys(nodes.source, keys);
            awaitTaskState(nodes.target, taskId, "wait-stream-eof");
            assertThat(call(nodes.targetReplica, "DBSIZE").asLong()).isZero();

            run(nodes.source, "DEBUG ASM-FAILPOINT '' ''");
            awaitTaskState(nodes.source, taskId, "completed");
            nodes.assertMoved(keys, expected);
            assertThat(getTaskField(nodes.target, taskId, "last_error")).isEmpty();
        }
    }
}
