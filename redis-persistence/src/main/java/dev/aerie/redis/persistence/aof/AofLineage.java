package dev.aerie.redis.persistence.aof;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.aerie.redis.core.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Records whether the append-only file or the RDB file is the newer one. {@code appendonly} can
 * change at run time, so its value at the next start does not say which of them has the data.
 */
final class AofLineage {
    private static final int MAX_ID_BYTES = 64;

    private final Disk disk;
    private final AofDirectory files;
    private final RdbStamp stamp;

    /** Holds the id of the append-only file as it was when an RDB file superseded it. */
    private final Path supersededPath;

    /** Reads {@code files} from the disk when needed, so it must be an instance of its own. */
    AofLineage(Disk disk, AofDirectory files, Path rdbPath) {
        this.disk = disk;
        this.files = files;
        stamp = new RdbStamp(disk, files.getPathWithSuffix(".stamp"), rdbPath);
        supersededPath = files.getPathWithSuffix(".superseded");
    }

    RdbStamp stamp() {
        return stamp;
    }

    /** The append-only file holds every write, so it is at least as new as {@code rdb}. */
    void markCurrent(RdbIdentity rdb) throws IOException {
        disk.delete(supersededPath);
        stamp.write(List.of(rdb));
    }

    /** The next RDB file is newer than the append-only file, if that is this server's. */
    void markSuperseded() throws IOException {
        if (files.exists() && stamp.isForThisRdbPath() && !isMarkedSuperseded()) {
            disk.replaceAtomically(supersededPath, readId().getBytes(US_ASCII));
        }
    }

    /** Returns whether a server with {@code appendonly yes} must load {@code rdb} instead. */
    boolean isOlderThan(RdbIdentity rdb) throws IOException {
        return rdb.exists() && isMarkedSuperseded() && !stamp.matches(rdb);
    }

    /** Returns whether a server with {@code appendonly no} must load it instead of {@code rdb}. */
    boolean isNewerThan(RdbIdentity rdb) throws IOException {
        if (!files.exists() || (stamp.exists() && !stamp.isForThisRdbPath())) {
            return false;
        }
        return stamp.matches(rdb) || (!rdb.exists() && !disk.exists(supersededPath));
    }

    /** Returns whether it has an unknown relation to {@code rdb}, but was modified later. */
    boolean mayBeNewerThan(RdbIdentity rdb) throws IOException {
        return files.exists()
                && !stamp.exists()
                && disk.getModifiedMillis(files.getManifestPath()) > rdb.modifiedMillis();
    }

    private boolean isMarkedSuperseded() throws IOException {
        return disk.exists(supersededPath)
                && new String(disk.readPrefix(supersededPath, MAX_ID_BYTES), US_ASCII)
                        .equals(readId());
    }

    private String readId() throws IOException {
        files.readManifest();
        return files.computeId();
    }
}
