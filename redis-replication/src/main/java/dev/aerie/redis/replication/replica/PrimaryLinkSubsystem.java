package dev.aerie.redis.replication.replica;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientConnector;
import dev.aerie.redis.core.client.InvocationFactory;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.listener.Listeners;
import dev.aerie.redis.core.memory.MemoryAccounting;
import dev.aerie.redis.core.net.Dialer;
import dev.aerie.redis.core.processor.ClientPause;
import dev.aerie.redis.core.processor.CommandProcessor;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.runtime.CommandClock;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.IncrementalTaskRunner;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.runtime.ReplayState;
import dev.aerie.redis.core.runtime.Startup;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.core.stats.ServerStats;
import dev.aerie.redis.core.tls.ServerTls;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.PersistenceFilter;
import dev.aerie.redis.persistence.aof.AppendOnlyFile;
import dev.aerie.redis.persistence.aof.PrimarySnapshotStore;
import dev.aerie.redis.persistence.load.LoadingState;
import dev.aerie.redis.persistence.load.RdbLoader;
import dev.aerie.redis.persistence.load.ReplayErrorPolicy;
import dev.aerie.redis.persistence.snapshot.PersistedLibraries;
import dev.aerie.redis.replication.history.ReplicationHistory;
import dev.aerie.redis.store.Store;
import java.util.function.BooleanSupplier;

/** The part of replication's wiring that builds the {@link PrimaryLink}. */
public final class PrimaryLinkSubsystem implements Subsystem {
    private final Setting<Integer> timeoutSeconds;
    private final Setting<Boolean> readOnly;
    private final Setting<Boolean> ignoresDiskErrors;

    public PrimaryLinkSubsystem(
            Setting<Integer> timeoutSeconds,
            Setting<Boolean> readOnly,
            Setting<Boolean> ignoresDiskErrors) {
        this.timeoutSeconds = timeoutSeconds;
        this.readOnly = readOnly;
        this.ignoresDiskErrors = ignoresDiskErrors;
    }

    @Override
    public void install(ServiceRegistry services) {
        var log = services.get(Log.class);
        var clock = services.get(Clock.class);
        var tls = services.get(ServerTls.class);
        var history = services.get(ReplicationHistory.class);
        var store = services.get(Store.class);
        var libraries = services.get(PersistedLibraries.class);
        var persistence = services.get(PersistenceFilter.class);

        var connector =
                new PrimaryConnector(
                        services.get(EventLoop.class),
                        services.get(Dialer.class),
                        tls,
                        services.get(CallContext.class),
                        clock,
                        services.get(ServerStats.class),
                        services.get(InfoRegistry.class));
        services.add(PrimaryConnector.class, connector);
        var identity =
                new ReplicaIdentity(
                        services.get(Listeners.class), tls, services.get(SettingRegistry.class));
        FullSyncLoader.Factory loaders = createLoaderFactory(services);
        StreamApplier.Factory appliers = createApplierFactory(services);
        PrimarySession.Factory sessions =
                (address, attempt, isFailover) -> {
                    PrimarySocket socket = connector.connect(address, attempt);
                    boolean isEmpty =
                            store.getStoredKeyCount() == 0 && libraries.getSources().isEmpty();
                    var handshake =
                            new Handshake(log, socket, identity, history, isFailover, isEmpty);
                    return new PrimarySession(socket, handshake, loaders, appliers, history, log);
                };
        BooleanSupplier isDiskFailing =
                () -> !ignoresDiskErrors.get() && persistence.getWriteError() != null;

        var link =
                services.add(
                        PrimaryLink.class,
                        new PrimaryLink(
                                sessions,
                                history,
                                services.get(Startup.class),
                                isDiskFailing,
                                timeoutSeconds,
                                clock,
                                log));
        link.register(
                services.get(Cron.class),
                services.get(IncrementalTaskRunner.class),
                services.get(Lifecycle.class),
                services.get(MemoryAccounting.class));
    }

    private static FullSyncLoader.Factory createLoaderFactory(ServiceRegistry services) {
        var rdbLoader = services.get(RdbLoader.class);
        var snapshotStore = services.get(PrimarySnapshotStore.class);
        var loading = services.get(LoadingState.class);
        var store = services.get(Store.class);
        var commandClock = services.get(CommandClock.class);
        var log = services.get(Log.class);
        return (input, fullResync) ->
                new FullSyncLoader(
                        input,
                        fullResync,
                        rdbLoader,
                        snapshotStore,
                        loading,
                        store,
                        commandClock,
                        log);
    }

    private StreamApplier.Factory createApplierFactory(ServiceRegistry services) {
        var store = services.get(Store.class);
        var commands = services.get(CommandTable.class);
        var propagation = services.get(Propagation.class);
        var pause = services.get(ClientPause.class);
        var clientConnector = services.get(ClientConnector.class);
        var history = services.get(ReplicationHistory.class);

        var errorHandler =
                new ApplyErrorHandler(
                        services.get(ReplayErrorPolicy.class),
                        readOnly,
                        services.get(Lifecycle.class),
                        services.get(InfoRegistry.class),
                        services.get(Log.class));
        var runner =
                new PrimaryCommandRunner(
                        services.get(CommandProcessor.class),
                        services.get(ReplayState.class),
                        propagation,
                        errorHandler,
                        services.get(InvocationFactory.class),
                        store,
                        services.get(CommandClock.class));
        var ackSender = new AckSender(history, services.get(AppendOnlyFile.class), propagation);
        return (socket, database) -> {
            Client client = PrimaryClient.connect(clientConnector, socket);
            client.selectDatabase(store.database(database));
            return new StreamApplier(
                    socket, client, runner, history.backlog(), ackSender, pause, commands);
        };
    }
}
