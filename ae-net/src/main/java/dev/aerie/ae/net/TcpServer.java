package dev.aerie.ae.net;

import dev.aerie.ae.EventLoop;
import dev.aerie.ae.LoopOptions;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Accepts connections, and distributes them round-robin to loops that each have a thread.
 *
 * {@snippet :
 * var server = TcpServer.on("127.0.0.1", 7000).start(() -> (connection, bytes, offset, length) -> {
 *     connection.write(bytes, offset, length);
 *     return length;
 * });
 * }
 */
public final class TcpServer implements AutoCloseable {
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(10);

    private final List<ServerLoop> serverLoops = new ArrayList<>();
    private final List<Thread> loopThreads = new ArrayList<>();
    private final Acceptor acceptor;
    private final CompletableFuture<Void> termination;

    // Guarded by this.
    private boolean shutdownStarted;
    private boolean released;

    private TcpServer(Builder builder, Supplier<Receiver> receivers) throws IOException {
        try {
            for (int i = 0; i < builder.loopCount; i++) {
                serverLoops.add(
                        new ServerLoop(
                                EventLoop.open(builder.loopOptions),
                                receivers,
                                builder.connectionOptions));
            }
            acceptor = new Acceptor(builder.address, serverLoops);
        } catch (IOException | RuntimeException e) {
            serverLoops.forEach(ServerLoop::release);
            throw e;
        }
        var threads = Thread.ofPlatform().name("ae-loop-", 0);
        Executor executor = task -> loopThreads.add(threads.unstarted(task));
        termination =
                CompletableFuture.allOf(
                        serverLoops.stream()
                                .map(serverLoop ->
                                        CompletableFuture.runAsync(serverLoop::run, executor))
                                .toArray(CompletableFuture<?>[]::new));
        loopThreads.forEach(Thread::start);
    }

    /** Returns a builder for a server on this address. Port 0 selects an ephemeral port. */
    public static Builder on(String host, int port) {
        return new Builder(new InetSocketAddress(host, port));
    }

    public int port() {
        return acceptor.getPort();
    }

    public String backendName() {
        return serverLoops.getFirst().getLoop().backendName();
    }

    /**
     * Stops accepting, calls {@link Receiver#shutdownRequested} on each connection, and waits until
     * all have closed. Those still open after {@code timeout} are reset, so no peer mistakes a
     * truncated reply for a complete one. A concurrent call with a shorter timeout ends the wait.
     *
     * @throws IllegalStateException on one of the server's own threads, where it would deadlock
     */
    public void shutdown(Duration timeout) {
        if (timeout.isNegative()) {
            throw new IllegalArgumentException("timeout must not be negative, got " + timeout);
        }
        if (loopThreads.contains(Thread.currentThread())) {
            throw new IllegalStateException(
                    "A server cannot be shut down from its own loop; use another thread");
        }
        startShutdown();
        try {
            termination
                    .copy()
                    .completeOnTimeout(
                            null, TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS)
                    .join();
        } finally {
            stopLoops();
        }
    }

    /** Calls {@link #shutdown} with a timeout of 10 seconds. */
    @Override
    public void close() {
        shutdown(CLOSE_TIMEOUT);
    }

    /** The acceptor's thread submits the shutdown, so that it follows every assigned socket. */
    private synchronized void startShutdown() {
        if (!shutdownStarted) {
            shutdownStarted = true;
            serverLoops
                    .getFirst()
                    .getLoop()
                    .execute(() -> {
                        acceptor.close();
                        serverLoops.forEach(ServerLoop::startShutdown);
                    });
        }
    }

    private synchronized void stopLoops() {
        if (!released) {
            released = true;
            serverLoops.forEach(serverLoop -> serverLoop.getLoop().stop());
            try {
                termination.join();
            } finally {
                serverLoops.forEach(ServerLoop::release);
            }
        }
    }

    /** The options of a server. */
    public static final class Builder {
        private final InetSocketAddress address;
        private LoopOptions loopOptions = LoopOptions.defaults().withSetSize(16_384);
        private ConnectionOptions connectionOptions = ConnectionOptions.DEFAULTS;
        private int loopCount = 1;

        private Builder(InetSocketAddress address) {
            this.address = address;
        }

        /** Sets the number of loops; by default 1. */
        public Builder loops(int count) {
            if (count < 1) {
                throw new IllegalArgumentException("count must be at least 1, got " + count);
            }
            loopCount = count;
            return this;
        }

        /**
         * Changes the options of each loop. Its set size, by default 16,384, bounds its sockets.
         */
        public Builder options(UnaryOperator<LoopOptions> change) {
            loopOptions = change.apply(loopOptions);
            return this;
        }

        /**
         * Closes a connection that buffers this many bytes without a complete message; by default 1
         * MB.
         */
        public Builder maxMessageBytes(int bytes) {
            connectionOptions = connectionOptions.withMaxMessageBytes(bytes);
            return this;
        }

        /**
         * Closes a connection without I/O for this long, rounded up to whole seconds. Zero, the
         * default, disables it.
         */
        public Builder idleTimeout(Duration timeout) {
            connectionOptions = connectionOptions.withIdleTimeout(timeout);
            return this;
        }

        /** Puts a layer such as TLS between each connection and its socket. */
        public Builder transport(Transport.Factory factory) {
            connectionOptions = connectionOptions.withTransportFactory(factory);
            return this;
        }

        /**
         * Starts the server. {@code receivers} is called for each connection, on its loop's thread.
         */
        public TcpServer start(Supplier<Receiver> receivers) throws IOException {
            return new TcpServer(this, receivers);
        }
    }
}
