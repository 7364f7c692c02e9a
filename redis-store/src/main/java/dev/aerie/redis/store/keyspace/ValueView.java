package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.KeyspaceObserver.Cause;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.snapshot.ValueSink;
import org.jspecify.annotations.Nullable;

/**
 * The typed view that a command uses: a {@link KeyHandle}, read as one type. A view keeps no
 * address from one call to the next, since another handle on the same key may move the value.
 */
public class ValueView implements Value {
    protected final KeyHandle handle;
    private final Type<?> viewed;

    protected ValueView(KeyHandle handle, Type<?> viewType) {
        this.handle = handle;
        this.viewed = viewType;
    }

    /**
     * The value's encoding, or null if the key is missing. Every operation of a subclass starts
     * here, so that it never reads another type's bytes as its own.
     */
    protected final @Nullable Encoding checkedEncoding() {
        Encoding encoding = handle.encoding();
        if (encoding != null && encoding.type() != viewed && handle.type() != viewed) {
            throw Errors.wrongType();
        }
        return encoding;
    }

    /**
     * Removes a slice of the expired members, for active expiration. It must end with {@link
     * KeyHandle#setMemberExpirationTime}, unless the key is deleted.
     *
     * @return roughly how many members it examined
     */
    protected int expireMembers() {
        throw new IllegalStateException("A " + viewed + " does not support member expiration");
    }

    @Override
    public final Bytes key() {
        return handle.key();
    }

    @Override
    public final boolean exists() {
        return handle.encoding() != null;
    }

    @Override
    public final Type<?> type() {
        return handle.type();
    }

    @Override
    public final <V extends Value> V as(Type<V> type) {
        if (exists() && type() != type && type != Type.ANY) {
            throw Errors.wrongType();
        }
        return type.handleClass().cast(handle.getView(type));
    }

    @Override
    public final long deadline() {
        return handle.expirationTime();
    }

    @Override
    public final void setDeadline(long unixMillis) {
        handle.setExpirationTime(unixMillis);
    }

    @Override
    public final boolean delete() {
        return handle.delete();
    }

    @Override
    public final void moveTo(Value target) {
        KeyTransfer.moveValue(handle, ((ValueView) target).handle);
    }

    @Override
    public final void copyTo(Value target) {
        KeyTransfer.copyValue(handle, ((ValueView) target).handle);
    }

    @Override
    public final void announce(KeyEvent event) {
        handle.events.announce(event);
    }

    @Override
    public final void addSubkey(Bytes subkey) {
        handle.events.addSubkey(subkey);
    }

    @Override
    public final String encoding() {
        return requireEncoding().getName(handle);
    }

    @Override
    public final long memoryUsage() {
        return handle.recordBytes()
                + switch (requireEncoding()) {
                    case IndirectEncoding encoding -> encoding.getMemoryUsage(handle.body());
                    case ReferencingEncoding encoding ->
                            encoding.getSharedBytes(encoding.getReference(handle.address()));
                    case InlineEncoding _ -> 0;
                };
    }

    @Override
    public final long idleSeconds() {
        requireEncoding();
        return handle.context().lruLfuClock().idleSeconds(handle.accessStats());
    }

    @Override
    public final int frequency() {
        requireEncoding();
        return handle.context().lruLfuClock().frequency(handle.accessStats());
    }

    public final void restoreAccessStats(long idleSeconds, int frequency) {
        requireEncoding();
        handle.setAccessStats(
                handle.context()
                        .lruLfuClock()
                        .restoreStats(handle.accessStats(), idleSeconds, frequency));
    }

    public final boolean isNoEvict() {
        return handle.isNoEvict();
    }

    public final boolean setNoEvict(boolean isNoEvict) {
        requireEncoding();
        return handle.setNoEvict(isNoEvict);
    }

    public final int getRdbVersion(RdbFlavour flavour) {
        return requireEncoding()
                .getRdbVersion(flavour, handle.memberExpirationTime() != NO_DEADLINE);
    }

    /** Reports a completely loaded key, which had {@code replacedType} before, to the observers. */
    public final void reportLoaded(Type<?> replacedType) {
        if (handle.isObserved() || replacedType != Type.ANY) {
            handle.context().observers().notifyKeyChanged(handle, replacedType, Cause.LOAD);
        }
    }

    public final long version() {
        return handle.version();
    }

    public final void writeTo(ValueSink sink) {
        switch (requireEncoding()) {
            case InlineEncoding encoding -> encoding.write(handle.address(), handle.length(), sink);
            case IndirectEncoding encoding -> encoding.write(handle.body(), sink);
        }
    }

    @Override
    public final void close() {
        handle.close();
    }

    private Encoding requireEncoding() {
        Encoding encoding = handle.encoding();
        if (encoding == null) {
            throw Errors.noSuchKey();
        }
        return encoding;
    }
}
