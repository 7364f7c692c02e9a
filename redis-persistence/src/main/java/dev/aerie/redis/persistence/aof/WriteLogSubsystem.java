package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.client.ReplyFlusher;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.DebugSubcommands;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.keyspace.KeyChanges;
import dev.aerie.redis.core.memory.MemoryAccounting;
import dev.aerie.redis.core.processor.CommandReplayer;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.propagation.WriteCounter;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.runtime.MonotonicClock;
import dev.aerie.redis.core.runtime.ReplayState;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.core.stats.LatencyMonitor;
import dev.aerie.redis.core.transaction.Transactions;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.disk.FileLocks;
import dev.aerie.redis.persistence.load.RdbLoader;
import dev.aerie.redis.persistence.load.ReplayErrorPolicy;
import dev.aerie.redis.persistence.save.RdbSaver;
import dev.aerie.redis.persistence.snapshot.SnapshotManager;
import dev.aerie.redis.persistence.snapshot.Wakeup;
import dev.aerie.redis.store.Store;

/** The part of persistence's wiring that builds the append-only file and the crash journal. */
public final class WriteLogSubsystem implements Subsystem {
    @Override
    public void install(ServiceRegistry services) {
        var log = services.get(Log.class);
        var disk = services.get(Disk.class);
        var locks = services.get(FileLocks.class);
        var store = services.get(Store.class);
        var saver = services.get(RdbSaver.class);
        var snapshots = services.get(SnapshotManager.class);
        var writeCounter = services.get(WriteCounter.class);
        var info = services.get(InfoRegistry.class);

        var settings = new AofSettings(services.get(SettingRegistry.class));
        LogAppender appender = installAppender(services, settings);
        var aof =
                new AofWriter(
                        appender,
                        snapshots,
                        settings,
                        disk,
                        services.get(MonotonicClock.class),
                        log);
        BackupManager backups = installBackups(services, aof, settings);
        var appendOnly =
                services.add(
                        AppendOnlyFile.class,
                        new AppendOnlyFile(
                                aof,
                                backups,
                                saver,
                                settings,
                                locks,
                                disk,
                                services.get(Clock.class),
                                log));
        appendOnly.register(services.get(CommandTable.class), info);
        appender.setFsyncPolicy(appendOnly::getFsyncPolicy);

        var journal =
                new CrashJournal(appender, snapshots, writeCounter, locks, disk, saver.getPath());
        saver.onPathChange(new JournalMover(journal, saver, locks, disk, log)::moveToRdbPath);
        var installer = new RdbInstaller(disk, journal, appendOnly);
        var status = services.add(LogWriteStatus.class, new LogWriteStatus(aof, log));
        var logs =
                services.add(
                        WriteLogs.class,
                        new WriteLogs(
                                appendOnly, journal, appender, installer, saver, settings, status));
        info.section("persistence", logs::addInfoFields);
        services.get(KeyChanges.class).onUnloggedWrites(logs::rebaseJournal);
        services.get(Lifecycle.class)
                .onStop(() -> {
                    backups.stop();
                    aof.cancelRewrite();
                    appender.close();
                });

        var opener = createFileOpener(services);
        var rdbLoader = services.get(RdbLoader.class);
        AofLoadJob.Factory loadJobs =
                sources -> new AofLoadJob(opener, rdbLoader, disk, log, sources, settings);
        services.add(FileChecks.class, new FileChecks(opener, loadJobs, settings, locks));
        var recovery =
                services.add(
                        LogRecovery.class,
                        new LogRecovery(
                                logs,
                                journal,
                                appendOnly,
                                loadJobs,
                                saver,
                                writeCounter,
                                settings,
                                log));
        services.add(
                LogShutdown.class,
                new LogShutdown(logs, recovery, journal, aof, appender, installer, log));
        services.add(
                JournalSizeLimit.class,
                new JournalSizeLimit(journal, appender, saver, settings, store, disk));
        var wakeup = services.get(Wakeup.class);
        services.add(
                PrimarySnapshotStore.class,
                new PrimarySnapshotStore(
                        logs,
                        status,
                        backups,
                        aof,
                        journal,
                        saver,
                        writeCounter,
                        path -> new IncomingRdbFile(disk, path, wakeup)));
    }

    private static BackupManager installBackups(
            ServiceRegistry services, AofWriter aof, AofSettings settings) {
        var log = services.get(Log.class);
        var disk = services.get(Disk.class);
        var backups =
                services.add(
                        BackupManager.class,
                        new BackupManager(
                                new BackupDirectory(
                                        settings, services.get(FileLocks.class), disk, log),
                                aof,
                                services.get(SnapshotManager.class),
                                services.get(RdbSaver.class),
                                settings,
                                disk,
                                services.get(Clock.class),
                                log));
        new BackupCommands(backups)
                .register(services.get(CommandTable.class), services.get(InfoRegistry.class));
        services.get(KeyChanges.class)
                .onUnloggedWrites(
                        () -> backups.fail("a command changed keys without propagating that"));
        return backups;
    }

    private static LogAppender installAppender(ServiceRegistry services, AofSettings settings) {
        var appender =
                new LogAppender(
                        settings,
                        services.get(Propagation.class),
                        services.get(Store.class),
                        services.get(LatencyMonitor.class),
                        services.get(Wakeup.class),
                        services.get(Clock.class),
                        services.get(Log.class));
        appender.register(
                services.get(DebugSubcommands.class),
                services.get(InfoRegistry.class),
                services.get(Cron.class),
                services.get(MemoryAccounting.class));
        var dependencies =
                services.add(
                        ReplyDependencyTracker.class,
                        new ReplyDependencyTracker(
                                appender,
                                services.get(Transactions.class),
                                services.get(CommandTable.class)));
        appender.setReleaseListener(dependencies::clear);
        services.get(ReplyFlusher.class).setIndependenceCheck(dependencies::isIndependent);
        return appender;
    }

    private static CommandFileOpener createFileOpener(ServiceRegistry services) {
        return new CommandFileOpener(
                services.get(CommandReplayer.Factory.class),
                services.get(ReplayState.class),
                services.get(Propagation.class),
                services.get(ReplayErrorPolicy.class),
                services.get(Store.class),
                services.get(Disk.class),
                services.get(Log.class));
    }
}
