package dev.aerie.redis.commands.common;

/**
 * The range that two inclusive indexes select. A negative index counts from the end.
 *
 * @param first the first index; 0 if the range is empty
 */
public record IndexRange(long first, long count) {
    /**
     * Resolves indexes as LRANGE and ZRANGE do: a range that ends before the first element is
     * empty.
     */
    public static IndexRange of(long start, long stop, long length) {
        long first = start < 0 ? Math.max(0, start + length) : start;
        long last = stop < 0 ? stop + length : Math.min(stop, length - 1);
        boolean empty = first > last;
        return new IndexRange(empty ? 0 : first, empty ? 0 : last - first + 1);
    }

    /**
     * Resolves indexes as GETRANGE and BITPOS do: an index before the first element is clamped to
     * 0.
     */
    public static IndexRange clamped(long start, long stop, long length) {
        return of(start, Math.max(stop, -length), length);
    }

    /**
     * Whether both indexes are negative and reversed. GETRANGE and BITCOUNT treat that as empty
     * before clamping.
     */
    public static boolean isReversedFromEnd(long start, long stop) {
        return start < 0 && stop < start;
    }

    public boolean isEmpty() {
        return count == 0;
    }

    /** The last index, inclusive. */
    public long last() {
        return first + count - 1;
    }
}
