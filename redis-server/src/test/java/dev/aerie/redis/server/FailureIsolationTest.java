package dev.aerie.redis.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.config.ConfigReader;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.ServerThread;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.processor.CommandAdmission;
import dev.aerie.redis.core.pubsub.KeyspaceNotifications;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.IncrementalTaskRunner;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.store.Store;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.Polling;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An exception in one job, cron task, key or client does not affect the others. */
class FailureIsolationTest {
    private final ManualClock clock = new ManualClock();
    private final ByteArrayOutputStream logOutput = new ByteArrayOutputStream();
    private ServerThread thread;
    private ServiceRegistry services;
    @AutoClose private Client client;

    @BeforeEach
    void startServer(@TempDir Path directory) throws IOException {
        var flags =
                List.of("--port", "auto", "--bind 127.0.0.1", "--save", "--dir", "" + directory);
        var settings = new SettingRegistry(new ConfigReader().flags(flags).configuration());
        var log = Log.ofProcess(settings, clock, new PrintStream(logOutput, true, UTF_8), _ -> {});
        thread =
                ServerThread.start(() ->
                        ServerAssembly.assemble(
                                settings,
                                log,
                                clock,
                                List.of(),
                                installed -> services = installed));
        client = new Client(thread.port());
    }

    @AfterEach
    void stopServer() {
        thread.stop();
    }

    @Test
    void failingBackgroundJobSkipsNeitherOtherJobsNorTheReplyFlush() {
        var runCount = new AtomicInteger();
        thread.run(() -> {
            services.get(IncrementalTaskRunner.class)
                    .add(() -> {
                        services.get(Store.class).database(0).peek(Bytes.of("left open"));
                        throw new StackOverflowError("job failure");
                    });
            services.get(IncrementalTaskRunner.class).add(() -> runCount.incrementAndGet() < 0);
        });

        for (int i = 1; i <= 5; i++) {
            client.send("INCR n").expect(i);
        }

        assertThat(runCount).hasValueGreaterThanOrEqualTo(5);
        assertThat(thread.<Integer>call(() -> services.get(Store.class).getOpenHandleCount()))
                .isZero();
        assertThat(logOutput.toString(UTF_8)).containsOnlyOnce("job failure");
    }

    @Test
    void failingCronTaskSkipsNoOtherTask() {
        var runCount = new AtomicInteger();
        thread.run(() -> {
            services.get(Cron.class)
                    .schedule(
                            Duration.ZERO,
                            "failing",
                            () -> {
                                throw new AssertionError("task failure");
                            });
            services.get(Cron.class).schedule(Duration.ZERO, "counting", runCount::incrementAndGet);
        });

        Polling.waitUntil(
                "the second task has run 3 times", () -> advanceCron() && runCount.get() >= 3);

        assertThat(logOutput.toString(UTF_8)).containsOnlyOnce("task failure");
    }

    @Test
    void failureWhileExpiringOneKeySkipsNoOtherKey() {
        for (int i = 0; i < 50; i++) {
            client.run("SET key" + i + " v PX 10", "HSETEX hash" + i + " PX 10 FIELDS 1 f v");
        }
        thread.run(() ->
                services.get(KeyspaceNotifications.class)
                        .setListener((_, key, _) -> {
                            if (key.toString().endsWith("7")) {
                                throw new IllegalStateException("listener failure");
                            }
                        }));

        Polling.waitUntil(
                "all keys expire", () -> advanceCron() && client.call("DBSIZE").asLong() == 0);

        assertThat(logOutput.toString(UTF_8)).containsOnlyOnce("listener failure");
    }

    @Test
    void failureWhileRetryingOneBlockedClientClosesOnlyThatClient() {
        try (var failing = new Client(thread.port());
                var other = new Client(thread.port())) {
            failing.run("CLIENT SETNAME failing").send("BLPOP list 0");
            awaitBlockedClients(1);
            other.send("BLPOP list 0");
            awaitBlockedClients(2);
            thread.run(() ->
                    services.get(CommandAdmission.class)
                            .setRouter(call -> {
                                if (call.client().name().equals("failing")) {
                                    throw new IllegalStateException("router failure");
                                }
                                return null;
                            }));

            client.send("RPUSH list element").expect(1);

            other.expectArray("list", "element");
            failing.expectClosed();
        }
    }

    @Test
    void failingResetListenerDoesNotLeakTheConnection() {
        thread.run(this::addFailingResetListener);
        try (var other = new Client(thread.port())) {
            other.send("QUIT").expectOk().expectClosed();
        }
        client.send("PING").expect("PONG");
    }

    private void addFailingResetListener() {
        services.get(ClientRegistry.class)
                .onReset(_ -> {
                    throw new IllegalStateException("listener failure");
                });
    }

    private void awaitBlockedClients(int count) {
        Polling.waitUntil(
                count + " clients are blocked",
                () -> client.call("INFO clients").text().contains("blocked_clients:" + count));
    }

    private boolean advanceCron() {
        clock.advanceMillis(100);
        thread.awaitDueTimers();
        return true;
    }
}
