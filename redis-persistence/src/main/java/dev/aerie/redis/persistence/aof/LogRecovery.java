package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.core.propagation.WriteCounter;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.disk.FileLocks;
import dev.aerie.redis.persistence.load.LoadingState;
import dev.aerie.redis.persistence.save.RdbSaver;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Loads the write logs, at start-up or for DEBUG, and restarts logging afterwards. */
public final class LogRecovery {
    private final WriteLogs logs;
    private final CrashJournal journal;
    private final AppendOnlyFile appendOnly;
    private final AofLoadJob.Factory loadJobs;
    private final RdbSaver saver;
    private final WriteCounter writeCounter;
    private final AofSettings settings;
    private final Log log;
    private @Nullable RecoveryPlan plan;
    private boolean supersedesJournal;

    LogRecovery(
            WriteLogs logs,
            CrashJournal journal,
            AppendOnlyFile appendOnly,
            AofLoadJob.Factory loadJobs,
            RdbSaver saver,
            WriteCounter writeCounter,
            AofSettings settings,
            Log log) {
        this.logs = logs;
        this.journal = journal;
        this.appendOnly = appendOnly;
        this.loadJobs = loadJobs;
        this.saver = saver;
        this.writeCounter = writeCounter;
        this.settings = settings;
        this.log = log;
    }

    /** Returns the load of {@code preload-file}, or null if that is not set. */
    public LoadingState.@Nullable Job createPreloadJob(boolean usesOwnFiles) throws IOException {
        if (settings.preloadFile.get().isEmpty()) {
            return null;
        }
        supersedesJournal = usesOwnFiles && journal.directory().exists();
        if (supersedesJournal || saver.hasSavePoints()) {
            lockRdbFile();
        }
        plan =
                RecoveryPlan.forPreload(
                        PreloadFile.read(journal.directory().disk(), settings.preloadFile.get()));
        return loadJobs.createJob(plan.files());
    }

    /** Returns the load of the logs that have the newest data, or null if the RDB file has it. */
    public LoadingState.@Nullable Job createLoadJob() throws IOException {
        if (saver.hasSavePoints() || journal.directory().exists()) {
            lockRdbFile();
        }
        plan = RecoveryPlan.createPlan(journal.directory(), appendOnly, log);
        if (plan.hasJournalWrites()) {
            log.warning("Recovering the crash journal " + journal.directory().path());
        }
        return plan.files().isEmpty() ? null : loadJobs.createJob(plan.files());
    }

    /** Starts logging, once the data is loaded. */
    public void startLogging() throws IOException {
        saver.markUnchanged();
        if (hasRecoveredJournal() || (plan != null && plan.preload() != null)) {
            writeCounter.add(1);
        }
        if (supersedesJournal && journal.directory().hasWrites()) {
            log.warning(
                    "preload-file replaces the data, so the crash journal is set aside in "
                            + journal.directory().setAside()
                            + " until the next save");
        }
        logs.startLogging(plan);
    }

    /** Returns whether the data has come from a crash journal, and so is not saved. */
    boolean hasRecoveredJournal() {
        return plan != null && plan.hasJournalWrites();
    }

    /** Returns the load of the append-only file as it is now, for DEBUG LOADAOF. */
    public LoadingState.Job reloadAppendOnlyFile() throws IOException {
        return loadJobs.createJob(
                AofLoadJob.Source.listOf(appendOnly.listFiles(), AofLoadJob.Kind.APPEND_ONLY));
    }

    /** The load from {@link #reloadAppendOnlyFile} has replaced the data. */
    public void onAppendOnlyFileReloaded() {
        logs.rebaseJournal();
        if (appendOnly.getSyncedOffset() < 0) {
            logs.restartAppendOnlyFile();
        }
    }

    /** An RDB file has been loaded that may differ from what the logs hold. */
    public void onRdbFileReloaded() {
        writeCounter.add(1);
        logs.rebaseJournal();
        logs.restartAppendOnlyFile();
    }

    /** A server can still serve reads from a directory that it cannot write to. */
    private void lockRdbFile() throws FileLocks.LockHeldException {
        try {
            journal.lockRdbFile();
            journal.directory().disk().delete(IncomingRdbFile.getTemporaryPath(saver.getPath()));
        } catch (FileLocks.LockHeldException e) {
            throw e;
        } catch (IOException e) {
            if (!logs.isJournalConfigured()) { // starting the journal reports the same
                log.warning(
                        "Data cannot be saved: "
                                + Disk.describeFailure(e)
                                + ". "
                                + LogWriteStatus.UNWRITABLE_HINT);
            }
        }
    }
}
