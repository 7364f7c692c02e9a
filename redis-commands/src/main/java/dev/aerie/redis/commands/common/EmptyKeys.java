package dev.aerie.redis.commands.common;

import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.value.Value;

/** Orders the keyspace events of a command that moves members between two keys. */
public final class EmptyKeys {
    private EmptyKeys() {}

    /**
     * Deletes {@code source} now if its {@code size} is 0. Closing it would publish "del" only
     * after the destination's event.
     */
    public static void deleteIfEmpty(Value source, long size) {
        if (size == 0) {
            source.delete();
            source.announce(KeyEvent.DEL);
        }
    }
}
