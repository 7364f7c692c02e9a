package dev.aerie.ae.spi;

import dev.aerie.ae.FileSource;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import org.jspecify.annotations.Nullable;

/** The portable {@link FileSource}, on a {@link FileChannel}. */
public final class ChannelFileSource implements FileSource {
    private static final int BUFFER_BYTES = 64 * 1024;

    @FunctionalInterface
    private interface ChannelOperation {
        long run() throws IOException;
    }

    private final Path path;
    private final FileChannel channel;
    private final long size;
    private @Nullable ByteBuffer buffer;

    private ChannelFileSource(Path path, long size) throws IOException {
        this.path = path;
        this.size = size;
        channel = FileChannel.open(path);
    }

    /** Opens {@code path}, which must be a regular file: opening a FIFO would block the loop. */
    public static ChannelFileSource open(Path path) throws IOException {
        var attributes = Files.readAttributes(path, BasicFileAttributes.class);
        if (!attributes.isRegularFile()) {
            throw new FileSystemException(path.toString(), null, "Not a regular file");
        }
        return new ChannelFileSource(path, attributes.size());
    }

    /** Casts {@code file}, or throws if another kind of backend opened it. */
    public static ChannelFileSource cast(FileSource file) {
        if (file instanceof ChannelFileSource channelFile) {
            return channelFile;
        }
        throw new IllegalArgumentException("The file was opened by a different backend");
    }

    @Override
    public long getSize() {
        return size;
    }

    /**
     * Reads 1 to {@code maxLength} bytes at {@code position}. They are valid until the next call.
     *
     * @throws EOFException if the file has been truncated
     */
    public MemorySegment read(long position, int maxLength) throws IOException {
        if (buffer == null) {
            buffer = ByteBuffer.allocate(Math.clamp(size, 1, BUFFER_BYTES));
        }
        ByteBuffer target = buffer.clear().limit(Math.min(maxLength, buffer.capacity()));
        if (runIgnoringInterrupt(() -> channel.read(target, position)) < 0) {
            throw new EOFException(path + " was truncated before position " + position);
        }
        return MemorySegment.ofBuffer(target.flip());
    }

    /** Calls {@link FileChannel#transferTo}, which returns 0 at the end of the file too. */
    public int transferTo(long position, int length, WritableByteChannel target)
            throws IOException {
        return (int) runIgnoringInterrupt(() -> channel.transferTo(position, length, target));
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException _) {
            // The file was only read, and its descriptor is released whatever close reports.
        }
    }

    /** A {@link FileChannel} closes itself if it is used while the interrupt flag is set. */
    private static long runIgnoringInterrupt(ChannelOperation operation) throws IOException {
        boolean interrupted = Thread.interrupted();
        try {
            return operation.run();
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
