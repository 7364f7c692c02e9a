package dev.aerie.redis.core.shutdown;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.Connection;
import dev.aerie.redis.core.client.ReplyFlusher;
import dev.aerie.redis.core.net.ClientSockets;
import dev.aerie.redis.core.net.IoThreads;
import dev.aerie.redis.core.processor.FilterChain;
import dev.aerie.redis.core.processor.FilterResult;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;

/**
 * Sends the replies that are still pending when the server has stopped. It polls only their
 * sockets, and runs no command, task or timer. Its timeouts are in real time, since nothing else
 * runs.
 */
public final class ReplyDrainer {
    private static final long MAX_DRAIN_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final long MAX_STALL_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long POLL_INTERVAL_NANOS = TimeUnit.MICROSECONDS.toNanos(200);

    private final EventLoop loop;
    private final ClientRegistry clients;
    private final ReplyFlusher flusher;
    private final IoThreads ioThreads;
    private final FilterChain filters;

    ReplyDrainer(
            EventLoop loop,
            ClientRegistry clients,
            ReplyFlusher flusher,
            IoThreads ioThreads,
            FilterChain filters) {
        this.loop = loop;
        this.clients = clients;
        this.flusher = flusher;
        this.ioThreads = ioThreads;
        this.filters = filters;
    }

    public void drainReplies() {
        flusher.flush();
        List<Connection> pending =
                clients.all().stream()
                        .map(client -> Objects.requireNonNull(client.connection()))
                        .filter(connection ->
                                connection.getOutputSource() == null
                                        && connection.hasPendingOutput())
                        .toList();
        if (pending.isEmpty()) {
            return;
        }
        List<Connection> blocked = pending.stream().filter(Connection::isAwaitingWritable).toList();
        stopServingOthers(pending);
        pollWhileDecreasing(() ->
                pending.stream()
                        .mapToLong(connection ->
                                connection.getUnsentBytes()
                                        + (connection.hasPendingOutput() ? 1 : 0))
                        .sum());

        // The kernel may hold the end of a reply that has filled its socket, so those must linger.
        ClientSockets sockets = ioThreads.getClientSockets();
        int expectedOpenCount = sockets.getOpenCount() - blocked.size();
        blocked.forEach(Connection::closeSocket);
        pollWhileDecreasing(() -> sockets.getOpenCount() - expectedOpenCount);
    }

    private void stopServingOthers(List<Connection> pending) {
        filters.add(_ -> new FilterResult.Rejected("ERR the server is shutting down"));
        clients.all().forEach(Client::closeAfterReply);
        Set<Integer> polledHandles =
                pending.stream()
                        .filter(connection -> connection.getIoThreadId() == 0)
                        .map(Connection::handle)
                        .collect(Collectors.toSet());
        for (int handle = 0; handle < loop.setSize(); handle++) {
            if (loop.fileEvents(handle) != 0 && !polledHandles.contains(handle)) {
                loop.deleteFileEvent(handle, EventLoop.READABLE | EventLoop.WRITABLE);
            }
        }
    }

    /** Polls until {@code remaining} reaches 0 or stalls. */
    private void pollWhileDecreasing(LongSupplier remaining) {
        long startNanos = System.nanoTime();
        long progressNanos = startNanos;
        for (long minimum = remaining.getAsLong(); minimum > 0; ) {
            loop.processEvents(EventLoop.FILE_EVENTS | EventLoop.DONT_WAIT | EventLoop.SKIP_TASKS);
            ioThreads.deliverInbound();
            flusher.flush();
            long current = remaining.getAsLong();
            long nowNanos = System.nanoTime();
            if (current < minimum) {
                minimum = current;
                progressNanos = nowNanos;
            } else {
                LockSupport.parkNanos(POLL_INTERVAL_NANOS);
            }
            if (nowNanos - progressNanos > MAX_STALL_NANOS
                    || nowNanos - startNanos > MAX_DRAIN_NANOS) {
                return;
            }
        }
    }
}
