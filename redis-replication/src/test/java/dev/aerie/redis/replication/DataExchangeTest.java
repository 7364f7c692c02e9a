package dev.aerie.redis.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.TestServer;
import dev.aerie.redis.testkit.differential.RedisPeer;
import dev.aerie.redis.testkit.replication.ResourceTrackingTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every {@link DataFeature} moves between Aerie and Redis 8.12, in each format and direction. */
@Tag("peers")
@ParameterizedClass
@ValueSource(booleans = {true, false})
class DataExchangeTest extends ResourceTrackingTest {
    private record Node(Client client, int port, AutoCloseable server) {}

    /** The key prefixes of the data in a snapshot, and of the data in the commands after it. */
    private static final List<String> PHASES = List.of("snapshot:", "commands:");

    private final Set<DataFeature> features = EnumSet.allOf(DataFeature.class);
    @Parameter boolean isSourceAerie;

    @BeforeAll
    static void requireRecentPeer() {
        assumeTrue(RedisPeer.isAtLeast("8.12"));
    }

    @Test
    void dumpPayloads() throws IOException {
        features.remove(DataFeature.BLESSED_KEY);
        Client source = start(isSourceAerie, temporaryDirectory).client();
        Client target = start(!isSourceAerie, temporaryDirectory).client();
        PHASES.forEach(phase -> writeAll(source, phase));
        for (String key : source.call("KEYS *").texts()) {
            target.send("RESTORE " + key + " 0", source.call("DUMP " + key).bytes()).expectOk();
        }
        assertThat(readAll(target)).isEqualTo(readAll(source));
    }

    @Test
    void rdbFile() throws Exception {
        Node source = start(isSourceAerie, temporaryDirectory);
        PHASES.forEach(phase -> writeAll(source.client(), phase));
        assertSurvivesRestart(source, "SAVE");
    }

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void aofDirectory(String usesRdbPreamble) throws Exception {
        Node source =
                start(
                        isSourceAerie,
                        temporaryDirectory,
                        "appendonly yes",
                        "appendfsync always",
                        "aof-use-rdb-preamble " + usesRdbPreamble);
        writeAll(source.client(), PHASES.getFirst());
        awaitInfo(source.client().run("BGREWRITEAOF"), "aof_rewrite_in_progress:0");
        writeAll(source.client(), PHASES.getLast());
        assertSurvivesRestart(source, "PING", "appendonly yes");
    }

    @Test
    void backup() throws Exception {
        Node source = start(isSourceAerie, temporaryDirectory);
        writeAll(source.client(), PHASES.getFirst());
        source.client().run("BACKUP START");
        Polling.waitUntil(
                "the base is complete",
                () -> source.client().call("BACKUP LIST").items().size() == 1);
        writeAll(source.client(), PHASES.getLast());
        assertSurvivesRestart(
                source,
                "BACKUP SEAL",
                "preload-file aof:"
                        + temporaryDirectory.resolve("backupdir/appendonly.aof.manifest"));
    }

    @Test
    void replication() throws IOException {
        Node source = start(isSourceAerie, temporaryDirectory, "repl-diskless-sync-delay 0");
        writeAll(source.client(), PHASES.getFirst());
        Client target =
                start(
                                !isSourceAerie,
                                Files.createDirectory(temporaryDirectory.resolve("replica")),
                                "replicaof 127.0.0.1 " + source.port())
                        .client();
        awaitInfo(target, "master_link_status:up");
        writeAll(source.client(), PHASES.getLast());
        source.client().send("WAIT 1 20000").expect(1);
        assertThat(target.call("INFO stats").text()).contains("unexpected_error_replies:0");
        assertThat(source.client().call("INFO stats").text()).contains("sync_full:1");
        assertThat(readAll(target.run("REPLICAOF NO ONE"))).isEqualTo(readAll(source.client()));
    }

    private void assertSurvivesRestart(Node source, String lastCommand, String... targetSettings)
            throws Exception {
        List<String> expected = readAll(source.client().run(lastCommand));
        source.server().close();
        assertThat(readAll(start(!isSourceAerie, temporaryDirectory, targetSettings).client()))
                .isEqualTo(expected);
    }

    private Node start(boolean isAerie, Path directory, String... settings) throws IOException {
        var lines = new ArrayList<>(List.of(settings));
        lines.add("dir " + directory);
        if (isAerie) {
            TestServer server =
                    closeAfterTest(TestServer.start(Clock.SYSTEM, lines.toArray(String[]::new)));
            return new Node(server.connect(), server.port(), server);
        }
        RedisPeer peer = closeAfterTest(new RedisPeer(lines));
        return new Node(closeAfterTest(new Client(peer.port())), peer.port(), peer);
    }

    private void writeAll(Client client, String phase) {
        features.forEach(feature -> feature.write(client, phase + feature));
    }

    private List<String> readAll(Client client) {
        List<String> replies = new ArrayList<>();
        for (String phase : PHASES) {
            features.forEach(feature -> replies.addAll(feature.read(client, phase + feature)));
        }
        return replies;
    }

    private static void awaitInfo(Client client, String line) {
        Polling.waitUntil(line, () -> client.call("INFO everything").text().contains(line));
    }
}
