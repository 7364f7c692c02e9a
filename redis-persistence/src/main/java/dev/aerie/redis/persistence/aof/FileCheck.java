package dev.aerie.redis.persistence.aof;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;

import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.persistence.aof.AofLoadJob.DamagedTailException;
import dev.aerie.redis.persistence.aof.AofLoadJob.Source;
import dev.aerie.redis.persistence.load.LoadingState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A load that changes no file, and the repair of a log in which it has found damage. */
public final class FileCheck {
    /** The first {@code validBytes} of {@code path} stay, and any later files become empty. */
    public record Repair(Path path, long validBytes, List<Path> laterFiles, long discardedBytes) {}

    private final AofLoadJob job;
    private final List<Source> sources;
    private final Path root;
    private final Disk disk;

    /** {@code root} is the directory of the logs, or the only file. */
    FileCheck(AofLoadJob job, List<Source> sources, Path root, Disk disk) {
        this.job = job;
        this.sources = sources;
        this.root = root;
        this.disk = disk;
    }

    public LoadingState.Job getJob() {
        return job;
    }

    /** Returns the kind and path of each file, in load order. */
    public List<String> describeFiles() {
        return sources.stream().map(Source::toString).toList();
    }

    /** Returns the truncation that removes the cause of the job's {@code failure}, if one does. */
    public @Nullable Repair planRepair(Throwable failure) throws IOException {
        if (!(failure instanceof DamagedTailException damage)) {
            return null;
        }
        int index = sources.indexOf(damage.source);
        long discardedBytes = disk.getSize(damage.source.path()) - damage.validBytes;
        List<Path> laterFiles = new ArrayList<>();
        for (Source later : sources.subList(index + 1, sources.size())) {
            if (disk.getSize(later.path()) > 0) {
                laterFiles.add(later.path());
                discardedBytes += disk.getSize(later.path());
            }
        }
        // Part of a base is no state that the server ever had, and a journal names its AOF by
        // content.
        boolean isBase =
                damage.source.kind() == AofLoadJob.Kind.APPEND_ONLY
                        && ((index == 0 && sources.size() > 1)
                                || sources.getLast().kind() == AofLoadJob.Kind.JOURNAL);
        return isBase
                ? null
                : new Repair(damage.source.path(), damage.validBytes, laterFiles, discardedBytes);
    }

    /** Copies the affected files, truncates them, and returns the directory of the copies. */
    public Path applyRepair(Repair repair) throws IOException {
        Path copies;
        int number = 1;
        do { // beside the directory, in which a server deletes the files that it does not know
            copies = root.resolveSibling(root.getFileName() + ".before-fix-" + number++);
        } while (disk.exists(copies));
        disk.createDirectory(copies);

        // The last file is truncated first, so that an interrupted repair leaves no gap.
        List<Path> files = new ArrayList<>(repair.laterFiles.reversed());
        files.add(repair.path);
        for (Path path : files) {
            Path copy = Files.copy(path, copies.resolve(path.getFileName()), COPY_ATTRIBUTES);
            try (Disk.File file = disk.open(copy, Disk.Access.READ)) {
                file.sync();
            }
        }
        disk.syncDirectory(copies);
        disk.syncDirectory(Disk.getParentDirectory(copies));
        for (Path path : files) {
            try (Disk.File file = disk.open(path, Disk.Access.WRITE)) {
                file.truncate(path.equals(repair.path) ? repair.validBytes : 0);
                file.sync();
            }
        }
        return copies;
    }
}
