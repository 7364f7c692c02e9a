package dev.aerie.redis.core;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.access.AccessSubsystem;
import dev.aerie.redis.core.connection.ConnectionSubsystem;
import dev.aerie.redis.core.keyspace.KeyspaceSubsystem;
import dev.aerie.redis.core.listener.Listeners;
import dev.aerie.redis.core.memory.MemorySubsystem;
import dev.aerie.redis.core.net.EventLoops;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.runtime.Startup;
import dev.aerie.redis.core.shutdown.ReplyDrainer;
import dev.aerie.redis.core.shutdown.Shutdown;
import dev.aerie.redis.core.shutdown.ShutdownSubsystem;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.log.Log;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;

/**
 * The composition root of one server: it installs the subsystems, and runs their event loop. Only
 * the program that owns a server refers to this class. Except for {@link #stop}, its methods belong
 * to the loop's thread.
 */
public final class Server {
    private final ServiceRegistry services;
    private final EventLoop loop;
    private final Lifecycle lifecycle;
    private final Startup startup;
    private final Listeners listeners;

    private Server(Builder builder) throws IOException {
        services = builder.services;
        services.add(SettingRegistry.class, builder.settings);
        services.add(Log.class, builder.log);
        services.add(Clock.class, builder.clock);
        loop =
                services.add(
                        EventLoop.class,
                        EventLoops.open(builder.settings, builder.clock, builder.log));
        lifecycle = services.add(Lifecycle.class, new Lifecycle(loop, builder.log));
        try {
            for (Subsystem subsystem : builder.subsystems) {
                subsystem.install(services);
            }
            builder.subsystems.reversed().forEach(subsystem -> subsystem.finishInstall(services));
            builder.settings.verify();
            startup = services.get(Startup.class);
            listeners = services.get(Listeners.class);
            listeners.open();
            builder.log.notice("Server initialized");
            logInertSettings(builder.settings, builder.log);
            for (Subsystem subsystem : builder.subsystems) {
                subsystem.start(services);
            }
        } catch (IOException | RuntimeException e) {
            lifecycle.releaseResources();
            throw e;
        }
    }

    public static Builder builder(SettingRegistry settings, Log log, Clock clock) {
        return new Builder(settings, log, clock);
    }

    /** Returns the subsystems of core. Each uses only the services of those before it. */
    private static List<Subsystem> createCoreSubsystems() {
        return List.of(
                new FoundationSubsystem(),
                new SessionSubsystem(),
                new AccessSubsystem(),
                new MemorySubsystem(),
                new ProcessorSubsystem(),
                new KeyspaceSubsystem(),
                new ConnectionSubsystem(),
                new NetworkSubsystem(),
                new ShutdownSubsystem(),
                new EventLoopSubsystem());
    }

    /**
     * Serves clients on this thread until the server is shut down, and then releases everything.
     *
     * @throws IOException if its data cannot be loaded, or it has been {@linkplain Lifecycle#abort
     *     aborted}
     */
    public void run() throws IOException {
        try {
            startup.runTasks(listeners::logReady);
            loop.run();
            startup.throwIfFailed();
            lifecycle.throwIfAborted();
            services.get(Shutdown.class).onStopped();
            services.get(ReplyDrainer.class).drainReplies();
        } finally {
            lifecycle.releaseResources();
        }
    }

    /** Ends {@link #run} after the current iteration. Thread-safe. */
    public void stop() {
        lifecycle.stop();
    }

    /** Returns the future that completes once the data is loaded and clients are served. */
    public CompletableFuture<Void> whenReady() {
        return startup.whenReady();
    }

    public EventLoop getLoop() {
        return loop;
    }

    /** Returns the TCP port, or 0 if there is none. */
    public int getPort() {
        return listeners.port();
    }

    private static void logInertSettings(SettingRegistry settings, Log log) {
        var names = new StringJoiner(", ");
        for (Setting<?> setting : settings.getInertSettings()) {
            if (!setting.get().equals(setting.defaultValue())) {
                names.add(setting.name());
            }
        }
        if (names.length() > 0) {
            log.notice("These settings are accepted but have no effect in Aerie: " + names);
        }
    }

    /** Describes one server. With only its defaults, that has no data commands and no files. */
    public static final class Builder {
        private final SettingRegistry settings;
        private final Log log;
        private final Clock clock;
        private final ServiceRegistry services = new ServiceRegistry();
        private final List<Subsystem> subsystems = new ArrayList<>(createCoreSubsystems());

        private Builder(SettingRegistry settings, Log log, Clock clock) {
            this.settings = settings;
            this.log = log;
            this.clock = clock;
        }

        /** Registers an optional service that a subsystem looks for, such as a simulated disk. */
        public <T> Builder service(Class<T> type, T service) {
            services.add(type, service);
            return this;
        }

        /** Adds the subsystems that {@link java.util.ServiceLoader} finds, in dependency order. */
        public Builder providedSubsystems() {
            subsystems.addAll(SubsystemLoader.loadAll());
            return this;
        }

        /** Adds {@code subsystem}, which is installed after those added before. */
        public Builder subsystem(Subsystem subsystem) {
            subsystems.add(subsystem);
            return this;
        }

        /** Returns a server that listens but does not run yet. A failure leaves nothing open. */
        public Server build() throws IOException {
            return new Server(this);
        }
    }
}
