package dev.aerie.redis.cluster.state;

import dev.aerie.redis.cluster.wire.Message;
import org.jspecify.annotations.Nullable;

/** One connection on the bus. Messages arrive in order, or the link closes. */
public abstract class Link {
    /** The node at the other end, once it is known. */
    public @Nullable Node peer;

    public long openedAt;

    protected Link() {}

    /** Queues a message, even while the link is still connecting. It never calls back. */
    public abstract void send(Message message);

    /** Discards queued messages. No callback follows, not even for the close. */
    public abstract void close();

    public abstract String localIp();

    public abstract String remoteIp();
}
