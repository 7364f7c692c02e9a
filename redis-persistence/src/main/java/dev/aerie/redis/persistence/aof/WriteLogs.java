package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.persistence.save.RdbSaver;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides where writes are logged: in the append-only file, in the crash journal, or nowhere. In a
 * transition, one log keeps taking the writes until the other can recover them.
 */
public final class WriteLogs implements RdbSaver.Listener {
    private final AppendOnlyFile appendOnly;
    private final CrashJournal journal;
    private final LogAppender appender;
    private final RdbInstaller installer;
    private final RdbSaver saver;
    private final AofSettings settings;
    private final LogWriteStatus status;
    private final AofWriter aof;
    private boolean running;

    /** Whether the journal's current segment starts at the instant of the running save. */
    private boolean savingJournalBase;

    /** Whether the operator has turned the journal off since the last save. */
    private boolean journalTurnedOff;

    WriteLogs(
            AppendOnlyFile appendOnly,
            CrashJournal journal,
            LogAppender appender,
            RdbInstaller installer,
            RdbSaver saver,
            AofSettings settings,
            LogWriteStatus status) {
        this.appendOnly = appendOnly;
        this.journal = journal;
        this.appender = appender;
        this.installer = installer;
        this.saver = saver;
        this.settings = settings;
        this.status = status;

        aof = appendOnly.writer();
        aof.setLiveListener(this::applySettings);
        saver.setListener(this);
        saver.onSavePointsChange(this::applySettings);
        settings.enabled.onChange(_ -> applySettings());
        settings.journalEnabled.onChange(_ -> applySettings());
    }

    /** Returns whether the settings ask for a crash journal. */
    public boolean isJournalConfigured() {
        return settings.journalEnabled.get() && saver.hasSavePoints();
    }

    /**
     * Returns a test of whether the writes so far are durable, in whichever log is on. The test
     * starts the fsync that it needs, which wakes the event loop when it completes.
     */
    public BooleanSupplier createSyncBarrier() {
        long offset = appender.offset();
        return () -> appender.trySync(offset);
    }

    /** Starts logging on the files of {@code plan}, which is null if none were looked for. */
    void startLogging(@Nullable RecoveryPlan plan) throws IOException {
        boolean loadedAof = plan != null && plan.base() == RecoveryPlan.Base.APPEND_ONLY_FILE;
        if (appendOnly.isEnabled()) {
            if (plan != null && plan.preload() != null) {
                appendOnly.resumeOnPreload(plan.preload());
            } else if (plan != null && loadedAof && !plan.hasJournalWrites()) {
                appendOnly.resume();
            } else {
                appendOnly.createAtStartup(loadedAof);
            }
        } else if (plan != null && isJournalConfigured()) {
            RecoveryPlan loaded = plan;
            startJournal(() -> {
                switch (loaded.base()) {
                    case RDB -> journal.resume(loaded.rdbId());
                    case APPEND_ONLY_FILE -> resumeOnAppendOnlyFile();
                    case JOURNAL_VERSION_1, PRELOAD -> journal.rebase(saver.getPath());
                }
            });
        }
        running = true;
        applySettings();
    }

    /** The data has changed without being logged. Blocks until the journal has a new base. */
    void rebaseJournal() {
        if (journal.isWriting()) {
            saver.postponeSave();
            startJournal(() -> journal.rebase(saver.getPath()));
        }
    }

    /** The data has changed without being logged. The append-only file gets a new base soon. */
    void restartAppendOnlyFile() {
        if (aof.isEnabled()) {
            aof.start(appendOnly.files());
            appendOnly.rewriteIfDue();
        }
    }

    /** Runs from the cron, while nothing is being loaded. */
    public void runCronTasks() {
        applySettings();
        if (appender.getAndClearFsyncFailure()) {
            if (aof.isEnabled()) {
                aof.scheduleRewrite(appendOnly.files());
            } else if (saver.hasSavePoints()) {
                saver.scheduleSave();
            }
        }
    }

    @Override
    public void onSaveStarted(Map<String, String> aux) throws IOException {
        String id = journal.isWriting() ? journal.rotate() : RdbIdentity.generateId();
        if (needsJournalBase()) {
            journal.startOnSnapshot(id);
        }
        savingJournalBase = journal.isWriting();
        aux.put(RdbIdentity.AUX_FIELD, id);
    }

    @Override
    public void install(Path finished, Path rdbPath) throws IOException {
        installer.install(finished, rdbPath);
    }

