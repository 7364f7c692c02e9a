package dev.aerie.redis.core.runtime;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.store.Store;

/** The cached time that commands see. It stays constant until the next {@link #refresh}. */
public final class CommandClock {
    private final Clock clock;
    private final MonotonicClock monotonicClock;
    private final Store store;

    public CommandClock(Clock clock, MonotonicClock monotonicClock, Store store) {
        this.clock = clock;
        this.monotonicClock = monotonicClock;
        this.store = store;
        refresh();
    }

    /** Sets the store's time to the current time. */
    public void refresh() {
        long unixMillis = clock.unixMillis();
        store.setTime(unixMillis);
        if (monotonicClock.refresh(unixMillis)) {
            store.setMonotonicTime(monotonicClock.cachedMillis());
        }
    }
}
