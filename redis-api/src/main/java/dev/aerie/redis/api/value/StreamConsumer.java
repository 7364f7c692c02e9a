package dev.aerie.redis.api.value;

import dev.aerie.redis.api.bytes.Bytes;

/** One member of a {@link ConsumerGroup}. Times are Unix times in milliseconds. */
public interface StreamConsumer extends PendingList {
    /** The active time of a consumer to which no entry has been delivered. */
    long NEVER = -1;

    Bytes name();

    /** Returns the time of the last attempt to read or claim. */
    long seenTime();

    void setSeenTime(long unixMillis);

    /** Returns the time of the last delivery, or {@link #NEVER}. */
    long activeTime();

    void setActiveTime(long unixMillis);

    /** Makes an id pending for this consumer, taking it from any other of the group. */
    void assign(StreamId id, long deliveryTime, long deliveryCount);
}
