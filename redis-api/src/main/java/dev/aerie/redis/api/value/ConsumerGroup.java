package dev.aerie.redis.api.value;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** A stream's consumer group, which delivers each entry to one of its consumers. */
public interface ConsumerGroup extends PendingList {
    /**
     * The value of {@link #entriesRead} when deletions or XGROUP SETID have made it indeterminable.
     */
    long UNKNOWN = -1;

    /** Iterates over pending entries. It is valid until the group changes. */
    @FunctionalInterface
    interface PendingCursor {
        /** Returns the next entry, or null at the end. */
        @Nullable Pending next();
    }

    Bytes name();

    StreamId lastDeliveredId();

    /** How many entries had been added up to {@link #lastDeliveredId}, or {@link #UNKNOWN}. */
    long entriesRead();

    /**
     * Sets the last delivered id. An {@code entriesRead} above {@link StreamValue#entriesAdded} is
     * lowered to it, since Redis rejects a saved group that has read more.
     */
    void setPosition(StreamId lastDeliveredId, long entriesRead);

    @Nullable StreamConsumer consumer(Bytes name);

    /** The consumers, in the order of their names. */
    Collection<StreamConsumer> consumers();

    /** Adds a consumer, whose {@code name} must be unused. */
    StreamConsumer createConsumer(Bytes name, long seenTime);

    /** Removes a consumer with its pending entries, and returns whether it existed. */
    boolean removeConsumer(Bytes name);

    /** The pending entry with this id, or null. */
    @Nullable Pending pending(StreamId id);

    /** The pending entry with the greatest id, or null. */
    @Nullable Pending lastPending();

    /** The pending entries: the NACKed ones in that order, then the others by delivery time. */
    PendingCursor pendingByAge();

    /** The number of pending entries that have no consumer. */
    long nackedCount();

    /** Removes {@code id} from the pending entries lists, and returns whether it was pending. */
    boolean acknowledge(StreamId id);
}
