package dev.aerie.ae.net;

import static dev.aerie.ae.EventLoop.NONE;
import static dev.aerie.ae.EventLoop.WRITABLE;

import dev.aerie.ae.EventLoop;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One outbound connect: resolves the host off the loop, and tries its addresses in order. Each
 * address but the last gets an equal share of the timeout. The {@link Connection} enforces the
 * total, which includes a handshake.
 */
final class Connector {
    /**
     * What to connect to. {@code literalAddress} is the parsed {@code host}, if it is a literal.
     */
    record Target(
            String host,
            @Nullable InetAddress literalAddress,
            int port,
            NameResolver resolver,
            Duration timeout) {
        @Override
        public String toString() {
            return host + " port " + port;
        }
    }

    private final ConnectionGroup group;
    private final EventLoop loop;
    private final Target target;
    private final Queue<InetAddress> remainingAddresses = new ArrayDeque<>();
    private IntConsumer onConnected = _ -> {};
    private Consumer<IOException> onFailure = _ -> {};
    private Duration attemptTimeout = Duration.ZERO;
    private int handle = NONE;
    private long timerId = NONE;

    /** Also read by the resolver thread, which skips the lookup of a cancelled connect. */
    private volatile boolean cancelled;

    Connector(ConnectionGroup group, Target target) {
        this.group = group;
        this.target = target;
        loop = group.getLoop();
    }

    Target getTarget() {
        return target;
    }

    /** Starts the connect. Neither callback runs before this returns, or after {@link #cancel}. */
    void start(IntConsumer onConnected, Consumer<IOException> onFailure) {
        this.onConnected = onConnected;
        this.onFailure = onFailure;
        InetAddress literalAddress = target.literalAddress();
        if (literalAddress != null) {
            submitToLoop(() -> connectToAny(List.of(literalAddress)));
        } else {
            group.getResolverExecutor().execute(this::resolveHost);
        }
    }

    void cancel() {
        cancelled = true;
        closeAttempt();
    }

    /** Runs on a resolver thread. */
    private void resolveHost() {
        if (cancelled) {
            return;
        }
        try {
            List<InetAddress> addresses = List.copyOf(target.resolver().resolve(target.host()));
            if (addresses.isEmpty()) {
                throw new UnknownHostException(target.host() + " has no address");
            }
            submitToLoop(() -> connectToAny(addresses));
        } catch (IOException e) {
            submitToLoop(() -> onFailure.accept(e));
        } catch (RuntimeException e) {
            submitToLoop(() ->
                    onFailure.accept(new IOException("Resolving " + target.host() + " failed", e)));
        }
    }

    private void submitToLoop(Runnable task) {
        try {
            loop.execute(() -> {
                if (!cancelled) {
                    task.run();
                }
            });
        } catch (RejectedExecutionException _) {
            // The loop is closed, and has aborted this connection.
        }
    }

    private void connectToAny(List<InetAddress> addresses) {
        remainingAddresses.addAll(addresses);
        attemptTimeout = target.timeout().dividedBy(addresses.size());
        startAttempt();
    }

    private void startAttempt() {
        try {
            handle =
                    loop.connect(new InetSocketAddress(remainingAddresses.remove(), target.port()));
            if (handle >= loop.setSize()) {
                throw new ConnectException(
                        "The loop's set size of " + loop.setSize() + " is reached");
            }
            loop.createFileEvent(handle, WRITABLE, (_, _) -> finishAttempt());
        } catch (IOException | UncheckedIOException e) {
            failAttempt(e);
            return;
        }
        if (!remainingAddresses.isEmpty()) {
            timerId =
                    loop.createTimeEvent(
                            attemptTimeout,
                            _ -> {
                                failAttempt(new SocketTimeoutException());
                                return null;
                            });
        }
    }

    private void finishAttempt() {
        try {
            loop.finishConnect(handle);
            loop.setNoDelay(handle, true);
        } catch (IOException e) {
            failAttempt(e);
            return;
        }
        int connectedHandle = handle;
        handle = NONE;
        loop.deleteTimeEvent(timerId);
        loop.deleteFileEvent(connectedHandle, WRITABLE);
        onConnected.accept(connectedHandle);
    }

    private void failAttempt(Exception cause) {
        closeAttempt();
        if (remainingAddresses.isEmpty()) {
            var failure =
                    new ConnectException(
                            "Connecting to " + target + " failed: " + cause.getMessage());
            failure.initCause(cause);
            onFailure.accept(failure);
        } else {
            startAttempt();
        }
    }

    private void closeAttempt() {
        loop.deleteTimeEvent(timerId);
        loop.close(handle);
        handle = NONE;
    }
}
