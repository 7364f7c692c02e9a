package dev.aerie.redis.persistence;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.DebugSubcommands;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.keyspace.KeyChanges;
import dev.aerie.redis.core.memory.MemoryLimit;
import dev.aerie.redis.core.processor.CommandReplayer;
import dev.aerie.redis.core.processor.FilterChain;
import dev.aerie.redis.core.processor.ResumeQueue;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.propagation.ValueSerializer;
import dev.aerie.redis.core.propagation.WriteCounter;
import dev.aerie.redis.core.runtime.CommandClock;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.ExpiryControl;
import dev.aerie.redis.core.runtime.IncrementalTaskRunner;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.runtime.MonotonicClock;
import dev.aerie.redis.core.runtime.ReplayState;
import dev.aerie.redis.core.runtime.ServerEvents;
import dev.aerie.redis.core.runtime.Startup;
import dev.aerie.redis.core.shutdown.Shutdown;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.core.transaction.Transactions;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.aof.AppendOnlyFile;
import dev.aerie.redis.persistence.aof.BackupManager;
import dev.aerie.redis.persistence.aof.JournalSizeLimit;
import dev.aerie.redis.persistence.aof.LogRecovery;
import dev.aerie.redis.persistence.aof.LogShutdown;
import dev.aerie.redis.persistence.aof.LogWriteStatus;
import dev.aerie.redis.persistence.aof.ReplyDependencyTracker;
import dev.aerie.redis.persistence.aof.WriteLogSubsystem;
import dev.aerie.redis.persistence.aof.WriteLogs;
import dev.aerie.redis.persistence.disk.FileLocks;
import dev.aerie.redis.persistence.disk.SpoolFactory;
import dev.aerie.redis.persistence.disk.SystemDisk;
import dev.aerie.redis.persistence.load.InlineCommandRunner;
import dev.aerie.redis.persistence.load.LoadingState;
import dev.aerie.redis.persistence.load.RdbLoader;
import dev.aerie.redis.persistence.load.RdbVersionCheck;
import dev.aerie.redis.persistence.load.ReplayErrorPolicy;
import dev.aerie.redis.persistence.rdb.DumpPayloads;
import dev.aerie.redis.persistence.save.RdbSaver;
import dev.aerie.redis.persistence.save.SaveCommands;
import dev.aerie.redis.persistence.save.SaveHistory;
import dev.aerie.redis.persistence.snapshot.PersistedLibraries;
import dev.aerie.redis.persistence.snapshot.SnapshotJobFactory;
import dev.aerie.redis.persistence.snapshot.SnapshotManager;
import dev.aerie.redis.persistence.snapshot.Wakeup;
import dev.aerie.redis.store.Store;
import java.time.Duration;

/**
 * Wires snapshots, the RDB file, loading and the write logs. A {@link Disk} service is optional.
 */
public final class PersistenceSubsystem implements Subsystem {
    @Override
    public void install(ServiceRegistry services) {
        if (services.find(Disk.class) == null) {
            services.add(Disk.class, new SystemDisk());
        }
        installSnapshots(services);
        installLoading(services);
        installSaver(services);
        new WriteLogSubsystem().install(services);
        installLifecycle(services);
        installCommands(services);
    }

    private static void installSnapshots(ServiceRegistry services) {
        var settings = services.get(SettingRegistry.class);
        var disk = services.get(Disk.class);
        var store = services.get(Store.class);
        var lifecycle = services.get(Lifecycle.class);

        var locks = services.add(FileLocks.class, new FileLocks(disk, services.get(Log.class)));
        lifecycle.onStop(locks::close);
        var spools = services.add(SpoolFactory.class, new SpoolFactory(disk, settings));
        var wakeup = services.add(Wakeup.class, new Wakeup(services.get(EventLoop.class)));
        var libraries = services.add(PersistedLibraries.class, new PersistedLibraries());
        var jobs = new SnapshotJobFactory(spools, wakeup, settings);
        var snapshots =
                services.add(
                        SnapshotManager.class,
                        new SnapshotManager(
                                jobs,
                                store,
                                libraries,
                                services.get(Propagation.class),
                                services.get(CallContext.class),
                                disk,
                                services.get(Clock.class)));
        snapshots.register(
                services.get(InfoRegistry.class), services.get(IncrementalTaskRunner.class));
        lifecycle.onStop(snapshots::cancelAll);
        services.add(
                DumpPayloads.class,
                new DumpPayloads(store, jobs::getFlavour, jobs::isCompressionEnabled));
        services.add(ValueSerializer.class, services.get(DumpPayloads.class)::dump);
    }

