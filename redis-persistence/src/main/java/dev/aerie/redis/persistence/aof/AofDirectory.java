package dev.aerie.redis.persistence.aof;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.persistence.aof.Manifest.Entry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The files of a multi-part AOF. The manifest alone defines the live files, so replacing it is the
 * atomic commit step. Only one thread at a time may modify them.
 */
final class AofDirectory {

    private final Disk disk;
    private final Path directory;
    private final String name;
    private volatile Manifest manifest = Manifest.EMPTY;

    AofDirectory(Disk disk, Path directory, String name) {
        this.disk = disk;
        this.directory = directory;
        this.name = name;
    }

    Path getDirectory() {
        return directory;
    }

    /** Returns an instance for the same files that has not read the manifest. */
    AofDirectory newInstance() {
        return new AofDirectory(disk, directory, name);
    }

    Path getManifestPath() {
        return getPathWithSuffix(".manifest");
    }

    Path getPathWithSuffix(String suffix) {
        return directory.resolve(name + suffix);
    }

    Path getPath(Entry entry) {
        return directory.resolve(entry.name());
    }

    Path getTemporaryBasePath() {
        return Disk.getTemporaryPath(directory.resolve(name + ".base"));
    }

    boolean exists() {
        return disk.exists(getManifestPath());
    }

    /** Returns the base and the increments, in load order. */
    List<Path> getLiveFiles() {
        return manifest.getLiveEntries().stream().map(this::getPath).toList();
    }

    void readManifest() throws IOException {
        manifest = exists() ? Manifest.read(disk, getManifestPath()) : Manifest.EMPTY;
    }

    /** Moves the single-file AOF of Redis 6 or earlier into the directory, as its base. */
    void upgradeLegacyFile() throws IOException {
        Path legacyFile = directory.resolveSibling(name);
        var base = new Entry(name, 1, Manifest.BASE);
        boolean interrupted =
                manifest.getLiveEntries().equals(List.of(base)) && !disk.exists(getPath(base));
        if (disk.exists(legacyFile) && (manifest.getLiveEntries().isEmpty() || interrupted)) {
            writeManifest(new Manifest(List.of(base)));
            disk.rename(legacyFile, getPath(base));
            disk.syncDirectory(directory);
            disk.syncDirectory(Disk.getParentDirectory(directory));
        }
    }

    Entry createNextBaseEntry(boolean isRdb) {
        return manifest.createNextEntry(
                Manifest.BASE,
                sequence -> name + "." + sequence + (isRdb ? ".base.rdb" : ".base.aof"));
    }

    Entry createNextIncrementEntry() {
        return manifest.createNextEntry(
                Manifest.INCREMENT, sequence -> name + "." + sequence + ".incr.aof");
    }

    /** Opens the last increment for appending, and creates one if there is none. */
    IncrementFile openLastIncrement() throws IOException {
        if (manifest.getEntries(Manifest.INCREMENT).isEmpty()) {
            addIncrement();
        }
        return IncrementFile.openExisting(
                disk, getPath(manifest.getEntries(Manifest.INCREMENT).getLast()));
    }

    private void addIncrement() throws IOException {
        Entry added = createNextIncrementEntry();
        disk.open(getPath(added), Disk.Access.CREATE).close();
        writeManifest(manifest.withEntry(added));
    }

    /**
     * Replaces all files with hard links to those of {@code preload}, which are never appended to.
     * Their names may be the same, so there is no manifest until all of them are in place.
     */
    void replaceWithLinks(PreloadFile preload) throws IOException {
        Manifest previous = manifest;
        disk.delete(getManifestPath());
        disk.syncDirectory(directory);
        manifest = new Manifest(preload.entries());
        for (Entry entry : preload.entries()) {
            // The source may be the target, so the target is not deleted first.
            disk.delete(getTemporaryBasePath());
            disk.link(preload.path().resolveSibling(entry.name()), getTemporaryBasePath());
            disk.rename(getTemporaryBasePath(), getPath(entry));
        }
        disk.delete(getTemporaryBasePath());
        for (Entry entry : previous.entries()) {
            if (!manifest.hasFile(entry.name())) {
                disk.delete(getPath(entry));
            }
        }
        addIncrement();
    }

    /** Returns the total size of the live files. */
    long getSizeBytes() throws IOException {
        long bytes = 0;
        for (Path path : getLiveFiles()) {
            bytes += disk.getSize(path);
        }
        return bytes;
    }

    /** Returns an id of the present content, under which a crash journal can continue it. */
    String computeId() throws IOException {
        var description = new StringBuilder();
        for (Path path : getLiveFiles()) {
            description
                    .append(path.getFileName())
                    .append(RdbIdentity.computeFingerprint(disk, path));
        }
        return UUID.nameUUIDFromBytes(description.toString().getBytes(UTF_8)).toString();
    }

    /** Makes {@code successors}, which must exist, the live files. */
    void installFiles(List<Entry> successors) throws IOException {
        writeManifest(manifest.withReplacement(successors));
    }

    void deleteHistory() throws IOException {
        if (!manifest.getEntries(Manifest.HISTORY).isEmpty()) {
            Set<Path> live = Set.copyOf(getLiveFiles());
            for (Entry entry : manifest.getEntries(Manifest.HISTORY)) {
                if (!live.contains(getPath(entry))) {
                    disk.delete(getPath(entry));
                }
            }
            writeManifest(manifest.withoutHistory());
        }
    }

    /** Creates {@code targetDirectory} with hard links to the live files and the manifest. */
    void linkFilesInto(Path targetDirectory) throws IOException {
        disk.createDirectory(targetDirectory);
        for (Path path :
                Stream.concat(getLiveFiles().stream(), Stream.of(getManifestPath())).toList()) {
            if (disk.exists(path)) {
                disk.link(path, targetDirectory.resolve(path.getFileName()));
            }
        }
        disk.syncDirectory(targetDirectory);
        disk.syncDirectory(Disk.getParentDirectory(targetDirectory));
    }

    private void writeManifest(Manifest updated) throws IOException {
        // Assigned first: after a failure it may be on the disk, so its names must not be reused.
        manifest = updated;
        disk.syncDirectory(directory);
        disk.syncDirectory(Disk.getParentDirectory(directory));
        disk.replaceAtomically(getManifestPath(), updated.format());
    }
}
