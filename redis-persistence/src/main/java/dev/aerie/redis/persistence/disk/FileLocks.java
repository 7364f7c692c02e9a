package dev.aerie.redis.persistence.disk;

import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.log.Log;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Lock files that keep a second server from writing this server's data files. */
public final class FileLocks implements AutoCloseable {
    /** Another server uses the files. */
    public static final class LockHeldException extends IOException {
        private LockHeldException(Path path) {
            super(
                    "Another server is using "
                            + path
                            + ". Give each server its own directory, with --dir");
        }
    }

    private final Disk disk;
    private final Log log;
    private final Map<Path, Closeable> locksByPath = new HashMap<>();

    public FileLocks(Disk disk, Log log) {
        this.disk = disk;
        this.log = log;
    }

    /**
     * Locks {@code path} through a sibling lock file. Returns false if this server holds it
     * already.
     */
    public synchronized boolean acquire(Path path) throws IOException {
        if (locksByPath.containsKey(path)) {
            return false;
        }
        Closeable lock = disk.tryLock(path.resolveSibling(path.getFileName() + ".lock"));
        if (lock == null) {
            throw new LockHeldException(path);
        }
        locksByPath.put(path, lock);
        return true;
    }

    public synchronized void release(Path path) {
        try (var _ = locksByPath.remove(path)) {
            // Closing releases the lock.
        } catch (IOException e) {
            log.warning("Failed to remove a lock file: " + Disk.describeFailure(e));
        }
    }

    @Override
    public synchronized void close() {
        List.copyOf(locksByPath.keySet()).forEach(this::release);
    }
}
