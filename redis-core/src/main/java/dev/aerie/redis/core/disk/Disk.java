package dev.aerie.redis.core.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The file system operations of persistence, which tests replace to inject failures and crashes.
 * Thread-safe. Only synced state survives a power failure: file content by {@link File#sync}, and
 * directory entries by {@link #syncDirectory}.
 */
public interface Disk {

    /** How a file is opened. */
    enum Access {
        READ,
        /** Writes an existing file. */
        WRITE,
        /** Creates a file, replacing any at that path. */
        CREATE,
        /** Creates a temporary file for writing and reading, which is deleted on close. */
        SCRATCH
    }

    /** An open file. */
    interface File extends Closeable {
        /** Reads from {@code position}, and returns the byte count or -1 at end of file. */
        int read(ByteBuffer buffer, long position) throws IOException;

        /** Writes all of the buffer. */
        void write(ByteBuffer bytes, long position) throws IOException;

        long size() throws IOException;

        void truncate(long size) throws IOException;

        void sync() throws IOException;

        /** Returns {@code length} bytes from {@code position}, or fewer at end of file. */
        default byte[] read(long position, int length) throws IOException {
            var bytes = ByteBuffer.allocate(length);
            int count = 0;
            while (count >= 0 && bytes.hasRemaining()) {
                count = read(bytes, position + bytes.position());
            }
            return Arrays.copyOf(bytes.array(), bytes.position());
        }
    }

    File open(Path path, Access access) throws IOException;

    /**
     * Advises that the first {@code byteCount} bytes of a file, which are synced, need no caching.
     */
    default void dropFromCache(Path path, long byteCount) {}

    /** False only if the path is known not to exist. */
    boolean exists(Path path);

    List<Path> list(Path directory) throws IOException;

    void createDirectory(Path directory) throws IOException;

    void syncDirectory(Path directory) throws IOException;

    /** Renames a file or a directory atomically, replacing a file at the target. */
    void rename(Path from, Path to) throws IOException;

    /** Creates a hard link, or a copy where links are unsupported, and syncs the content. */
    void link(Path existing, Path newPath) throws IOException;

    /** Deletes a file or an empty directory, if it exists. */
    void delete(Path path) throws IOException;

    long getModifiedMillis(Path path) throws IOException;

    void setModifiedMillis(Path path, long unixMillis) throws IOException;

    /**
     * Returns the free space on the file system of {@code directory}, or a huge number if it is
     * unknown.
     */
    long getFreeBytes(Path directory);

    /**
     * Returns an exclusive lock on {@code path}, or null if it is held elsewhere. On a file system
     * without locks, it excludes only the servers of this JVM.
     */
    @Nullable Closeable tryLock(Path path) throws IOException;

    default long getSize(Path path) throws IOException {
        try (File file = open(path, Access.READ)) {
            return file.size();
        }
    }

    /** Returns the first {@code maxBytes} bytes of a file, or all of a shorter one. */
    default byte[] readPrefix(Path path, int maxBytes) throws IOException {
        try (File file = open(path, Access.READ)) {
            return file.read(0, (int) Math.min(file.size(), maxBytes));
        }
    }

    /** Returns the content of a file, or throws if it exceeds {@code maxBytes}. */
    default byte[] readAll(Path path, int maxBytes) throws IOException {
        byte[] bytes = readPrefix(path, maxBytes + 1);
        if (bytes.length > maxBytes) {
            throw new IOException(path + " is longer than " + maxBytes + " bytes");
        }
        return bytes;
    }

    /** Writes a small file so that a crash leaves either the old content or the new. */
    default void replaceAtomically(Path path, byte[] content) throws IOException {
        Path temporary = getTemporaryPath(path);
        try (File file = open(temporary, Access.CREATE)) {
            file.write(ByteBuffer.wrap(content), 0);
            file.sync();
        }
        rename(temporary, path);
        syncDirectory(getParentDirectory(path));
    }

    /** Returns a fixed temporary name, so that the next attempt replaces what a crash has left. */
    static Path getTemporaryPath(Path path) {
        return path.resolveSibling("temp-" + path.getFileName());
    }

    static Path getParentDirectory(Path path) {
        return Objects.requireNonNull(path.getParent());
    }

    /**
     * Returns the message of {@code failure}, plus the cause that some exceptions give only by
     * class.
     */
    static String describeFailure(IOException failure) {
        return failure.getMessage()
                + switch (failure) {
                    case NoSuchFileException _ -> " (No such file or directory)";
                    case AccessDeniedException _ -> " (Permission denied)";
                    case FileAlreadyExistsException _ -> " (File exists)";
                    case DirectoryNotEmptyException _ -> " (Directory not empty)";
                    default -> "";
                };
    }
}
