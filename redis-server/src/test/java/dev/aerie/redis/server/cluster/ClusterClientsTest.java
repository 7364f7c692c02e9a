package dev.aerie.redis.server.cluster;

import static dev.aerie.redis.testkit.ClusterNodes.beginSlotMigration;
import static dev.aerie.redis.testkit.ClusterNodes.finishSlotMigration;
import static dev.aerie.redis.testkit.ClusterNodes.getSlot;
import static dev.aerie.redis.testkit.ClusterNodes.isInSync;
import static dev.aerie.redis.testkit.ClusterNodes.isPrimary;
import static dev.aerie.redis.testkit.ClusterNodes.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.server.AerieCluster;
import dev.aerie.redis.server.AerieServer;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Polling;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.ClusterTopologyRefreshOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisClusterClient;

class ClusterClientsTest {
    private static final Duration RETRY_TIMEOUT = Duration.ofSeconds(20);

    @Test
    void jedisAndLettuceKeepWorkingThroughAReshardAManualFailoverAndAKilledPrimary()
            throws IOException {
        try (var cluster =
                        AerieCluster.start(
                                3, 1, node -> node.setting("cluster-node-timeout", "1000"));
                var jedis =
                        RedisClusterClient.builder()
                                .nodes(Set.of(new HostAndPort("127.0.0.1", cluster.port())))
                                .maxAttempts(40)
                                .maxTotalRetriesDuration(RETRY_TIMEOUT)
                                .build();
                var lettuce = createLettuceClient(cluster);
                var connection = lettuce.connect()) {
            var commands = connection.sync();
            try (var byJedis = new BackgroundWriter(jedis::sadd);
                    var byLettuce =
                            new BackgroundWriter((key, member) ->
                                    commands.sadd("{" + key + "}lettuce", member))) {
                Runnable round =
                        () -> List.of(byJedis, byLettuce).forEach(BackgroundWriter::awaitRound);
                round.run();
                reshard(cluster, round);
                int successor = cluster.nodes().get(3).port();
                run(successor, "CLUSTER FAILOVER");
                Polling.waitUntil(
                        "the replica takes over",
                        () -> isPrimary(successor) && isInSync(cluster.port()));
                round.run();
                byJedis.assertNoWriteLost(jedis::smembers);
                byLettuce.assertNoWriteLost(key -> commands.smembers("{" + key + "}lettuce"));
                assertThat(byJedis.failure()).isNull();
                assertThat(byLettuce.failure()).isNull();
            }

            AerieServer victim = cluster.primaryOf("a");
            try (var client = new Client(victim.port())) {
                client.run("SET a 1").send("WAIT 1 0").expect(1);
            }
            victim.close();
            connection.setTimeout(Duration.ofMillis(500));
            assertThat(jedis.incr("a")).isEqualTo(2);
            Polling.waitUntil(
                    "Lettuce finds the successor",
                    () -> {
                        try {
                            return "2".equals(commands.get("a"));
                        } catch (RedisException _) {
                            return false;
                        }
                    });
            assertThat(cluster.primaryOf("a")).isSameAs(cluster.nodes().get(5));
        }
    }

    private static io.lettuce.core.cluster.RedisClusterClient createLettuceClient(
            AerieCluster cluster) {
        var lettuce =
                io.lettuce.core.cluster.RedisClusterClient.create(
                        cluster.uris().stream().map(RedisURI::create).toList());
        lettuce.setOptions(
                ClusterClientOptions.builder()
                        .topologyRefreshOptions(
                                ClusterTopologyRefreshOptions.builder()
                                        .enablePeriodicRefresh(Duration.ofMillis(300))
                                        .build())
                        .build());
        return lettuce;
    }

    /**
     * Moves the slots of some sets, with writes before, between and after the moves of their keys.
     */
    private static void reshard(AerieCluster cluster, Runnable round) {
        int target = cluster.port();
        for (String key :
                IntStream.range(0, BackgroundWriter.SETS)
                        .mapToObj(BackgroundWriter::key)
                        .filter(key -> cluster.primaryOf(key).port() != target)
                        .limit(4)
                        .toList()) {
            int source = cluster.primaryOf(key).port();
            int slot = getSlot(source, key);
            beginSlotMigration(slot, source, target);
            run(source, "MIGRATE 127.0.0.1 " + target + " " + key + " 0 5000");
            round.run();
            finishSlotMigration(slot, source, target);
        }
    }
}
