package dev.aerie.redis.replication.replica;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.core.runtime.CommandClock;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.aof.IncomingRdbFile;
import dev.aerie.redis.persistence.aof.PrimarySnapshotStore;
import dev.aerie.redis.persistence.load.LoadingState;
import dev.aerie.redis.persistence.load.RdbLoad;
import dev.aerie.redis.persistence.load.RdbLoader;
import dev.aerie.redis.persistence.rdb.RdbReader;
import dev.aerie.redis.protocol.ReplyReader;
import dev.aerie.redis.replication.history.RdbReplicationInfo;
import dev.aerie.redis.replication.history.ReplicationHistory;
import dev.aerie.redis.store.Store;
import dev.aerie.redis.store.rdb.RdbException;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Loads the primary's snapshot into staging databases as it arrives. The old dataset keeps serving
 * reads, and is replaced only once the checksum has been verified.
 */
final class FullSyncLoader {
    /** Creates the loader of the snapshot that {@code fullResync} announces. */
    @FunctionalInterface
    interface Factory {
        FullSyncLoader createLoader(PrimaryInputBuffer input, Handshake.FullResync fullResync);
    }

    private static final long UNKNOWN = -1;
    private static final String EOF_MARK_PREFIX = "EOF:";

    /** A shorter load ends too soon for {@code -LOADING} to be useful to a client. */
    private static final long LOADING_STATE_THRESHOLD_BYTES = 2 << 20;

    private final PrimarySnapshotStore snapshotStore;
    private final LoadingState loading;
    private final Log log;
    private final CommandClock commandClock;
    private final Store store;

    private final PrimaryInputBuffer input;
    private final Handshake.FullResync fullResync;
    private final RdbLoad load;
    private final @Nullable IncomingRdbFile file;
    private RdbReader.Progress progress = RdbReader.Progress.NEEDS_INPUT;
    private byte @Nullable [] eofMark;
    private @Nullable RdbReplicationInfo replicationInfo;
    private long totalBytes = UNKNOWN;
    private long readBytes;
    private boolean inLoadingState;
    private boolean waitingForDisk;

    FullSyncLoader(
            PrimaryInputBuffer input,
            Handshake.FullResync fullResync,
            RdbLoader rdbLoader,
            PrimarySnapshotStore snapshotStore,
            LoadingState loading,
            Store store,
            CommandClock commandClock,
            Log log) {
        this.snapshotStore = snapshotStore;
        this.loading = loading;
        this.log = log;
        this.commandClock = commandClock;
        this.store = store;
        this.input = input;
        this.fullResync = fullResync;

        load = rdbLoader.startLoad(RdbLoad.Mode.REPLACE, null);
        if (!fullResync.isForkless()) {
            load.rejectInlineCommands();
        }
        file = snapshotStore.createIncomingFile();
    }

    /** Returns whether the last slice was blocked by the disk rather than by missing input. */
    boolean isWaitingForDisk() {
        return waitingForDisk;
    }

    /** Makes the snapshot what a restart loads. No write may come between publishing and this. */
    void storeSnapshot() {
        snapshotStore.installSnapshot(file);
    }

    /** Works for about a millisecond. Once it is done, the server has the new data. */
    RdbReader.Progress loadSlice() throws IOException {
        waitingForDisk = file != null && !file.hasCapacity();
        if (waitingForDisk || (eofMark == null && !readHeader())) {
            return RdbReader.Progress.NEEDS_INPUT;
        }
        try {
            if (progress != RdbReader.Progress.DONE) {
                readRdbSlice();
            }
            if (progress != RdbReader.Progress.DONE) {
                return progress == RdbReader.Progress.NEEDS_INPUT && input.size() == 0
                        ? progress
                        : RdbReader.Progress.IN_PROGRESS;
            }
            if (!readEofMark()) {
                return RdbReader.Progress.NEEDS_INPUT;
            }
            waitingForDisk = file != null && !file.finish(load.reader().offset());
            if (waitingForDisk) {
                return RdbReader.Progress.NEEDS_INPUT;
            }
            replicationInfo = readReplicationInfo();
            load.publish();
            return progress;
        } catch (RdbException e) {
            throw new ApplyException(
                    "The primary's snapshot cannot be loaded: " + e.getMessage(), e);
        }
    }

