package dev.aerie.redis.persistence.disk;

import dev.aerie.ae.net.buffer.Chunk;
import dev.aerie.ae.net.buffer.SendBuffer;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Output for one socket, buffered in a {@link Spool}. Any thread may append to it. */
public final class SpooledOutput {
    private final Spool spool;
    private final Chunk sendChunk = new Chunk(Chunk.POOLED_BYTES);
    private volatile @Nullable IOException failure;
    private boolean closed;
    private int sentBytes;
    private int filledBytes;

    public SpooledOutput(SpoolFactory spools, long memoryBytes) {
        spool = spools.createSpool(memoryBytes);
    }

    public long size() {
        return spool.size() + filledBytes - sentBytes;
    }

    /** Returns the I/O error by which data has been lost, or null. */
    public @Nullable IOException failure() {
        return failure;
    }

    public synchronized void append(byte[] bytes, int offset, int length) {
        if (!closed && failure == null) {
            try {
                spool.write(bytes, offset, length);
            } catch (IOException e) {
                failure = e;
            }
        }
    }

    /** Returns the number of bytes written to {@code drain}, or its negative error code. */
    public long sendTo(SendBuffer.Drain drain, long maxBytes) {
        long total = 0;
        while (total < maxBytes && (sentBytes < filledBytes || refill())) {
            int count =
                    drain.write(
                            sendChunk.segment(),
                            sentBytes,
                            (int) Math.min(filledBytes - sentBytes, maxBytes - total));
            if (count < 0) {
                return count;
            }
            sentBytes += count;
            total += count;
            if (sentBytes < filledBytes) {
                break;
            }
        }
        return total;
    }

    public synchronized void close() {
        closed = true;
        try {
            spool.close();
        } catch (IOException _) {
            // Nothing in it is needed any more.
        }
    }

    private boolean refill() {
        sentBytes = filledBytes = 0;
        try {
            filledBytes = spool.read(sendChunk.array(), 0, sendChunk.capacity());
        } catch (IOException e) {
            failure = e;
        }
        return filledBytes > 0;
    }
}
