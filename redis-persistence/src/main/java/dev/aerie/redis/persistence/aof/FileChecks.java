package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.persistence.aof.AofLoadJob.Kind;
import dev.aerie.redis.persistence.aof.AofLoadJob.Source;
import dev.aerie.redis.persistence.disk.FileLocks;
import dev.aerie.redis.persistence.rdb.RdbHeader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the files that a path given to {@code aerie-check} stands for, without changing any. */
public final class FileChecks {
    private static final String JOURNAL_SUFFIX = ".journal";
    private static final String MANIFEST_SUFFIX = ".manifest";

    private final CommandFileOpener opener;
    private final AofLoadJob.Factory loadJobs;
    private final AofSettings settings;
    private final FileLocks locks;
    private final Disk disk;

    FileChecks(
            CommandFileOpener opener,
            AofLoadJob.Factory loadJobs,
            AofSettings settings,
            FileLocks locks) {
        this.opener = opener;
        this.loadJobs = loadJobs;
        this.settings = settings;
        this.locks = locks;
        disk = opener.disk;
    }

    /**
     * Opens an RDB file, a single AOF, a manifest or its directory, or a journal's directory.
     *
     * @param maxTimestamp the Unix time in seconds after which an AOF counts as damaged
     * @param locksFiles whether to exclude servers from the files, as a repair must
     */
    public FileCheck open(Path givenPath, long maxTimestamp, boolean locksFiles)
            throws IOException {
        Path path = givenPath.toRealPath();
        opener.maxTimestamp = maxTimestamp;
        boolean isDirectory = Files.isDirectory(path);
        Path directory = isDirectory ? path : Disk.getParentDirectory(path);
        // One segment or increment cannot be replayed without the files before it.
        if (directory.toString().endsWith(JOURNAL_SUFFIX)) {
            Path rdbPath = Path.of(removeSuffix(directory.toString(), JOURNAL_SUFFIX));
            lockIf(locksFiles, rdbPath);
            return createCheck(listJournal(new JournalDirectory(disk, rdbPath)), directory);
        }
        Path manifest =
                path.toString().endsWith(MANIFEST_SUFFIX) ? path : findManifest(directory, path);
        if (manifest != null) {
            lockIf(locksFiles, manifest);
            return createCheck(
                    Source.listOf(readAof(manifest).getLiveFiles(), Kind.APPEND_ONLY), directory);
        }
        if (isDirectory) {
            throw new IOException(
                    path
                            + " has no AOF manifest. Name an RDB file, an AOF directory or a directory *.journal");
        }
        return createCheck(List.of(new Source(path, detectKind(path))), path);
    }

    private FileCheck createCheck(List<Source> sources, Path root) throws IOException {
        AofLoadJob job = loadJobs.createJob(sources);
        job.setCheckOnly();
        return new FileCheck(job, sources, root, disk);
    }

    private void lockIf(boolean locksFiles, Path path) throws IOException {
        try {
            if (locksFiles) {
                locks.acquire(path);
            }
        } catch (FileLocks.LockHeldException e) {
            throw new IOException("A server is using " + path + ". Stop it first", e);
        }
    }

    /** An AOF may start with an RDB preamble, so only its name tells it from an RDB file. */
    private Kind detectKind(Path path) throws IOException {
        byte[] prefix = disk.readPrefix(path, 1);
        boolean startsWithCommand = prefix.length == 1 && (prefix[0] == '*' || prefix[0] == '#');
        String name = String.valueOf(path.getFileName());
        return !name.endsWith(".rdb") && (name.contains(".aof") || startsWithCommand)
                ? Kind.APPEND_ONLY
                : Kind.RDB;
    }

    /**
     * Returns the only manifest of {@code directory}, or the one that lists the file {@code path}.
     */
    private @Nullable Path findManifest(Path directory, Path path) throws IOException {
        List<Path> manifests = new ArrayList<>();
        for (Path file : disk.list(directory)) {
            String name = String.valueOf(file.getFileName());
            if (name.endsWith(MANIFEST_SUFFIX)
                    && !name.startsWith("temp-")
                    && (path.equals(directory) || isListed(path, file))) {
                manifests.add(file);
            }
        }
        if (manifests.size() > 1) {
            throw new IOException(
                    directory + " has " + manifests.size() + " manifests. Name one of them");
        }
        return manifests.isEmpty() ? null : manifests.getFirst();
    }

    private boolean isListed(Path path, Path manifest) {
        try {
            return readAof(manifest).getLiveFiles().contains(path);
        } catch (IOException _) {
            return false; // a file can be checked by itself beside a damaged manifest
        }
    }

    private AofDirectory readAof(Path manifest) throws IOException {
        var files =
                new AofDirectory(
                        disk,
                        Disk.getParentDirectory(manifest),
                        removeSuffix(String.valueOf(manifest.getFileName()), MANIFEST_SUFFIX));
        files.readManifest();
        return files;
    }

    /** Returns the RDB file or AOF that {@code journal} continues, and then its segments. */
    private List<Source> listJournal(JournalDirectory journal) throws IOException {
        var version1 = new JournalVersion1(disk, journal);
        if (version1.exists()) {
            return Source.listOf(version1.readFileList(), Kind.JOURNAL);
        }
        RdbIdentity rdb = RdbIdentity.read(disk, journal.rdbPath());
        List<Path> segments = journal.readChain(rdb.id()).segments();
        boolean hasOwnBase =
                !segments.isEmpty()
                        && RdbHeader.hasSignature(
                                disk.readPrefix(segments.getFirst(), RdbHeader.SIGNATURE_BYTES));
        List<Source> base =
                rdb.exists() && !hasOwnBase
                        ? List.of(new Source(journal.rdbPath(), Kind.RDB))
                        : List.of();
        if (segments.isEmpty() && journal.hasWrites()) {
            AofDirectory aof =
                    readAof(
                            journal.path()
                                    .resolveSibling(settings.directoryName.get())
                                    .resolve(settings.fileName.get() + MANIFEST_SUFFIX));
            base = Source.listOf(aof.getLiveFiles(), Kind.APPEND_ONLY);
            segments = journal.readChain(aof.computeId()).segments();
            if (segments.isEmpty()) {
                throw new IOException(
                        journal.path()
                                + " continues neither "
                                + journal.rdbPath()
                                + " nor "
                                + aof.getDirectory());
            }
        }
        return Stream.concat(base.stream(), Source.listOf(segments, Kind.JOURNAL).stream())
                .toList();
    }

    private static String removeSuffix(String text, String suffix) {
        return text.substring(0, text.length() - suffix.length());
    }
}
