package dev.aerie.ae.net;

import dev.aerie.ae.DetachedSocket;
import dev.aerie.ae.EventLoop;
import java.io.IOException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/** One loop of a server. It opens a connection on each socket that the acceptor assigns to it. */
final class ServerLoop {
    private final EventLoop loop;
    private final ConnectionGroup group;
    private final Supplier<Receiver> receivers;
    private final ConnectionOptions options;

    /** Separate from the task queue, whose entries a closing loop discards. */
    private final Queue<DetachedSocket> pendingSockets = new ConcurrentLinkedQueue<>();

    ServerLoop(EventLoop loop, Supplier<Receiver> receivers, ConnectionOptions options) {
        this.loop = loop;
        this.receivers = receivers;
        this.options = options;
        group = ConnectionGroup.of(loop);
    }

    EventLoop getLoop() {
        return loop;
    }

    /** Assigns {@code socket} to this loop. Thread-safe. */
    void assignSocket(DetachedSocket socket) {
        pendingSockets.add(socket);
        loop.execute(this::adoptPendingSocket);
    }

    /** Asks the connections to close, and stops the loop when they have. Thread-safe. */
    void startShutdown() {
        loop.execute(() -> group.startShutdown(loop::stop));
    }

    /** Runs the loop on the calling thread until it is stopped, and ends its connections. */
    void run() {
        try {
            loop.run();
        } finally {
            group.close();
        }
    }

    /** Releases all resources. No loop of the server may be running. */
    void release() {
        pendingSockets.forEach(DetachedSocket::close);
        loop.close();
    }

    private void adoptPendingSocket() {
        try (DetachedSocket socket = pendingSockets.remove()) {
            openConnection(loop.adopt(socket));
        } catch (IOException _) {
            // The peer has already reset the connection.
        }
    }

    private void openConnection(int handle) throws IOException {
        Receiver receiver = null;
        try {
            if (handle < loop.setSize()) {
                loop.setNoDelay(handle, true);
                receiver = receivers.get();
            }
        } finally {
            if (receiver == null) {
                loop.close(handle);
            }
        }
        if (receiver != null) {
            group.accept(handle, options, receiver);
        }
    }
}
