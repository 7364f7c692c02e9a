package dev.aerie.redis.persistence.load;

import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.persistence.rdb.RdbReader;
import dev.aerie.redis.store.rdb.RdbException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;

/** Loads an RDB file, or the RDB preamble of an AOF. */
public final class RdbLoadJob implements LoadingState.Job {
    private final Path path;
    private final Disk.File file;
    private final RdbLoad load;
    private final long size;
    private long position;

    public RdbLoadJob(Disk disk, Path path, RdbLoad load) throws IOException {
        this.path = path;
        this.load = load;
        try {
            file = disk.open(path, Disk.Access.READ);
            size = file.size();
            load.reader().limitSizeHints(size);
        } catch (IOException e) {
            load.close();
            throw createException(Disk.describeFailure(e), e);
        }
    }

    /** Returns the auxiliary fields of the file, which are filled in as they are read. */
    public Map<String, String> getAuxFields() {
        return load.reader().aux();
    }

    @Override
    public long getTotalBytes() {
        return size;
    }

    @Override
    public long getLoadedBytes() {
        return load.reader().offset();
    }

    @Override
    public boolean loadSlice(int steps) throws IOException {
        try {
            RdbReader.Progress progress = load.reader().readSlice(steps);
            if (progress == RdbReader.Progress.DONE) {
                load.publish();
            } else if (progress == RdbReader.Progress.NEEDS_INPUT
                    && load.reader().fill(this::read) < 0) {
                throw load.reader().createEofException();
            }
            return progress == RdbReader.Progress.DONE;
        } catch (RdbException e) {
            throw createException(String.valueOf(e.getMessage()), e);
        } catch (IOException e) {
            throw createException(Disk.describeFailure(e), e);
        }
    }

    private int read(byte[] buffer, int offset, int length) throws IOException {
        int count = file.read(ByteBuffer.wrap(buffer, offset, length), position);
        position += Math.max(count, 0);
        return count;
    }

    private IOException createException(String cause, Exception e) {
        return new IOException("Fatal error loading " + path + ": " + cause, e);
    }

    @Override
    public void close() throws IOException {
        load.close();
        file.close();
    }
}
