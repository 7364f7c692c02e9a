package dev.aerie.redis.store.hash;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.unordered.ExpiringStorage;

/** A hash that stores its own field names, and so accepts any write. */
sealed interface PlainHashStorage extends HashStorage, ExpiringStorage
        permits ListpackHash, HashtableHash {
    void add(Bytes field, Bytes value, long expirationTime);

    void update(long position, Bytes field, Bytes value, long expirationTime);
}
