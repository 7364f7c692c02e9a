package dev.aerie.ae.net;

import static dev.aerie.ae.EventLoop.CLOSED;

import dev.aerie.ae.FileSource;
import dev.aerie.ae.net.buffer.ChunkPool;
import dev.aerie.ae.net.buffer.SendBuffer;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;

/** The unsent output of a connection: copied bytes and file ranges, in the order of writing. */
final class OutputQueue {
    /** The limit of one flush, so that a fast peer cannot starve other connections. */
    private static final int MAX_BYTES_PER_FLUSH = 4 << 20;

    private static final class FileRange {
        final FileSource file;

        /** The value of {@code sentBufferBytes} at which this range is next in the stream. */
        final long bufferPosition;

        final long end;
        long position;

        FileRange(FileSource file, long bufferPosition, long position, long length) {
            this.file = file;
            this.bufferPosition = bufferPosition;
            this.position = position;
            end = position + length;
        }
    }

    private final SendBuffer buffer;
    private final ArrayDeque<FileRange> fileRanges = new ArrayDeque<>(0);
    private long sentBufferBytes;
    private long unsentFileBytes;

    OutputQueue(ChunkPool pool) {
        buffer = new SendBuffer(pool, () -> {});
    }

    long getSize() {
        return buffer.size() + unsentFileBytes;
    }

    boolean isEmpty() {
        return getSize() == 0;
    }

    void append(MemorySegment bytes, long offset, int length) {
        buffer.append(bytes, offset, length);
    }

    /** Takes ownership of {@code file}. */
    void appendFile(FileSource file, long position, long length) {
        if (length == 0) {
            file.close();
        } else {
            fileRanges.add(new FileRange(file, sentBufferBytes + buffer.size(), position, length));
            unsentFileBytes += length;
        }
    }

    /**
     * Sends until the queue is empty, the transport is full or the limit of one flush is reached.
     *
     * @return the byte count, or CLOSED
     * @throws IOException if a file cannot be read
     */
    long sendTo(Transport transport) throws IOException {
        long total = 0;
        while (!isEmpty() && total < MAX_BYTES_PER_FLUSH) {
            FileRange range = fileRanges.peek();
            long precedingBytes =
                    range == null ? buffer.size() : range.bufferPosition - sentBufferBytes;
            long count;
            if (range != null && precedingBytes == 0) {
                count = sendFileRange(transport, range);
            } else {
                count = buffer.sendTo(transport, Math.min(precedingBytes, MAX_BYTES_PER_FLUSH));
                sentBufferBytes += Math.max(count, 0);
            }
            if (count == CLOSED) {
                return CLOSED;
            }
            total += count;
            if (count == 0 || count < precedingBytes) {
                break;
            }
        }
        return total;
    }

    void shrink() {
        buffer.shrink();
    }

    /** Discards the output, and closes its files. */
    void release() {
        buffer.release();
        fileRanges.forEach(range -> range.file.close());
        fileRanges.clear();
        unsentFileBytes = 0;
    }

    private int sendFileRange(Transport transport, FileRange range) throws IOException {
        int length = (int) Math.min(range.end - range.position, MAX_BYTES_PER_FLUSH);
        int count = transport.sendFile(range.file, range.position, length);
        if (count > 0) {
            range.position += count;
            unsentFileBytes -= count;
            if (range.position == range.end) {
                fileRanges.remove().file.close();
            }
        }
        return count;
    }
}
