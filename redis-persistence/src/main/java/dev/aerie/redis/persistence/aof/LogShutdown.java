package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.log.Log;
import java.io.IOException;

/** Flushes the write logs at shutdown, and deletes or sets aside the crash journal. */
public final class LogShutdown {
    private final WriteLogs logs;
    private final LogRecovery recovery;
    private final CrashJournal journal;
    private final AofWriter aof;
    private final LogAppender appender;
    private final RdbInstaller installer;
    private final Log log;

    LogShutdown(
            WriteLogs logs,
            LogRecovery recovery,
            CrashJournal journal,
            AofWriter aof,
            LogAppender appender,
            RdbInstaller installer,
            Log log) {
        this.logs = logs;
        this.recovery = recovery;
        this.journal = journal;
        this.aof = aof;
        this.appender = appender;
        this.installer = installer;
        this.log = log;
    }

    /** Cancels a rewrite. Returns false if a shutdown would leave no usable append-only file. */
    public boolean prepareShutdown(boolean forced, boolean hasUnsavedChanges) {
        if (aof.isEnabled() && !aof.isLive()) {
            log.warning(
                    forced
                            ? "Writing initial AOF. Exit anyway."
                            : "Writing initial AOF, can't exit.");
            if (!forced) {
                return false;
            }
        }
        aof.cancelRewrite();
        // Stopping the server is how an operator begins to recover a journal that is set aside.
        installer.setKeepsSetAsideJournals(!hasUnsavedChanges);
        return true;
    }

    /** The shutdown that {@link #prepareShutdown} began is not going ahead. */
    public void cancelShutdown() {
        installer.setKeepsSetAsideJournals(false);
    }

    /**
     * Syncs everything.
     *
     * @param saved whether the RDB file holds the dataset
     * @param discardsWrites whether the operator asks to restart without the unsaved writes
     */
    public void shutDown(boolean saved, boolean discardsWrites) {
        logs.stopApplyingSettings();
        if (aof.isLive()) {
            log.notice("Calling fsync() on the AOF file.");
        }
        if (saved) {
            journal.stop();
        }
        if (!appender.flush()) {
            log.warning(
                    "Failed to write or fsync the log file at shutdown; the last writes may be lost.");
        }
        boolean ownsJournal =
                journal.isWriting() || logs.isJournalTurnedOff() || recovery.hasRecoveredJournal();
        journal.stop();
        if (saved || (ownsJournal && (discardsWrites || logs.isJournalTurnedOff()))) {
            DiskWorker.runCatching(this::removeJournal)
                    .ifPresent(failure ->
                            log.warning(
                                    "Failed to remove the crash journal: "
                                            + Disk.describeFailure(failure)));
        }
    }

    private void removeJournal() throws IOException {
        JournalDirectory directory = journal.directory();
        if (!directory.hasWrites()) {
            directory.delete();
            return;
        }
        log.warning(
                "The writes since the last save are set aside in %s until the next save. To recover them, rename that directory to %s while the server is stopped"
                        .formatted(directory.setAside(), directory.path().getFileName()));
    }
}
