package dev.aerie.modules.hnsw.memory;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * Allocates and addresses pages. With native access they come from {@code calloc}, and are read
 * through one constant segment, so that the JIT drops the bounds checks. Otherwise, or under {@code
 * -Daerie.memory.checked=true}, each page is a checked segment that the garbage collector frees. A
 * shared arena suits neither, since closing one stops every thread.
 */
public final class NativeMemory {
    static final boolean IS_CHECKED =
            Boolean.getBoolean("aerie.memory.checked")
                    || !NativeMemory.class.getModule().isNativeAccessEnabled();

    static final MemorySegment ADDRESS_SPACE =
            IS_CHECKED ? MemorySegment.NULL : MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    /** Changes no address, but shows the JIT that none lies outside {@link #ADDRESS_SPACE}. */
    private static final long ADDRESS_MASK = (1L << 60) - 1;

    private static final class Libc {
        static final MethodHandle CALLOC =
                findFunction("calloc", FunctionDescriptor.of(ADDRESS, JAVA_LONG, JAVA_LONG));
        static final MethodHandle FREE = findFunction("free", FunctionDescriptor.ofVoid(ADDRESS));

        private static MethodHandle findFunction(String name, FunctionDescriptor descriptor) {
            var linker = Linker.nativeLinker();
            return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), descriptor);
        }
    }

    private NativeMemory() {}

    /** Returns the {@code segment} of a {@link PagedTable}, as a constant if it is one. */
    public static MemorySegment foldSegment(MemorySegment segment) {
        return IS_CHECKED ? segment : ADDRESS_SPACE;
    }

    /** Returns {@code address} in a form whose range the JIT knows. */
    public static long maskAddress(long address) {
        return address & ADDRESS_MASK;
    }

    /** Returns {@code byteCount} zero-filled bytes. */
    static MemorySegment allocate(int byteCount) {
        if (IS_CHECKED) {
            return Arena.ofAuto().allocate(byteCount, 16);
        }
        MemorySegment page;
        try {
            page = (MemorySegment) Libc.CALLOC.invokeExact(1L, (long) byteCount);
        } catch (Throwable failure) {
            throw new IllegalStateException("calloc could not be called", failure);
        }
        if (page.address() == 0) {
            throw new OutOfMemoryError("calloc could not allocate " + byteCount + " bytes");
        }
        return page.reinterpret(byteCount);
    }

    static void free(MemorySegment page) {
        if (!IS_CHECKED) {
            try {
                Libc.FREE.invokeExact(page);
            } catch (Throwable failure) {
                throw new IllegalStateException("free could not be called", failure);
            }
        }
    }
}
