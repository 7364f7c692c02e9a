package dev.aerie.ae.posix;

import static dev.aerie.ae.posix.Errno.EBADF;
import static dev.aerie.ae.posix.Errno.EINVAL;
import static dev.aerie.ae.posix.Errno.EIO;
import static dev.aerie.ae.posix.Errno.ENOMEM;
import static dev.aerie.ae.posix.Errno.EOVERFLOW;
import static dev.aerie.ae.posix.Errno.ESPIPE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.aerie.ae.FileSource;
import dev.aerie.ae.spi.ChannelFileSource;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.ClosedChannelException;
import java.nio.charset.Charset;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file descriptor for {@code sendfile}. A {@code FileChannel} does not expose its own. */
final class PosixFile implements FileSource {
    private static final int O_RDONLY = 0;
    private static final int SEEK_END = 2;
    private static final int NO_FD = -1;

    /** The encoding in which the JDK passes file names to the kernel. */
    private static final Charset PATH_CHARSET =
            Charset.forName(System.getProperty("sun.jnu.encoding"));

    private final Libc libc;
    private final Path path;
    private final long size;
    private int fd;

    private PosixFile(Libc libc, Path path, int fd, long size) {
        this.libc = libc;
        this.path = path;
        this.fd = fd;
        this.size = size;
    }

    /**
     * Opens {@code path}. What {@code open(2)} cannot open goes to {@link ChannelFileSource}, which
     * reads other file systems and throws the JDK's exceptions.
     */
    static FileSource open(Libc libc, Path path) throws IOException {
        long fd =
                hasNativeName(path) && Files.isRegularFile(path)
                        ? openDescriptor(libc, path)
                        : NO_FD;
        if (fd >= 0) {
            long size = libc.call(CFunction.LSEEK, fd, 0, SEEK_END);
            if (size >= 0) {
                return new PosixFile(libc, path, (int) fd, size);
            }
            libc.close((int) fd);
        }
        return ChannelFileSource.open(path);
    }

    /** A name from a directory listing may have bytes that its string form replaces with U+FFFD. */
    private static boolean hasNativeName(Path path) {
        return path.getFileSystem() == FileSystems.getDefault()
                && path.toAbsolutePath().toString().indexOf('\uFFFD') < 0;
    }

    private static long openDescriptor(Libc libc, Path path) {
        byte[] name = path.toAbsolutePath().toString().getBytes(PATH_CHARSET);
        try (var arena = Arena.ofConfined()) {
            MemorySegment cString =
                    arena.allocate(name.length + 1L).copyFrom(MemorySegment.ofArray(name));
            return libc.call(
                    CFunction.OPEN, cString.address(), O_RDONLY | Libc.NONBLOCK | Libc.CLOEXEC);
        }
    }

    @Override
    public long getSize() {
        return size;
    }

    /**
     * Returns a count, 0 or CLOSED. {@code sendfile} has no {@code MSG_NOSIGNAL}, but the JVM
     * ignores SIGPIPE.
     */
    int sendTo(PosixSocket socket, long position, int length) throws IOException {
        if (fd == NO_FD) {
            throw new ClosedChannelException();
        }
        MemorySegment offset = libc.getStagingBuffer();
        offset.set(JAVA_LONG, 0, position);
        int result = (int) libc.call(CFunction.SENDFILE, socket.fd, fd, offset.address(), length);
        return switch (-result) {
            case 0 -> throw new EOFException(path + " was truncated before position " + position);
            // sendfile(2): these are errors of the file, not of the socket.
            case EBADF, EINVAL, EIO, ENOMEM, EOVERFLOW, ESPIPE ->
                    libc.checkResult("sendfile of " + path, result);
            default -> socket.toWriteResult(result);
        };
    }

    @Override
    public void close() {
        if (fd != NO_FD) {
            libc.close(fd);
            fd = NO_FD;
        }
    }
}
