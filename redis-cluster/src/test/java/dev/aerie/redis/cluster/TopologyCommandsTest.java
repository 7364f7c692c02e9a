package dev.aerie.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ClusterNodes;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands that report and change a node's slots, shard and known nodes. */
class TopologyCommandsTest {
    private static final String MYSELF_WITHOUT_SLOTS =
            "(?s)[^\n]* myself,master [^\n]* connected\n";

    @Test
    void slotsAreDeletedByRangeAndAllAtOnce() {
        try (var server = startNode()) {
            Client client = server.connect().run("CLUSTER ADDSLOTSRANGE 0 99");
            client.send("CLUSTER DELSLOTSRANGE 10 19 90 99").expectOk();
            assertThat(client.call("CLUSTER NODES").text()).endsWith(" 0-9 20-89\n");
            client.send("CLUSTER DELSLOTSRANGE 9 10")
                    .expectError("ERR Slot 10 is already unassigned");
            client.send("CLUSTER FLUSHSLOTS").expectOk();
            assertThat(client.call("CLUSTER NODES").text()).matches(MYSELF_WITHOUT_SLOTS);
        }
    }

    @Test
    void onlyAHardResetChangesTheNodeId() {
        try (var server = startNode()) {
            Client client = server.connect().run("CLUSTER ADDSLOTS 1");
            String id = client.call("CLUSTER MYID").text();
            client.send("CLUSTER RESET SOFT").expectOk();
            assertThat(client.call("CLUSTER NODES").text())
                    .startsWith(id)
                    .matches(MYSELF_WITHOUT_SLOTS);
            client.send("CLUSTER RESET HARD").expectOk();
            assertThat(client.call("CLUSTER MYID").text()).isNotEqualTo(id);
        }
    }

    @Test
    void saveconfigWritesTheNodesFileAgain(@TempDir Path directory) throws IOException {
        try (var server =
                TestServer.start(Clock.SYSTEM, "cluster-enabled yes", "dir " + directory)) {
            Client client = server.connect();
            String id = client.call("CLUSTER MYID").text();
            Files.delete(directory.resolve("nodes.conf"));
            client.send("CLUSTER SAVECONFIG").expectOk();
            assertThat(directory.resolve("nodes.conf")).content().startsWith(id);
        }
    }

    @Test
    void aReplicaJoinsTheShardOfItsPrimaryUntilItIsForgotten() {
        try (var primary = startNode();
                var replica = startNode()) {
            Client primaryClient =
                    primary.connect().run("CLUSTER ADDSLOTSRANGE 0 16383", "SET k v");
            Client replicaClient = replica.connect();
            String primaryId = primaryClient.call("CLUSTER MYID").text();
            String replicaId = replicaClient.call("CLUSTER MYID").text();
            replicaClient.run(
                    "CLUSTER MEET 127.0.0.1 "
                            + primary.port()
                            + " "
                            + ClusterNodes.getBusPort(primary.port()));
            Polling.waitUntil(
                    "the replica knows the primary's slots",
                    () -> ClusterNodes.isUp(replica.port()));
            replicaClient.run("CLUSTER REPLICATE " + primaryId);
            replica.awaitInfo("master_link_status", "up");
            Polling.waitUntil(
                    "the primary knows its replica",
                    () -> !primaryClient.call("CLUSTER REPLICAS " + primaryId).items().isEmpty());

            assertThat(primaryClient.call("CLUSTER SLAVES " + primaryId).texts())
                    .singleElement()
                    .asString()
                    .startsWith(replicaId);
            replicaClient
                    .send("CLUSTER MYSHARDID")
                    .expect(primaryClient.call("CLUSTER MYSHARDID").text());
            Frame shard = replicaClient.call("CLUSTER SHARDS").item(0);
            assertThat(shard.field("slots").texts()).containsExactly("0", "16383");
            assertThat(shard.field("nodes").items())
                    .extracting(node -> node.field("role").text())
                    .containsExactlyInAnyOrder("master", "replica");
            primaryClient.send("CLUSTER COUNT-FAILURE-REPORTS " + replicaId).expect(0);

            replicaClient.run("READONLY").send("GET k").expect("v");
            replicaClient.run("READWRITE").send("GET k").expectErrorStarting("MOVED 7629 ");

            primaryClient.send("CLUSTER FORGET " + replicaId).expectOk();
            primaryClient.send("CLUSTER REPLICAS " + primaryId).expectArray();
        }
    }

    private static TestServer startNode() {
        return TestServer.start(
                Clock.SYSTEM,
                "cluster-enabled yes",
                "cluster-node-timeout 2000",
                "repl-diskless-sync-delay 0",
                "loglevel nothing");
    }
}
