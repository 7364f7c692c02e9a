package dev.aerie.redis.commands.stream;

import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.ConsumerGroup;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.api.value.StreamValue;
import dev.aerie.redis.commands.common.CheckedMath;

/**
 * Maintains a consumer group's {@code entries-read} and computes its lag. Entries are counted but
 * not numbered, so both can be unknown after XDEL has left tombstones.
 */
final class GroupProgress {
    private GroupProgress() {}

    /** Advances the group to {@code id}, the entry after its last delivered one. */
    static void advance(StreamValue stream, ConsumerGroup group, StreamId id) {
        long read = group.entriesRead();
        if (isCountReliable(stream, group) && !group.lastDeliveredId().isBefore(stream.firstId())) {
            read = CheckedMath.incrementSaturating(read);
        } else if (stream.entriesAdded() != 0) {
            read = stream.entriesUpTo(id);
        }
        group.setPosition(id, read);
    }

    /** Replies with the number of undelivered entries, or null if it is unknown. */
    static void replyLag(StreamValue stream, ConsumerGroup group, Reply reply) {
        StreamId position = group.lastDeliveredId();
        if (stream.entriesAdded() == 0 || stream.length() == 0) {
            reply.integer(0);
        } else if (position.isBefore(stream.firstId()) && hasNoTombstones(stream)) {
            reply.integer(stream.length());
        } else {
            long read =
                    isCountReliable(stream, group)
                            ? group.entriesRead()
                            : stream.entriesUpTo(position);
            if (read == ConsumerGroup.UNKNOWN) {
                reply.nullValue();
            } else {
                reply.integer(stream.entriesAdded() - read);
            }
        }
    }

    private static boolean isCountReliable(StreamValue stream, ConsumerGroup group) {
        StreamId deleted = stream.maxDeletedId();
        return group.entriesRead() != ConsumerGroup.UNKNOWN
                && (deleted.equals(StreamId.MIN) || deleted.isBefore(group.lastDeliveredId()));
    }

    private static boolean hasNoTombstones(StreamValue stream) {
        return stream.maxDeletedId().isBefore(stream.firstId());
    }
}
