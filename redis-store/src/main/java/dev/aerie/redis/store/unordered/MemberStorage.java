package dev.aerie.redis.store.unordered;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;

import dev.aerie.redis.api.bytes.Bytes;

/**
 * The members of an open set or hash, in one encoding. A member is identified by its position, as
 * {@link MemberIterator} yields it, which is valid until the next write.
 */
public interface MemberStorage {
    long size();

    /** Returns the position of {@code member}, or {@link MemberIterator#NOT_FOUND}. */
    long find(Bytes member);

    /** Returns the stored expiration time, without comparing it to the clock. */
    default long expirationTime(long position) {
        return NO_DEADLINE;
    }

    void startIteration(MemberIterator iterator);
}
