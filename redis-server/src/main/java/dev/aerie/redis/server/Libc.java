package dev.aerie.redis.server;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The libc calls that a daemon needs and the JDK lacks. Each is linked on first use. */
final class Libc {
    // Linux's numbers: the services that these reach exist only there.
    private static final short AF_UNIX = 1;
    private static final int SOCK_DGRAM = 2;
    private static final int MSG_DONTWAIT = 0x40;
    private static final int SIGSTOP = 19;
    private static final int O_RDONLY_CLOEXEC = 0x80000;
    private static final int POSIX_FADV_DONTNEED = 4;
    private static final int PATH_OFFSET = 2;

    private static final Map<String, MethodHandle> LINKED = new ConcurrentHashMap<>();

    private Libc() {}

    /** Leaves the terminal's session, so that closing the terminal does not end the process. */
    static void startSession() {
        call("setsid", JAVA_INT);
    }

    static void suspendProcess() {
        call("raise", JAVA_INT, SIGSTOP);
    }

    static void restoreDefaultAction(int signalNumber) {
        call("signal", ADDRESS, signalNumber, MemorySegment.NULL);
    }

    /** Returns whether this is 64-bit Linux, and calls need no permission that the JVM lacks. */
    static boolean isLinuxAvailable() {
        return Libc.class.getModule().isNativeAccessEnabled()
                && System.getProperty("os.name").equals("Linux")
                && ADDRESS.byteSize() == Long.BYTES;
    }

    /** Advises Linux to drop the clean pages among the first {@code byteCount} bytes of a file. */
    static void dropFromPageCache(Path path, long byteCount) {
        try (var arena = Arena.ofConfined()) {
            int file =
                    (int)
                            call(
                                    "open",
                                    JAVA_INT,
                                    arena.allocateFrom(path.toString()),
                                    O_RDONLY_CLOEXEC);
            if (file >= 0) {
                call("posix_fadvise", JAVA_INT, file, 0L, byteCount, POSIX_FADV_DONTNEED);
                call("close", JAVA_INT, file);
            }
        }
    }

    /** Sends to a Unix socket without waiting. A path that starts with {@code @} is abstract. */
    static void sendDatagram(String path, String text) throws IOException {
        int socket = (int) call("socket", JAVA_INT, (int) AF_UNIX, SOCK_DGRAM, 0);
        if (socket < 0) {
            throw new IOException("cannot open a socket");
        }
        try (var arena = Arena.ofConfined()) {
            byte[] name = (path.startsWith("@") ? "\0" + path.substring(1) : path).getBytes(UTF_8);
            MemorySegment address = arena.allocate((long) PATH_OFFSET + name.length, Short.BYTES);
            address.set(JAVA_SHORT, 0, AF_UNIX);
            MemorySegment.copy(name, 0, address, JAVA_BYTE, PATH_OFFSET, name.length);
            MemorySegment data = arena.allocateFrom(JAVA_BYTE, text.getBytes(UTF_8));
            int addressBytes = (int) address.byteSize();
            Object sent =
                    call(
                            "sendto",
                            JAVA_LONG,
                            socket,
                            data,
                            data.byteSize(),
                            MSG_DONTWAIT,
                            address,
                            addressBytes);
            if ((long) sent < 0) {
                throw new IOException("cannot send to " + path);
            }
        } finally {
            call("close", JAVA_INT, socket);
        }
    }

    static Object call(String function, MemoryLayout result, Object... arguments) {
        try {
            return LINKED.computeIfAbsent(function, _ -> link(function, result, arguments))
                    .invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new IllegalStateException("Cannot call " + function, e);
        }
    }

    private static MethodHandle link(String function, MemoryLayout result, Object[] arguments) {
        var descriptor = FunctionDescriptor.of(result);
        for (Object argument : arguments) {
            descriptor =
                    descriptor.appendArgumentLayouts(
                            switch (argument) {
                                case Integer _ -> JAVA_INT;
                                case Long _ -> JAVA_LONG;
                                default -> ADDRESS;
                            });
        }
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(function), descriptor);
    }
}
