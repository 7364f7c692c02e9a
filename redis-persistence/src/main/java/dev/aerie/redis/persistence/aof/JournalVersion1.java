package dev.aerie.redis.persistence.aof;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.aerie.redis.core.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Reads a crash journal of format version 1: a multi-part AOF with its own base, which may be a
 * hard link to an RDB file, and a file that lists the fingerprints that the RDB file may have.
 */
final class JournalVersion1 {
    private static final String LINK_PREFIX = "linked-";
    private static final int MAX_LIST_BYTES = 4096;

    private final Disk disk;
    private final Path rdbPath;
    private final AofDirectory files;

    JournalVersion1(Disk disk, JournalDirectory directory) {
        this.disk = disk;
        rdbPath = directory.rdbPath();
        files = new AofDirectory(disk, directory.path(), "journal");
    }

    boolean exists() {
        return files.exists();
    }

    List<Path> readFileList() throws IOException {
        files.readManifest();
        return files.getLiveFiles();
    }

    /** Returns whether the RDB file was replaced after the crash. */
    boolean isRdbReplaced() throws IOException {
        for (Path file : readFileList()) {
            String name = String.valueOf(file.getFileName());
            if (name.startsWith(LINK_PREFIX)
                    && !name.equals(
                            LINK_PREFIX + RdbIdentity.computeFingerprint(disk, file) + ".rdb")) {
                return true;
            }
        }
        return disk.exists(rdbPath)
                && new String(
                                disk.readAll(
                                        files.getDirectory().resolve("follows"), MAX_LIST_BYTES),
                                US_ASCII)
                        .lines()
                        .noneMatch(RdbIdentity.computeFingerprint(disk, rdbPath)::equals);
    }

    /** Deletes the manifest, which must precede deleting any file that it lists. */
    void invalidate() throws IOException {
        if (exists()) {
            disk.delete(files.getManifestPath());
            disk.syncDirectory(files.getDirectory());
        }
    }
}
