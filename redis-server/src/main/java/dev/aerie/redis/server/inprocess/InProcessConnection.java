package dev.aerie.redis.server.inprocess;

import dev.aerie.ae.EventLoop;
import dev.aerie.ae.net.Transport;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.Result;
import dev.aerie.redis.core.client.Client;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A connection whose peer is a thread of this JVM. The server sees an ordinary {@link Transport}
 * that carries RESP2, so blocking, ACL, limits and durability apply as they do to a socket.
 *
 * <p>The {@link Transport} methods belong to the server's thread. The other public methods are
 * thread-safe.
 */
public final class InProcessConnection implements Transport {
    /** Encoded commands, whose {@code future} completes when {@code replyCount} have replied. */
    private record Request(
            Bytes resp,
            int replyCount,
            List<Result> replies,
            CompletableFuture<List<Result>> future) {}

    private final InProcessConnector connector;
    private final @Nullable MessageQueue messages;
    private final Queue<Request> unreadRequests = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean readScheduled = new AtomicBoolean();
    private final Runnable readTask = this::runScheduledRead;
    private volatile @Nullable String closeReason;
    private volatile boolean awaitingWritable;

    // The remaining fields belong to the server's thread.
    private final Queue<Request> unansweredRequests = new ArrayDeque<>();
    private final ReplyDecoder decoder = new ReplyDecoder(this::deliverReply);
    private @Nullable Request partlyReadRequest;
    private int readOffset;
    private @Nullable Listener listener;
    private @Nullable Client client;

    InProcessConnection(InProcessConnector connector, @Nullable MessageQueue messages) {
        this.connector = connector;
        this.messages = messages;
    }

    /**
     * Sends {@code commandCount} encoded commands, with none of another thread between them. The
     * future completes on the server's thread, or fails with an {@link IllegalStateException}.
     */
    public CompletableFuture<List<Result>> send(Bytes resp, int commandCount) {
        var future = new CompletableFuture<List<Result>>();
        unreadRequests.add(new Request(resp, commandCount, new ArrayList<>(commandCount), future));
        if (isOpen()) {
            scheduleRead();
        } else {
            failRequests(unreadRequests);
        }
        return future;
    }

    /** Opens another connection, with this one's ACL user, whose messages go to {@code queue}. */
    public InProcessConnection openSubscriber(MessageQueue queue) {
        if (!isOpen()) {
            throw new IllegalStateException(closeReason);
        }
        return connector.open(this, queue);
    }

    public boolean isOpen() {
        return closeReason == null;
    }

    public boolean isServerThread() {
        return connector.isServerThread();
    }

    /** Closes the connection from the caller's side. */
    public void disconnect() {
        if (isOpen()) {
            closeReason = "The client is closed";
            connector.submit(() -> getClient().close());
        }
    }

    /** Lets the server send again, if it waits for capacity in the message queue. */
    public void resumeWriting() {
        if (awaitingWritable && hasCapacity()) {
            connector.submit(this::notifyWritable);
        }
    }

    Client getClient() {
        return Objects.requireNonNull(client);
    }

    void setClient(Client client) {
        this.client = client;
    }

    @Override
    public void start(Listener listener) {
        this.listener = listener;
        listener.onOpen();
    }

    /** Returns null, since neither a read nor a write can fail. */
    @Override
    public @Nullable IOException getError() {
        return null;
    }

    private void scheduleRead() {
        if (readScheduled.compareAndSet(false, true)) {
            connector.submitToLoop(readTask);
        }
    }

    private void runScheduledRead() {
        readScheduled.set(false);
        notifyIfReadable();
        if (hasUnreadBytes()) {
            scheduleRead();
        }
    }

    void notifyIfReadable() {
        if (listener != null && hasUnreadBytes()) {
            listener.onReadable();
        }
    }

    private boolean hasUnreadBytes() {
        return isOpen() && (partlyReadRequest != null || !unreadRequests.isEmpty());
    }

    @Override
    public int read(MemorySegment buffer, long offset, int length) {
        int totalBytes = 0;
        while (totalBytes < length) {
            Request request = partlyReadRequest;
            if (request == null) {
                request = unreadRequests.poll();
                if (request == null) {
                    break;
                }
                unansweredRequests.add(request);
                readOffset = 0;
            }
            Bytes resp = request.resp;
            int byteCount = Math.min(length - totalBytes, resp.length() - readOffset);
            MemorySegment.copy(
                    resp.array(),
                    resp.offset() + readOffset,
                    buffer,
                    ValueLayout.JAVA_BYTE,
                    offset + totalBytes,
                    byteCount);
            totalBytes += byteCount;
            readOffset += byteCount;
            partlyReadRequest = readOffset < resp.length() ? request : null;
        }
        return totalBytes;
    }

    @Override
    public int write(MemorySegment bytes, long offset, int length) {
        if (!hasCapacity()) {
            return 0;
        }
        decoder.append(bytes, offset, length);
        return length;
    }

    private boolean hasCapacity() {
        return messages == null || messages.hasCapacity();
    }

    /**
     * The server calls this after each flush, with WRITABLE if it has more to send. It drops
     * READABLE only after EOF, which this transport does not report.
     */
    @Override
    public void setInterest(int mask) {
        awaitingWritable = (mask & EventLoop.WRITABLE) != 0;
        if (awaitingWritable) {
            resumeWriting();
        } else {
            decoder.decodeBuffered();
        }
    }

    private void notifyWritable() {
        if (awaitingWritable && isOpen()) {
            awaitingWritable = false;
            Objects.requireNonNull(listener).onWritable();
        }
    }

    private void deliverReply(Result reply) {
        Request request = unansweredRequests.peek();
        if (messages != null && (request == null || MessageQueue.isMessage(reply))) {
            messages.add(reply);
        } else if (request == null) {
            throw new IllegalStateException("An in-process client got an unrequested reply");
        } else {
            request.replies.add(reply);
            if (request.replies.size() == request.replyCount) {
                unansweredRequests.remove();
                request.future.complete(request.replies);
            }
        }
    }

    @Override
    public void shutdownOutput() {
        close();
    }

    @Override
    public void abort() {
        close();
    }

    @Override
    public void close() {
        fail("The server closed the connection");
    }

    /** Fails every request that has no reply yet. It belongs to the server's thread. */
    void fail(String reason) {
        String firstReason = Objects.requireNonNullElse(closeReason, reason);
        closeReason = firstReason;
        connector.removeConnection(this);
        partlyReadRequest = null;
        failRequests(unansweredRequests);
        failRequests(unreadRequests);
        if (messages != null) {
            messages.close(firstReason);
        }
    }

    private void failRequests(Queue<Request> requests) {
        for (Request request; (request = requests.poll()) != null; ) {
            request.future.completeExceptionally(new IllegalStateException(closeReason));
        }
    }
}
