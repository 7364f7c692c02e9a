package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.api.host.KeyspaceObserver.Cause;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.spi.DatasetObserver;
import dev.aerie.redis.store.spi.ExpiryMode;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The keyspace observers of a store. Each encoding has a flag that indicates whether any of them
 * observes its type, so that a write to an unobserved type costs one predictable branch.
 */
public final class ObserverRegistry {
    private final StoreContext context;
    private List<DatasetObserver> observers = List.of();
    private boolean isLoading;

    ObserverRegistry(StoreContext context) {
        this.context = context;
    }

    public void add(DatasetObserver observer) {
        setObservers(Stream.concat(observers.stream(), Stream.of(observer)).toList());
    }

    public void remove(DatasetObserver observer) {
        setObservers(observers.stream().filter(each -> !each.equals(observer)).toList());
    }

    private void setObservers(List<DatasetObserver> updated) {
        observers = updated;
        for (Encoding encoding : context.encodings()) {
            Type<?> type = encoding.type();
            encoding.setObserved(
                    updated.stream().anyMatch(each -> type == Type.ANY || each.observes(type)));
        }
    }

    /** While set, writes are not reported: the loader reports each key once it is complete. */
    public void setLoading(boolean isLoading) {
        this.isLoading = isLoading;
    }

    /** Reports the key of {@code changed}, which had {@code formerType} before the change. */
    void notifyKeyChanged(KeyHandle changed, Type<?> formerType, Cause cause) {
        if ((isLoading && cause == Cause.COMMAND) || isHidden(changed)) {
            return;
        }
        Type<?> type = changed.type();
        List<DatasetObserver> current = observers;
        for (int i = 0; i < current.size(); i++) {
            DatasetObserver observer = current.get(i);
            if ((type != Type.ANY && observer.observes(type))
                    || (formerType != Type.ANY
                            && formerType != type
                            && observer.observes(formerType))) {
                notifyObserver(observer, changed, cause);
            }
        }
    }

    private static boolean isHidden(KeyHandle handle) {
        KeyTable table = handle.table;
        return handle.record != 0 && table != null && table.isHidden(table.partitionOf(handle.key));
    }

    private void notifyObserver(DatasetObserver observer, KeyHandle changed, Cause cause) {
        if (observer.isIdle(changed.stack.dataset())) {
            return;
        }
        ExpiryMode expiryMode = context.expiryMode();
        context.setExpiryMode(ExpiryMode.IGNORE); // a read must not expire members here
        context.enterCallback();
        try (ValueView value = changed.openReadOnly()) {
            observer.onKeyChanged(changed.stack.dataset(), changed.database(), value, cause);
        } finally {
            context.exitCallback();
            context.setExpiryMode(expiryMode);
        }
    }

    /** Passes each observer to {@code notification}, as a callback. */
    public void notifyEach(Consumer<DatasetObserver> notification) {
        context.runCallback(() -> observers.forEach(notification));
    }
}
