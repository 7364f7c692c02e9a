package dev.aerie.redis.server.inprocess;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.Result;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The pub/sub messages that a subscriber has not received yet. While it is full, further messages
 * stay in the client's output buffer, where {@code client-output-buffer-limit} applies.
 */
public final class MessageQueue {
    private static final long CAPACITY_BYTES = 1 << 20;
    private static final int MESSAGE_OVERHEAD_BYTES = 256;

    /** Messages, and after them a {@link Result.Failure} if the connection is closed. */
    private final BlockingQueue<Result> entries = new LinkedBlockingQueue<>();

    private final AtomicLong queuedBytes = new AtomicLong();

    static boolean isMessage(Result reply) {
        if (!(reply instanceof Result.Array(List<Result> items)) || items.isEmpty()) {
            return false;
        }
        Bytes type = items.getFirst().asBytes();
        return type.is("MESSAGE") || type.is("PMESSAGE") || type.is("SMESSAGE");
    }

    boolean hasCapacity() {
        return queuedBytes.get() < CAPACITY_BYTES;
    }

    /** Adds a message. Any other {@code push} is the server ending a shard subscription. */
    void add(Result push) {
        if (isMessage(push)) {
            queuedBytes.addAndGet(estimateBytes(push));
            entries.add(push);
        } else {
            close("The server ended the subscription to " + push.asList().get(1).asText());
        }
    }

    void close(String reason) {
        entries.add(new Result.Failure(reason));
    }

    /**
     * Returns the fields of the next message, or null if none arrives within {@code timeout}.
     *
     * @throws IllegalStateException if the connection is closed, and no message is left
     */
    public @Nullable List<Result> poll(Duration timeout) throws InterruptedException {
        Result entry = entries.poll(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
        if (entry == null) {
            return null;
        }
        if (entry instanceof Result.Failure(String reason)) {
            entries.add(entry); // for later calls, and for other waiting threads
            throw new IllegalStateException(reason);
        }
        queuedBytes.addAndGet(-estimateBytes(entry));
        return entry.asList();
    }

    private static long estimateBytes(Result message) {
        long byteCount = MESSAGE_OVERHEAD_BYTES;
        for (Result field : message.asList()) {
            byteCount += field.asBytes().length();
        }
        return byteCount;
    }
}
