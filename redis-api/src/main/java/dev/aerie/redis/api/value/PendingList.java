package dev.aerie.redis.api.value;

import org.jspecify.annotations.Nullable;

/**
 * The pending entries list (PEL) of a group or consumer: delivered, unacknowledged entries by id.
 */
public interface PendingList {
    /**
     * A view of one pending entry, valid until the next lookup in its group or the group's
     * consumers.
     */
    interface Pending {
        StreamId id();

        /** The owner, or null if the entry has been {@linkplain StreamValue#nack NACKed}. */
        @Nullable StreamConsumer consumer();

        /** The Unix time in milliseconds of the latest delivery, or 0 if it has been NACKed. */
        long deliveryTime();

        long deliveryCount();
    }

    long pendingCount();

    /** The first pending entry with this id or a greater one, or null. */
    @Nullable Pending pendingFrom(StreamId id);

    /** The first pending entry with a greater id, or null. The list may change between steps. */
    @Nullable Pending pendingAfter(StreamId id);
}
