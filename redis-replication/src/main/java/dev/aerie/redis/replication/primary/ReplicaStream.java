package dev.aerie.redis.replication.primary;

import dev.aerie.ae.net.buffer.SendBuffer;
import dev.aerie.redis.persistence.disk.SpoolFactory;
import dev.aerie.redis.persistence.disk.SpooledOutput;
import dev.aerie.redis.replication.history.ReplicationBacklog;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;

/**
 * The unsent part of the replication stream for one replica. It is in the shared backlog, but its
 * oldest bytes can be spilled to a temporary file.
 */
final class ReplicaStream {
    private final SpoolFactory spools;
    private final ReplicationBacklog.Reader reader;
    private @Nullable SpooledOutput spill;
    private long spilledBytes;

    ReplicaStream(SpoolFactory spools, ReplicationBacklog.Reader reader) {
        this.spools = spools;
        this.reader = reader;
    }

    long size() {
        return reader.getUnreadBytes() + (spill == null ? 0 : spill.size());
    }

    long getMemoryBytes() {
        return reader.getUnreadBytes();
    }

    /** Returns the size of the spill file, which is deleted only once all of it has been sent. */
    long getDiskBytes() {
        return spilledBytes;
    }

    @Nullable IOException failure() {
        return spill == null ? null : spill.failure();
    }

    /** Moves the oldest {@code bytes} bytes from the backlog to the spill file. */
    void spill(long bytes) {
        SpooledOutput file = spill == null ? new SpooledOutput(spools, 0) : spill;
        spill = file;
        spilledBytes +=
                reader.sendTo(
                        (block, offset, length) -> {
                            file.append(
                                    block.asSlice(offset, length).toArray(ValueLayout.JAVA_BYTE),
                                    0,
                                    length);
                            return length;
                        },
                        bytes);
    }

    /** Returns the number of bytes written to {@code drain}, or its negative error code. */
    long sendTo(SendBuffer.Drain drain, long maxBytes) {
        if (spill == null) {
            return reader.sendTo(drain, maxBytes);
        }
        long sent = spill.sendTo(drain, maxBytes);
        if (spill.size() == 0 && spill.failure() == null) {
            spill.close();
            spill = null;
            spilledBytes = 0;
        }
        return sent;
    }

    void close() {
        reader.close();
        if (spill != null) {
            spill.close();
        }
    }
}
