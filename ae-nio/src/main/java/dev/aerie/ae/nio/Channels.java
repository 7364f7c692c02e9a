package dev.aerie.ae.nio;

import static java.net.StandardSocketOptions.SO_REUSEADDR;
import static java.net.StandardSocketOptions.SO_REUSEPORT;

import dev.aerie.ae.AddressUnavailableException;
import java.io.IOException;
import java.net.BindException;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.StandardProtocolFamily;
import java.nio.channels.Channel;
import java.nio.channels.DatagramChannel;
import java.nio.channels.NetworkChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Opens, configures and closes channels. */
final class Channels {
    private interface ChannelFactory<C extends NetworkChannel> {
        C open(ProtocolFamily family) throws IOException;
    }

    private Channels() {}

    /**
     * Opens a listener that can share a port with {@code existingListeners} of the other family.
     *
     * <p>The JDK's listener on {@code ::} is dual-stack and binds the port for IPv4 too. So that it
     * can coexist with the loop's IPv4 listeners, they all set {@code SO_REUSEPORT} during the
     * bind.
     */
    static ServerSocketChannel listen(
            SocketAddress address,
            int backlog,
            boolean reusePort,
            List<ServerSocketChannel> existingListeners)
            throws IOException {
        var reusePortListeners = new ArrayList<ServerSocketChannel>();
        for (ServerSocketChannel other : existingListeners) {
            SocketAddress boundAddress = other.getLocalAddress();
            if (boundAddress.equals(address) && !reusePort) {
                throw new BindException("Address already in use");
            }
            if ((overlapsDualStack(boundAddress, address)
                            || overlapsDualStack(address, boundAddress))
                    && other.supportedOptions().contains(SO_REUSEPORT)
                    && !other.getOption(SO_REUSEPORT)) {
                reusePortListeners.add(other);
            }
        }
        try {
            setReusePort(reusePortListeners, true);
            ServerSocketChannel listener =
                    bind(address, backlog, reusePort || !reusePortListeners.isEmpty());
            if (!reusePort) {
                reusePortListeners.add(listener);
            }
            return listener;
        } catch (BindException e) {
            throw isLocal(address) ? e : new AddressUnavailableException(address);
        } finally {
            setReusePort(reusePortListeners, false);
        }
    }

    static SocketChannel connect(SocketAddress address, @Nullable SocketAddress source)
            throws IOException {
        if (source != null && getFamily(source) != getFamily(address)) {
            throw new AddressUnavailableException(source);
        }
        SocketChannel channel = openChannel(SocketChannel::open, address);
        try {
            channel.configureBlocking(false);
            if (source != null) {
                channel.bind(source);
            }
            channel.connect(address);
            return channel;
        } catch (IOException e) {
            close(channel);
            throw e;
        }
    }

    static DatagramChannel bindUdp(InetSocketAddress address, boolean reusePort)
            throws IOException {
        DatagramChannel channel = openChannel(DatagramChannel::open, address);
        try {
            setIfSupported(channel, SO_REUSEPORT, reusePort);
            return channel.bind(address);
        } catch (IOException e) {
            close(channel);
            throw e instanceof BindException && !isLocal(address)
                    ? new AddressUnavailableException(address)
                    : e;
        }
    }

    /** Unix sockets lack TCP's options, and some systems lack some. */
    static <T> void setIfSupported(NetworkChannel channel, SocketOption<T> option, T value)
            throws IOException {
        if (channel.supportedOptions().contains(option)) {
            channel.setOption(option, value);
        }
    }

    static void close(Channel channel) {
        try {
            channel.close();
        } catch (IOException _) {
            // The descriptor is released whatever close reports.
        }
    }

    /** Opens a channel in the protocol family of {@code address}. */
    private static <C extends NetworkChannel> C openChannel(
            ChannelFactory<C> factory, SocketAddress address) throws IOException {
        try {
            return factory.open(getFamily(address));
        } catch (UnsupportedOperationException _) {
            throw new AddressUnavailableException(address);
        }
    }

    private static ServerSocketChannel bind(SocketAddress address, int backlog, boolean reusePort)
            throws IOException {
        ServerSocketChannel channel = openChannel(ServerSocketChannel::open, address);
        try {
            setIfSupported(channel, SO_REUSEADDR, true);
            setIfSupported(channel, SO_REUSEPORT, reusePort);
            return channel.bind(address, backlog);
        } catch (IOException e) {
            close(channel);
            throw e;
        }
    }

    /**
     * BindException has no error code, so this tests whether the address can bind an ephemeral
     * port.
     */
    private static boolean isLocal(SocketAddress address) throws IOException {
        if (address instanceof InetSocketAddress inet) {
            try (var probe = SocketChannel.open(getFamily(address))) {
                probe.bind(new InetSocketAddress(inet.getAddress(), 0));
            } catch (BindException _) {
                return false;
            }
        }
        return true;
    }

    private static boolean overlapsDualStack(SocketAddress dualStack, SocketAddress other) {
        return dualStack instanceof InetSocketAddress ipv6
                && other instanceof InetSocketAddress ipv4
                && getFamily(ipv6) == StandardProtocolFamily.INET6
                && getFamily(ipv4) == StandardProtocolFamily.INET
                && ipv6.getAddress().isAnyLocalAddress()
                && ipv6.getPort() == ipv4.getPort();
    }

    private static void setReusePort(List<ServerSocketChannel> channels, boolean enabled)
            throws IOException {
        for (ServerSocketChannel channel : channels) {
            setIfSupported(channel, SO_REUSEPORT, enabled);
        }
    }

    private static StandardProtocolFamily getFamily(SocketAddress address) {
        if (address instanceof InetSocketAddress inet) {
            return inet.getAddress() instanceof Inet4Address
                    ? StandardProtocolFamily.INET
                    : StandardProtocolFamily.INET6;
        }
        return StandardProtocolFamily.UNIX;
    }
}
