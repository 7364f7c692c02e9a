package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.load.LoadingState;
import dev.aerie.redis.persistence.load.RdbLoad;
import dev.aerie.redis.persistence.load.RdbLoadJob;
import dev.aerie.redis.persistence.load.RdbLoader;
import dev.aerie.redis.persistence.rdb.RdbHeader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Loads the files of an append-only file or a crash journal in order. Each holds an RDB, commands,
 * or both.
 */
final class AofLoadJob implements LoadingState.Job {
    /** Creates the job that loads {@code sources}. */
    @FunctionalInterface
    interface Factory {
        AofLoadJob createJob(List<Source> sources) throws IOException;
    }

    enum Kind {
        /** The RDB file under a journal, which holds no commands. */
        RDB("RDB file"),
        APPEND_ONLY("append only file"),
        JOURNAL("crash journal file");

        private final String label;

        Kind(String label) {
            this.label = label;
        }
    }

    record Source(Path path, Kind kind) {
        static List<Source> listOf(List<Path> paths, Kind kind) {
            return paths.stream().map(path -> new Source(path, kind)).toList();
        }

        @Override
        public String toString() {
            return kind.label + " " + path;
        }
    }

    /** Only the first {@code validBytes} of a log are commands that may be replayed. */
    static final class DamagedTailException extends IOException {
        final transient Source source;
        final long validBytes;

        DamagedTailException(String message, Source source, long validBytes) {
            super(message);
            this.source = source;
            this.validBytes = validBytes;
        }
    }

    private final CommandFileOpener opener;
    private final RdbLoader rdbLoader;
    private final Log log;
    private final Disk disk;
    private final AofSettings settings;
    private final List<Source> sources;
    private final long[] fileSizes;
    private @Nullable RdbLoadJob rdbJob;
    private @Nullable CommandFileReplayer commandReplayer;
    private int sourceIndex;
    private long finishedBytes;
    private boolean isCheckOnly;

    AofLoadJob(
            CommandFileOpener opener,
            RdbLoader rdbLoader,
            Disk disk,
            Log log,
            List<Source> sources,
            AofSettings settings)
            throws IOException {
        this.opener = opener;
        this.rdbLoader = rdbLoader;
        this.disk = disk;
        this.log = log;
        this.sources = sources;
        this.settings = settings;

        fileSizes = new long[sources.size()];
        for (int i = 0; i < fileSizes.length; i++) {
            try {
                fileSizes[i] = disk.getSize(sources.get(i).path());
            } catch (IOException e) {
                throw new IOException(
                        "Fatal error opening the "
                                + sources.get(i).kind().label
                                + " "
                                + Disk.describeFailure(e),
                        e);
            }
        }
    }

    /** Makes the job throw {@link DamagedTailException} instead of truncating a file. */
    void setCheckOnly() {
        isCheckOnly = true;
    }

    @Override
    public long getTotalBytes() {
        return Arrays.stream(fileSizes).sum();
    }

    @Override
    public long getLoadedBytes() {
        return finishedBytes
                + (rdbJob != null
                        ? rdbJob.getLoadedBytes()
                        : commandReplayer != null ? commandReplayer.validBytes() : 0);
    }

    @Override
    public boolean loadSlice(int steps) throws IOException {
        if (rdbJob != null) {
            if (rdbJob.loadSlice(steps)) {
                long end = rdbJob.getLoadedBytes();
                close();
                if (sources.get(sourceIndex).kind() == Kind.RDB) {
                    finishedBytes += fileSizes[sourceIndex++];
                } else {
                    commandReplayer = opener.openFile(sources.get(sourceIndex), end);
                }
            }
        } else if (commandReplayer != null) {
            replaySlice(commandReplayer, steps);
        } else if (sourceIndex < sources.size()) {
            beginFile(sources.get(sourceIndex));
        }
        return sourceIndex == sources.size();
    }

    private void replaySlice(CommandFileReplayer replayer, int steps) throws IOException {
        Source source = sources.get(sourceIndex);
        try {
            if (!replayer.replaySlice(steps)) {
                return;
            }
            checkTruncatedTail(source, replayer.validBytes());
        } catch (CommandFileReplayer.FormatException e) {
            checkCorruptTail(source, replayer.validBytes(), e);
        }
        close();
        if (replayer.validBytes() < fileSizes[sourceIndex]) {
            try (Disk.File file = disk.open(source.path(), Disk.Access.WRITE)) {
                file.truncate(replayer.validBytes());
                file.sync();
            }
        }
        finishedBytes += fileSizes[sourceIndex++];
    }

    private void beginFile(Source source) throws IOException {
        if (sourceIndex == 0) {
            if (source.kind() == Kind.RDB
                    || RdbHeader.hasSignature(
                            disk.readPrefix(source.path(), RdbHeader.SIGNATURE_BYTES))) {
                rdbJob =
                        new RdbLoadJob(
                                disk,
                                source.path(),
                                rdbLoader.startLoad(RdbLoad.Mode.REPLACE, null));
                return;
            }
            try (RdbLoad empty = rdbLoader.startLoad(RdbLoad.Mode.REPLACE, null)) {
                empty.publish();
            }
        }
        commandReplayer = opener.openFile(source, 0);
    }

    /**
     * Throws unless an incomplete command or transaction after {@code validBytes} may be discarded.
     */
    private void checkTruncatedTail(Source source, long validBytes) throws IOException {
        if (validBytes == fileSizes[sourceIndex]) {
            return;
        }
        String error = "Unexpected end of file reading the " + source + " at offset " + validBytes;
        if (isCheckOnly) {
            throw new DamagedTailException(error, source, validBytes);
        }
        requireLastFile(error);
        if (source.kind() == Kind.APPEND_ONLY && !settings.loadsTruncated.get()) {
            throw new IOException(
                    error
                            + ". Run aerie-check --fix on its directory, or set aof-load-truncated to yes");
        }
        log.warning(
                "The "
                        + source
                        + " ends with an incomplete command or transaction, and is truncated from "
                        + fileSizes[sourceIndex]
                        + " to "
                        + validBytes
                        + " bytes");
    }

    /** Throws unless {@code aof-load-corrupt-tail-max-size} covers all after {@code validBytes}. */
    private void checkCorruptTail(Source source, long validBytes, IOException cause)
            throws IOException {
        if (isCheckOnly) {
            throw new DamagedTailException(String.valueOf(cause.getMessage()), source, validBytes);
        }
        long tailBytes = fileSizes[sourceIndex] - validBytes;
        if (tailBytes >= settings.maxCorruptTailBytes.get()) {
            throw new IOException(
                    "%s: run aerie-check --fix on its directory, or set aof-load-corrupt-tail-max-size above %d to discard the rest"
                            .formatted(cause.getMessage(), tailBytes),
                    cause);
        }
        requireLastFile(String.valueOf(cause.getMessage()));
        log.warning(
                "Discarding a corrupt AOF file tail of %d bytes. The %s is loaded anyway because aof-load-corrupt-tail-max-size is enabled"
                        .formatted(tailBytes, source));
    }

    private void requireLastFile(String error) throws IOException {
        if (Arrays.stream(fileSizes, sourceIndex + 1, fileSizes.length).sum() > 0) {
            throw new IOException(
                    error
                            + ", and the truncated file is not the last file. Run aerie-check --fix on its directory");
        }
    }

    @Override
    public void close() throws IOException {
        try (var _ = rdbJob;
                var _ = commandReplayer) {
            rdbJob = null;
            commandReplayer = null;
        }
    }
}
