package dev.aerie.redis.server.faults;

import static dev.aerie.redis.testkit.ClusterNodes.awaitTaskState;
import static dev.aerie.redis.testkit.ClusterNodes.call;
import static dev.aerie.redis.testkit.ClusterNodes.run;
import static dev.aerie.redis.testkit.Polling.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ClusterNodes;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Kills the process of a source or a target while a client writes to the moving slot. Then it
 * either restarts, or its replica replaces it. {@code -Daerie.kills=all} runs every combination.
 */
class SlotMigrationKillTest {
    private static final String[] SETTINGS = {
        "cluster-enabled yes",
        "cluster-port auto",
        "cluster-ping-interval 100",
        "cluster-node-timeout 1000",
        "cluster-slot-migration-write-pause-timeout 1000",
        "repl-diskless-sync-delay 0",
        "enable-debug-command yes"
    };

    /** The moment of the kill. */
    enum Step {
        SNAPSHOT,
        STREAM,
        /** The source has sent the end of the stream, and the target has not taken the slot. */
        HANDOFF,
        /** The target has been allowed to take the slot a moment ago. */
        TAKEOVER,
        COMPLETED
    }

    @TempDir Path directory;

    private final List<Integer> ports = new CopyOnWriteArrayList<>();
    private final List<AutoCloseable> resources = new ArrayList<>();
    private final Set<String> acknowledgedMembers = ConcurrentHashMap.newKeySet();
    private volatile boolean isWriting = true;

    static Stream<Arguments> listCases() {
        if (!System.getProperty("aerie.kills", "").equals("all")) {
            return Stream.of(
                    Arguments.of(Step.HANDOFF, true, false),
                    Arguments.of(Step.STREAM, false, false),
                    Arguments.of(Step.HANDOFF, true, true),
                    Arguments.of(Step.TAKEOVER, false, true));
        }
        return Stream.of(Step.values())
                .flatMap(step ->
                        IntStream.range(0, 4).mapToObj(i -> Arguments.of(step, i < 2, i % 2 == 0)));
    }

    @AfterEach
    void stopAll() throws Exception {
        isWriting = false;
        for (AutoCloseable resource : resources) {
            resource.close();
        }
    }

    @ParameterizedTest
    @MethodSource("listCases")
    void oneOwnerHasAllAcknowledgedWrites(Step step, boolean killsSource, boolean failsOver)
            throws Exception {
        ServerProcessFixture victim = startProcess();
        int survivor = startServer();
        int replica = startServer();
        int source = killsSource ? victim.port : survivor;
        int target = killsSource ? survivor : victim.port;
        ClusterNodes.join(List.of(source, target, replica));
        ClusterNodes.replicate(replica, victim.port);
        ClusterNodes.moveSlots("0 0", source, target); // only a primary with slots can be replaced
        run(source, "MSET {a}1 v {a}2 v {a}3 v");
        Thread writer = Thread.ofPlatform().start(() -> writeMembers(failsOver ? victim.port : 0));
        awaitWrites();

        migrateUntil(step, source, target);
        victim.close();
        ports.removeIf(port -> port == victim.port);
        run(survivor, "DEBUG ASM-FAILPOINT '' ''");
        run(survivor, "CONFIG SET rdb-key-save-delay 0");
        if (failsOver) {
            run(replica, "CLUSTER FAILOVER TAKEOVER");
        }
        int restarted = startProcess().port;
        awaitWrites();
        waitUntil(
                "the nodes agree",
                () ->
                        ports.stream().allMatch(SlotMigrationKillTest::isSettled)
                                && ports.stream()
                                                .map(SlotMigrationKillTest::findOwnerId)
                                                .distinct()
                                                .count()
                                        == 1);
        awaitWrites();
        isWriting = false;
        writer.join();

        List<Integer> owners =
                ports.stream().filter(port -> !call(port, "SCARD {a}set").isError()).toList();
        assertThat(owners).hasSize(1);
        assertThat(
                        new HashSet<>(call(owners.getFirst(), "SMEMBERS {a}set").texts())
                                .containsAll(acknowledgedMembers))
                .isTrue();
        assertThat(call(owners.getFirst(), "DBSIZE").asLong()).isEqualTo(4);
        List<Integer> others =
                owners.getFirst() == survivor ? List.of(restarted, replica) : List.of(survivor);
        waitUntil(
                "the other shard has no key",
                () -> others.stream().allMatch(port -> ClusterNodes.countStoredKeys(port) == 0));
    }

    private static void migrateUntil(Step step, int source, int target) {
        switch (step) {
            case SNAPSHOT -> run(source, "CONFIG SET rdb-key-save-delay 100000000");
            case STREAM -> run(source, "DEBUG ASM-FAILPOINT migrate-main-channel handoff-prep");
            default -> run(target, "DEBUG ASM-FAILPOINT import-main-channel takeover");
        }
        String taskId = ClusterNodes.startImport(target, "15495 15495");
        switch (step) {
            case SNAPSHOT ->
                    waitUntil("a key has arrived", () -> ClusterNodes.countStoredKeys(target) > 0);
            case STREAM -> awaitTaskState(target, taskId, "wait-stream-eof");
            default -> awaitTaskState(source, taskId, "stream-eof");
        }
        if (step == Step.TAKEOVER || step == Step.COMPLETED) {
            run(target, "DEBUG ASM-FAILPOINT '' ''");
        }
        if (step == Step.COMPLETED) {
            awaitTaskState(target, taskId, "completed");
        }
    }

    private ServerProcessFixture startProcess() throws IOException {
        var process = new ServerProcessFixture(directory, List.of(), SETTINGS);
        resources.add(process);
        process.awaitInfo("loading", 0);
        ports.add(process.port);
        return process;
    }

    private int startServer() {
        var server = TestServer.start(Clock.SYSTEM, SETTINGS);
        resources.add(server);
        ports.add(server.port());
        return server.port();
    }

    private static boolean isSettled(int port) {
        return call(port, "CLUSTER INFO").text().matches("(?s)cluster_state:ok.*_active_tasks:0.*");
    }

    private static String findOwnerId(int port) {
        return call(port, "CLUSTER SLOTS").items().stream()
                .filter(range -> range.item(0).asLong() <= 15495 && 15495 <= range.item(1).asLong())
                .map(range -> range.item(2).item(2).text())
                .findAny()
                .orElse("");
    }

    private void awaitWrites() {
        int expectedCount = acknowledgedMembers.size() + 50;
        waitUntil("writes are acknowledged", () -> acknowledgedMembers.size() >= expectedCount);
    }

    /**
     * Writes to every node in turn. A write to {@code replacedPort} counts once its replica has it.
     */
    private void writeMembers(int replacedPort) {
        for (int number = 0; isWriting; ) {
            for (int port : ports) {
                try (var client = new Client(port)) {
                    for (int i = 0;
                            i < 20 && !client.call("SADD {a}set " + ++number).isError();
                            i++) {
                        if (port != replacedPort || client.call("WAIT 1 1000").asLong() == 1) {
                            acknowledgedMembers.add(Integer.toString(number));
                        }
                    }
                } catch (UncheckedIOException | AssertionError _) {
                    // The node has been killed.
                }
            }
            LockSupport.parkNanos(1_000_000);
        }
    }
}
