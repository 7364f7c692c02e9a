package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.rdb.RdbFlavour;

/**
 * One memory layout of a type's values. An {@link InlineEncoding} lies in the key's record, and an
 * {@link IndirectEncoding} has a body elsewhere. Each is {@linkplain StoreContext#register
 * registered} once.
 */
public abstract sealed class Encoding permits InlineEncoding, IndirectEncoding {
    private final Type<?> type;
    private final String name;
    private int id;
    private boolean isObserved;

    Encoding(Type<?> type, String name) {
        this.type = type;
        this.name = name;
    }

    /** The type of its values, or {@link Type#ANY} if several types share the encoding. */
    public final Type<?> type() {
        return type;
    }

    /** Returns the type of the value that starts at {@code valueAddress} in its record. */
    public final Type<?> getType(long valueAddress) {
        return type != Type.ANY ? type : readType(valueAddress);
    }

    /** As {@link #getType}. An encoding that several types share must override it. */
    protected Type<?> readType(long valueAddress) {
        return type;
    }

    /** Returns the name that OBJECT ENCODING reports for the value of {@code handle}. */
    protected String getName(KeyHandle handle) {
        return name;
    }

    /**
     * Returns the lowest RDB version of {@code flavour} that can hold a value. It depends only on
     * the record's header, so that a snapshot knows it from counters. If other content raises the
     * version, the type must {@linkplain KeyHandle#changeEncoding switch} to a second encoding. A
     * value that Valkey's flavour cannot hold returns its Redis version for both flavours.
     *
     * @see dev.aerie.redis.store.rdb.RdbVersions
     */
    protected int getRdbVersion(RdbFlavour flavour, boolean hasMemberExpiration) {
        return RdbFlavour.COMMON_VERSION;
    }

    final int id() {
        return id;
    }

    final void assignId(int id) {
        this.id = id;
    }

    /** Returns false if no observer can be interested in its values. */
    final boolean isObserved() {
        return isObserved;
    }

    final void setObserved(boolean isObserved) {
        this.isObserved = isObserved;
    }
}
