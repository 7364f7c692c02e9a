package dev.aerie.redis.replication;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.blocking.BlockedClients;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.DebugSubcommands;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.limits.OutputBufferLimits;
import dev.aerie.redis.core.memory.MemoryAccounting;
import dev.aerie.redis.core.memory.MemoryBudget;
import dev.aerie.redis.core.memory.MemoryLimit;
import dev.aerie.redis.core.processor.ClientPause;
import dev.aerie.redis.core.processor.FilterChain;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.propagation.WriteCounter;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.ExpiryControl;
import dev.aerie.redis.core.runtime.IncrementalTaskRunner;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.runtime.MonotonicClock;
import dev.aerie.redis.core.runtime.ReplayState;
import dev.aerie.redis.core.runtime.ServerRole;
import dev.aerie.redis.core.runtime.Startup;
import dev.aerie.redis.core.shutdown.Shutdown;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.core.transaction.Transactions;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.PersistenceSubsystem;
import dev.aerie.redis.persistence.StartupRecovery;
import dev.aerie.redis.persistence.aof.AppendOnlyFile;
import dev.aerie.redis.persistence.disk.SpoolFactory;
import dev.aerie.redis.persistence.snapshot.SnapshotManager;
import dev.aerie.redis.persistence.snapshot.Wakeup;
import dev.aerie.redis.replication.history.ReplicationBacklog;
import dev.aerie.redis.replication.history.ReplicationHistory;
import dev.aerie.redis.replication.primary.FullSyncScheduler;
import dev.aerie.redis.replication.primary.ReplicaFactory;
import dev.aerie.redis.replication.primary.ReplicaRegistry;
import dev.aerie.redis.replication.primary.ReplicationFeed;
import dev.aerie.redis.replication.primary.ShutdownReplicaWaiter;
import dev.aerie.redis.replication.primary.SyncCommands;
import dev.aerie.redis.replication.primary.WaitCommands;
import dev.aerie.redis.replication.primary.WriteOffsets;
import dev.aerie.redis.replication.replica.PrimaryLink;
import dev.aerie.redis.replication.replica.PrimaryLinkSubsystem;
import dev.aerie.redis.store.Store;
import java.util.Set;

/** Wires both sides of replication, and the changes of role between them. */
public final class ReplicationSubsystem implements Subsystem {
    @Override
    public Set<Class<? extends Subsystem>> getDependencies() {
        return Set.of(PersistenceSubsystem.class);
    }

    @Override
    public void install(ServiceRegistry services) {
        var settings = new ReplicationSettings(services.get(SettingRegistry.class));
        var backlog = new ReplicationBacklog(services.get(SettingRegistry.class));
        backlog.register(
                services.get(InfoRegistry.class),
                services.get(Cron.class),
                services.get(Lifecycle.class),
                services.get(MemoryAccounting.class));
        services.add(ReplicationHistory.class, new ReplicationHistory(backlog));

        // The link's task comes first, so that replicas get what it applies in the same iteration.
        new PrimaryLinkSubsystem(
                        settings.timeoutSeconds, settings.readOnly, settings.ignoresDiskErrors)
                .install(services);
        installPrimarySide(services, settings);
        installRole(services, settings);
        installCommands(services, settings);
        installRestart(services);
        settings.primary
                .get()
                .ifPresent(
                        address -> services.get(Replication.class).replicateFrom(address, false));
    }

    private static void installPrimarySide(ServiceRegistry services, ReplicationSettings settings) {
        var registry = services.get(SettingRegistry.class);
        var log = services.get(Log.class);
        var cron = services.get(Cron.class);
        var history = services.get(ReplicationHistory.class);

        var factory =
                new ReplicaFactory(
                        services.get(OutputBufferLimits.class),
                        services.get(SpoolFactory.class),
                        services.get(Clock.class),
                        services.get(MonotonicClock.class),
                        log);
        var replicas =
                services.add(
                        ReplicaRegistry.class,
                        new ReplicaRegistry(
                                factory,
                                history,
                                services.get(ClientRegistry.class),
                                settings.timeoutSeconds,
                                registry,
                                services.get(InfoRegistry.class),
                                log));
        var fullSyncs =
                services.add(
                        FullSyncScheduler.class,
                        new FullSyncScheduler(
                                replicas,
                                history,
                                services.get(SnapshotManager.class),
                                services.get(Wakeup.class),
                                registry,
                                cron,
                                log));
        replicas.onRemoval(fullSyncs::cancelUnusedTransfers);
        replicas.register(
                cron, services.get(IncrementalTaskRunner.class), services.get(Lifecycle.class));
        var feed =
                services.add(
                        ReplicationFeed.class,
                        new ReplicationFeed(
                                history,
                                replicas,
                                services.get(Propagation.class),
                                services.get(ClientPause.class),
                                services.get(MemoryBudget.class),
                                services.get(CallContext.class),
                                registry,
                                log));
        feed.register(cron);
        services.get(Shutdown.class)
                .addDelay(new ShutdownReplicaWaiter(history, replicas, feed, log));
    }

