package dev.aerie.redis.persistence.rdb;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.key.PrefetchedBytes;
import dev.aerie.redis.store.rdb.RdbInput;

/** A key's attributes, which precede its value, and the content of a batched string. */
final class PendingKey {
    final RdbInput.StringHolder nameText = new RdbInput.StringHolder();
    final RdbInput.StringHolder contentText = new RdbInput.StringHolder();
    final PrefetchedBytes name = new PrefetchedBytes();
    Bytes content = Bytes.EMPTY;
    long expirationTime = NO_DEADLINE;
    long idleSeconds = -1;
    int frequency = -1;
    boolean isNoEvict;

    void clear() {
        isNoEvict = false;
        expirationTime = NO_DEADLINE;
        idleSeconds = -1;
        frequency = -1;
    }
}
