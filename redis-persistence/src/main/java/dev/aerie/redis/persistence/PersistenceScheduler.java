package dev.aerie.redis.persistence;

import dev.aerie.redis.persistence.aof.AppendOnlyFile;
import dev.aerie.redis.persistence.aof.BackupManager;
import dev.aerie.redis.persistence.aof.JournalSizeLimit;
import dev.aerie.redis.persistence.aof.WriteLogs;
import dev.aerie.redis.persistence.load.LoadingState;
import dev.aerie.redis.persistence.save.RdbSaver;

/** Starts the saves and rewrites that are due, but none while data is being loaded. */
final class PersistenceScheduler {
    private final StartupRecovery recovery;
    private final LoadingState loading;
    private final WriteLogs logs;
    private final JournalSizeLimit journalLimit;
    private final AppendOnlyFile appendOnly;
    private final BackupManager backups;
    private final RdbSaver saver;

    PersistenceScheduler(
            StartupRecovery recovery,
            LoadingState loading,
            WriteLogs logs,
            JournalSizeLimit journalLimit,
            AppendOnlyFile appendOnly,
            BackupManager backups,
            RdbSaver saver) {
        this.recovery = recovery;
        this.loading = loading;
        this.logs = logs;
        this.journalLimit = journalLimit;
        this.appendOnly = appendOnly;
        this.backups = backups;
        this.saver = saver;
    }

    /** Runs in each iteration of the event loop. */
    void limitJournalSize() {
        if (isServing()) {
            journalLimit.checkIfGrown();
        }
    }

    /** Runs from the cron. */
    void startDueWork() {
        if (isServing()) {
            backups.runCronTask();
            logs.runCronTasks();
            journalLimit.checkIfWritten();
            appendOnly.rewriteIfDue();
            if (!appendOnly.isRewriting()) {
                saver.saveIfDue();
            }
        }
    }

    void onFlushAll() {
        if (recovery.isComplete()) {
            saver.afterFlushAll();
        }
    }

    private boolean isServing() {
        return recovery.isComplete() && !loading.isActive();
    }
}
