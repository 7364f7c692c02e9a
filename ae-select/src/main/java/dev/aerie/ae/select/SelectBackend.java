package dev.aerie.ae.select;

import static dev.aerie.ae.EventLoop.READABLE;
import static dev.aerie.ae.EventLoop.WRITABLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.aerie.ae.posix.CFunction;
import dev.aerie.ae.posix.Errno;
import dev.aerie.ae.posix.PosixBackend;
import dev.aerie.ae.posix.PosixSocket;
import dev.aerie.ae.spi.ReadyList;
import dev.aerie.ae.spi.SocketTable;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;

/** Polls with select(2), whose cost grows with the highest descriptor watched. */
final class SelectBackend extends PosixBackend<PosixSocket> {
    private final FdSet readSet = new FdSet();
    private final FdSet writeSet = new FdSet();
    private final BitSet watchedFds = new BitSet();
    private final SocketTable<PosixSocket> socketsByFd = new SocketTable<>();
    private final MemorySegment timeval = Arena.ofAuto().allocate(JAVA_LONG, 2);
    private final int maxSetSize;

    SelectBackend() throws IOException {
        String[] openFds = new File("/proc/self/fd").list();
        // Without /proc, assume that only the descriptors up to wakeFd are in use.
        maxSetSize = FdSet.FD_SETSIZE - (openFds != null ? openFds.length : wakeFd + 1);
        if (maxSetSize < 1) {
            throw closeAfterFailure(
                    new IOException("the process has no descriptor left below FD_SETSIZE"));
        }
        setInterest(wakeFd, READABLE);
    }

    @Override
    public int maxSetSize() {
        return maxSetSize;
    }

    @Override
    protected PosixSocket newSocket(int handle, int fd) {
        return new PosixSocket(handle, fd);
    }

    @Override
    public void watch(int handle, int mask) {
        PosixSocket socket = sockets.get(handle);
        socketsByFd.put(socket.fd, socket);
        setInterest(socket.fd, mask);
    }

    @Override
    public void poll(int timeoutMillis, ReadyList ready) {
        timeval.setAtIndex(JAVA_LONG, 0, timeoutMillis / 1000);
        timeval.setAtIndex(JAVA_LONG, 1, timeoutMillis % 1000 * 1000L);
        long timeout = timeoutMillis == FOREVER ? 0 : timeval.address();
        int limit = watchedFds.length();
        long count =
                libc.call(
                        CFunction.SELECT,
                        limit,
                        readSet.copyForSelect(),
                        writeSet.copyForSelect(),
                        0,
                        timeout);
        if (count < 0 && count != -Errno.EINTR) {
            throw libc.newFatalError("select", count);
        }
        for (int word = 0; count > 0 && word * Long.SIZE < limit; word++) {
            reportReadyWord(
                    word * Long.SIZE,
                    readSet.getReadyWord(word),
                    writeSet.getReadyWord(word),
                    ready);
        }
    }

    private void reportReadyWord(int firstFd, long readable, long writable, ReadyList ready) {
        for (long remainingBits = readable | writable;
                remainingBits != 0;
                remainingBits &= remainingBits - 1) {
            long bit = Long.lowestOneBit(remainingBits);
            int fd = firstFd + Long.numberOfTrailingZeros(bit);
            if (fd == wakeFd) {
                clearWakeUp();
            } else {
                int mask =
                        ((readable & bit) != 0 ? READABLE : 0)
                                | ((writable & bit) != 0 ? WRITABLE : 0);
                ready.add(socketsByFd.get(fd).handle, mask);
            }
        }
    }

    private void setInterest(int fd, int mask) {
        readSet.set(fd, (mask & READABLE) != 0);
        writeSet.set(fd, (mask & WRITABLE) != 0);
        watchedFds.set(fd, mask != 0);
    }
}
