package dev.aerie.redis.testkit.replication;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A TCP proxy between a replica and its primary that can pause or disconnect the primary's stream.
 */
public final class FaultInjectingProxy implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final AtomicLong bytesUntilDisconnect = new AtomicLong(Long.MAX_VALUE);
    private volatile int target;
    private volatile CompletableFuture<Void> forwardingAllowed =
            CompletableFuture.completedFuture(null);

    public FaultInjectingProxy(int target) throws IOException {
        this.target = target;
        Thread.ofPlatform().daemon().start(this::accept);
    }

    public int port() {
        return listener.getLocalPort();
    }

    public void setTargetPort(int port) {
        target = port;
    }

    /** Cuts the link once, after exactly this many more bytes from the primary. */
    public void disconnectAfter(long bytes) {
        bytesUntilDisconnect.set(bytes);
    }

    public void pauseForwarding() {
        forwardingAllowed = new CompletableFuture<>();
    }

    public void resumeForwarding() {
        forwardingAllowed.complete(null);
    }

    private void accept() {
        try {
            while (true) {
                Socket replica = listener.accept();
                sockets.add(replica);
                Thread.ofPlatform().daemon().start(() -> serve(replica));
            }
        } catch (IOException _) {
            // It has been closed.
        }
    }

    private void serve(Socket replica) {
        try (replica;
                var primary = new Socket(InetAddress.getLoopbackAddress(), target)) {
            replica.setTcpNoDelay(true);
            primary.setTcpNoDelay(true);
            Thread.ofPlatform().daemon().start(() -> forwardToPrimary(replica, primary));
            var bytes = new byte[16 * 1024];
            for (int count; (count = primary.getInputStream().read(bytes)) > 0; ) {
                forwardingAllowed.join();
                long allowed = bytesUntilDisconnect.getAndAdd(-count);
                replica.getOutputStream().write(bytes, 0, Math.clamp(allowed, 0, count));
                if (allowed <= count) {
                    disconnectAfter(Long.MAX_VALUE);
                    return;
                }
            }
        } catch (IOException _) {
            // One end has gone, and the other learns that from the close.
        }
    }

    private static void forwardToPrimary(Socket replica, Socket primary) {
        try (primary) {
            replica.getInputStream().transferTo(primary.getOutputStream());
        } catch (IOException _) {
            // As above.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        resumeForwarding();
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
