package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.disk.FileLocks;
import dev.aerie.redis.persistence.save.RdbSaver;
import java.io.IOException;
import java.nio.file.Path;

/** Keeps the crash journal beside the RDB file when {@code dir} or {@code dbfilename} changes. */
final class JournalMover {
    private final Log log;
    private final Disk disk;
    private final FileLocks locks;
    private final RdbSaver saver;
    private final CrashJournal journal;

    JournalMover(CrashJournal journal, RdbSaver saver, FileLocks locks, Disk disk, Log log) {
        this.log = log;
        this.disk = disk;
        this.locks = locks;
        this.saver = saver;
        this.journal = journal;
    }

    /** Throws {@link SettingException}, and leaves the journal as it is, if it cannot move. */
    void moveToRdbPath() {
        JournalDirectory previousDirectory = journal.directory();
        Path rdbPath = saver.getPath();
        if (rdbPath.equals(previousDirectory.rdbPath())) {
            return;
        }
        saver.postponeSave();
        if (!journal.isWriting()) {
            journal.setRdbPath(rdbPath);
            return;
        }
        var target = new JournalDirectory(disk, rdbPath);
        try {
            locks.acquire(rdbPath);
            if (target.hasWrites()) {
                throw new IOException("A crash journal already exists in " + target.path());
            }
            journal.rebase(rdbPath);
        } catch (IOException e) {
            locks.release(rdbPath);
            throw new SettingException(
                    "Unable to move the crash journal: " + Disk.describeFailure(e));
        }
        log.notice("The crash journal is now " + target.path());
        DiskWorker.runCatching(previousDirectory::delete)
                .ifPresent(failure ->
                        log.warning(
                                "Failed to delete "
                                        + previousDirectory.path()
                                        + ": "
                                        + Disk.describeFailure(failure)));
        locks.release(previousDirectory.rdbPath());
    }
}
