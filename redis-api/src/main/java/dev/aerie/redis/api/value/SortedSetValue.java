package dev.aerie.redis.api.value;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;

/**
 * Distinct members, ordered by their scores and, where those are equal, by their bytes.
 *
 * <p>Every range is a range of ranks, which start at 0. A bound of another kind becomes a rank
 * through {@code countBelow}:
 *
 * {@snippet :
 * long from = set.countBelow(min, false);
 * long to = set.countBelow(max, true);
 * for (var cursor = set.ascending(from, to); cursor.next(); ) {
 *     reply.bulk(cursor.member());
 * }
 * }
 */
public interface SortedSetValue extends Value {
    /** The rank of a member that is missing. */
    long NO_RANK = -1;

    /**
     * An iterator positioned before its first member. A handle has one at a time, and any write to
     * the key invalidates it.
     */
    interface Cursor {
        /** Moves to the next member, and returns whether there is one. */
        boolean next();

        double score();

        /**
         * Returns the stored member without copying, for a reply. It is valid until the cursor
         * moves.
         */
        ByteSource member();

        /** The member in an array, to compare or look up. It is valid until the cursor moves. */
        Bytes memberBytes();
    }

    /** Receives members from a scan. The member is a view, valid for the one call. */
    @FunctionalInterface
    interface Visitor {
        void visit(Bytes member, double score);
    }

    /**
     * Members with their scores, by index. Each member stays valid while the entries are in use.
     */
    interface Entries {
        int count();

        Bytes member(int index);

        double score(int index);
    }

    long size();

    /** The member's score, or NaN if it is missing. */
    double score(Bytes member);

    /** The number of members that come before this one, or {@link #NO_RANK}. */
    long rank(Bytes member);

    /**
     * Adds a member or changes its score, which must not be NaN.
     *
     * @return the score that it had, or NaN if it is new
     */
    double put(Bytes member, double score);

    /**
     * Calls {@link #put} for each entry, and returns how many members were new. It is faster for
     * new members in ascending order.
     */
    int putAll(Entries entries);

    /**
     * Chooses the encoding for {@code size} members of up to {@code longestMemberBytes} before they
     * are added, which avoids a later conversion.
     */
    void expect(long size, int longestMemberBytes);

    /** Converts to the listpack encoding if the members fit it. That never happens implicitly. */
    void packIfSmall();

    /**
     * Replaces all members with those of {@code source}, which has at least {@code size}, in the
     * B+tree encoding. It is faster than adding them one by one.
     *
     * @throws IllegalArgumentException if they are not distinct and ascending, or a score is NaN
     */
    void replaceWith(Cursor source, long size);

    /** Removes {@code member}, and returns whether it existed. */
    boolean remove(Bytes member);

    /** Removes the ranks from {@code from} up to, but not including, {@code to}. */
    void removeRange(long from, long to);

    /**
     * Counts the members whose score is less than {@code score} or, with {@code orEqual}, equal to
     * it.
     */
    long countBelow(double score, boolean orEqual);

    /**
     * Counts the members that are lexicographically less than {@code member} or, with {@code
     * orEqual}, equal to it. The result is defined only if all scores are equal.
     */
    long countBelow(Bytes member, boolean orEqual);

    /**
     * Iterates from rank {@code from} to {@code to - 1}; the range is empty unless {@code from <
     * to}.
     *
     * @throws IndexOutOfBoundsException if a rank in the range does not exist
     */
    Cursor ascending(long from, long to);

    /** Iterates over the same ranks as {@link #ascending}, in reverse. */
    Cursor descending(long from, long to);

    /**
     * Visits about {@code count} members. A scan starts and ends at cursor 0, and visits each
     * member that exists throughout. {@code visitor} must not write.
     */
    long scan(long cursor, long count, Visitor visitor);
}
