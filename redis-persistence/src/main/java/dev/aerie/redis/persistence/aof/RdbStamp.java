package dev.aerie.redis.persistence.aof;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.aerie.redis.core.disk.Disk;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A small file in a log's directory that names the RDB file which the log is newer than. At the
 * next start, a mismatch shows that an operator has restored a backup.
 *
 * <p>A backup can have the id of the file that it overwrites, so modification times are compared
 * too. Copying the whole directory also changes those. To tell the two apart, the stamp gets the
 * RDB file's modification time as its own: if that has changed, only ids count.
 */
final class RdbStamp {
    private static final int MAX_BYTES = 4096;
    private static final Pattern VERSION_LINE =
            Pattern.compile("(" + RdbIdentity.ID_PATTERN + ") (-?[0-9]{1,18})");

    private final Disk disk;
    private final Path path;
    private final String header;

    /** Servers can share a directory, so the stamp holds the name of {@code rdbPath}. */
    RdbStamp(Disk disk, Path path, Path rdbPath) {
        this.disk = disk;
        this.path = path;
        header = "file " + URLEncoder.encode(String.valueOf(rdbPath.getFileName()), UTF_8);
    }

    boolean exists() {
        return disk.exists(path);
    }

    /** Returns whether the stamp exists and is about an RDB file of this server's name. */
    boolean isForThisRdbPath() throws IOException {
        return !readVersions().isEmpty();
    }

    boolean matches(RdbIdentity rdb) throws IOException {
        List<RdbIdentity> versions = readVersions();
        boolean isCopy =
                !versions.isEmpty()
                        && disk.getModifiedMillis(path) != versions.getLast().modifiedMillis();
        return versions.stream()
                .anyMatch(version ->
                        version.id().equals(rdb.id())
                                && (isCopy || rdb.modifiedMillis() <= version.modifiedMillis()));
    }

    /** Stores the accepted versions, oldest first: two while the RDB file is being replaced. */
    void write(List<RdbIdentity> versions) throws IOException {
        var text = new StringBuilder(header).append('\n');
        versions.forEach(
                version -> text.append(version.id() + " " + version.modifiedMillis() + "\n"));
        disk.replaceAtomically(path, text.toString().getBytes(US_ASCII));
        // Where the time cannot be set, the stamp counts as a copy.
        var _ =
                DiskWorker.runCatching(
                        () -> disk.setModifiedMillis(path, versions.getLast().modifiedMillis()));
    }

    private List<RdbIdentity> readVersions() throws IOException {
        List<String> lines =
                exists()
                        ? new String(disk.readPrefix(path, MAX_BYTES), US_ASCII).lines().toList()
                        : List.of();
        if (!lines.contains(header)) {
            return List.of();
        }
        return lines.stream()
                .map(VERSION_LINE::matcher)
                .filter(Matcher::matches)
                .map(line -> new RdbIdentity(line.group(1), Long.parseLong(line.group(2))))
                .toList();
    }
}
