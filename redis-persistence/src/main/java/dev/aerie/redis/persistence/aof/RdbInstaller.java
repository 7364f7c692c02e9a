package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.core.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Replaces the RDB file, and keeps each {@link RdbStamp} valid through a crash at any step. It runs
 * on the snapshot's writer thread, so the event loop also updates the stamps through this class.
 */
final class RdbInstaller {
    private final Disk disk;
    private final CrashJournal journal;
    private final AppendOnlyFile appendOnly;

    /** Whether the append-only file is stamped as holding every write. */
    private volatile boolean appendOnlyCurrent;

    private volatile boolean keepsSetAsideJournals;

    RdbInstaller(Disk disk, CrashJournal journal, AppendOnlyFile appendOnly) {
        this.disk = disk;
        this.journal = journal;
        this.appendOnly = appendOnly;
    }

    boolean isAppendOnlyCurrent() {
        return appendOnlyCurrent;
    }

    /** Makes the append-only file the one that a restart loads, in place of the journal. */
    synchronized void switchToAppendOnly() throws IOException {
        Path rdbPath = journal.directory().rdbPath();
        appendOnly.getLineage(rdbPath).markCurrent(RdbIdentity.read(disk, rdbPath));
        journal.directory().delete();
        appendOnlyCurrent = true;
    }

    void onAppendOnlyStopped() {
        appendOnlyCurrent = false;
    }

    void setKeepsSetAsideJournals(boolean keeps) {
        keepsSetAsideJournals = keeps;
    }

    /**
     * Renames the synced file {@code finished} to {@code rdbPath}, and deletes what it supersedes.
     */
    synchronized void install(Path finished, Path rdbPath) throws IOException {
        RdbIdentity next = RdbIdentity.read(disk, finished);
        JournalDirectory directory = journal.directory();
        AofLineage lineage = appendOnly.getLineage(rdbPath);
        List<RdbStamp> stamps = new ArrayList<>();
        if (directory.exists()) {
            stamps.add(directory.getStamp());
        }
        if (appendOnlyCurrent) {
            stamps.add(lineage.stamp());
        } else {
            // A damaged append-only file that is not in use must not prevent saving.
            var _ = DiskWorker.runCatching(lineage::markSuperseded);
        }
        for (RdbStamp stamp : stamps) {
            stamp.write(List.of(RdbIdentity.read(disk, rdbPath), next));
        }
        disk.rename(finished, rdbPath);
        disk.syncDirectory(Disk.getParentDirectory(rdbPath));
        for (RdbStamp stamp : stamps) {
            stamp.write(List.of(next));
        }
        journal.deleteObsoleteSegments(next.id());
        if (!keepsSetAsideJournals) {
            directory.deleteSetAsideJournals();
        }
    }
}
