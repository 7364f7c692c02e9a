package dev.aerie.redis.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.aerie.redis.config.ConfigReader;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.Server;
import dev.aerie.redis.core.ServerThread;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.log.Log;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/** A server with the standalone defaults, on a simulated disk and a manual clock. */
public final class SimulatedServer implements AutoCloseable {
    public final Client client;
    private final ManualClock clock = new ManualClock();
    private final List<Client> clients = new ArrayList<>();
    private final SimulatedDisk disk;
    private final ServerThread thread;

    public SimulatedServer(SimulatedDisk disk, String... settings) throws IOException {
        this(disk, Duration.ZERO, settings);
    }

    /** A server that starts this long after the others. */
    public SimulatedServer(SimulatedDisk disk, Duration later, String... settings)
            throws IOException {
        this.disk = disk;
        clock.advance(later);
        String text =
                "port auto\nbind 127.0.0.1\nloglevel nothing\nae-backend nio\n"
                        + String.join("\n", settings);
        var registry =
                new SettingRegistry(
                        new ConfigReader().text(text.getBytes(UTF_8), "test").configuration());
        thread =
                ServerThread.start(() ->
                        Server.builder(registry, Log.embedded(registry, clock), clock)
                                .service(Disk.class, disk)
                                .providedSubsystems()
                                .build());
        client = connect();
    }

    public int port() {
        return thread.port();
    }

    public Client connect() {
        clients.add(new Client(port()));
        return clients.getLast();
    }

    /** Lets time pass, a second at a step, until the condition holds. */
    public void advanceClockUntil(String description, BooleanSupplier condition) {
        Polling.waitUntil(
                description,
                () -> {
                    clock.advance(Duration.ofSeconds(1));
                    client.run("INFO persistence"); // wakes the loop
                    return condition.getAsBoolean();
                });
    }

    public boolean hasInfoLine(String line) {
        return client.call("INFO persistence replication").text().lines().anyMatch(line::equals);
    }

    public void awaitInfoLine(String line) {
        Polling.waitUntil(line, () -> hasInfoLine(line));
    }

    /** Fails the disk's steps that start so, and returns once the write has run into that. */
    public void failWrite(String stepStart, Runnable write) {
        var failed = new AtomicBoolean();
        disk.failurePredicate =
                step -> {
                    boolean fails = step.startsWith(stepStart);
                    failed.compareAndSet(false, fails);
                    return fails;
                };
        write.run();
        // The reply to an INFO in the write's own iteration would be held along with it.
        Polling.waitUntil("the write is tried", failed::get);
        awaitInfoLine("aof_last_write_status:err");
    }

    @Override
    public void close() {
        disk.hangSyncs(false);
        clients.forEach(Client::close);
        thread.stop();
    }
}
