package dev.aerie.redis.persistence.disk;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.aerie.redis.config.AtomicFile;
import dev.aerie.redis.core.disk.Disk;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The real file system. */
public final class SystemDisk implements Disk {
    /** The JDK copies each write through a native buffer of its size, and keeps that buffer. */
    private static final int MAX_WRITE_BYTES = 256 * 1024;

    /**
     * A POSIX lock belongs to the process, and closing any channel to the file releases it. So a
     * second server in this JVM must be rejected before it opens one.
     */
    private static final Set<Path> LOCKED_PATHS = ConcurrentHashMap.newKeySet();

    private record Channel(FileChannel channel) implements File {
        @Override
        public int read(ByteBuffer buffer, long position) throws IOException {
            return channel.read(buffer, position);
        }

        @Override
        public void write(ByteBuffer bytes, long position) throws IOException {
            int end = bytes.limit();
            for (long writePosition = position; bytes.position() < end; ) {
                writePosition +=
                        channel.write(
                                bytes.limit(
                                        Math.min(end - MAX_WRITE_BYTES, bytes.position())
                                                + MAX_WRITE_BYTES),
                                writePosition);
            }
        }

        @Override
        public long size() throws IOException {
            return channel.size();
        }

        @Override
        public void truncate(long size) throws IOException {
            channel.truncate(size);
        }

        @Override
        public void sync() throws IOException {
            channel.force(false);
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }

    private final ObjLongConsumer<Path> cacheDropper;

    public SystemDisk() {
        this((_, _) -> {});
    }

    /** {@code cacheDropper} implements {@link #dropFromCache}, for which the JDK has no call. */
    public SystemDisk(ObjLongConsumer<Path> cacheDropper) {
        this.cacheDropper = cacheDropper;
    }

    @Override
    public void dropFromCache(Path path, long byteCount) {
        cacheDropper.accept(path, byteCount);
    }

    @Override
    public File open(Path path, Access access) throws IOException {
        return new Channel(
                switch (access) {
                    case READ -> FileChannel.open(path, READ);
                    case WRITE -> FileChannel.open(path, WRITE);
                    case CREATE -> {
                        delete(path); // truncating would also empty the file under its other names
                        yield FileChannel.open(path, WRITE, CREATE_NEW);
                    }
                    case SCRATCH ->
                            FileChannel.open(path, READ, WRITE, CREATE_NEW, DELETE_ON_CLOSE);
                });
    }

    @Override
    public boolean exists(Path path) {
        return !Files.notExists(path);
    }

    @Override
    public List<Path> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.toList();
        }
    }

    @Override
    public void createDirectory(Path directory) throws IOException {
        Files.createDirectories(directory);
    }

    @Override
    public void syncDirectory(Path directory) throws IOException {
        AtomicFile.syncDirectory(directory);
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void link(Path existing, Path newPath) throws IOException {
        try {
            Files.createLink(newPath, existing.toRealPath());
        } catch (FileSystemException | UnsupportedOperationException _) {
            Files.copy(existing, newPath);
        }
        try (FileChannel channel = FileChannel.open(newPath)) {
            channel.force(true);
        }
    }

    @Override
    public long getModifiedMillis(Path path) throws IOException {
        return Files.getLastModifiedTime(path).toMillis();
    }

    @Override
    public void setModifiedMillis(Path path, long unixMillis) throws IOException {
        Files.setLastModifiedTime(path, FileTime.fromMillis(unixMillis));
    }

    @Override
    public long getFreeBytes(Path directory) {
        // Unlike Files.getFileStore, this does not read the mount table.
        long freeBytes = directory.toFile().getUsableSpace();
        return freeBytes == 0 && directory.toFile().getTotalSpace() == 0
                ? Long.MAX_VALUE / 2
                : freeBytes;
    }

    @Override
    public void delete(Path path) throws IOException {
        Files.deleteIfExists(path);
    }

    @Override
    public @Nullable Closeable tryLock(Path path) throws IOException {
        Path file = Disk.getParentDirectory(path).toRealPath().resolve(path.getFileName());
        if (!LOCKED_PATHS.add(file)) {
            return null;
        }
        Closeable lock = null;
        try {
            lock = lockAmongProcesses(file);
        } finally {
            if (lock == null) {
                LOCKED_PATHS.remove(file);
            }
        }
        return lock;
    }

    private @Nullable Closeable lockAmongProcesses(Path file) throws IOException {
        FileChannel channel = FileChannel.open(file, WRITE, CREATE);
        boolean isLockedElsewhere;
        try {
            isLockedElsewhere = channel.tryLock() == null;
        } catch (OverlappingFileLockException _) {
            isLockedElsewhere = true; // by a server of another class loader
        } catch (IOException _) {
            isLockedElsewhere = false; // ENOLCK or the like, as on network and VM shares
        }
        if (isLockedElsewhere) {
            channel.close();
        }
        return isLockedElsewhere
                ? null
                : () -> {
                    try (channel) {
                        delete(file);
                    } finally {
                        LOCKED_PATHS.remove(file);
                    }
                };
    }
}
