package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.core.propagation.WriteCounter;
import dev.aerie.redis.persistence.save.RdbSaver;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Stores the snapshot of a full sync as the base of this replica's own log. */
public final class PrimarySnapshotStore {
    private final WriteLogs logs;
    private final LogWriteStatus status;
    private final BackupManager backups;
    private final AofWriter aof;
    private final CrashJournal journal;
    private final RdbSaver saver;
    private final WriteCounter writeCounter;
    private final Function<Path, IncomingRdbFile> fileFactory;

    PrimarySnapshotStore(
            WriteLogs logs,
            LogWriteStatus status,
            BackupManager backups,
            AofWriter aof,
            CrashJournal journal,
            RdbSaver saver,
            WriteCounter writeCounter,
            Function<Path, IncomingRdbFile> fileFactory) {
        this.logs = logs;
        this.status = status;
        this.backups = backups;
        this.aof = aof;
        this.journal = journal;
        this.saver = saver;
        this.writeCounter = writeCounter;
        this.fileFactory = fileFactory;
    }

    /** Returns the file for a primary's snapshot, or null if this server keeps no files. */
    public @Nullable IncomingRdbFile createIncomingFile() {
        return aof.isEnabled() || saver.hasSavePoints() ? fileFactory.apply(saver.getPath()) : null;
    }

    /** A primary's snapshot has replaced the data. Makes {@code file} the base of the log. */
    public void installSnapshot(@Nullable IncomingRdbFile file) {
        saver.cancelSave();
        backups.fail("a full sync replaced the data");
        boolean installed = false;
        try {
            if (file != null && aof.isEnabled()) {
                aof.installBase(file.getPath());
            } else if (file != null && saver.hasSavePoints()) {
                logs.installAsRdbFile(file.getPath());
                return;
            }
            installed = file != null;
        } catch (IOException e) {
            status.recordBaseFailure("Failed to store the primary's snapshot", e);
        }
        if (!installed) {
            journal.stop();
            logs.restartAppendOnlyFile();
        }
        writeCounter.add(1);
        if (saver.hasSavePoints()) {
            saver.scheduleSave();
        }
    }
}
