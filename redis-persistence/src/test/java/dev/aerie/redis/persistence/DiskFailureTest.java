package dev.aerie.redis.persistence;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.config.AtomicFile;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.SimulatedDisk;
import dev.aerie.redis.testkit.SimulatedDisk.Crash;
import dev.aerie.redis.testkit.SimulatedServer;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The replies that clients get while the disk is slow, full or failing. */
class DiskFailureTest {
    private final SimulatedDisk disk = new SimulatedDisk();

    @ParameterizedTest
    @ValueSource(strings = {"everysec", "always"})
    void aSlowSyncHoldsOnlyTheRepliesThatDependOnIt(String policy) throws IOException {
        try (var server =
                new SimulatedServer(disk, "appendonly yes", "appendfsync " + policy, "save ''")) {
            Client writer = server.connect();
            Client reader = server.connect();
            Client waiter = server.connect();
            Client bystander = server.connect();
            waiter.send("BLPOP queue 0");
            writer.run("SET other 1");
            disk.hangSyncs(true);
            if (policy.equals("everysec")) {
                server.advanceClockUntil("the sync hangs", disk::isSyncHanging);
            }
            writer.sendRaw("MSET a 1 b 2\r\nRPUSH queue job\r\n");
            Polling.waitUntil(
                    "the write hangs",
                    policy.equals("always") ? disk::isSyncHanging : disk::isWriteHanging);
            reader.send("GET b");
            bystander.send("GET other").expect("1").send("PING").expect("PONG");
            Stream.of(writer, reader, waiter).forEach(Client::expectNoReply);
            disk.hangSyncs(false);
            writer.expectOk().expect(1);
            reader.expect("2");
            waiter.expectArray("queue", "job");
        }
    }

    @Test
    void aFullDiskRejectsWritesUntilItRecovers() throws IOException {
        try (var server = new SimulatedServer(disk, "appendonly yes", "save ''")) {
            Client writer = server.connect().run("SET other 1");
            server.failWrite("write", () -> writer.send("INCR a"));
            server.client
                    .send("SET b 1")
                    .expectError("MISCONF Errors writing to the AOF file: No space left on device");
            server.client.send("GET a").expectErrorStarting("MISCONF");
            server.client.send("GET other").expect("1");
            writer.expectNoReply();
            disk.failurePredicate = _ -> false;
            server.advanceClockUntil(
                    "it recovers", () -> server.hasInfoLine("aof_last_write_status:ok"));
            writer.expect(1).run("INCR a");
            try (var next =
                    new SimulatedServer(
                            disk.copyAfterCrash(Crash.KILL, new SplittableRandom(1)),
                            "appendonly yes")) {
                next.client.send("MGET a b").expectArray("2", null);
            }
        }
    }

    @Test
    void afterAFailedSyncTheFileIsRewritten() throws IOException {
        try (var server = new SimulatedServer(disk, "appendonly yes", "save ''")) {
            server.client.run("SET a 1");
            disk.failurePredicate = step -> step.startsWith("sync ");
            server.advanceClockUntil(
                    "it fails", () -> server.hasInfoLine("aof_last_write_status:err"));
            server.client.send("SET a 2").expectErrorStarting("MISCONF");
            disk.failurePredicate = _ -> false;
            server.advanceClockUntil("it is rewritten", () -> server.hasInfoLine("aof_rewrites:2"));
            server.client.run("SET a 2");
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aFileSystemThatCannotSyncADirectoryIsNoFailure() {
        assertThatThrownBy(
                        () -> {
                            try (var directory = FileChannel.open(Path.of("/proc"))) {
                                directory.force(true);
                            }
                        })
                .isInstanceOf(IOException.class);
        assertThatNoException().isThrownBy(() -> AtomicFile.syncDirectory(Path.of("/proc")));
        assertThatThrownBy(() -> AtomicFile.syncDirectory(Path.of("/proc/missing")))
                .isInstanceOf(NoSuchFileException.class);
    }
}
