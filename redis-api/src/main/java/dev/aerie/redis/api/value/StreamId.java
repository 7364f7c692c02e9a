package dev.aerie.redis.api.value;

import org.jspecify.annotations.Nullable;

/**
 * The id of a stream entry: two unsigned 64-bit numbers, compared in order.
 *
 * <p>Ids are returned as views, which their owner reuses. Use {@link #copy()} to retain one.
 */
public sealed class StreamId implements Comparable<StreamId> permits MutableStreamId {
    /** {@code 0-0}, which no entry has. */
    public static final StreamId MIN = of(0, 0);

    public static final StreamId MAX = of(-1, -1);

    long millis;
    long sequence;

    StreamId() {}

    public static StreamId of(long millis, long sequence) {
        var id = new StreamId();
        id.millis = millis;
        id.sequence = sequence;
        return id;
    }

    public final long millis() {
        return millis;
    }

    public final long sequence() {
        return sequence;
    }

    public final StreamId copy() {
        return of(millis, sequence);
    }

    public final boolean isBefore(StreamId other) {
        return compareTo(other) < 0;
    }

    public final boolean isAfter(StreamId other) {
        return compareTo(other) > 0;
    }

    @Override
    public final int compareTo(StreamId other) {
        return compareTo(other.millis, other.sequence);
    }

    public final int compareTo(long otherMillis, long otherSequence) {
        return millis != otherMillis
                ? Long.compareUnsigned(millis, otherMillis)
                : Long.compareUnsigned(sequence, otherSequence);
    }

    @Override
    public final boolean equals(@Nullable Object object) {
        return object instanceof StreamId other
                && millis == other.millis
                && sequence == other.sequence;
    }

    @Override
    public final int hashCode() {
        return 31 * Long.hashCode(millis) + Long.hashCode(sequence);
    }

    @Override
    public final String toString() {
        return Long.toUnsignedString(millis) + "-" + Long.toUnsignedString(sequence);
    }
}