    @Override
    public void onSaveEnded(boolean succeeded) {
        if (succeeded) {
            appendOnly.setJournalBase(false);
            journalTurnedOff &= savingJournalBase;
        }
        if (savingJournalBase && journal.isWriting()) {
            if (succeeded) {
                journal.onBaseInstalled();
                status.clearBaseFailure();
            } else if (!journal.isRecoverable()) {
                journal.stop();
            }
        }
        savingJournalBase = false;
    }

    /** The server is shutting down, so no log may start any more. */
    void stopApplyingSettings() {
        running = false;
    }

    boolean isJournalTurnedOff() {
        return journalTurnedOff;
    }

    private boolean needsJournalBase() {
        return running && isJournalConfigured() && !aof.isEnabled() && !journal.isWriting();
    }

    private void applySettings() {
        if (!running) {
            return;
        }
        if (appendOnly.isEnabled() && !aof.isEnabled()) {
            appendOnly.start();
        } else if (!appendOnly.isEnabled() && aof.isEnabled()) {
            stopAppendOnlyFile();
        }
        if (aof.isLive()) {
            switchToAppendOnlyFile();
        } else if (!isJournalConfigured() && !aof.isEnabled()) {
            status.clearBaseFailure();
            if (journal.isWriting()) {
                appender.flush();
                journal.stop();
                journalTurnedOff = true;
            }
        } else if (needsJournalBase() && !saver.isSaving()) {
            createJournalBase();
        }
    }

    private void createJournalBase() {
        if (!status.hasBaseFailure() && journal.canRebaseQuickly()) {
            startJournal(() -> journal.rebase(saver.getPath()));
        } else {
            DiskWorker.runCatching(journal::lockAndCreateDirectory)
                    .ifPresentOrElse(
                            failure ->
                                    status.recordBaseFailure(
                                            "Failed to start the crash journal", failure),
                            () -> saver.saveInBackgroundSoon("The crash journal needs a base"));
        }
    }

    private void switchToAppendOnlyFile() {
        try {
            if (!installer.isAppendOnlyCurrent()) {
                installer.switchToAppendOnly();
                journal.stop();
                appendOnly.setJournalBase(false);
                journalTurnedOff = false;
            }
            status.clearBaseFailure();
        } catch (IOException e) {
            status.recordBaseFailure(
                    "Failed to replace the crash journal with the append only file", e);
        }
    }

    private void stopAppendOnlyFile() {
        aof.cancelRewrite();
        boolean startsJournal = aof.isLive() && isJournalConfigured();
        if (startsJournal) {
            saver.postponeSave(); // its file would supersede the append-only file, but lack writes
        }
        appender.splitUnit();
        boolean isComplete = appender.flush() && installer.isAppendOnlyCurrent();
        installer.onAppendOnlyStopped();
        if (startsJournal) {
            startJournal(
                    isComplete
                            ? this::resumeOnAppendOnlyFile
                            : () -> journal.rebase(saver.getPath()));
        }
        appendOnly.stop();
        appender.flush(); // what could not be written no longer holds any reply
    }

    private void resumeOnAppendOnlyFile() throws IOException {
        AofLineage lineage = appendOnly.getLineage(saver.getPath());
        lineage.markCurrent(RdbIdentity.read(journal.directory().disk(), saver.getPath()));
        journal.resume(appendOnly.files().computeId());
        appendOnly.setJournalBase(true);
    }

    /** Makes the synced file {@code snapshot}, which holds the dataset, the RDB file. */
    void installAsRdbFile(Path snapshot) throws IOException {
        journal.lockRdbFile();
        appender.splitUnit();
        if (isJournalConfigured()) {
            journal.startOnSnapshot(RdbIdentity.read(journal.directory().disk(), snapshot).id());
        }
        savingJournalBase = journal.isWriting();
        installer.install(snapshot, saver.getPath());
        onSaveEnded(true);
        saver.markUnchanged();
    }

    private void startJournal(DiskWorker.Task start) {
        DiskWorker.runCatching(start)
                .ifPresentOrElse(
                        failure -> {
                            journal.stop();
                            status.recordBaseFailure("Failed to start the crash journal", failure);
                        },
                        () -> status.clearBaseFailure());
    }

    void addInfoFields(InfoFields fields) {
        fields.add("aof_last_write_status", status.getWriteError() == null ? "ok" : "err")
                .add("crash_journal_enabled", journal.isRecoverable() ? 1 : 0)
                .add("crash_journal_size", journal.getSizeBytes());
    }
}
