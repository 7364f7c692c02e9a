package dev.aerie.redis.api.value;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.function.Consumer;

/**
 * A set of strings, each of which may have an expiration time. A member that it returns is a view,
 * valid until the next call on this handle or its cursor.
 *
 * <p>An expired member is missing to {@link #contains}, {@link #add}, {@link #members} and {@link
 * #scan}. It can be drawn until it is deleted, as by {@link #removeExpired()}.
 *
 * {@snippet :
 * for (var members = set.members(); members.next(); ) {
 *     reply.bulk(members.member());
 * }
 * }
 */
public interface SetValue extends UnorderedValue {
    /** An iterator over members. The set must not change while it is in use. */
    interface Cursor {
        /** Steps to the next member, and returns false if there is none. */
        boolean next();

        Bytes member();

        /** Returns the member's expiration time, or {@link #NO_DEADLINE}. */
        long memberDeadline();
    }

    boolean contains(Bytes member);

    /**
     * As {@link #members}, but only over those that {@code other} contains or, unless {@code
     * contained}, lacks. It is faster than calling {@link #contains}. Neither set may change
     * meanwhile.
     */
    Cursor filterMembers(SetValue other, boolean contained);

    /** Returns whether the member is new. */
    boolean add(Bytes member);

    /**
     * As {@link #add(Bytes)}, for the first of {@code batchSize} members that are about to be
     * added. If they would exceed the compact encoding, the set is converted at once.
     */
    boolean addFirstOf(long batchSize, Bytes member);

    /**
     * As {@link #addFirstOf}, and gives {@code member} an expiration time whether it is new or not.
     *
     * @param deadline a Unix time in milliseconds, {@link #NO_DEADLINE} or {@link #KEEP_DEADLINE}
     * @return what {@link #deadline(Bytes)} returned before
     */
    long putFirstOf(long batchSize, Bytes member, long deadline);

    /** Starts an iteration, which invalidates any earlier cursor of this handle. */
    Cursor members();

    /**
     * Visits about {@code count} members, or all those of an intset or listpack. A scan starts and
     * ends at cursor 0, and visits each member that exists throughout. {@code visitor} must not
     * write.
     */
    long scan(long cursor, long count, Consumer<Bytes> visitor);

    /** Iterates over random members with repetition, without end unless the set is empty. */
    Cursor draws();

    /** Removes and returns a random member of a set that is not empty. */
    Bytes pop();

    /** Iterates over at most {@code count} distinct random members. */
    Cursor sample(long count);
}
