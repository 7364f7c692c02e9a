package dev.aerie.redis.cluster.wire;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;

/** The type-specific part of a cluster bus message. */
public sealed interface Body {
    Body NONE = new Empty();

    /** The body of message types that have only a header. */
    record Empty() implements Body {}

    /**
     * Of PING, PONG and MEET.
     *
     * @param shard empty if the sender sent no shard id
     * @param internalSecret empty if the sender sent none
     */
    record Heartbeat(
            List<GossipEntry> gossip,
            String hostname,
            String nodeName,
            String shard,
            List<Ban> bans,
            String internalSecret)
            implements Body {}

    /** FAIL: a majority of primaries cannot reach {@code node}. */
    record Failure(String node) implements Body {}

    /** UPDATE: {@code node} owns {@code slots} with a config epoch that the receiver lacks. */
    record Update(String node, long configEpoch, Slots slots) implements Body {}

    /** A client's message. The bytes are views, valid while the message is handled. */
    record Publication(Bytes channel, Bytes payload) implements Body {}

    /** The sender's view of a third node. The times are Unix seconds, or 0. */
    record GossipEntry(String node, Address address, int flags, long pingSent, long pongReceived) {
        public boolean hasAny(int mask) {
            return (flags & mask) != 0;
        }
    }

    /** A forgotten node, which gossip must not add again for {@code seconds}. */
    record Ban(String node, long seconds) {}
}
