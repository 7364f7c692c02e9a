package dev.aerie.redis.replication.replica;

import dev.aerie.ae.net.Transport;
import dev.aerie.ae.net.buffer.Chunk;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.net.QueryBuffer;
import dev.aerie.redis.persistence.disk.Spool;
import dev.aerie.redis.protocol.ReplyReader;
import java.io.IOException;
import java.net.ProtocolException;
import org.jspecify.annotations.Nullable;

/** The unconsumed input from the primary. */
public final class PrimaryInputBuffer {
    private static final int DEFAULT_CAPACITY = 256 * 1024;
    private static final int MIN_READ_BYTES = 32 * 1024;
    private static final int MAX_LINE_BYTES = 4096;

    private Chunk chunk = new Chunk(DEFAULT_CAPACITY);
    private int start;
    private int end;

    public PrimaryInputBuffer() {}

    public byte[] array() {
        return chunk.array();
    }

    public int start() {
        return start;
    }

    public int end() {
        return end;
    }

    public int size() {
        return end - start;
    }

    int capacity() {
        return chunk.capacity();
    }

    public void consumeTo(int position) {
        start = position;
    }

    /** Reads from {@code transport} once, and returns its result. */
    int fill(Transport transport) throws IOException {
        int maxBytes = makeCapacity();
        int count = transport.read(chunk.segment(), end, maxBytes);
        end += Math.max(count, 0);
        return count;
    }

    /** Reads from {@code spool} once, and returns the number of bytes. */
    public int fill(Spool spool) throws IOException {
        int maxBytes = makeCapacity();
        int count = spool.read(array(), end, maxBytes);
        end += count;
        return count;
    }

    /** Frees capacity at the end, and returns how many bytes the next read may add. */
    private int makeCapacity() throws IOException {
        if (size() > QueryBuffer.MAX_HELD_BYTES) {
            throw new IOException("The unapplied replication stream exceeds 2 GB");
        }
        if (size() == 0) {
            start = end = 0;
        } else if (chunk.capacity() - end < MIN_READ_BYTES) {
            // Compacting in place is amortized only if it frees as many bytes as it moves.
            moveTo(
                    start >= size()
                            ? chunk
                            : new Chunk(
                                    Math.clamp(
                                            2L * size(),
                                            DEFAULT_CAPACITY,
                                            Integer.MAX_VALUE - 16)));
        }
        return Math.min(chunk.capacity() - end, DEFAULT_CAPACITY);
    }

    /** Releases the capacity that a long command has required. */
    void shrink() {
        if (chunk.capacity() > DEFAULT_CAPACITY && size() < DEFAULT_CAPACITY / 2) {
            moveTo(new Chunk(DEFAULT_CAPACITY));
        }
    }

    /** Consumes the first line of the next reply, or returns null if it has not arrived. */
    public ReplyReader.@Nullable Header readHeader() throws IOException {
        var reader = new ReplyReader(Bytes.of(array()).slice(start, end), MAX_LINE_BYTES);
        try {
            ReplyReader.Header header = reader.readHeader();
            start += reader.getPosition();
            return header;
        } catch (ProtocolException e) {
            throw new IOException("The primary sent invalid RESP: " + e.getMessage(), e);
        }
    }

    int read(byte[] buffer, int offset, int length) {
        int count = Math.min(length, size());
        System.arraycopy(array(), start, buffer, offset, count);
        start += count;
        return count;
    }

    /** Prepends {@code bytes} to the unconsumed input. */
    void unread(Bytes bytes) {
        var joined = new Chunk(Math.max(DEFAULT_CAPACITY, bytes.length() + size()));
        bytes.copyTo(0, joined.array(), 0, bytes.length());
        end = bytes.length() + read(joined.array(), bytes.length(), size());
        start = 0;
        chunk = joined;
    }

    private void moveTo(Chunk target) {
        System.arraycopy(array(), start, target.array(), 0, size());
        end = size();
        start = 0;
        chunk = target;
    }
}
