package dev.aerie.redis.store.memory;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.util.Map;
import java.util.TreeMap;

/** Anonymous Linux mappings, whose pages take memory only between first touch and discard. */
final class KernelMapper implements MemoryMapper {
    private static final int PROT_READ_WRITE = 0x3;
    private static final int MAP_PRIVATE_ANONYMOUS = 0x22;
    private static final int MADV_DONTNEED = 4;
    private static final int MADV_NOHUGEPAGE = 15;
    private static final long MAP_FAILED = -1;

    private static final MethodHandle MMAP =
            link(
                    "mmap",
                    FunctionDescriptor.of(
                            JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT,
                            JAVA_LONG));
    private static final MethodHandle MUNMAP =
            link("munmap", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG));
    private static final MethodHandle MADVISE =
            link("madvise", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT));

    /** Where each mapped range ends, by its start. */
    private final TreeMap<Long, Long> ends = new TreeMap<>();

    private static MethodHandle link(String name, FunctionDescriptor signature) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), signature);
    }

    @Override
    public long map(long bytes) {
        long address;
        try {
            address =
                    (long)
                            MMAP.invokeExact(
                                    0L, bytes, PROT_READ_WRITE, MAP_PRIVATE_ANONYMOUS, -1, 0L);
        } catch (Throwable e) {
            throw new LinkageError("mmap", e);
        }
        if (address == MAP_FAILED) {
            throw new OutOfMemoryError("The kernel failed to map " + bytes + " bytes");
        }
        // The kernel would fill discarded spans again in order to make a huge page of them.
        advise(address, bytes, MADV_NOHUGEPAGE);
        ends.put(address, address + bytes);
        return address;
    }

    @Override
    public boolean unmap(long address, long bytes) {
        Map.Entry<Long, Long> range = ends.floorEntry(address);
        if (range == null || !munmap(address, bytes)) { // a split can exceed vm.max_map_count
            discard(address, bytes);
            return false;
        }
        ends.remove(range.getKey());
        if (range.getKey() < address) {
            ends.put(range.getKey(), address);
        }
        if (address + bytes < range.getValue()) {
            ends.put(address + bytes, range.getValue());
        }
        return true;
    }

    @Override
    public void discard(long address, long bytes) {
        advise(address, bytes, MADV_DONTNEED);
    }

    @Override
    public void close() {
        ends.forEach((start, end) -> munmap(start, end - start));
        ends.clear();
    }

    private static void advise(long address, long bytes, int advice) {
        try {
            int _ = (int) MADVISE.invokeExact(address, bytes, advice);
        } catch (Throwable e) {
            throw new LinkageError("madvise", e);
        }
    }

    private static boolean munmap(long address, long bytes) {
        try {
            return (int) MUNMAP.invokeExact(address, bytes) == 0;
        } catch (Throwable e) {
            throw new LinkageError("munmap", e);
        }
    }
}
