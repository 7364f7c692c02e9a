package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.api.Errors;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.disk.FileLocks;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The directory {@code backupdirname}, which holds at most one backup. */
final class BackupDirectory implements AutoCloseable {
    private final AofSettings settings;
    private final FileLocks locks;
    private final Disk disk;
    private final Log log;
    private final DiskWorker closer = new DiskWorker("aerie-backup-delete");

    /** The locked directory, which does not follow later changes of {@code dir}. */
    private @Nullable Path path;

    BackupDirectory(AofSettings settings, FileLocks locks, Disk disk, Log log) {
        this.settings = settings;
        this.locks = locks;
        this.disk = disk;
        this.log = log;
    }

    /** Creates and locks the directory, or throws the error reply if it has content. */
    AofDirectory prepare() {
        String name = settings.backupDirectoryName.get();
        try {
            Path directory = lock();
            disk.createDirectory(directory);
            if (disk.list(directory).isEmpty()) {
                return new AofDirectory(disk, directory, settings.fileName.get());
            }
        } catch (IOException e) {
            unlock();
            throw Errors.of(
                    "Can't create backup directory " + name + ": " + Disk.describeFailure(e));
        }
        unlock();
        throw Errors.of("Backup directory " + name + " is not empty, CLEANUP it first");
    }

    /** Deletes the directory's files and unlocks it. {@code largeFiles} are freed on a thread. */
    void clear(List<Path> largeFiles) throws IOException {
        try {
            Path directory = lock();
            // The manifest comes last in the list, and must not outlive the files that it names.
            for (Path file : largeFiles.reversed()) {
                if (disk.exists(file)) {
                    deleteLazily(file);
                }
            }
            for (Path file : disk.exists(directory) ? disk.list(directory) : List.<Path>of()) {
                DiskWorker.runCatching(() -> disk.delete(file))
                        .ifPresent(failure ->
                                log.warning(
                                        "BACKUP: failed to delete "
                                                + Disk.describeFailure(failure)));
            }
        } finally {
            unlock();
        }
    }

    /** The kernel frees a deleted file's blocks when its last descriptor is closed. */
    private void deleteLazily(Path file) throws IOException {
        Disk.File opened = disk.open(file, Disk.Access.READ);
        try {
            disk.delete(file);
        } finally {
            var _ = closer.submit(opened::close);
        }
    }

    private Path lock() throws IOException {
        if (path == null) {
            Path directory = settings.resolveBackupDirectory();
            locks.acquire(directory);
            path = directory;
        }
        return path;
    }

    private void unlock() {
        if (path != null) {
            locks.release(path);
            path = null;
        }
    }

    @Override
    public void close() {
        closer.close();
    }
}
