package dev.aerie.redis.api.value;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A map from fields to strings, in which each field may have a TTL. What it returns is a view,
 * valid until the next call on this handle or its cursor.
 *
 * <p>An expired field is missing to {@link #get}, {@link #fields} and {@link #scan}. But until
 * {@link #get}, {@link #removeExpired()} or the server removes it, it counts in {@link #size}, can
 * be drawn, and is found by writes.
 *
 * {@snippet :
 * for (var fields = hash.fields(); fields.next(); ) {
 *     reply.bulk(fields.field());
 *     reply.bulk(fields.value());
 * }
 * }
 */
public interface HashValue extends UnorderedValue {
    /** The expiration time that is reported for a missing field. */
    long NO_FIELD = NO_MEMBER;

    /** An iterator over fields. The hash must not change while it is in use. */
    interface Cursor {
        /** Steps to the next field, and returns false if there is none. */
        boolean next();

        ByteSource field();

        ByteSource value();
    }

    /** The same as {@link #hasMemberDeadlines}. */
    default boolean hasFieldDeadlines() {
        return hasMemberDeadlines();
    }

    /** The field's value, or null if it is missing or has expired. */
    @Nullable ByteSource get(Bytes field);

    /** Sets a field without a TTL, and returns whether it is new. */
    default boolean put(Bytes field, Bytes value) {
        return put(field, value, NO_DEADLINE);
    }

    /**
     * Sets a field, and returns whether it is new.
     *
     * @param deadline a Unix time in milliseconds, {@link #NO_DEADLINE} or {@link #KEEP_DEADLINE}
     */
    boolean put(Bytes field, Bytes value, long deadline);

    /**
     * As {@link #put(Bytes, Bytes, long)}, for the first of {@code batchSize} fields that are about
     * to be set. If they would exceed the listpack encoding, the hash is converted at once.
     */
    boolean putFirstOf(long batchSize, Bytes field, Bytes value, long deadline);

    /** Starts an iteration, which invalidates any earlier cursor of this handle. */
    Cursor fields();

    /**
     * Visits about {@code count} fields, or all those of a listpack. A scan starts and ends at
     * cursor 0, and visits each field that exists throughout. {@code visitor} must not write.
     */
    long scan(long cursor, long count, BiConsumer<Bytes, ByteSource> visitor);

    /** Iterates over at most {@code count} distinct random fields. */
    Cursor sample(long count);

    /** Iterates over random fields with repetition, without end unless the hash is empty. */
    Cursor draws();
}
