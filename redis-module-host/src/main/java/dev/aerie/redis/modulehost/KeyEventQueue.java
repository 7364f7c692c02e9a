package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.KeyListener;
import dev.aerie.redis.core.processor.ClientPause;
import dev.aerie.redis.core.pubsub.KeyspaceNotifications;
import dev.aerie.redis.core.runtime.ReplayState;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Queues keyspace events for module listeners. Events occur during writes, where a listener cannot
 * call the server, so they are delivered at the end of the event loop iteration.
 */
final class KeyEventQueue {
    private record Subscription(
            ModuleHost host, KeyListener listener, Set<KeyEvent.Group> groups) {}

    private record Delivery(Subscription to, int database, Bytes key, KeyEvent event) {}

    /** The maximum number of events caused by listeners that one iteration also delivers. */
    private static final int MAX_FOLLOW_UPS = 1_000;

    private final ReplayState replay;
    private final ClientPause pause;
    private final KeyspaceNotifications notifications;
    private final List<Subscription> subscriptions = new ArrayList<>();
    private final ArrayDeque<Delivery> pendingDeliveries = new ArrayDeque<>();

    KeyEventQueue(KeyspaceNotifications notifications, ReplayState replay, ClientPause pause) {
        this.replay = replay;
        this.pause = pause;
        this.notifications = notifications;
    }

    void subscribe(ModuleHost host, KeyListener listener, Set<KeyEvent.Group> groups) {
        subscriptions.add(new Subscription(host, listener, groups));
        notifications.setListener(this::enqueueEvent);
    }

    void unsubscribe(ModuleHost host) {
        subscriptions.removeIf(subscription -> subscription.host == host);
        if (subscriptions.isEmpty()) {
            notifications.setListener(null);
        }
    }

    private void enqueueEvent(int database, Bytes key, KeyEvent event) {
        if (replay.isActive()) {
            return;
        }
        for (Subscription subscription : subscriptions) {
            if (subscription.groups.contains(event.group())) {
                pendingDeliveries.add(new Delivery(subscription, database, key.copy(), event));
            }
        }
    }

    /** Delivers the queued events, and returns whether any remain. */
    boolean deliverEvents() {
        if (pendingDeliveries.isEmpty() || pause.isActive()) {
            return false;
        }
        for (int remainingCount = pendingDeliveries.size() + MAX_FOLLOW_UPS;
                remainingCount > 0 && !pendingDeliveries.isEmpty();
                remainingCount--) {
            Delivery next = pendingDeliveries.remove();
            next.to.host.runTask(
                    next.database,
                    () -> next.to.listener.onEvent(next.database, next.key, next.event));
        }
        return !pendingDeliveries.isEmpty();
    }
}
