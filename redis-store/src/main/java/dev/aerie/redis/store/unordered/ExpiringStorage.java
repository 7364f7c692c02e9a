package dev.aerie.redis.store.unordered;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;

/** A {@link MemberStorage} that can hold expiration times. */
public interface ExpiringStorage extends MemberStorage {
    void remove(long position, Bytes member);

    void setExpirationTime(long position, Bytes member, long expirationTime);

    boolean hasExpiringMembers();

    /** Returns a lower bound on the expiration times, if it {@link #hasExpiringMembers}. */
    long earliestExpirationTime();

    /**
     * Removes a slice of the members that expired before {@code now}, and appends them to {@code
     * removed}.
     *
     * @return the work done, in members read
     */
    int removeExpired(long now, List<Bytes> removed);
}
