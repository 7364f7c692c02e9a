package dev.aerie.redis.server;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.Result;
import dev.aerie.redis.server.inprocess.InProcessConnection;
import dev.aerie.redis.server.inprocess.MessageQueue;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The pub/sub messages of an {@link AerieClient}, in the order of their publication. It is
 * thread-safe. The server closes a subscription that falls behind by more than the {@code pubsub}
 * class of {@code client-output-buffer-limit}.
 */
public final class Subscription implements AutoCloseable {
    /** A {@code payload} that was published to {@code channel}. */
    public record Message(String channel, Bytes payload) {
        /** Returns the payload, decoded as UTF-8. */
        public String asText() {
            return payload.toString();
        }
    }

    private final InProcessConnection connection;
    private final MessageQueue messages;

    Subscription(InProcessConnection connection, MessageQueue messages) {
        this.connection = connection;
        this.messages = messages;
    }

    /**
     * Returns the next message, or nothing if none arrives within {@code timeout} of real time.
     *
     * @throws IllegalStateException if the subscription has ended, and no message is left
     */
    public Optional<Message> receive(Duration timeout) throws InterruptedException {
        List<Result> fields = messages.poll(timeout);
        if (fields == null) {
            return Optional.empty();
        }
        connection.resumeWriting();
        return Optional.of(
                new Message(fields.get(fields.size() - 2).asText(), fields.getLast().asBytes()));
    }

    @Override
    public void close() {
        connection.disconnect();
    }
}
