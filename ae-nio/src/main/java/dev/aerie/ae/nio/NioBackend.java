package dev.aerie.ae.nio;

import static dev.aerie.ae.EventLoop.READABLE;
import static dev.aerie.ae.EventLoop.WRITABLE;
import static java.nio.channels.SelectionKey.OP_ACCEPT;
import static java.nio.channels.SelectionKey.OP_CONNECT;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;

import dev.aerie.ae.BackendFeature;
import dev.aerie.ae.DatagramAddress;
import dev.aerie.ae.DetachedSocket;
import dev.aerie.ae.FileSource;
import dev.aerie.ae.IoVector;
import dev.aerie.ae.spi.Backend;
import dev.aerie.ae.spi.ChannelFileSource;
import dev.aerie.ae.spi.ReadyList;
import dev.aerie.ae.spi.SocketTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.StandardSocketOptions;
import java.nio.channels.DatagramChannel;
import java.nio.channels.NetworkChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/** Sockets as channels, polled by a {@link Selector}. */
final class NioBackend implements Backend {
    private record DetachedChannel(AtomicReference<@Nullable SelectableChannel> channel)
            implements DetachedSocket {
        @Override
        public void close() {
            SelectableChannel unclaimed = channel.getAndSet(null);
            if (unclaimed != null) {
                Channels.close(unclaimed);
            }
        }
    }

    private final Selector selector;
    private final SocketTable<ChannelState> sockets = new SocketTable<>();
    private final List<ServerSocketChannel> listeners = new ArrayList<>();
    private final ChannelIo channelIo = new ChannelIo();
    private final List<ChannelState> selected = new ArrayList<>();
    private final Consumer<SelectionKey> collector = this::collectReadyKey;

    NioBackend() throws IOException {
        selector = Selector.open();
    }

    @Override
    public boolean supports(BackendFeature feature) {
        return switch (feature) {
            case HALF_CLOSE, RESET, UDP -> true;
            case WRITE_COALESCING -> false;
        };
    }

    @Override
    public void watch(int handle, int mask) {
        sockets.get(handle).setInterest(mask);
    }

