package dev.aerie.redis.commands.common;

import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import org.jspecify.annotations.Nullable;

/** Writes the result of a STORE command to its destination key. */
public final class StoreResults {
    private StoreResults() {}

    /**
     * Overwrites {@code key} with the scratch value {@code result}, or deletes it if that is empty.
     *
     * @param event the keyspace event, or null for the one that the command declares
     */
    public static void store(Db db, Value result, Bytes key, @Nullable KeyEvent event) {
        try (var target = db.forOverwrite(key, Type.ANY)) {
            boolean existed = target.exists();
            result.moveTo(target);
            if (existed && !target.exists()) {
                target.announce(KeyEvent.DEL);
            } else if (event != null && target.exists()) {
                target.announce(event);
            }
        }
    }
}
