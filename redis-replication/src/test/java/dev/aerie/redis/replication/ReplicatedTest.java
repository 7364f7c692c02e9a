package dev.aerie.redis.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.TestServer;
import dev.aerie.redis.testkit.replication.ResourceTrackingTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.BeforeEach;

/** Starts a primary for each test, and further servers on request. All share one manual clock. */
abstract class ReplicatedTest extends ResourceTrackingTest {
    final ManualClock clock = new ManualClock();
    TestServer primary;
    Client client;

    @BeforeEach
    final void startPrimary() throws IOException {
        primary = start();
        client = primary.connect();
    }

    List<CommandModule> getModules() {
        return List.of();
    }

    TestServer start(String... settings) throws IOException {
        return startIn(Files.createTempDirectory(temporaryDirectory, "server"), settings);
    }

    TestServer startIn(Path directory, String... settings) {
        var lines =
                new ArrayList<>(
                        List.of(
                                "dir '" + directory + "'",
                                "loglevel nothing",
                                "hz 100",
                                "enable-debug-command yes",
                                "repl-diskless-sync-delay 0"));
        lines.addAll(List.of(settings));
        return closeAfterTest(TestServer.start(clock, getModules(), lines.toArray(String[]::new)));
    }

    /** A new server that has synced with the other. */
    TestServer startReplicaOf(TestServer source, String... settings) throws IOException {
        TestServer replica = start(settings);
        follow(replica, source.port());
        awaitSync(source, replica);
        return replica;
    }

    static void follow(TestServer replica, int port) {
        replica.connect().send("REPLICAOF 127.0.0.1 " + port).expectOk();
    }

    /** Waits until the replica has applied all that the other server has. */
    void awaitSync(TestServer source, TestServer replica) {
        advanceClockUntil(
                "the replica has caught up",
                () ->
                        replica.getInfoField("master_link_status").equals("up")
                                && replica.getInfoField("master_replid")
                                        .equals(source.getInfoField("master_replid"))
                                && replica.getInfoField("master_repl_offset")
                                        .equals(source.getInfoField("master_repl_offset")));
    }

    /** Waits while the clock moves, so that links are tried again and acknowledged. */
    void advanceClockUntil(String description, BooleanSupplier condition) {
        Polling.waitUntil(
                description,
                () -> {
                    if (condition.getAsBoolean()) {
                        return true;
                    }
                    clock.advance(Duration.ofMillis(5));
                    return false;
                });
    }

    static void assertSameData(TestServer first, TestServer second) {
        assertThat(second.connect().call("DEBUG DIGEST"))
                .isEqualTo(first.connect().call("DEBUG DIGEST"));
    }
}
