package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.snapshot.ValueSink;

/** An encoding whose values are plain bytes in their record, so that copying one is a memcpy. */
public abstract non-sealed class InlineEncoding extends Encoding {
    /** The {@code emptyLength} of an encoding whose keys are never deleted for being empty. */
    protected static final int NEVER_EMPTY = -1;

    private final int emptyLength;

    /** A value of {@code emptyLength} bytes has no elements, and its key is deleted. */
    protected InlineEncoding(Type<?> type, String name, int emptyLength) {
        super(type, name);
        this.emptyLength = emptyLength;
    }

    final boolean isEmpty(int length) {
        return length == emptyLength;
    }

    /** Returns the element count, or a string's length, for INFO keysizes. It must take O(1). */
    protected abstract long getSize(long address, int length);

    /** Writes the value of {@code length} bytes at {@code address}, and ends {@code sink}. */
    protected abstract void write(long address, int length, ValueSink sink);

    /** As {@link #write}, where the value may refer to earlier records of the same snapshot. */
    protected void writeInSnapshot(long address, int length, ValueSink sink) {
        write(address, length, sink);
    }
}
