package dev.aerie.fuzz.harness;

import dev.aerie.redis.core.disk.Disk;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/** A disk that never fails, and on which no path leads to a real file. */
public final class MemoryDisk implements Disk {
    private static final Path ROOT = Path.of("").toAbsolutePath();

    private final Map<Path, Content> files = new ConcurrentSkipListMap<>();

    public MemoryDisk() {
        createDirectory(ROOT);
    }

    public MemoryDisk with(String name, byte[] bytes) {
        Path path = ROOT.resolve(name);
        createDirectory(path.getParent());
        files.put(path, new Content());
        files.get(path).write(ByteBuffer.wrap(bytes), 0);
        return this;
    }

    public byte[] content(String name) throws IOException {
        return readPrefix(ROOT.resolve(name), Integer.MAX_VALUE);
    }

    private Content find(Path path) throws IOException {
        if (!exists(path)) {
            throw new NoSuchFileException(path.toString());
        }
        return files.get(path);
    }

    @Override
    public File open(Path path, Access access) throws IOException {
        if (access == Access.CREATE) {
            files.put(path, new Content());
        }
        return access == Access.SCRATCH ? new Content() : find(path);
    }

    @Override
    public boolean exists(Path path) {
        return files.containsKey(path);
    }

    @Override
    public List<Path> list(Path directory) {
        return files.keySet().stream().filter(path -> directory.equals(path.getParent())).toList();
    }

    @Override
    public void createDirectory(Path directory) {
        files.putIfAbsent(directory, new Content());
    }

    @Override
    public void syncDirectory(Path directory) {}

    @Override
    public void rename(Path from, Path to) throws IOException {
        for (Path entry : list(from)) {
            rename(entry, to.resolve(entry.getFileName()));
        }
        link(from, to);
        delete(from);
    }

    @Override
    public long getModifiedMillis(Path path) {
        return 1;
    }

    @Override
    public void setModifiedMillis(Path path, long unixMillis) {}

    @Override
    public long getFreeBytes(Path directory) {
        return Integer.MAX_VALUE;
    }

    @Override
    public void link(Path existing, Path added) throws IOException {
        files.put(added, find(existing));
    }

    @Override
    public void delete(Path path) {
        files.remove(path);
    }

    @Override
    public Closeable tryLock(Path path) {
        return () -> {};
    }

    private static final class Content implements File {
        private byte[] bytes = {};

        @Override
        public synchronized int read(ByteBuffer into, long position) {
            if (position >= bytes.length) {
                return -1;
            }
            int count = Math.min(into.remaining(), bytes.length - (int) position);
            into.put(bytes, (int) position, count);
            return count;
        }

        @Override
        public synchronized void write(ByteBuffer from, long position) {
            truncate(Math.max(bytes.length, position + from.remaining()));
            from.get(bytes, (int) position, from.remaining());
        }

        @Override
        public synchronized long size() {
            return bytes.length;
        }

        @Override
        public synchronized void truncate(long size) {
            bytes = Arrays.copyOf(bytes, Math.toIntExact(size));
        }

        @Override
        public void sync() {}

        @Override
        public void close() {}
    }
}
