package dev.aerie.redis.api.value;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.Collection;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A log of entries in the order of their ids, and the groups that consume it. Unlike other
 * collections, a stream stays when it is empty.
 *
 * <p>{@link #setHistory}, {@link #createGroup}, the methods for idempotent IDs and changes to a
 * {@link ConsumerGroup} are seen by tracking, but not by WATCH, and do not count as writes: a
 * command that makes one must propagate it itself.
 */
public interface StreamValue extends Value {
    /** The limit of a trim that may remove any number of entries. */
    long NO_LIMIT = 0;

    /** Creates an empty stream if the key is missing. */
    void create();

    long length();

    /** The id of the first entry, or 0-0 if there is none. */
    StreamId firstId();

    /** Returns the id that a new entry must exceed. Its entry may have been deleted. */
    StreamId lastId();

    /**
     * Returns the greatest id that {@link #remove} has deleted, or 0-0. Trimming does not change
     * it.
     */
    StreamId maxDeletedId();

    /** How many entries have ever been appended. */
    long entriesAdded();

    /**
     * Returns the number of entries ever added up to {@code id}, or {@link ConsumerGroup#UNKNOWN}
     * if that would need a scan or deletions have left gaps.
     */
    default long entriesUpTo(StreamId id) {
        if (entriesAdded() == 0 || (length() == 0 && !id.isAfter(lastId()))) {
            return entriesAdded();
        }
        if (!id.equals(StreamId.MIN) && id.isBefore(maxDeletedId())) {
            return ConsumerGroup.UNKNOWN;
        }
        if (id.equals(lastId())) {
            return entriesAdded();
        }
        if (id.isAfter(firstId()) || !maxDeletedId().isBefore(firstId())) {
            return ConsumerGroup.UNKNOWN;
        }
        return entriesAdded() - length() + (id.equals(firstId()) ? 1 : 0);
    }

    /**
     * Overwrites the stream's counters. No entry may lie after {@code lastId}. {@code entriesAdded}
     * is raised to the length, and then caps each group's {@link ConsumerGroup#entriesRead}.
     */
    void setHistory(StreamId lastId, StreamId maxDeletedId, long entriesAdded);

    /** How many nodes hold the entries. */
    int nodeCount();

    /** Returns {@code stream-node-max-entries}; 0 is unlimited. */
    long maxNodeEntries();

    /**
     * Adds an entry, whose fields and values are the arguments from index {@code from} on.
     *
     * @throws IllegalArgumentException if the id is not after {@link #lastId}
     * @throws CommandException if the entry is larger than 1 GB
     */
    void append(StreamId id, Args fields, int from);

    /** Removes an entry, and returns whether it existed. Pending entries lists keep its id. */
    boolean remove(StreamId id);

    /**
     * Removes the oldest entries until {@code maxLength} are left, and returns how many it removed.
     *
     * @param wholeNodes whether to stop at the first node of which a part must stay
     * @param limit no node is touched whose entries would take the number removed past this
     */
    long trimToLength(long maxLength, boolean wholeNodes, long limit);

    /** As {@link #trimToLength}, for the entries before an id. */
    long trimBefore(StreamId minId, boolean wholeNodes, long limit);

    /**
     * As {@link #trimToLength}, for the entries up to {@code maxId} that {@code filter} accepts.
     * The filter may change groups but not entries. An entry that is removed after one was kept
     * advances {@link #maxDeletedId}.
     */
    long trimMatching(long maxLength, StreamId maxId, long limit, Predicate<StreamId> filter);

    /**
     * Iterates from {@code min} to {@code max}, inclusive. A handle has one cursor, which is valid
     * until the next one is requested or the entries change.
     */
    StreamCursor range(StreamId min, StreamId max);

    /** As {@link #range}, starting at {@code max}. */
    StreamCursor reverseRange(StreamId min, StreamId max);

    /** Returns the {@linkplain #range cursor} positioned on the entry with {@code id}, or null. */
    @Nullable StreamCursor find(StreamId id);

    /** The group of this name, valid while the handle is open, or null. */
    @Nullable ConsumerGroup group(Bytes name);

    /** The groups, in the order of their names. */
    Collection<ConsumerGroup> groups();

    /** Adds a group that has read nothing, or returns null if the name is taken. */
    @Nullable ConsumerGroup createGroup(Bytes name);

    /**
     * Removes a group, and returns whether it existed. It is a write, so blocked readers are
     * retried.
     */
    boolean removeGroup(Bytes name);

    /**
     * Makes {@code id} pending in {@code group} without a consumer, and so claimable at once. It is
     * a write, so blocked readers wake.
     */
    void nack(ConsumerGroup group, StreamId id, long deliveryCount);

    IdempotenceInfo idempotenceInfo();

    /** Returns whether a setting has changed, which discards all tracked idempotent IDs. */
    boolean configureIdempotence(int durationSeconds, int maxSize);

    /**
     * Returns the entry ID that was recorded for {@code iid}, valid until the next call, or null.
     */
    @Nullable StreamId findIdempotentId(Bytes producer, Bytes iid);

    /**
     * Tracks {@code iid}, replacing an earlier record of it, and evicts the oldest beyond the
     * limit.
     */
    void recordIdempotentId(Bytes producer, Bytes iid, StreamId entryId);

    /** Increments {@link IdempotenceInfo#duplicateCount}. */
    void countDuplicate();
}
