package dev.aerie.redis.store.snapshot;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.rdb.RdbFlavour;

/** The metadata of a key in a snapshot. It is valid until the key's value has ended. */
public interface SavedKey {
    /** The index that the key's database had when the snapshot began. */
    int database();

    Bytes name();

    boolean isString();

    /** As {@link dev.aerie.redis.api.value.Value#deadline()}. */
    long expirationTime();

    /** As {@link dev.aerie.redis.api.value.Value#idleSeconds()}. */
    long idleSeconds();

    /** As {@link dev.aerie.redis.api.value.Value#frequency()}. */
    int frequency();

    /** Returns whether the key is protected from eviction. */
    boolean isNoEvict();

    /** Returns the lowest RDB version of {@code flavour} that can hold the value. */
    int getRdbVersion(RdbFlavour flavour);
}
