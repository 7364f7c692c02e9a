package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.persistence.aof.Manifest.Entry;
import dev.aerie.redis.persistence.snapshot.FileTarget;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes the files of one backup, a multi-part AOF: a snapshot as its base, and an increment with
 * the writes from that instant until {@link #seal}. The server's own AOF is not involved.
 */
final class BackupWriter extends FileTarget {
    private final Disk disk;
    private final LogAppender appender;
    private final AofDirectory files;
    private final Entry baseEntry;
    private final Entry incrementEntry;
    private final Consumer<@Nullable IOException> snapshotListener;
    private @Nullable IncrementFile increment;

    /** {@code snapshotListener} gets the failure of writing the base, or null after success. */
    BackupWriter(
            AofDirectory files,
            AofSettings settings,
            LogAppender appender,
            Disk disk,
            Consumer<@Nullable IOException> snapshotListener) {
        super(disk, files.getTemporaryBasePath(), settings.incrementalSync.get());
        this.disk = disk;
        this.appender = appender;
        this.files = files;
        this.snapshotListener = snapshotListener;
        baseEntry = files.createNextBaseEntry(settings.usesRdbPreamble.get());
        incrementEntry = files.createNextIncrementEntry();
    }

    /** Returns the paths of the base, the increment and the manifest. */
    List<Path> getPaths() {
        return List.of(
                files.getPath(baseEntry), files.getPath(incrementEntry), files.getManifestPath());
    }

    @Override
    public void begin(Map<String, String> aux) throws IOException {
        AofWriter.markAsBase(aux);
        increment = IncrementFile.createNew(disk, files.getPath(incrementEntry));
        appender.addFile(increment);
    }

    @Override
    protected void install(Path finished, long bytes) throws IOException {
        disk.rename(finished, files.getPath(baseEntry));
    }

    @Override
    public void end(@Nullable IOException failure) {
        snapshotListener.accept(failure);
    }

    /** Syncs the increment and writes the manifest. A running transaction is left out. */
    void seal() throws IOException {
        IncrementFile file = Objects.requireNonNull(increment);
        appender.flush();
        IOException failure = appender.getFailure();
        if (failure != null) {
            throw failure;
        }
        file.truncate(file.size() - appender.getOpenUnitBytes());
        file.sync();
        stopAppending();
        files.installFiles(List.of(baseEntry, incrementEntry));
    }

    void stopAppending() {
        if (increment != null) {
            appender.removeFile(increment);
            increment = null;
            appender.retryFailedWrite(); // the failure may have been this file's
        }
    }
}
