package dev.aerie.ae;

import java.io.UncheckedIOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The IP address and port of a datagram's sender or target. It is mutable, so that receiving a
 * datagram and replying to it allocate nothing. Use {@link #toSocketAddress} for a map key.
 *
 * <p>The address is stored as 128 bits. An IPv4 address is in the mapped form {@code
 * ::ffff:a.b.c.d}.
 */
public final class DatagramAddress {
    private static final long IPV4_MAPPED_PREFIX = 0xffffL << Integer.SIZE;
    private static final int IPV6_BYTES = 16;
    private static final int MAX_PORT = 0xffff;

    private long highBits;
    private long lowBits = IPV4_MAPPED_PREFIX;
    private int scopeId;
    private int port;
    private @Nullable InetSocketAddress cachedAddress;

    /** Creates the address {@code 0.0.0.0:0}, for {@link UdpSocket#receive} to overwrite. */
    public DatagramAddress() {}

    /** Creates a copy of {@code address}, which must be resolved. */
    public static DatagramAddress of(InetSocketAddress address) {
        var result = new DatagramAddress();
        result.set(address);
        return result;
    }

    /** Copies {@code address}, which must be resolved. */
    public void set(InetSocketAddress address) {
        if (address == cachedAddress) {
            return;
        }
        if (address.isUnresolved()) {
            throw new IllegalArgumentException("address must be resolved, got " + address);
        }
        ByteBuffer bytes = ByteBuffer.wrap(address.getAddress().getAddress());
        if (address.getAddress() instanceof Inet6Address ipv6) {
            setIpv6(bytes.getLong(), bytes.getLong(), ipv6.getScopeId(), address.getPort());
        } else {
            setIpv4(bytes.getInt(), address.getPort());
        }
        cachedAddress = address;
    }

    public void setIpv4(int addressBits, int port) {
        setIpv6(0, IPV4_MAPPED_PREFIX | Integer.toUnsignedLong(addressBits), 0, port);
    }

    public void setIpv6(long highBits, long lowBits, int scopeId, int port) {
        if (port < 0 || port > MAX_PORT) {
            throw new IllegalArgumentException("port must be between 0 and 65535, got " + port);
        }
        this.highBits = highBits;
        this.lowBits = lowBits;
        this.scopeId = scopeId;
        this.port = port;
        cachedAddress = null;
    }

    /** Returns whether this is an IPv4 address, which is the low 32 of {@link #getLowBits}. */
    public boolean isIpv4() {
        return highBits == 0 && lowBits >>> Integer.SIZE == IPV4_MAPPED_PREFIX >>> Integer.SIZE;
    }

    public long getHighBits() {
        return highBits;
    }

    public long getLowBits() {
        return lowBits;
    }

    /** Returns the IPv6 scope id, or 0. */
    public int getScopeId() {
        return scopeId;
    }

    public int getPort() {
        return port;
    }

    /** Returns an immutable copy. */
    public InetSocketAddress toSocketAddress() {
        if (cachedAddress == null) {
            byte[] bytes =
                    ByteBuffer.allocate(IPV6_BYTES).putLong(highBits).putLong(lowBits).array();
            try {
                // InetAddress.getByAddress converts the mapped form to an Inet4Address.
                InetAddress host =
                        scopeId == 0
                                ? InetAddress.getByAddress(bytes)
                                : Inet6Address.getByAddress(null, bytes, scopeId);
                cachedAddress = new InetSocketAddress(host, port);
            } catch (UnknownHostException e) {
                throw new UncheckedIOException(e); // Thrown only for an invalid array length.
            }
        }
        return cachedAddress;
    }

    @Override
    public String toString() {
        return toSocketAddress().toString();
    }
}
