package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.snapshot.ValueSink;
import dev.aerie.redis.store.snapshot.ValueSnapshot;
import org.jspecify.annotations.Nullable;

/**
 * An encoding whose record holds only a long, the value's body: for example, the address of its
 * root block. The body must be unique among live values and stays the same while the value changes.
 * Whatever can take long on a large value is done in slices of up to about 2,000 elements or 256
 * KB.
 */
public abstract non-sealed class IndirectEncoding extends Encoding {
    protected IndirectEncoding(Type<?> type, String encoding) {
        super(type, encoding);
    }

    /** Whether the value has no elements, and its key must be deleted. */
    protected abstract boolean isEmpty(long body);

    /** Returns the element count, or a string's length, for INFO keysizes. It must take O(1). */
    protected abstract long getSize(long body);

    /** Called after each change, before {@link #countDetails} adds the value again. */
    protected void prepareDetails(long body) {}

    /** Adds {@code delta} for the value to the type's {@link KeyStatistics#addDetailRow} rows. */
    protected void countDetails(long body, Histograms histograms, int delta) {}

    /** The bytes that the value occupies. It may be estimated, but must not take long. */
    protected abstract long getMemoryUsage(long body);

    /**
     * Makes an independent copy, and returns its body.
     *
     * @throws OutOfMemoryError if the budget denies the copy, of which nothing then remains
     */
    protected abstract long copy(long body);

    /**
     * Frees a slice of a discarded value (lazy free), and returns whether it is completely freed.
     */
    protected abstract boolean freeSlice(long body);

    /** Compacts the root block, and returns the body, which only this may change. */
    protected abstract long relocateBody(long body);

    /**
     * Compacts a slice of the value, and returns the cursor of the next. Both the first cursor and
     * the end are 0. Between slices the value may change, or be replaced by another of this
     * encoding.
     */
    protected abstract long relocateSlice(long body, long cursor);

    /** Writes the value as it is now, whole, from {@code begin} to {@code end}. */
    protected abstract void write(long body, ValueSink sink);

    /**
     * Pins the value as it is now for a snapshot, or returns null if it is small enough to {@link
     * #write} in one slice. Until the snapshot is complete, writes to the value must preserve what
     * the snapshot still needs, and the store neither frees nor compacts the value.
     */
    protected abstract @Nullable ValueSnapshot freeze(long body);

    /** The root of the index in which the value looks up its members, or 0 if it has none. */
    public long getMemberIndex(long body) {
        return 0;
    }

    /**
     * Returns what prefetches the members of this encoding's values, if that takes steps of its
     * own.
     */
    public @Nullable MemberPrefetcher getMemberPrefetcher() {
        return null;
    }

    /** For prefetching in a value without an index: where the member lies, or 0 if unknown. */
    public long getMemberAddress(long body, Bytes member) {
        return 0;
    }

    /** For prefetching: the block that a {@link #getMemberAddress} references, or 0 if none. */
    public long getMemberContentAddress(long memberAddress) {
        return 0;
    }
}
