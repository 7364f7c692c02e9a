package dev.aerie.redis.api.value;

import dev.aerie.redis.api.bytes.ByteSource;

/** Iterates over a range of a stream's entries. It is initially positioned before the first. */
public interface StreamCursor {
    /** Moves to the next entry, or returns false if there is none. */
    boolean next();

    StreamId id();

    /** How many fields the entry has, each with a value. */
    int fieldCount();

    /** Returns the entry's fields and values alternately, each valid until the next call. */
    ByteSource nextText();
}
