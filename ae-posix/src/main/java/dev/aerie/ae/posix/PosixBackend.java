package dev.aerie.ae.posix;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.aerie.ae.BackendFeature;
import dev.aerie.ae.DatagramAddress;
import dev.aerie.ae.DetachedSocket;
import dev.aerie.ae.EventLoop;
import dev.aerie.ae.FileSource;
import dev.aerie.ae.IoVector;
import dev.aerie.ae.spi.Backend;
import dev.aerie.ae.spi.SocketTable;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The base of the native backends: socket operations, and an eventfd for wake-ups. */
public abstract class PosixBackend<S extends PosixSocket> implements Backend {
    private record DetachedDescriptor(AtomicInteger fd) implements DetachedSocket {
        int takeFd() {
            return fd.getAndSet(EventLoop.NONE);
        }

        @Override
        public void close() {
            int unclaimed = takeFd();
            if (unclaimed != EventLoop.NONE) {
                new Libc().close(unclaimed);
            }
        }
    }

    protected final Libc libc;
    protected final SocketTable<S> sockets = new SocketTable<>();

    /** Readable from {@link #wakeUp} until {@link #clearWakeUp}. */
    protected final int wakeFd;

    private final SocketCalls socketCalls;
    private final GatheringWriter gatheringWriter;
    private final Libc wakeUpLibc;
    private final MemorySegment wakeCount = Arena.ofAuto().allocate(JAVA_LONG);
    private final Deque<Runnable> closeActions = new ArrayDeque<>();

    /** Throws with the reason if native calls cannot be made here. */
    protected PosixBackend() throws IOException {
        Platform.requireNativeAccess();
        libc = new Libc();
        wakeUpLibc = new Libc();
        socketCalls = new SocketCalls(libc);
        gatheringWriter = new GatheringWriter(libc);
        wakeFd =
                libc.checkResult(
                        "eventfd", libc.call(CFunction.EVENTFD, 0, Libc.NONBLOCK | Libc.CLOEXEC));
    }

    /** Creates the state of a socket that has just been opened. */
    protected abstract S newSocket(int handle, int fd);

    /** Registers an action for {@link #close()}. Actions run in reverse order of registration. */
    protected final void onClose(Runnable action) {
        closeActions.push(action);
    }

    /** Closes a backend whose constructor failed, and returns {@code failure}. */
    protected final IOException closeAfterFailure(IOException failure) {
        close();
        return failure;
    }

    protected final void clearWakeUp() {
        libc.call(CFunction.EVENTFD_READ, wakeFd, wakeCount.address());
    }

    @Override
    public boolean supports(BackendFeature feature) {
        return switch (feature) {
            case HALF_CLOSE, RESET, UDP -> true;
            case WRITE_COALESCING -> false;
        };
    }

    @Override
    public final void wakeUp() {
        wakeUpLibc.call(CFunction.EVENTFD_WRITE, wakeFd, 1);
    }

    @Override
    public final void listen(int handle, SocketAddress address, int backlog, boolean reusePort)
            throws IOException {
        addSocket(handle, socketCalls.listen(address, backlog, reusePort));
    }

    @Override
    public final boolean accept(int listener, int handle) throws IOException {
        int fd = socketCalls.accept(getFd(listener));
        if (fd == EventLoop.NONE) {
            return false;
        }
        addSocket(handle, fd);
        return true;
    }

    @Override
    public void connect(int handle, SocketAddress address, @Nullable SocketAddress source)
            throws IOException {
        addSocket(handle, socketCalls.connect(address, source));
    }

    @Override
    public final void finishConnect(int handle) throws IOException {
        socketCalls.finishConnect(getFd(handle));
    }

    @Override
    public int read(int handle, MemorySegment buffer, long offset, int length) {
        S socket = sockets.get(handle);
        return socket.toReadResult(libc.receive(socket.fd, buffer, offset, length));
    }

    @Override
    public int write(int handle, MemorySegment buffer, long offset, int length) {
        S socket = sockets.get(handle);
        return socket.toWriteResult(libc.send(socket.fd, buffer, offset, length, 0));
    }

    @Override
    public int write(int handle, IoVector vector) {
        return gatheringWriter.write(sockets.get(handle), vector);
    }

    @Override
    public final FileSource openFile(Path path) throws IOException {
        return PosixFile.open(libc, path);
    }

    @Override
    public int sendFile(int handle, FileSource file, long position, int length) throws IOException {
        return file instanceof PosixFile posixFile
                ? posixFile.sendTo(sockets.get(handle), position, length)
                : Backend.super.sendFile(handle, file, position, length);
    }

    @Override
    public void shutdownOutput(int handle) {
        // This fails only if the connection has failed, which the next read reports.
        libc.call(CFunction.SHUTDOWN, getFd(handle), Libc.SHUT_WR);
    }

    @Override
    public final @Nullable IOException getSocketError(int handle) {
        int errno = sockets.get(handle).errno;
        return errno == 0 ? null : new SocketException(libc.describeError(-errno));
    }

    @Override
    public void abort(int handle) {
        socketCalls.enableResetOnClose(getFd(handle));
        close(handle);
    }

    @Override
    public void bindUdp(int handle, InetSocketAddress address, boolean reusePort)
            throws IOException {
        addSocket(handle, socketCalls.bindUdp(address, reusePort));
    }

    @Override
    public final int receiveDatagram(
            int handle, MemorySegment buffer, long offset, int length, DatagramAddress sender)
            throws IOException {
        return socketCalls.receiveDatagram(getFd(handle), buffer, offset, length, sender);
    }

    @Override
    public boolean sendDatagram(
            int handle, MemorySegment buffer, long offset, int length, DatagramAddress target)
            throws IOException {
        return socketCalls.sendDatagram(getFd(handle), buffer, offset, length, target);
    }

    /** Resets a TCP connection without closing {@code fd}. Other kinds of socket are unaffected. */
    protected final void disconnect(int fd) {
        socketCalls.disconnect(fd);
    }

    @Override
    public final SocketAddress localAddress(int handle) throws IOException {
        return socketCalls.localAddress(getFd(handle));
    }

    @Override
    public final SocketAddress remoteAddress(int handle) throws IOException {
        return socketCalls.remoteAddress(getFd(handle));
    }

    @Override
    public final void setNoDelay(int handle, boolean enabled) throws IOException {
        socketCalls.setNoDelay(getFd(handle), enabled);
    }

    @Override
    public final void setKeepAlive(int handle, int idleSeconds, int intervalSeconds, int probes)
            throws IOException {
        socketCalls.setKeepAlive(getFd(handle), idleSeconds, intervalSeconds, probes);
    }

    @Override
    public final DetachedSocket detach(int handle) {
        return new DetachedDescriptor(new AtomicInteger(sockets.remove(handle).fd));
    }

    @Override
    public final void adopt(int handle, DetachedSocket socket) {
        if (!(socket instanceof DetachedDescriptor detached)) {
            throw new IllegalArgumentException("The socket was detached from a different backend");
        }
        int fd = detached.takeFd();
        if (fd == EventLoop.NONE) {
            throw new IllegalStateException("The socket was already adopted or closed");
        }
        addSocket(handle, fd);
    }

    @Override
    public void close(int handle) {
        libc.close(sockets.remove(handle).fd);
    }

    @Override
    public final void close() {
        while (!closeActions.isEmpty()) {
            closeActions.pop().run();
        }
        libc.close(wakeFd);
    }

    private void addSocket(int handle, int fd) {
        sockets.put(handle, newSocket(handle, fd));
    }

    private int getFd(int handle) {
        return sockets.get(handle).fd;
    }
}
