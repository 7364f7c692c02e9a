package dev.aerie.redis.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.aerie.redis.core.disk.Disk;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An in-memory file system that tracks what has been synced, and so what survives a crash. */
public final class SimulatedDisk implements Disk {
    public static final Path ROOT = Path.of("").toAbsolutePath();

    /** What becomes of whatever has not been synced. */
    public enum Crash {
        /** The process is killed: all of it stays. */
        KILL,
        /** The power fails: none of it stays. */
        POWER_LOSS,
        /** The power fails: any changes of names stay, and any start of each file's new bytes. */
        POWER_LOSS_WITH_PARTIAL_WRITES
    }

    /** A file or a directory. */
    private static final class Node {
        byte[] bytes = {};
        byte[] synced = {};
        long modifiedMillis;
        final Map<String, Node> entries = new TreeMap<>();
        final Map<String, Node> syncedEntries = new TreeMap<>();

        /** Atomic changes of entries since the last sync. A null node removes the name. */
        final List<Map<String, @Nullable Node>> unsyncedChanges = new ArrayList<>();
    }

    /** Runs before each change, while nothing else can change. */
    public volatile Consumer<String> beforeChange = _ -> {};

    public volatile Predicate<String> failurePredicate = _ -> false;
    public volatile long capacityBytes = 1L << 40;
    private Node root = new Node();
    private long nowMillis;
    private boolean syncsHang;
    private int hangingSyncs;
    private int hangingWrites;

    public synchronized SimulatedDisk copyAfterCrash(Crash crash, SplittableRandom random) {
        var survivor = new SimulatedDisk();
        survivor.root = copySurvivingState(root, crash, random);
        survivor.nowMillis = nowMillis;
        return survivor;
    }

    private static Node copySurvivingState(Node node, Crash crash, SplittableRandom random) {
        var copy = new Node();
        copy.modifiedMillis = node.modifiedMillis;
        copy.bytes = crash == Crash.KILL ? node.bytes : node.synced;
        if (crash == Crash.POWER_LOSS_WITH_PARTIAL_WRITES
                && node.bytes.length > node.synced.length) {
            copy.bytes =
                    Arrays.copyOf(
                            node.bytes, random.nextInt(node.synced.length, node.bytes.length + 1));
        }
        copy.synced = copy.bytes;
        copy.entries.putAll(node.syncedEntries);
        for (Map<String, @Nullable Node> change : node.unsyncedChanges) {
            if (crash == Crash.KILL
                    || (crash == Crash.POWER_LOSS_WITH_PARTIAL_WRITES && random.nextBoolean())) {
                apply(change, copy.entries);
            }
        }
        copy.entries.replaceAll((_, child) -> copySurvivingState(child, crash, random));
        copy.syncedEntries.putAll(copy.entries);
        return copy;
    }

    /** Returns the content of each file and directory, one character a byte, by relative path. */
    public synchronized SortedMap<String, String> getContents() {
        var contents = new TreeMap<String, String>();
        collect(root, "", contents);
        return contents;
    }

    private static void collect(Node directory, String prefix, Map<String, String> contents) {
        directory.entries.forEach((name, node) -> {
            contents.put(prefix + name, new String(node.bytes, ISO_8859_1));
            collect(node, prefix + name + "/", contents);
        });
    }

    public List<String> listNames() {
        return List.copyOf(getContents().keySet());
    }

    /** While a sync hangs, so do all writes, as on a busy disk. */
    public synchronized void hangSyncs(boolean hang) {
        syncsHang = hang;
        notifyAll();
    }

    public synchronized boolean isSyncHanging() {
        return hangingSyncs > 0;
    }

    public synchronized boolean isWriteHanging() {
        return hangingWrites > 0;
    }

    private void blockWhile(BooleanSupplier condition) throws IOException {
        try {
            while (condition.getAsBoolean()) {
                wait();
            }
        } catch (InterruptedException e) {
            throw new IOException(e);
        }
    }

    private void beginOperation(String operation, Path path) throws IOException {
        String step = operation + " " + ROOT.relativize(path);
        beforeChange.accept(step);
        if (failurePredicate.test(step)) {
            throw new IOException("No space left on device");
        }
    }

    private void setEntry(Path path, @Nullable Node node, Path former) throws IOException {
        Node directory = find(Disk.getParentDirectory(path));
        var change = new HashMap<String, @Nullable Node>();
        if (Objects.equals(former.getParent(), path.getParent())) {
            change.put(former.getFileName().toString(), null);
        } else {
            setEntry(former, null, former);
        }
        change.put(path.getFileName().toString(), node);
        apply(change, directory.entries);
        directory.unsyncedChanges.add(change);
    }

    private static void apply(Map<String, @Nullable Node> change, Map<String, Node> entries) {
        change.forEach((name, node) -> entries.compute(name, (_, _) -> node));
    }

