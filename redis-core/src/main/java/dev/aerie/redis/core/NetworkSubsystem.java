package dev.aerie.redis.core;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.access.AccessControl;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.ClientBuffers;
import dev.aerie.redis.core.client.ClientConnector;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.FailureHandler;
import dev.aerie.redis.core.client.ReplyFlusher;
import dev.aerie.redis.core.connection.ClientSections;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.listener.Acceptor;
import dev.aerie.redis.core.listener.Listeners;
import dev.aerie.redis.core.net.Dialer;
import dev.aerie.redis.core.net.IoThreads;
import dev.aerie.redis.core.processor.BusyEventProcessor;
import dev.aerie.redis.core.processor.FilterChain;
import dev.aerie.redis.core.processor.RequestDispatcher;
import dev.aerie.redis.core.processor.RequestReader;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.runtime.MonotonicClock;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.core.stats.ServerStats;
import dev.aerie.redis.core.tls.CertificateUsers;
import dev.aerie.redis.core.tls.ServerTls;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.store.Store;

/** Wires the sockets: I/O threads, listeners, TLS and the flushing of replies. */
final class NetworkSubsystem implements Subsystem {
    @Override
    public void install(ServiceRegistry services) {
        var settings = services.get(SettingRegistry.class);
        var log = services.get(Log.class);
        var loop = services.get(EventLoop.class);
        var lifecycle = services.get(Lifecycle.class);
        var info = services.get(InfoRegistry.class);
        var clients = services.get(ClientRegistry.class);

        var ioThreads =
                services.add(
                        IoThreads.class,
                        new IoThreads(
                                loop, lifecycle, services.get(Clock.class), settings, info, log));
        new ClientSections(
                        clients,
                        services.get(ServerStats.class),
                        services.get(MonotonicClock.class),
                        ioThreads.getThreadCount())
                .register(info, services.get(CallContext.class));
        var flusher =
                services.add(
                        ReplyFlusher.class,
                        new ReplyFlusher(
                                services.get(Propagation.class),
                                ioThreads,
                                services.get(FailureHandler.class)));
        var connector =
                services.add(
                        ClientConnector.class,
                        new ClientConnector(
                                clients,
                                services.get(ClientBuffers.class),
                                services.get(RequestReader.class),
                                flusher,
                                services.get(ServerStats.class),
                                services.get(MonotonicClock.class),
                                log));
        var acceptor =
                new Acceptor(
                        ioThreads,
                        connector,
                        clients,
                        services.get(AccessControl.class),
                        settings,
                        info,
                        log);
        var listeners =
                services.add(
                        Listeners.class, new Listeners(acceptor, lifecycle, settings, info, log));
        var tls = services.add(ServerTls.class, new ServerTls(listeners, loop, settings, log));
        services.get(ClientConnector.class)
                .setCertificateHandler(
                        new CertificateUsers(services.get(AccessControl.class), settings)
                                ::authenticate);
        services.add(Dialer.class, new Dialer(loop, settings, log));

        Runnable runTransportTasks =
                () -> {
                    ioThreads.deliverInbound();
                    tls.runPendingTasks();
                };
        services.add(
                BusyEventProcessor.class,
                new BusyEventProcessor(
                        services.get(RequestDispatcher.class),
                        services.get(FilterChain.class),
                        flusher,
                        services.get(CallContext.class),
                        services.get(Store.class),
                        loop,
                        runTransportTasks));
    }
}
