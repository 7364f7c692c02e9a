package dev.aerie.redis.cluster.protocol;

import dev.aerie.redis.cluster.wire.MessageType;
import java.util.Arrays;

/** Counts messages by their type. */
public final class BusStats {
    private final long[] sentCounts = new long[MessageType.values().length];
    private final long[] receivedCounts = new long[sentCounts.length];

    BusStats() {}

    void countSent(MessageType type) {
        sentCounts[type.ordinal()]++;
    }

    void countReceived(MessageType type) {
        receivedCounts[type.ordinal()]++;
    }

    public long getSentCount(MessageType type) {
        return sentCounts[type.ordinal()];
    }

    public long getReceivedCount(MessageType type) {
        return receivedCounts[type.ordinal()];
    }

    public void reset() {
        Arrays.fill(sentCounts, 0);
        Arrays.fill(receivedCounts, 0);
    }
}
