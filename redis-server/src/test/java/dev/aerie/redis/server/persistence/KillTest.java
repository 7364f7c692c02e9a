package dev.aerie.redis.server.persistence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.server.kit.ServerProcess;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A real process with no settings, killed while it writes, saves and rewrites. */
@DisabledOnOs(OS.WINDOWS)
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class KillTest {
    private static final int PIPELINE = 20;

    @TempDir Path directory;
    private volatile Process process;

    @AfterEach
    void destroyProcess() {
        process.destroyForcibly().onExit().join();
    }

    @Test
    void noAcknowledgedWriteIsLost() throws Exception {
        var random = new SplittableRandom(9);
        Files.writeString(
                directory.resolve("redis.conf"),
                "bind 127.0.0.1\nauto-aof-rewrite-min-size 20kb\nhz 100\n");
        long acknowledged = 0;
        for (int life = 0; life < 3; life++) {
            try (var client = start()) {
                long count = client.call("LLEN log").asLong();
                assertThat(count).isBetween(acknowledged, acknowledged + PIPELINE);
                assertThat(client.call("LRANGE log 0 -1").texts())
                        .isEqualTo(
                                IntStream.range(0, (int) count)
                                        .mapToObj(Integer::toString)
                                        .toList());
                if (life == 2) {
                    client.send("SHUTDOWN").expectClosed();
                } else {
                    client.run("CONFIG REWRITE"); // which must not turn the default into a choice
                    acknowledged =
                            writeUntilKilled(client, count, count + random.nextInt(4_000, 8_000));
                }
                process.waitFor();
            }
        }
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("redis.conf", "dump.rdb");
    }

    @Test
    void aSecondInterruptEndsTheFinalSaveAndKeepsTheJournal() throws Exception {
        Files.writeString(directory.resolve("redis.conf"), "bind 127.0.0.1\n");
        Path unfinished = directory.resolve("temp-dump.rdb");
        try (var client = start()) {
            client.run("SET a 1", "CONFIG SET rdb-key-save-delay 100000000");
            interrupt();
            Polling.waitUntil("the final save has begun", () -> Files.exists(unfinished));
            interrupt();
            assertThat(process.waitFor()).isEqualTo(1);
        }
        assertThat(unfinished).doesNotExist();
        try (var client = start()) {
            client.send("GET a").expect("1");
        }
    }

    @Test
    void aPendingShutdownFromASignalCanBeAborted() throws Exception {
        Files.writeString(
                directory.resolve("redis.conf"), "bind 127.0.0.1\nenable-debug-command yes\n");
        try (var client = start()) {
            client.run("DEBUG PAUSE-CRON 1");
            interrupt();
            Polling.waitUntil(
                    "it is aborted", () -> client.call("SHUTDOWN ABORT").text().equals("OK"));
            client.send("SHUTDOWN ABORT").expectError("ERR No shutdown in progress.");
            client.run("DEBUG PAUSE-CRON 0");
            interrupt();
            assertThat(process.waitFor()).isZero();
        }
    }

    private void interrupt() throws Exception {
        assertThat(new ProcessBuilder("sh", "-c", "kill -s INT " + process.pid()).start().waitFor())
                .isZero();
    }

    private long writeUntilKilled(Client client, long first, long fatal) {
        long acknowledged = first;
        try {
            while (true) {
                for (int i = 0; i < PIPELINE; i++) {
                    client.send("RPUSH log " + (acknowledged + i));
                }
                if (acknowledged >= fatal) {
                    Thread.startVirtualThread(process::destroyForcibly);
                }
                for (int i = 0; i < PIPELINE; i++) {
                    client.expect(acknowledged + 1);
                    acknowledged++;
                }
                client.call("BGSAVE");
            }
        } catch (UncheckedIOException _) {
            assertThat(acknowledged).isGreaterThanOrEqualTo(fatal);
            return acknowledged;
        }
    }

    private Client start() throws IOException {
        int port = Ports.findFreePort();
        process = ServerProcess.start(directory, "redis.conf", "--port", "" + port);
        assertThat(process.inputReader().lines().anyMatch(line -> line.contains("Ready to accept")))
                .isTrue();
        Process started = process;
        Thread.startVirtualThread(() -> started.inputReader().lines().forEach(_ -> {}));
        return new Client(port);
    }
}
