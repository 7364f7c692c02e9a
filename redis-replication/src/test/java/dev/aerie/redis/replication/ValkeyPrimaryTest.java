package dev.aerie.redis.replication;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.TestServer;
import dev.aerie.redis.testkit.differential.RedisPeer;
import dev.aerie.redis.testkit.replication.DatasetSnapshot;
import dev.aerie.redis.testkit.replication.RandomWriteWorkload;
import dev.aerie.redis.testkit.replication.ResourceTrackingTest;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Following Valkey 9.2, whose snapshots can have inline commands and path hashes. */
@Tag("peers")
class ValkeyPrimaryTest extends ResourceTrackingTest {
    private RedisPeer valkey;
    private Client writer;

    @BeforeEach
    void startValkey() throws IOException {
        assumeTrue(RedisPeer.isAtLeast(RedisPeer.VALKEY, "9.2"));
        valkey =
                closeAfterTest(
                        new RedisPeer(
                                RedisPeer.VALKEY,
                                List.of(
                                        "dir "
                                                + Files.createDirectory(
                                                        temporaryDirectory.resolve("valkey")),
                                        "forkless-infrastructure-enabled yes",
                                        "forkless-policy prefer-forkless",
                                        "repl-diskless-sync-delay 0")));
        writer = closeAfterTest(new Client(valkey.port()));
    }

    @Test
    void emptyReplicaFollowsAForklessSyncUnderWrites() throws IOException {
        var writes = new RandomWriteWorkload(new Random(1), false, "");
        writes.disableFieldExpiration();
        writes.run(valkey.port(), 1_000);
        writer.run("CONFIG SET rdb-key-save-delay 2000");
        TestServer replica = startReplica("save 3600 1");
        Polling.waitUntil(
                "the sync has ended",
                () -> {
                    writes.run(valkey.port(), 20);
                    return replica.getInfoField("master_link_status").equals("up");
                });
        writes.run(valkey.port(), 200);
        Polling.waitUntil(
                "the contents are equal",
                () ->
                        DatasetSnapshot.read(replica.port())
                                .equals(DatasetSnapshot.read(valkey.port())));

        assertThat(writer.call("INFO everything").text()).contains("sync_full:1", "total_forks:0");
        assertThat(Files.readString(temporaryDirectory.resolve("dump.rdb"), ISO_8859_1))
                .contains("\u00f2*");
    }

    @Test
    void replicaWithDataGetsAnOrdinarySnapshot() {
        DataFeature.HASH_FIELD_TTL.write(writer, "k");
        TestServer replica = closeAfterTest(TestServer.start(Clock.SYSTEM));
        Client reader = replica.connect().run("SET old 1", "REPLICAOF 127.0.0.1 " + valkey.port());
        replica.awaitInfo("master_link_status", "up");
        assertThat(DataFeature.HASH_FIELD_TTL.read(reader, "k"))
                .isEqualTo(DataFeature.HASH_FIELD_TTL.read(writer, "k"));
    }

    @Test
    void pathHashIsNamedAsTheCauseOfAFailedSync() {
        writer.run("PHSET k path FIELDS 1 f v");
        TestServer replica = startReplica("loglevel nothing");
        Polling.waitUntil(
                "the sync has failed", () -> replica.getInfoField("slave_priority").equals("0"));
        assertThat(replica.getInfoField("replica_apply_error")).contains("Valkey path hash");
    }

    @Test
    void compressedFileIsNamedAsTheCauseOfAFailedStart() {
        writer.run("CONFIG SET rdbcompression lz4", "SET k v", "SAVE");
        assertThatThrownBy(() ->
                        TestServer.start(
                                Clock.SYSTEM, "dir " + temporaryDirectory.resolve("valkey")))
                .hasMessageContaining("whole-file compression");
    }

    private TestServer startReplica(String setting) {
        return closeAfterTest(
                TestServer.start(
                        Clock.SYSTEM,
                        "dir " + temporaryDirectory,
                        setting,
                        "replicaof 127.0.0.1 " + valkey.port()));
    }
}
