package dev.aerie.ae.select;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * An {@code fd_set} of watched descriptors, and a copy for select to overwrite.
 *
 * <p>Other code in the process may open files at any time, so a descriptor can exceed {@code
 * FD_SETSIZE}. Linux reads {@code nfds} bits whatever their number, so the set then grows.
 */
final class FdSet {
    static final int FD_SETSIZE = 1024;

    private MemorySegment watched = allocate(FD_SETSIZE);
    private MemorySegment ready = allocate(FD_SETSIZE);

    void set(int fd, boolean member) {
        if (fd >= watched.byteSize() * Byte.SIZE) {
            int bits = 2 * Integer.highestOneBit(fd);
            watched = allocate(bits).copyFrom(watched);
            ready = allocate(bits);
        }
        long word = watched.getAtIndex(JAVA_LONG, fd / Long.SIZE);
        watched.setAtIndex(
                JAVA_LONG, fd / Long.SIZE, member ? word | 1L << fd : word & ~(1L << fd));
    }

    /** Returns the address of a fresh copy, to pass to select. */
    long copyForSelect() {
        return ready.copyFrom(watched).address();
    }

    /** Returns the readiness bits of 64 descriptors after select. */
    long getReadyWord(int index) {
        return ready.getAtIndex(JAVA_LONG, index);
    }

    private static MemorySegment allocate(int bits) {
        return Arena.ofAuto().allocate(JAVA_LONG, bits / Long.SIZE);
    }
}
