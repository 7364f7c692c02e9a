package dev.aerie.redis.persistence.disk;

import dev.aerie.redis.core.disk.Disk;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A byte queue that keeps up to {@code maxMemoryBytes} in memory and spills the rest to a file. */
public final class Spool implements Closeable {
    private final Disk disk;
    private final Path directory;
    private final long maxMemoryBytes;

    /** The oldest bytes. Those in the file follow. */
    private final ArrayDeque<ByteBuffer> memoryBuffers = new ArrayDeque<>();

    private Disk.@Nullable File file;
    private long memoryBytes;
    private long readPosition;
    private long writePosition;

    /** One thread may write while another reads. */
    Spool(Disk disk, Path directory, long maxMemoryBytes) {
        this.disk = disk;
        this.directory = directory;
        this.maxMemoryBytes = maxMemoryBytes;
    }

    public synchronized long size() {
        return memoryBytes + writePosition - readPosition;
    }

    public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
        if (readPosition == writePosition && memoryBytes + length <= maxMemoryBytes) {
            memoryBuffers.add(ByteBuffer.wrap(Arrays.copyOfRange(bytes, offset, offset + length)));
            memoryBytes += length;
            return;
        }
        if (file == null) {
            file =
                    disk.open(
                            directory.resolve("temp-" + UUID.randomUUID() + ".spool"),
                            Disk.Access.SCRATCH);
        }
        file.write(ByteBuffer.wrap(bytes, offset, length), writePosition);
        writePosition += length;
    }

    /** Dequeues up to {@code length} bytes, and returns their count: 0 if the queue is empty. */
    public synchronized int read(byte[] buffer, int offset, int length) throws IOException {
        while (!memoryBuffers.isEmpty() && !memoryBuffers.element().hasRemaining()) {
            memoryBuffers.remove();
        }
        if (!memoryBuffers.isEmpty()) {
            int count = Math.min(length, memoryBuffers.element().remaining());
            memoryBuffers.element().get(buffer, offset, count);
            memoryBytes -= count;
            return count;
        }
        if (file == null || readPosition == writePosition) {
            return 0;
        }
        int count =
                file.read(
                        ByteBuffer.wrap(
                                buffer,
                                offset,
                                (int) Math.min(length, writePosition - readPosition)),
                        readPosition);
        if (count < 0) {
            throw new EOFException(
                    "Unexpected end of a temporary spool file at offset " + readPosition);
        }
        readPosition += count;
        if (readPosition == writePosition) {
            readPosition = writePosition = 0;
        }
        return count;
    }

    @Override
    public synchronized void close() throws IOException {
        memoryBuffers.clear();
        memoryBytes = readPosition = writePosition = 0;
        if (file != null) {
            file.close();
        }
    }
}
