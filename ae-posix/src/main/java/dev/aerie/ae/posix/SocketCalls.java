package dev.aerie.ae.posix;

import static dev.aerie.ae.posix.Errno.EACCES;
import static dev.aerie.ae.posix.Errno.EADDRINUSE;
import static dev.aerie.ae.posix.Errno.EADDRNOTAVAIL;
import static dev.aerie.ae.posix.Errno.EAFNOSUPPORT;
import static dev.aerie.ae.posix.Errno.EAGAIN;
import static dev.aerie.ae.posix.Errno.ECONNABORTED;
import static dev.aerie.ae.posix.Errno.EHOSTDOWN;
import static dev.aerie.ae.posix.Errno.EHOSTUNREACH;
import static dev.aerie.ae.posix.Errno.EINPROGRESS;
import static dev.aerie.ae.posix.Errno.ENETDOWN;
import static dev.aerie.ae.posix.Errno.ENETUNREACH;
import static dev.aerie.ae.posix.Errno.ENONET;
import static dev.aerie.ae.posix.Errno.ENOPROTOOPT;
import static dev.aerie.ae.posix.Errno.EOPNOTSUPP;
import static dev.aerie.ae.posix.Errno.EPROTO;
import static dev.aerie.ae.posix.Errno.EPROTONOSUPPORT;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.aerie.ae.AddressUnavailableException;
import dev.aerie.ae.DatagramAddress;
import dev.aerie.ae.EventLoop;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.BindException;
import java.net.ConnectException;
import java.net.SocketAddress;
import java.net.SocketException;
import org.jspecify.annotations.Nullable;

/** Opens and configures non-blocking sockets by descriptor, with the JDK's exceptions. */
final class SocketCalls {
    private static final int SOCK_STREAM = 1;
    private static final int SOCK_DGRAM = 2;
    private static final int MSG_TRUNC = 0x20;
    private static final int SOCKET_FLAGS = Libc.NONBLOCK | Libc.CLOEXEC;

    private static final int SOL_SOCKET = 1;
    private static final int SO_REUSEADDR = 2;
    private static final int SO_ERROR = 4;
    private static final int SO_KEEPALIVE = 9;
    private static final int SO_LINGER = 13;
    private static final int SO_REUSEPORT = 15;

    private static final int IPPROTO_TCP = 6;
    private static final int TCP_NODELAY = 1;
    private static final int TCP_KEEPIDLE = 4;
    private static final int TCP_KEEPINTVL = 5;
    private static final int TCP_KEEPCNT = 6;

    private static final int IPPROTO_IPV6 = 41;
    private static final int IPV6_V6ONLY = 26;

    private final Libc libc;
    private final SockAddr sockAddr = new SockAddr();
    private final MemorySegment optionValue = Arena.ofAuto().allocate(JAVA_INT);
    private final MemorySegment optionLength = Arena.ofAuto().allocate(JAVA_INT);

    /** A {@code struct linger} that is enabled, with a timeout of zero. */
    private final MemorySegment zeroLinger = Arena.ofAuto().allocateFrom(JAVA_INT, 1, 0);

    SocketCalls(Libc libc) {
        this.libc = libc;
    }

    int listen(SocketAddress address, int backlog, boolean reusePort) throws IOException {
        int fd = bind(address, SOCK_STREAM, reusePort);
        long result = libc.call(CFunction.LISTEN, fd, backlog);
        if (result < 0) {
            libc.close(fd);
        }
        checkResult(address, result);
        return fd;
    }

    int bindUdp(SocketAddress address, boolean reusePort) throws IOException {
        return bind(address, SOCK_DGRAM, reusePort);
    }

    private int bind(SocketAddress address, int type, boolean reusePort) throws IOException {
        int addressBytes = sockAddr.set(address);
        int fd = openSocket(address, type);
        try {
            if (type == SOCK_STREAM) {
                setOption(fd, SOL_SOCKET, SO_REUSEADDR, 1);
            }
            if (reusePort) {
                setOption(fd, SOL_SOCKET, SO_REUSEPORT, 1);
            }
            if (sockAddr.getFamily() == SockAddr.AF_INET6) {
                setOption(fd, IPPROTO_IPV6, IPV6_V6ONLY, 1);
            }
            checkResult(
                    address, libc.call(CFunction.BIND, fd, sockAddr.getAddress(), addressBytes));

            return fd;
        } catch (IOException e) {
            libc.close(fd);
            throw e;
        }
    }

    /** Returns a descriptor, or {@link EventLoop#NONE}. */
    int accept(int listener) throws IOException {
        long fd;
        do {
            fd = libc.call(CFunction.ACCEPT4, listener, 0, 0, SOCKET_FLAGS);
        } while (fd == -ECONNABORTED);
        return switch ((int) -fd) {
            case EAGAIN -> EventLoop.NONE;
            // accept(2): these are errors of the new connection, not of the listener.
            case ENETDOWN, EPROTO, ENOPROTOOPT, EHOSTDOWN, ENONET, EHOSTUNREACH, ENETUNREACH ->
                    EventLoop.NONE;
            default -> libc.checkResult("accept", fd);
        };
    }

    int connect(SocketAddress address, @Nullable SocketAddress source) throws IOException {
        sockAddr.set(address);
        int fd = openSocket(address, SOCK_STREAM);
        try {
            if (source != null) {
                checkResult(
                        source,
                        libc.call(CFunction.BIND, fd, sockAddr.getAddress(), sockAddr.set(source)));
            }
            long result =
                    libc.call(CFunction.CONNECT, fd, sockAddr.getAddress(), sockAddr.set(address));
            if (result < 0 && result != -EINPROGRESS) {
                throw new ConnectException(libc.describeError(result));
            }
            return fd;
        } catch (IOException e) {
            libc.close(fd);
            throw e;
        }
    }

