package dev.aerie.redis.commands.stream;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.ConsumerGroup;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.api.value.StreamValue;
import org.jspecify.annotations.Nullable;

/** How deleting an entry treats the consumer groups that still reference it. */
enum ReferencePolicy {
    /** The ID stays in their pending entries lists. */
    KEEPREF,
    /** The ID is removed from their pending entries lists. */
    DELREF,
    /** The entry stays until every group has read and acknowledged it. */
    ACKED;

    static final String SYNTAX = "[KEEPREF|DELREF|ACKED]";

    static @Nullable ReferencePolicy fromKeyword(Bytes keyword) {
        return keyword.is("KEEPREF")
                ? KEEPREF
                : keyword.is("DELREF") ? DELREF : keyword.is("ACKED") ? ACKED : null;
    }

    /** Returns the greatest ID that every group has read. */
    static StreamId getMaxReadId(StreamValue stream) {
        StreamId max = StreamId.MAX;
        for (ConsumerGroup group : stream.groups()) {
            max = group.lastDeliveredId().isBefore(max) ? group.lastDeliveredId() : max;
        }
        return max;
    }

    static boolean isPending(StreamValue stream, StreamId id) {
        for (ConsumerGroup group : stream.groups()) {
            if (group.pending(id) != null) {
                return true;
            }
        }
        return false;
    }
}