    @Override
    public void poll(int timeoutMillis, ReadyList ready) {
        try {
            if (timeoutMillis == 0) {
                selector.selectNow(collector);
            } else {
                selector.select(collector, timeoutMillis == FOREVER ? 0 : timeoutMillis);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        for (int i = 0; i < selected.size(); i++) {
            ChannelState socket = selected.get(i);
            ready.add(socket.handle, socket.readyMask);
            socket.readyMask = 0;
        }
        selected.clear();
    }

    /** Merges a socket's events, which kqueue reports one at a time. */
    private void collectReadyKey(SelectionKey key) {
        ChannelState socket = (ChannelState) key.attachment();
        if (socket.readyMask == 0) {
            selected.add(socket);
        }
        int ops = key.readyOps();
        socket.readyMask |= (ops & (OP_READ | OP_ACCEPT | OP_CONNECT)) != 0 ? READABLE : 0;
        socket.readyMask |= (ops & (OP_WRITE | OP_CONNECT)) != 0 ? WRITABLE : 0;
    }

    @Override
    public void wakeUp() {
        selector.wakeup();
    }

    @Override
    public void listen(int handle, SocketAddress address, int backlog, boolean reusePort)
            throws IOException {
        ServerSocketChannel listener = Channels.listen(address, backlog, reusePort, listeners);
        addChannel(handle, listener);
        listeners.add(listener);
    }

    @Override
    public boolean accept(int listener, int handle) throws IOException {
        if (!(sockets.get(listener).channel instanceof ServerSocketChannel server)) {
            throw new SocketException("The handle is not a listening socket");
        }
        SocketChannel channel = server.accept();
        if (channel == null) {
            return false;
        }
        addChannel(handle, channel);
        return true;
    }

    @Override
    public void connect(int handle, SocketAddress address, @Nullable SocketAddress source)
            throws IOException {
        addChannel(handle, Channels.connect(address, source));
    }

    @Override
    public void finishConnect(int handle) throws IOException {
        if (sockets.get(handle).getConnectedChannel() == null) {
            throw new ConnectException("Not connected yet");
        }
    }

    @Override
    public int read(int handle, MemorySegment buffer, long offset, int length) {
        return channelIo.read(sockets.get(handle), buffer, offset, length);
    }

    @Override
    public int write(int handle, MemorySegment buffer, long offset, int length) {
        return channelIo.write(sockets.get(handle), buffer, offset, length);
    }

    @Override
    public int write(int handle, IoVector vector) {
        return channelIo.write(sockets.get(handle), vector);
    }

    @Override
    public int sendFile(int handle, FileSource file, long position, int length) throws IOException {
        return channelIo.sendFile(
                sockets.get(handle), ChannelFileSource.cast(file), position, length);
    }

    @Override
    public void shutdownOutput(int handle) {
        ChannelState socket = sockets.get(handle);
        try {
            ((SocketChannel) socket.channel).shutdownOutput();
        } catch (IOException e) {
            socket.recordError(e, 0);
        }
    }

    @Override
    public @Nullable IOException getSocketError(int handle) {
        return sockets.get(handle).error;
    }

    @Override
    public void abort(int handle) {
        try {
            Channels.setIfSupported(getNetworkChannel(handle), StandardSocketOptions.SO_LINGER, 0);
        } catch (IOException _) {
            // The connection has already failed, so there is nothing to reset.
        }
        close(handle);
    }

    @Override
    public void bindUdp(int handle, InetSocketAddress address, boolean reusePort)
            throws IOException {
        addChannel(handle, Channels.bindUdp(address, reusePort));
    }

    @Override
    public int receiveDatagram(
            int handle, MemorySegment buffer, long offset, int length, DatagramAddress sender)
            throws IOException {
        var channel = (DatagramChannel) sockets.get(handle).channel;
        return channelIo.receiveDatagram(channel, buffer, offset, length, sender);
    }

    @Override
    public boolean sendDatagram(
            int handle, MemorySegment buffer, long offset, int length, DatagramAddress target)
            throws IOException {
        var channel = (DatagramChannel) sockets.get(handle).channel;
        return channelIo.sendDatagram(channel, buffer, offset, length, target);
    }

    @Override
    public SocketAddress localAddress(int handle) throws IOException {
        return getNetworkChannel(handle).getLocalAddress();
    }

    @Override
    public SocketAddress remoteAddress(int handle) throws IOException {
        finishConnect(handle);
        return ((SocketChannel) getNetworkChannel(handle)).getRemoteAddress();
    }

    @Override
    public void setNoDelay(int handle, boolean enabled) throws IOException {
        Channels.setIfSupported(
                getNetworkChannel(handle), StandardSocketOptions.TCP_NODELAY, enabled);
    }

    @Override
    public void setKeepAlive(int handle, int idleSeconds, int intervalSeconds, int probes)
            throws IOException {
        NetworkChannel channel = getNetworkChannel(handle);
        Channels.setIfSupported(channel, StandardSocketOptions.SO_KEEPALIVE, idleSeconds > 0);
        if (idleSeconds > 0) {
            Channels.setIfSupported(channel, ExtendedSocketOptions.TCP_KEEPIDLE, idleSeconds);
            Channels.setIfSupported(
                    channel, ExtendedSocketOptions.TCP_KEEPINTERVAL, intervalSeconds);
            Channels.setIfSupported(channel, ExtendedSocketOptions.TCP_KEEPCOUNT, probes);
        }
    }

    @Override
    public DetachedSocket detach(int handle) {
        return new DetachedChannel(new AtomicReference<>(sockets.remove(handle).channel));
    }

    @Override
    public void adopt(int handle, DetachedSocket socket) throws IOException {
        if (!(socket instanceof DetachedChannel detached)) {
            throw new IllegalArgumentException("The socket was detached from a different backend");
        }
        SelectableChannel channel = detached.channel().getAndSet(null);
        if (channel == null) {
            throw new IllegalStateException("The socket was already adopted or closed");
        }
        addChannel(handle, channel);
    }

    @Override
    public void close(int handle) {
        SelectableChannel channel = sockets.remove(handle).channel;
        Channels.close(channel);
        if (channel instanceof ServerSocketChannel listener) {
            listeners.remove(listener);
        }
        if (!(channel instanceof SocketChannel)) {
            // A registered channel keeps its descriptor, and so its port, until the next select.
            poll(0, (_, _) -> {});
        }
    }

    @Override
    public void close() {
        try {
            selector.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void addChannel(int handle, SelectableChannel channel) throws IOException {
        try {
            channel.configureBlocking(false);
        } catch (IOException e) {
            Channels.close(channel);
            throw e;
        }
        sockets.put(handle, new ChannelState(handle, channel, selector));
    }

    private NetworkChannel getNetworkChannel(int handle) {
        return (NetworkChannel) sockets.get(handle).channel;
    }
}
