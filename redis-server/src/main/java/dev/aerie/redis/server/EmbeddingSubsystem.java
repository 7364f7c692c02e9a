package dev.aerie.redis.server;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.core.access.AccessControl;
import dev.aerie.redis.core.client.ClientConnector;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.listener.Listeners;
import dev.aerie.redis.core.processor.BusyEventProcessor;
import dev.aerie.redis.core.processor.FilterChain;
import dev.aerie.redis.core.processor.RequestDispatcher;
import dev.aerie.redis.core.processor.RequestReader;
import dev.aerie.redis.core.processor.ResumeQueue;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.modulehost.CommandInvoker;
import dev.aerie.redis.persistence.StartupRecovery;
import dev.aerie.redis.server.inprocess.InProcessConnector;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Wires a server that runs inside another program, and keeps the services that control it. */
final class EmbeddingSubsystem implements Subsystem {
    /**
     * The services of {@link AerieServer}. All but {@code connector} belong to the server's thread.
     */
    record Controls(
            CommandInvoker invoker,
            RequestDispatcher dispatcher,
            FaultInjector faults,
            InProcessConnector connector) {}

    private final ProcessSettings process;
    private final boolean loadsFiles;
    private @Nullable Controls controls;

    EmbeddingSubsystem(ProcessSettings process, boolean loadsFiles) {
        this.process = process;
        this.loadsFiles = loadsFiles;
    }

    Controls getControls() {
        return Objects.requireNonNull(controls);
    }

    @Override
    public void install(ServiceRegistry services) {
        if (!loadsFiles) {
            services.get(StartupRecovery.class).ignoreFiles();
        }
        var faults =
                new FaultInjector(
                        services.get(CommandTable.class),
                        services.get(FilterChain.class),
                        services.get(RequestReader.class),
                        services.get(ResumeQueue.class),
                        services.get(EventLoop.class),
                        services.get(ClientRegistry.class),
                        services.get(Lifecycle.class));
        services.get(Listeners.class).allowNoListeners();
        var connector =
                new InProcessConnector(
                        services.get(EventLoop.class),
                        services.get(ClientConnector.class),
                        services.get(AccessControl.class),
                        services.get(BusyEventProcessor.class),
                        services.get(Lifecycle.class));
        controls =
                new Controls(
                        services.get(CommandInvoker.class),
                        services.get(RequestDispatcher.class),
                        faults,
                        connector);
    }

    @Override
    public void start(ServiceRegistry services) {
        process.writePidFile(services.get(Lifecycle.class), services.get(Log.class));
    }
}
