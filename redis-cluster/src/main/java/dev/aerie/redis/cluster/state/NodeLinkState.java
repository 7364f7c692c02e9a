package dev.aerie.redis.cluster.state;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Link state, last ping and pong times, and failure reports of one node; none of it is saved. Times
 * are on the protocol's monotonic clock, and 0 means never.
 */
public final class NodeLinkState {
    /** The time of each primary's latest failure report about the node. */
    public final Map<Node, Long> failureReports = new HashMap<>();

    public @Nullable Link outbound;
    public @Nullable Link inbound;

    /** When the ping that still has no answer was sent. */
    public long pingSent;

    public long pongReceived;
    public long dataReceived;
    public long failedAt;

    /** When this node last voted to replace it. */
    public long votedAt;

    public long orphanedAt;

    /** Its replication offset, as of its last message. */
    public long offset;

    NodeLinkState() {}
}
