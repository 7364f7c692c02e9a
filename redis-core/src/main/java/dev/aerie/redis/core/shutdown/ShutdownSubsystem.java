package dev.aerie.redis.core.shutdown;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.blocking.BlockedClients;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.ReplyFlusher;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.listener.Listeners;
import dev.aerie.redis.core.net.IoThreads;
import dev.aerie.redis.core.processor.BusyEventProcessor;
import dev.aerie.redis.core.processor.ClientPause;
import dev.aerie.redis.core.processor.FilterChain;
import dev.aerie.redis.core.processor.ResumeQueue;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.log.Log;
import java.time.Duration;

/** Wires the ways in which a server ends: SHUTDOWN, a signal, or a write that cannot be logged. */
public final class ShutdownSubsystem implements Subsystem {
    @Override
    public void install(ServiceRegistry services) {
        var log = services.get(Log.class);
        var lifecycle = services.get(Lifecycle.class);
        var clients = services.get(ClientRegistry.class);
        var listeners = services.get(Listeners.class);
        var propagation = services.get(Propagation.class);

        Runnable stopServing =
                () -> {
                    listeners.closePorts();
                    clients.all().forEach(Client::closeAfterReply); // no write may follow
                    lifecycle.stop();
                };
        var shutdown =
                services.add(
                        Shutdown.class,
                        new Shutdown(
                                services.get(ClientPause.class),
                                propagation,
                                stopServing,
                                services.get(Clock.class),
                                services.get(SettingRegistry.class),
                                log));
        services.add(
                ReplyDrainer.class,
                new ReplyDrainer(
                        services.get(EventLoop.class),
                        clients,
                        services.get(ReplyFlusher.class),
                        services.get(IoThreads.class),
                        services.get(FilterChain.class)));
        services.get(Cron.class)
                .schedule(Duration.ZERO, "delayed shutdown", shutdown::proceedIfDue);
        services.get(InfoRegistry.class).section("server", shutdown::addInfoFields);

        var command =
                new ShutdownCommand(
                        shutdown,
                        services.get(BusyEventProcessor.class),
                        services.get(ResumeQueue.class));
        command.register(services.get(CommandTable.class));
        services.get(BlockedClients.class).countAsBlocked(command::getWaitingCount);

        propagation.setFatalGapHandler(
                new PropagationFailureHandler(
                                services.get(FilterChain.class), clients, lifecycle, log)
                        ::abortServer);
    }
}