    private static void installLoading(ServiceRegistry services) {
        var settings = services.get(SettingRegistry.class);
        var log = services.get(Log.class);
        var clock = services.get(Clock.class);

        var loading =
                services.add(
                        LoadingState.class,
                        new LoadingState(
                                services.get(ExpiryControl.class),
                                services.get(ServerEvents.class),
                                clock,
                                services.get(CommandClock.class),
                                settings,
                                log));
        loading.register(
                services.get(InfoRegistry.class),
                services.get(IncrementalTaskRunner.class),
                services.get(Lifecycle.class),
                services.get(MemoryLimit.class));
        var versionCheck = services.add(RdbVersionCheck.class, new RdbVersionCheck(settings));
        var errorPolicy = services.add(ReplayErrorPolicy.class, new ReplayErrorPolicy(settings));
        var replayers = services.get(CommandReplayer.Factory.class);
        var replayState = services.get(ReplayState.class);
        var propagation = services.get(Propagation.class);
        services.add(
                RdbLoader.class,
                new RdbLoader(
                        services.get(Store.class),
                        services.get(KeyChanges.class),
                        services.get(PersistedLibraries.class),
                        loading,
                        versionCheck,
                        () ->
                                new InlineCommandRunner(
                                        replayers.createReplayer(),
                                        replayState,
                                        propagation,
                                        errorPolicy,
                                        log),
                        clock,
                        log));
    }

    private static void installSaver(ServiceRegistry services) {
        var info = services.get(InfoRegistry.class);

        var history =
                new SaveHistory(
                        services.get(WriteCounter.class),
                        services.get(Clock.class),
                        services.get(MonotonicClock.class),
                        info);
        var saver =
                services.add(
                        RdbSaver.class,
                        new RdbSaver(
                                services.get(SnapshotManager.class),
                                history,
                                services.get(FileLocks.class),
                                services.get(Disk.class),
                                services.get(CallContext.class),
                                services.get(SettingRegistry.class),
                                services.get(Log.class)));
        info.section("persistence", saver::addInfoFields);
        services.get(Shutdown.class).addCleanupAction(saver::deleteTemporaryFile);
    }

    private static void installLifecycle(ServiceRegistry services) {
        var log = services.get(Log.class);
        var saver = services.get(RdbSaver.class);
        var loading = services.get(LoadingState.class);
        var logs = services.get(WriteLogs.class);
        var shutdown = services.get(Shutdown.class);

        var rdbFile =
                services.add(
                        RdbFileLoader.class,
                        new RdbFileLoader(
                                services.get(RdbLoader.class), saver, services.get(Disk.class)));
        var expiredKeys = new ExpiredKeyLog(logs, services.get(Propagation.class));
        var recovery =
                services.add(
                        StartupRecovery.class,
                        new StartupRecovery(
                                services.get(LogRecovery.class),
                                rdbFile,
                                loading,
                                expiredKeys,
                                services.get(Clock.class),
                                log));
        services.get(Startup.class).addTask(recovery::startRecovery);

        var scheduler =
                new PersistenceScheduler(
                        recovery,
                        loading,
                        logs,
                        services.get(JournalSizeLimit.class),
                        services.get(AppendOnlyFile.class),
                        services.get(BackupManager.class),
                        saver);
        services.get(IncrementalTaskRunner.class).addAction(scheduler::limitJournalSize);
        services.get(Cron.class).schedule(Duration.ZERO, "saving", scheduler::startDueWork);
        services.get(KeyChanges.class).onFlushAll(scheduler::onFlushAll);

        var filter =
                services.add(
                        PersistenceFilter.class,
                        new PersistenceFilter(
                                services.get(Transactions.class),
                                loading,
                                saver,
                                services.get(LogWriteStatus.class),
                                services.get(ReplyDependencyTracker.class)));
        services.get(FilterChain.class).add(filter);
        shutdown.addStep(
                new FinalSave(
                        () -> recovery.isComplete() && !loading.isDatasetPartial(),
                        services.get(LogShutdown.class),
                        saver,
                        shutdown,
                        log));
    }

    private static void installCommands(ServiceRegistry services) {
        var log = services.get(Log.class);
        var commands = services.get(CommandTable.class);
        var debug = services.get(DebugSubcommands.class);
        var saver = services.get(RdbSaver.class);

        new SaveCommands(saver, services.get(AppendOnlyFile.class)::isRewriting).register(commands);
        new DumpCommands(
                        services.get(DumpPayloads.class),
                        services.get(RdbVersionCheck.class),
                        services.get(Store.class),
                        services.get(SettingRegistry.class),
                        services.get(InfoRegistry.class),
                        log)
                .register(commands, debug);
        new HashImportCommands(
                        services.get(Store.class).hashTemplates(),
                        services.get(DumpPayloads.class),
                        services.get(ClientRegistry.class))
                .register(commands, services.get(InfoRegistry.class));
        new ReloadCommands(
                        saver,
                        services.get(RdbFileLoader.class),
                        services.get(LogRecovery.class),
                        services.get(LoadingState.class),
                        services.get(BackupManager.class),
                        services.get(ResumeQueue.class),
                        log)
                .register(debug);
    }
}
