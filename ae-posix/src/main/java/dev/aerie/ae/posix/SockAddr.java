package dev.aerie.ae.posix;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.aerie.ae.DatagramAddress;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteOrder;

/**
 * A reusable {@code sockaddr_storage}, holding a {@code sockaddr_in}, {@code _in6} or {@code _un}.
 */
final class SockAddr {
    static final int BYTES = 128;
    static final short AF_UNIX = 1;
    static final short AF_INET = 2;
    static final short AF_INET6 = 10;

    private static final ValueLayout.OfChar NETWORK_U16 = JAVA_CHAR.withOrder(ByteOrder.BIG_ENDIAN);
    private static final ValueLayout.OfInt NETWORK_U32 = JAVA_INT.withOrder(ByteOrder.BIG_ENDIAN);
    private static final ValueLayout.OfLong NETWORK_U64 =
            ValueLayout.JAVA_LONG.withOrder(ByteOrder.BIG_ENDIAN);
    private static final int FAMILY = 0;
    private static final int PORT = 2;
    private static final int IN_ADDRESS = 4;
    private static final int IN6_ADDRESS = 8;
    private static final int IN6_SCOPE = 24;
    private static final int UN_PATH = 2;
    private static final int UN_MAX_PATH_BYTES = 107;

    private final MemorySegment memory = Arena.ofAuto().allocate(BYTES, Long.BYTES);

    long getAddress() {
        return memory.address();
    }

    short getFamily() {
        return memory.get(JAVA_SHORT, FAMILY);
    }

    void clear() {
        memory.fill((byte) 0);
    }

    /** Stores an address, and returns the length to pass with it. */
    int set(SocketAddress address) throws SocketException {
        if (address instanceof InetSocketAddress inet) {
            return setInet(DatagramAddress.of(inet));
        }
        clear();
        byte[] path = ((UnixDomainSocketAddress) address).getPath().toString().getBytes(UTF_8);
        if (path.length > UN_MAX_PATH_BYTES) {
            throw new SocketException("Unix domain path too long");
        }
        memory.set(JAVA_SHORT, FAMILY, AF_UNIX);
        MemorySegment.copy(path, 0, memory, JAVA_BYTE, UN_PATH, path.length);
        return UN_PATH + path.length + 1;
    }

    /** Stores an IP address without allocating, and returns the length to pass with it. */
    int setInet(DatagramAddress address) {
        clear();
        memory.set(JAVA_SHORT, FAMILY, address.isIpv4() ? AF_INET : AF_INET6);
        memory.set(NETWORK_U16, PORT, (char) address.getPort());
        if (address.isIpv4()) {
            memory.set(NETWORK_U32, IN_ADDRESS, (int) address.getLowBits());
        } else {
            memory.set(NETWORK_U64, IN6_ADDRESS, address.getHighBits());
            memory.set(NETWORK_U64, IN6_ADDRESS + Long.BYTES, address.getLowBits());
            memory.set(JAVA_INT, IN6_SCOPE, address.getScopeId());
        }
        return BYTES;
    }

    /** Copies the stored IP address to {@code target} without allocating. */
    void copyInetTo(DatagramAddress target) {
        int port = memory.get(NETWORK_U16, PORT);
        if (getFamily() == AF_INET) {
            target.setIpv4(memory.get(NETWORK_U32, IN_ADDRESS), port);
        } else {
            target.setIpv6(
                    memory.get(NETWORK_U64, IN6_ADDRESS),
                    memory.get(NETWORK_U64, IN6_ADDRESS + Long.BYTES),
                    memory.get(JAVA_INT, IN6_SCOPE),
                    port);
        }
    }

    SocketAddress get() {
        if (getFamily() == AF_UNIX) {
            return UnixDomainSocketAddress.of(memory.getString(UN_PATH));
        }
        var address = new DatagramAddress();
        copyInetTo(address);
        return address.toSocketAddress();
    }
}
