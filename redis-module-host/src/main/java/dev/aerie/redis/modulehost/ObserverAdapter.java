package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.host.KeyspaceObserver;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.spi.Dataset;
import dev.aerie.redis.store.spi.DatasetObserver;
import java.util.function.Predicate;

/**
 * Passes the store's notifications to a module's observer of each dataset, and logs its failures.
 */
final class ObserverAdapter implements DatasetObserver {
    private final ModuleHost host;
    private final DatasetSlot<? extends KeyspaceObserver> observers;
    private final Predicate<Type<?>> typeFilter;
    private final boolean isGuarded;

    ObserverAdapter(
            ModuleHost host,
            DatasetSlot<? extends KeyspaceObserver> observers,
            Predicate<Type<?>> typeFilter,
            boolean isGuarded) {
        this.host = host;
        this.observers = observers;
        this.typeFilter = typeFilter;
        this.isGuarded = isGuarded;
    }

    @Override
    public boolean observes(Type<?> type) {
        try {
            return typeFilter.test(type);
        } catch (Throwable failure) {
            host.logCallbackFailure(failure);
            return false;
        }
    }

    /**
     * A guarded observer is only ever called as a callback, which costs about as much as its
     * handle.
     */
    @Override
    public boolean isIdle(Dataset dataset) {
        return !isGuarded && observers.get(dataset).isIdle();
    }

    @Override
    public void onKeyChanged(
            Dataset dataset, int database, Value value, KeyspaceObserver.Cause cause) {
        CallScope scope = isGuarded ? host.createScope() : null;
        try {
            observers
                    .get(dataset)
                    .onKeyChanged(
                            database, scope == null ? value : ValueGuard.wrap(value, scope), cause);
        } catch (Throwable failure) {
            host.logCallbackFailure(failure);
        } finally {
            if (scope != null) {
                scope.end();
            }
        }
    }

    @Override
    public void onFlush(Dataset dataset, int database) {
        host.runCallback(() -> observers.get(dataset).onFlush(database));
    }

    @Override
    public void onSwap(Dataset dataset, int firstDatabase, int secondDatabase) {
        host.runCallback(() -> observers.get(dataset).onSwap(firstDatabase, secondDatabase));
    }
}
