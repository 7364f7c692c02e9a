package dev.aerie.redis.core.runtime;

import dev.aerie.redis.api.host.ServerEvent;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Publishes changes of the server's state to modules. */
public final class ServerEvents {
    private final List<Consumer<ServerEvent>> listeners = new CopyOnWriteArrayList<>();
    private final Set<Object> activeLoads = new HashSet<>();

    public ServerEvents() {}

    /** Adds {@code listener}, which must not throw, and returns the action that removes it. */
    public Runnable subscribe(Consumer<ServerEvent> listener) {
        listeners.add(listener);
        return () -> listeners.remove(listener);
    }

    public void publish(ServerEvent event) {
        listeners.forEach(listener -> listener.accept(event));
    }

    /** Records whether {@code owner} is loading data. Overlapping loads are published as one. */
    public void setLoading(Object owner, boolean isLoading) {
        if (isLoading && activeLoads.add(owner) && activeLoads.size() == 1) {
            publish(ServerEvent.LOADING_STARTED);
        } else if (!isLoading && activeLoads.remove(owner) && activeLoads.isEmpty()) {
            publish(ServerEvent.LOADING_ENDED);
        }
    }
}
