package dev.aerie.redis.api.host;

import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.bytes.Bytes;

/** Receives keyspace events asynchronously. */
@FunctionalInterface
public interface KeyListener {
    /**
     * Runs between commands, soon after the event, so it may use {@link Host#invoke}. Writes
     * replayed from a file or a primary cause no events, since the listener's own writes are
     * replayed too.
     */
    void onEvent(int database, Bytes key, KeyEvent event);
}
