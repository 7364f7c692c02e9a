package dev.aerie.redis.store.spi;

import dev.aerie.redis.api.host.KeyspaceObserver;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;

/**
 * A {@link KeyspaceObserver} for all datasets. It is called inside the store's operations, so it
 * must not throw, and may only read the value that it is given.
 */
public interface DatasetObserver {
    /** Returns whether keys that have or had {@code type} are reported. It must not vary. */
    boolean observes(Type<?> type);

    void onKeyChanged(Dataset dataset, int database, Value value, KeyspaceObserver.Cause cause);

    /** Returns whether {@link #onKeyChanged} would do nothing for {@code dataset} now. */
    default boolean isIdle(Dataset dataset) {
        return false;
    }

    void onFlush(Dataset dataset, int database);

    void onSwap(Dataset dataset, int firstDatabase, int secondDatabase);
}