    private static void installRole(ServiceRegistry services, ReplicationSettings settings) {
        var role = services.get(ServerRole.class);
        var link = services.get(PrimaryLink.class);
        var replicas = services.get(ReplicaRegistry.class);

        var localExpiry =
                new WritableReplicaExpiry(
                        services.get(Store.class),
                        role,
                        services.get(ClientPause.class),
                        services.get(InfoRegistry.class),
                        services.get(Cron.class));
        var filter =
                new RoleFilter(
                        link,
                        replicas,
                        localExpiry,
                        services.get(Transactions.class),
                        services.get(ReplayState.class),
                        settings);
        services.get(FilterChain.class).add(filter);
        var transition =
                new RoleTransition(
                        role,
                        filter,
                        services.get(ExpiryControl.class),
                        services.get(ClientRegistry.class),
                        services.get(BlockedClients.class),
                        services.get(Startup.class),
                        services.get(StartupRecovery.class));
        var replication =
                services.add(
                        Replication.class,
                        new Replication(
                                link,
                                replicas,
                                services.get(ReplicationFeed.class),
                                services.get(ReplicationHistory.class),
                                transition,
                                settings,
                                services.get(Log.class)));
        services.get(MemoryLimit.class)
                .ignoreWhile(() ->
                        link.isDownloading()
                                || (replication.isReplica() && settings.ignoresMaxMemory.get()));
    }

    private static void installCommands(ServiceRegistry services, ReplicationSettings settings) {
        var log = services.get(Log.class);
        var commands = services.get(CommandTable.class);
        var info = services.get(InfoRegistry.class);
        var tasks = services.get(IncrementalTaskRunner.class);
        var replication = services.get(Replication.class);
        var history = services.get(ReplicationHistory.class);
        var link = services.get(PrimaryLink.class);
        var replicas = services.get(ReplicaRegistry.class);
        var feed = services.get(ReplicationFeed.class);

        var failover = new Failover(replication, replicas, feed, services.get(Clock.class), log);
        failover.register(commands, tasks);
        var offsets =
                new WriteOffsets(
                        history, services.get(Propagation.class), services.get(CallContext.class));
        var waits =
                new WaitCommands(
                        offsets,
                        replicas,
                        feed,
                        services.get(AppendOnlyFile.class),
                        services.get(BlockedClients.class),
                        services.get(ServerRole.class));
        waits.register(commands, services.get(Cron.class), tasks);
        var coordinator =
                new SyncCoordinator(replication, link, replicas, history, failover, waits);
        link.setObserver(coordinator);
        new SyncCommands(
                        history,
                        replicas,
                        feed,
                        services.get(FullSyncScheduler.class),
                        coordinator,
                        services.get(ClientRegistry.class),
                        info,
                        log)
                .register(commands);
        new RoleCommands(replication, link, replicas, failover, log).register(commands);
        ReplicationDebugCommands.register(services.get(DebugSubcommands.class), history, feed);
        info.section(
                "replication",
                new ReplicationInfo(link, replicas, history, failover, settings)::addInfoFields);
    }

    private static void installRestart(ServiceRegistry services) {
        var history = services.get(ReplicationHistory.class);
        var link = services.get(PrimaryLink.class);

        var writer =
                new ReplicationInfoWriter(
                        history,
                        link,
                        services.get(Propagation.class),
                        services.get(CallContext.class));
        services.get(SnapshotManager.class).addAuxFieldProvider(writer::addAuxFields);
        new RestartResync(
                        history,
                        services.get(ReplicationFeed.class),
                        link,
                        services.get(StartupRecovery.class),
                        services.get(Store.class),
                        services.get(WriteCounter.class))
                .register(services.get(Startup.class));
    }
}
