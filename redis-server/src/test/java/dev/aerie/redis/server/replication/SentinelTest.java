package dev.aerie.redis.server.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.server.replication.ReplicationProcess.Product;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.replication.ResourceTrackingTest;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.sync.RedisCommands;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("peers")
class SentinelTest extends ResourceTrackingTest {
    private final Set<String> confirmed = new HashSet<>();
    private int written;

    @Test
    void stockSentinelsFailOverAKilledPrimary() throws IOException {
        ReplicationProcess primary =
                closeAfterTest(
                        new ReplicationProcess(Product.AERIE, temporaryDirectory, List.of()));
        List<ReplicationProcess> replicas = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            replicas.add(
                    closeAfterTest(
                            new ReplicationProcess(
                                    Product.AERIE,
                                    temporaryDirectory,
                                    List.of(),
                                    "replicaof 127.0.0.1 " + primary.port())));
            replicas.getLast().awaitSyncWith(primary);
        }
        List<ReplicationProcess> sentinels =
                List.of(watch(primary), watch(primary), watch(primary));
        var uri =
                RedisURI.builder().withSentinelMasterId("main").withTimeout(Duration.ofSeconds(1));
        for (ReplicationProcess sentinel : sentinels) {
            sentinel.await(
                    "it knows the others",
                    () -> sentinel.getInfoField("master0").endsWith("slaves=2,sentinels=3"));
            uri.withSentinel("127.0.0.1", sentinel.port());
        }

        try (var lettuce = RedisClient.create(uri.build());
                var connection = lettuce.connect()) {
            writeUntilConfirmed(connection.sync(), 2, 100);
            primary.close();
            writeUntilConfirmed(connection.sync(), 1, 200);
            assertThat(connection.sync().smembers("writes")).containsAll(confirmed);
        }

        ReplicationProcess promoted =
                replicas.stream()
                        .filter(node -> node.getInfoField("role").equals("master"))
                        .findAny()
                        .orElseThrow();
        assertThat(promoted.getInfoField("sync_full")).isEqualTo("0");
        primary.start();
        primary.awaitSyncWith(promoted);
        assertThat(primary.call("SMEMBERS writes").texts()).containsAll(confirmed);
    }

    private ReplicationProcess watch(ReplicationProcess primary) throws IOException {
        return closeAfterTest(
                new ReplicationProcess(
                        Product.REDIS,
                        temporaryDirectory,
                        List.of("--sentinel"),
                        "sentinel monitor main 127.0.0.1 " + primary.port() + " 2",
                        "sentinel down-after-milliseconds main 1000",
                        "sentinel failover-timeout main 3000"));
    }

    private void writeUntilConfirmed(
            RedisCommands<String, String> commands, int replicas, int total) {
        Polling.waitUntil(
                total + " writes are confirmed",
                () -> {
                    String member = "write " + written++;
                    try {
                        commands.sadd("writes", member);
                        if (commands.waitForReplication(replicas, 500) >= replicas) {
                            confirmed.add(member);
                        }
                    } catch (RedisException _) {
                        // There is no primary at the moment.
                    }
                    return confirmed.size() >= total;
                });
    }
}