    /** Returns the replication id, offset and database at which the stream continues. */
    RdbReplicationInfo getReplicationInfo() {
        return Objects.requireNonNull(replicationInfo);
    }

    private RdbReplicationInfo readReplicationInfo() {
        RdbReplicationInfo savedInfo =
                RdbReplicationInfo.readFrom(load.reader().aux(), store.databaseCount());
        if (!fullResync.isForkless()) {
            return new RdbReplicationInfo(
                    fullResync.id(),
                    fullResync.offset(),
                    savedInfo == null ? 0 : savedInfo.database());
        }
        if (savedInfo == null || !savedInfo.id().equals(fullResync.id())) {
            throw new RdbException("It states no offset for replication id " + fullResync.id());
        }
        return savedInfo;
    }

    void addInfoFields(InfoFields fields) {
        long total = Math.max(totalBytes, 0);
        fields.add("master_sync_total_bytes", total)
                .add("master_sync_read_bytes", readBytes)
                .add("master_sync_left_bytes", total - readBytes)
                .add("master_sync_perc", total == 0 ? 0 : 100.0 * readBytes / total);
    }

    void close() {
        load.close();
        if (file != null) {
            file.close();
        }
        if (inLoadingState) {
            loading.endLoading();
        }
    }

    private boolean readHeader() throws IOException {
        ReplyReader.Header header = input.readHeader();
        if (header == null) {
            return false;
        }
        String line = header.type() == '$' ? header.text() : "";
        if (line.startsWith(EOF_MARK_PREFIX)
                && line.length() == EOF_MARK_PREFIX.length() + ReplicationHistory.ID_LENGTH) {
            eofMark = line.substring(EOF_MARK_PREFIX.length()).getBytes(ISO_8859_1);
        } else if (line.matches("[0-9]{1,18}")) {
            eofMark = new byte[0];
            totalBytes = Long.parseLong(line);
        } else {
            throw new IOException(
                    "Expected the snapshot's length or EOF mark, but the primary sent: " + header);
        }
        log.notice("MASTER <-> REPLICA sync: Loading DB in memory");
        return true;
    }

    private void readRdbSlice() throws IOException {
        RdbReader reader = load.reader();
        if (progress == RdbReader.Progress.NEEDS_INPUT) {
            if (readBytes == totalBytes) {
                throw reader.createEofException();
            }
            if (input.size() == 0) {
                return;
            }
            readBytes += reader.fill(this::read);
        }
        commandClock.refresh();
        progress = reader.readSlice(loading.throttleAndGetSliceSteps());
        reportProgress();
        if (progress == RdbReader.Progress.DONE) {
            if (totalBytes != UNKNOWN && reader.offset() != totalBytes) {
                throw new IOException(
                        "The RDB data ends at offset "
                                + reader.offset()
                                + ", but the primary announced "
                                + totalBytes
                                + " bytes");
            }
            input.unread(reader.getTrailingBytes());
        }
    }

    private int read(byte[] buffer, int offset, int length) {
        int count =
                input.read(
                        buffer,
                        offset,
                        totalBytes == UNKNOWN
                                ? length
                                : (int) Math.min(length, totalBytes - readBytes));
        if (file != null) {
            file.append(buffer, offset, count);
        }
        return count;
    }

    /** Enters the loading state if the dataset is empty, since it has no stale data to serve. */
    private void reportProgress() {

        if (inLoadingState) {
            loading.reportProgress(readBytes);
        } else if (loading.isDatasetPartial()
                || (readBytes > LOADING_STATE_THRESHOLD_BYTES && store.getStoredKeyCount() == 0)) {
            inLoadingState = true;
            loading.beginLoading(Math.max(totalBytes, 0));
        }
    }

    private boolean readEofMark() throws IOException {
        var received = new byte[Objects.requireNonNull(eofMark).length];
        if (input.size() < received.length) {
            return false;
        }
        input.read(received, 0, received.length);
        if (!Arrays.equals(received, eofMark)) {
            throw new IOException(
                    "The snapshot does not end with the EOF mark that the primary announced");
        }
        eofMark = new byte[0]; // so that it is not read again while the file is synced
        return true;
    }
}
