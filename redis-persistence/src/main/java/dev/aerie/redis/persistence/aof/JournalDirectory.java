package dev.aerie.redis.persistence.aof;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.aerie.redis.core.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The files of the crash journal, in {@code dump.rdb.journal}.
 *
 * <p>A segment {@code ID.aof} holds the commands that follow the snapshot with that id. When the
 * next snapshot begins, the segment gets the trailer {@code #NEXT:ID}. Recovery follows these
 * trailers from the id of the RDB file, so no manifest has to change along with that file. A
 * segment whose end a power failure has cut off lacks its trailer, and so is the last to be
 * replayed.
 */
final class JournalDirectory {
    /**
     * The segments that continue one base, in order.
     *
     * @param lastId the id of the segment that takes the next write, which may not exist yet
     */
    record Chain(List<Path> segments, String lastId, long totalBytes) {
        static final Chain NONE = new Chain(List.of(), "", 0);
    }

    private static final String SEGMENT_SUFFIX = ".aof";
    private static final String STAMP_NAME = "stamp";
    private static final Pattern TRAILER =
            Pattern.compile("#NEXT:(" + RdbIdentity.ID_PATTERN + ")\r\n\\z");
    private static final int MAX_TRAILER_BYTES = 64;

    private final Disk disk;
    private final Path rdbPath;
    private final Path path;

    JournalDirectory(Disk disk, Path rdbPath) {
        this.disk = disk;
        this.rdbPath = rdbPath;
        path = rdbPath.resolveSibling(rdbPath.getFileName() + ".journal");
    }

    static byte[] formatTrailer(String nextId) {
        return ("#NEXT:" + nextId + "\r\n").getBytes(US_ASCII);
    }

    Path path() {
        return path;
    }

    Disk disk() {
        return disk;
    }

    Path rdbPath() {
        return rdbPath;
    }

    Path getSegmentPath(String id) {
        return path.resolve(id + SEGMENT_SUFFIX);
    }

    RdbStamp getStamp() {
        return new RdbStamp(disk, path.resolve(STAMP_NAME), rdbPath);
    }

    boolean exists() {
        return disk.exists(path);
    }

    /** Creates the directory if necessary, and stamps it with the present RDB file. */
    void create() throws IOException {
        disk.createDirectory(path);
        disk.syncDirectory(Disk.getParentDirectory(path));
        getStamp().write(List.of(RdbIdentity.read(disk, rdbPath)));
    }

    Chain readChain(String baseId) throws IOException {
        List<Path> segments = new ArrayList<>();
        long totalBytes = 0;
        String id = baseId;
        while (disk.exists(getSegmentPath(id)) && !segments.contains(getSegmentPath(id))) {
            segments.add(getSegmentPath(id));
            try (Disk.File file = disk.open(getSegmentPath(id), Disk.Access.READ)) {
                totalBytes += file.size();
                byte[] tail =
                        file.read(Math.max(0, file.size() - MAX_TRAILER_BYTES), MAX_TRAILER_BYTES);
                Matcher trailer = TRAILER.matcher(new String(tail, ISO_8859_1));
                id = trailer.find() ? trailer.group(1) : id;
            }
        }
        return new Chain(segments, id, totalBytes);
    }

    /** Returns whether any segment, reachable or not, has content. */
    boolean hasWrites() throws IOException {
        for (Path file : exists() ? disk.list(path) : List.<Path>of()) {
            if (file.toString().endsWith(SEGMENT_SUFFIX) && disk.getSize(file) > 0) {
                return true;
            }
        }
        return false;
    }

    /** Deletes every segment but that of {@code id}. */
    void retainOnly(String id) throws IOException {
        for (Path file : disk.list(path)) {
            if (!file.equals(getSegmentPath(id)) && !file.endsWith(STAMP_NAME)) {
                disk.delete(file);
            }
        }
        disk.syncDirectory(path);
    }

    /** Renames the directory so that no start loads it, and returns its new path. */
    Path setAside() throws IOException {
        Path target;
        int number = 1;
        do {
            target = path.resolveSibling(getSetAsidePrefix() + number++);
        } while (disk.exists(target));
        disk.rename(path, target);
        disk.syncDirectory(Disk.getParentDirectory(path));
        // An operator who renames it back may have restored its RDB file from a copy.
        disk.delete(target.resolve(STAMP_NAME));
        return target;
    }

    /** Deletes the directory atomically: part of a chain would load as older data. */
    void delete() throws IOException {
        if (exists()) {
            deleteWithContent(setAside());
        }
    }

    void deleteSetAsideJournals() throws IOException {
        for (Path sibling : disk.list(Disk.getParentDirectory(path))) {
            if (String.valueOf(sibling.getFileName())
                    .matches(Pattern.quote(getSetAsidePrefix()) + "[0-9]+")) {
                deleteWithContent(sibling);
            }
        }
    }

    private String getSetAsidePrefix() {
        return path.getFileName() + ".set-aside-";
    }

    private void deleteWithContent(Path directory) throws IOException {
        for (Path file : disk.list(directory)) {
            disk.delete(file);
        }
        disk.delete(directory);
    }
}
