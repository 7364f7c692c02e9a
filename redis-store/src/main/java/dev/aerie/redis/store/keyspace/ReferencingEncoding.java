package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.api.value.Type;

/** An inline encoding whose values each hold a counted reference to data that they share. */
public abstract class ReferencingEncoding extends InlineEncoding {
    protected ReferencingEncoding(Type<?> type, String name) {
        super(type, name, NEVER_EMPTY);
    }

    /** Returns the reference that the value at {@code address} holds. */
    protected abstract int getReference(long address);

    /** Counts one more value that holds {@code reference}. The store calls it for a copy. */
    protected abstract void retain(int reference);

    /** Called when a value that holds {@code reference} is deleted or overwritten. */
    protected abstract void release(int reference);

    /** Returns one value's share of the bytes behind {@code reference}. */
    protected abstract long getSharedBytes(int reference);
}