    void finishConnect(int fd) throws IOException {
        optionLength.set(JAVA_INT, 0, Integer.BYTES);
        libc.checkResult(
                "getsockopt",
                libc.call(
                        CFunction.GETSOCKOPT,
                        fd,
                        SOL_SOCKET,
                        SO_ERROR,
                        optionValue.address(),
                        optionLength.address()));
        int error = optionValue.get(JAVA_INT, 0);
        // SO_ERROR is also 0 while the connect is in progress, and after it was read once.
        long result = error != 0 ? -error : readSocketName(CFunction.GETPEERNAME, fd);
        if (result < 0) {
            throw new ConnectException(libc.describeError(result));
        }
    }

    SocketAddress localAddress(int fd) throws IOException {
        libc.checkResult("getsockname", readSocketName(CFunction.GETSOCKNAME, fd));
        return sockAddr.get();
    }

    SocketAddress remoteAddress(int fd) throws IOException {
        libc.checkResult("getpeername", readSocketName(CFunction.GETPEERNAME, fd));
        return sockAddr.get();
    }

    void setNoDelay(int fd, boolean enabled) throws IOException {
        setOption(fd, IPPROTO_TCP, TCP_NODELAY, enabled ? 1 : 0);
    }

    void setKeepAlive(int fd, int idleSeconds, int intervalSeconds, int probes) throws IOException {
        setOption(fd, SOL_SOCKET, SO_KEEPALIVE, idleSeconds > 0 ? 1 : 0);
        if (idleSeconds > 0) {
            setOption(fd, IPPROTO_TCP, TCP_KEEPIDLE, idleSeconds);
            setOption(fd, IPPROTO_TCP, TCP_KEEPINTVL, intervalSeconds);
            setOption(fd, IPPROTO_TCP, TCP_KEEPCNT, probes);
        }
    }

    /** Makes {@code close} reset the connection. Other kinds of socket ignore the option. */
    void enableResetOnClose(int fd) {
        libc.call(
                CFunction.SETSOCKOPT,
                fd,
                SOL_SOCKET,
                SO_LINGER,
                zeroLinger.address(),
                zeroLinger.byteSize());
    }

    /** Connects to {@code AF_UNSPEC}, which makes Linux reset a TCP connection. */
    void disconnect(int fd) {
        sockAddr.clear();
        libc.call(CFunction.CONNECT, fd, sockAddr.getAddress(), SockAddr.BYTES);
    }

    /** Returns the datagram's full length, or {@link EventLoop#NONE}. */
    int receiveDatagram(
            int fd, MemorySegment buffer, long offset, int length, DatagramAddress sender)
            throws SocketException {
        MemorySegment staging = libc.getStagingBuffer();
        optionLength.set(JAVA_INT, 0, SockAddr.BYTES);
        long result =
                libc.call(
                        CFunction.RECVFROM,
                        fd,
                        staging.address(),
                        Math.min(length, Libc.STAGING_BYTES),
                        MSG_TRUNC,
                        sockAddr.getAddress(),
                        optionLength.address(),
                        0);
        if (result == -EAGAIN) {
            return EventLoop.NONE;
        }
        if (result < 0) {
            throw new SocketException("recvfrom: " + libc.describeError(result));
        }
        MemorySegment.copy(
                staging, 0, buffer, offset, Math.min(result, Math.min(length, Libc.STAGING_BYTES)));
        sockAddr.copyInetTo(sender);
        return (int) result;
    }

    boolean sendDatagram(
            int fd, MemorySegment buffer, long offset, int length, DatagramAddress target)
            throws SocketException {
        MemorySegment staging = libc.getStagingBuffer();
        MemorySegment.copy(buffer, offset, staging, 0, length);
        long result =
                libc.call(
                        CFunction.SENDTO,
                        fd,
                        staging.address(),
                        length,
                        Libc.MSG_NOSIGNAL,
                        sockAddr.getAddress(),
                        sockAddr.setInet(target),
                        0);
        if (result < 0 && result != -EAGAIN) {
            throw new SocketException("sendto " + target + ": " + libc.describeError(result));
        }
        return result >= 0;
    }

    private int openSocket(SocketAddress address, int type) throws IOException {
        long fd = libc.call(CFunction.SOCKET, sockAddr.getFamily(), type | SOCKET_FLAGS, 0);
        checkResult(address, fd);
        return (int) fd;
    }

    private long readSocketName(CFunction function, int fd) {
        sockAddr.clear();
        optionLength.set(JAVA_INT, 0, SockAddr.BYTES);
        return libc.call(function, fd, sockAddr.getAddress(), optionLength.address());
    }

    private void setOption(int fd, int level, int option, int setting) throws IOException {
        optionValue.set(JAVA_INT, 0, setting);
        long result =
                libc.call(
                        CFunction.SETSOCKOPT,
                        fd,
                        level,
                        option,
                        optionValue.address(),
                        Integer.BYTES);
        if (result != -EOPNOTSUPP) { // Returned for TCP options on a Unix socket.
            libc.checkResult("setsockopt", result);
        }
    }

    private void checkResult(SocketAddress address, long result) throws SocketException {
        if (result < 0) {
            throw switch ((int) -result) {
                case EADDRINUSE, EACCES -> new BindException(libc.describeError(result));
                case EADDRNOTAVAIL, EAFNOSUPPORT, EPROTONOSUPPORT ->
                        new AddressUnavailableException(address);
                default -> new SocketException(libc.describeError(result));
            };
        }
    }
}