    private @Nullable Node findOrNull(Path path) {
        Node parent = path.equals(ROOT) ? null : findOrNull(Disk.getParentDirectory(path));
        return path.equals(ROOT)
                ? root
                : parent == null ? null : parent.entries.get(path.getFileName().toString());
    }

    private Node find(Path path) throws IOException {
        Node node = findOrNull(path);
        if (node == null) {
            throw new NoSuchFileException(path.toString());
        }
        return node;
    }

    @Override
    public synchronized File open(Path path, Access access) throws IOException {
        if (access == Access.CREATE) {
            beginOperation("create", path);
            setEntry(path, new Node(), path);
        }
        return new OpenFile(path, access == Access.SCRATCH ? new Node() : find(path));
    }

    @Override
    public synchronized boolean exists(Path path) {
        return findOrNull(path) != null;
    }

    @Override
    public synchronized List<Path> list(Path directory) throws IOException {
        return find(directory).entries.keySet().stream().map(directory::resolve).toList();
    }

    @Override
    public synchronized void createDirectory(Path directory) throws IOException {
        if (!exists(directory)) {
            beginOperation("mkdir", directory);
            setEntry(directory, new Node(), directory);
        }
    }

    @Override
    public synchronized void syncDirectory(Path directory) throws IOException {
        beginOperation("sync-directory", directory);
        Node node = find(directory);
        for (Map<String, @Nullable Node> change : node.unsyncedChanges) {
            apply(change, node.syncedEntries);
        }
        node.unsyncedChanges.clear();
    }

    @Override
    public synchronized void rename(Path from, Path to) throws IOException {
        beginOperation("rename", to);
        setEntry(to, find(from), from);
    }

    @Override
    public synchronized void link(Path existing, Path added) throws IOException {
        beginOperation("link", added);
        Node node = find(existing);
        node.synced = node.bytes;
        setEntry(added, node, added);
    }

    @Override
    public synchronized void delete(Path path) throws IOException {
        if (exists(path)) {
            beginOperation("delete", path);
            setEntry(path, null, path);
        }
    }

    @Override
    public synchronized long getModifiedMillis(Path path) throws IOException {
        return find(path).modifiedMillis;
    }

    @Override
    public synchronized void setModifiedMillis(Path path, long unixMillis) throws IOException {
        beginOperation("touch", path);
        find(path).modifiedMillis = unixMillis;
    }

    @Override
    public synchronized long getFreeBytes(Path directory) {
        return capacityBytes - countBytes(root);
    }

    private static long countBytes(Node node) {
        return node.bytes.length
                + node.entries.values().stream().mapToLong(SimulatedDisk::countBytes).sum();
    }

    @Override
    public synchronized Closeable tryLock(Path path) throws IOException {
        beginOperation("lock", path);
        return () -> {};
    }

    private final class OpenFile implements File {
        private final Path path;
        private final Node node;

        OpenFile(Path path, Node node) {
            this.path = path;
            this.node = node;
        }

        @Override
        public int read(ByteBuffer into, long position) {
            synchronized (SimulatedDisk.this) {
                int count = Math.min(into.remaining(), node.bytes.length - (int) position);
                into.put(node.bytes, (int) position, count);
                return count == 0 ? -1 : count;
            }
        }

        @Override
        public void write(ByteBuffer bytes, long position) throws IOException {
            synchronized (SimulatedDisk.this) {
                hangingWrites++;
                blockWhile(() -> syncsHang && hangingSyncs > 0);
                hangingWrites--;
                if (bytes.remaining() > getFreeBytes(ROOT)) {
                    throw new IOException("No space left on device");
                }
                node.modifiedMillis = ++nowMillis;
                put(
                        bytes,
                        position,
                        bytes.remaining() / 2); // so that a crash or a failure tears it
                beginOperation("write", path);
                put(bytes, position, bytes.remaining());
            }
        }

        private void put(ByteBuffer bytes, long position, int count) {
            node.bytes =
                    Arrays.copyOf(node.bytes, Math.max(node.bytes.length, (int) position + count));
            bytes.get(bytes.position(), node.bytes, (int) position, count);
        }

        @Override
        public long size() {
            synchronized (SimulatedDisk.this) {
                return node.bytes.length;
            }
        }

        @Override
        public void truncate(long size) throws IOException {
            synchronized (SimulatedDisk.this) {
                beginOperation("truncate", path);
                node.bytes = Arrays.copyOf(node.bytes, (int) size);
            }
        }

        @Override
        public void sync() throws IOException {
            synchronized (SimulatedDisk.this) {
                hangingSyncs++;
                blockWhile(() -> syncsHang);
                hangingSyncs--;
                beginOperation("sync", path);
                node.synced = node.bytes;
            }
        }

        @Override
        public void close() {}
    }
}
