package dev.aerie.ae.net;

import dev.aerie.ae.EventLoop;
import dev.aerie.ae.net.buffer.ChunkPool;
import java.net.SocketException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The connections of one loop and what they share: buffers, resolver threads and the idle check.
 *
 * <p>A shutdown notifies the accepted connections first. Outbound ones may be serving those, so
 * they are notified when no accepted connection is left.
 */
final class ConnectionGroup implements SocketTransport.Owner, AutoCloseable {
    static final Duration IDLE_CHECK_PERIOD = Duration.ofSeconds(1);

    private static final int MAX_RESOLVER_THREADS = 4;
    private static final long RESOLVER_KEEP_ALIVE_SECONDS = 10;

    private enum Phase {
        RUNNING,
        CLOSING_ACCEPTED,
        CLOSING_OUTBOUND,
        CLOSED
    }

    private final EventLoop loop;
    private final ChunkPool chunkPool = new ChunkPool();
    private final Set<Connection> acceptedConnections = new HashSet<>();
    private final Set<Connection> outboundConnections = new HashSet<>();

    /** The sockets that a shutdown waits for. One may outlive its connection to send its output. */
    private final Set<SocketTransport> sockets = new HashSet<>();

    private @Nullable ThreadPoolExecutor resolverExecutor;
    private Phase phase = Phase.RUNNING;
    private Runnable onShutdownComplete = () -> {};

    private ConnectionGroup(EventLoop loop) {
        this.loop = loop;
        loop.createTimeEvent(IDLE_CHECK_PERIOD, _ -> checkIdleConnections());
    }

    static ConnectionGroup of(EventLoop loop) {
        return loop.getAttachment(ConnectionGroup.class, ConnectionGroup::new);
    }

    static void checkThread(EventLoop loop) {
        if (!loop.inEventLoop()) {
            throw new IllegalStateException(
                    "A connection must be used on its loop's thread, not on "
                            + Thread.currentThread()
                            + "; submit the call with loop().execute");
        }
    }

    EventLoop getLoop() {
        return loop;
    }

    ChunkPool getChunkPool() {
        return chunkPool;
    }

    Executor getResolverExecutor() {
        if (resolverExecutor == null) {
            resolverExecutor =
                    new ThreadPoolExecutor(
                            MAX_RESOLVER_THREADS,
                            MAX_RESOLVER_THREADS,
                            RESOLVER_KEEP_ALIVE_SECONDS,
                            TimeUnit.SECONDS,
                            new LinkedBlockingQueue<>(),
                            Thread.ofPlatform().daemon().name("ae-resolver-", 0).factory());
            resolverExecutor.allowCoreThreadTimeOut(true);
        }
        return resolverExecutor;
    }

    /** Opens a connection on the accepted socket {@code handle}, which is closed if that fails. */
    void accept(int handle, ConnectionOptions options, Receiver receiver) {
        Connection connection =
                createConnection(new SocketTransport(loop, handle, this), options, receiver);
        acceptedConnections.add(connection);
        connection.start();
    }

    Connection connect(Connector.Target target, ConnectionOptions options, Receiver receiver) {
        if (phase == Phase.CLOSING_OUTBOUND || phase == Phase.CLOSED) {
            throw new IllegalStateException(
                    "Cannot connect to " + target + ": the server is shutting down");
        }
        var socket = new SocketTransport(loop, EventLoop.NONE, this, new Connector(this, target));
        Connection connection = createConnection(socket, options, receiver);
        outboundConnections.add(connection);
        connection.setConnectTimeout(target);
        connection.start();
        return connection;
    }

    void removeConnection(Connection connection) {
        acceptedConnections.remove(connection);
        outboundConnections.remove(connection);
        advanceShutdown();
    }

    /** Every socket lingers, but a shutdown waits only for those whose output is at risk. */
    @Override
    public boolean beginLinger(SocketTransport socket, boolean mayHaveUnsentOutput) {
        if (!mayHaveUnsentOutput) {
            removeSocket(socket);
        }
        return true;
    }

    @Override
    public void onClosed(SocketTransport socket, boolean hasLingered) {
        if (sockets.contains(socket)) {
            removeSocket(socket);
        }
    }

    private void removeSocket(SocketTransport socket) {
        sockets.remove(socket);
        advanceShutdown();
    }

    /** Asks every connection to close, and runs {@code onComplete} when all of them have. */
    void startShutdown(Runnable onComplete) {
        if (phase == Phase.RUNNING) {
            phase = Phase.CLOSING_ACCEPTED;
            onShutdownComplete = onComplete;
            List.copyOf(acceptedConnections).forEach(Connection::requestShutdown);
            advanceShutdown();
        }
    }

    /** Closes the idle connections, and resets the others. */
    @Override
    public void close() {
        startShutdown(() -> {});
        resetConnections(acceptedConnections);
        phase = Phase.CLOSED;
        resetConnections(outboundConnections);
        List.copyOf(sockets).forEach(SocketTransport::abort);
        if (resolverExecutor != null) {
            resolverExecutor.shutdownNow();
        }
    }

    private Connection createConnection(
            SocketTransport socket, ConnectionOptions options, Receiver receiver) {
        sockets.add(socket);
        try {
            return new Connection(this, socket, options, receiver);
        } catch (RuntimeException | Error e) {
            socket.abort();
            throw e;
        }
    }

    private void advanceShutdown() {
        if (phase == Phase.CLOSING_ACCEPTED && acceptedConnections.isEmpty()) {
            phase = Phase.CLOSING_OUTBOUND;
            List.copyOf(outboundConnections).forEach(Connection::requestShutdown);
        }
        if (phase == Phase.CLOSING_OUTBOUND && outboundConnections.isEmpty() && sockets.isEmpty()) {
            onShutdownComplete.run();
        }
    }

    private static void resetConnections(Set<Connection> connections) {
        for (Connection connection : List.copyOf(connections)) {
            connection.fail(
                    new SocketException(
                            "The connection was still open at the end of the shutdown"));
        }
    }

    private Duration checkIdleConnections() {
        List.copyOf(acceptedConnections).forEach(Connection::checkIdle);
        List.copyOf(outboundConnections).forEach(Connection::checkIdle);
        chunkPool.trim();
        return IDLE_CHECK_PERIOD;
    }
}
