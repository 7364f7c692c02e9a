package dev.aerie.redis.api.value;

import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;

/**
 * What a set and a hash have in common: distinct members, each of which may have an expiration
 * time. A hash's members are its fields.
 *
 * <p>An expired member counts in {@link #size}, and is found by {@link #remove} and {@link
 * #deadline(Bytes)}, until it is deleted. A replica never deletes one by itself.
 */
public interface UnorderedValue extends Value {
    /** The expiration time that is reported for a missing member. */
    long NO_MEMBER = -2;

    /** In place of an expiration time: an existing member keeps its own, and a new one has none. */
    long KEEP_DEADLINE = -3;

    long size();

    /**
     * Writes the live members to {@code reply} as strings, in a hash each followed by its value. It
     * is faster than a cursor, and ends any iteration.
     */
    void sendAll(Reply reply);

    /** Returns whether {@code member} was there. */
    boolean remove(Bytes member);

    /** Whether any member has an expiration time. If none has, a cursor yields {@link #size}. */
    boolean hasMemberDeadlines();

    /**
     * Returns the expiration time of {@code member}, which may have passed; {@link #NO_DEADLINE};
     * or {@link #NO_MEMBER}.
     */
    long deadline(Bytes member);

    /** Sets or, with {@link #NO_DEADLINE}, removes the expiration time of an existing member. */
    void setDeadline(Bytes member, long unixMillis);

    /** Deletes every expired member, unless this server only hides them. */
    void removeExpired();

    /** As {@link #removeExpired()}, for these members only. They are reported as one event. */
    void removeExpired(List<Bytes> members);

    /** As {@link #removeExpired()}, for one member. Returns whether it has deleted it. */
    boolean removeIfExpired(Bytes member);
}
