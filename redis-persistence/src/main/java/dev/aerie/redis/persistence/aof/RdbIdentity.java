package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.persistence.rdb.RdbHeader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import java.util.zip.CRC32C;

/**
 * Identifies one version of the RDB file.
 *
 * @param id the auxiliary field {@link #AUX_FIELD} or, in a file that Redis or a primary wrote, a
 *     fingerprint of the content
 */
record RdbIdentity(String id, long modifiedMillis) {
    static final String AUX_FIELD = "aerie-snapshot-id";

    /** An id becomes part of a file name, so it must match this. */
    static final String ID_PATTERN = "[0-9a-z-]{1,40}";

    static final RdbIdentity ABSENT = new RdbIdentity("empty", 0);

    private static final int SAMPLE_BYTES = 4096;

    static RdbIdentity read(Disk disk, Path path) throws IOException {
        if (!disk.exists(path)) {
            return ABSENT;
        }
        String id =
                RdbHeader.readAuxFields(disk.readPrefix(path, SAMPLE_BYTES))
                        .getOrDefault(AUX_FIELD, "");
        return new RdbIdentity(
                id.matches(ID_PATTERN) ? id : computeFingerprint(disk, path),
                disk.getModifiedMillis(path));
    }

    static String generateId() {
        return UUID.randomUUID().toString();
    }

    /** Samples both ends of a file: an RDB starts with its time and ends with its checksum. */
    static String computeFingerprint(Disk disk, Path path) throws IOException {
        try (Disk.File file = disk.open(path, Disk.Access.READ)) {
            var checksum = new CRC32C();
            checksum.update(file.read(0, SAMPLE_BYTES));
            checksum.update(file.read(Math.max(0, file.size() - SAMPLE_BYTES), SAMPLE_BYTES));
            return file.size() + "-" + Long.toHexString(checksum.getValue());
        }
    }

    boolean exists() {
        return !equals(ABSENT);
    }
}
