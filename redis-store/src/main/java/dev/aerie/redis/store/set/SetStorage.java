package dev.aerie.redis.store.set;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.store.unordered.MemberStorage;

/** The members of an open set, in one encoding. */
sealed interface SetStorage extends MemberStorage permits Intset, ListpackSet, HashtableSet {
    /** The result of {@link #tryAdd} for a new member. */
    long ADDED = -1;

    /** The result of {@link #tryAdd} for a new member that needs another encoding. */
    long NEEDS_CONVERSION = -2;

    Bytes read(long position, BytesBuilder into);

    /**
     * Adds {@code member}, the first of {@code batchSize}, unless it exists.
     *
     * @return the position of the existing member, {@link #ADDED} or {@link #NEEDS_CONVERSION}
     */
    long tryAdd(Bytes member, long expirationTime, long batchSize);

    void remove(long position, Bytes member);
}
