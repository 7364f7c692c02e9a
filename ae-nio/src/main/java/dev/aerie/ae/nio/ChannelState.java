package dev.aerie.ae.nio;

import static dev.aerie.ae.EventLoop.READABLE;
import static dev.aerie.ae.EventLoop.WRITABLE;
import static java.nio.channels.SelectionKey.OP_ACCEPT;
import static java.nio.channels.SelectionKey.OP_CONNECT;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;

import dev.aerie.ae.EventLoop;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** The channel behind a handle, and its registration with the selector. */
final class ChannelState {
    final int handle;
    final SelectableChannel channel;

    /** The events that the current poll has found. */
    int readyMask;

    /** The first error of a read or write. */
    @Nullable IOException error;

    private final Selector selector;
    private @Nullable SelectionKey key;
    private boolean connecting;
    private int interest;

    ChannelState(int handle, SelectableChannel channel, Selector selector) {
        this.handle = handle;
        this.channel = channel;
        this.selector = selector;
        connecting = channel instanceof SocketChannel socket && socket.isConnectionPending();
    }

    void setInterest(int mask) {
        interest = mask;
        updateKey();
    }

    /** Returns a connection's channel, or null while it is still connecting. */
    @Nullable SocketChannel getConnectedChannel() throws IOException {
        if (!(channel instanceof SocketChannel socket)) {
            throw new SocketException("Handle " + handle + " is not a connected stream socket");
        }
        if (connecting) {
            if (!socket.finishConnect()) {
                return null;
            }
            connecting = false;
            updateKey();
        }
        return socket;
    }

    /**
     * Records {@code failure}, and returns the result of a call that has moved {@code byteCount}.
     */
    int recordError(IOException failure, int byteCount) {
        if (error == null) {
            error = failure;
        }
        return byteCount > 0 ? byteCount : EventLoop.CLOSED;
    }

    private void updateKey() {
        if (!channel.isOpen()) {
            return; // A failed connect closes its channel.
        }
        int ops = (interest & READABLE) != 0 ? OP_READ | OP_ACCEPT : 0;
        ops |= (interest & WRITABLE) != 0 ? OP_WRITE : 0;
        ops = connecting && ops != 0 ? OP_CONNECT : ops & channel.validOps();
        try {
            if (key != null) {
                key.interestOps(ops);
            } else {
                key = channel.register(selector, ops, this);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
