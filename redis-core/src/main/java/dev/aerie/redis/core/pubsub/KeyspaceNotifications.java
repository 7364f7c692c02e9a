package dev.aerie.redis.core.pubsub;

import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.host.KeyListener;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.keyspace.KeyObservers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Publishes keyspace events. */
public final class KeyspaceNotifications implements KeyObservers.Events {
    private static final Bytes BY_KEY = Bytes.of("__keyspace@");
    private static final Bytes BY_EVENT = Bytes.of("__keyevent@");
    private static final Bytes AFTER_DATABASE = Bytes.of("__:");

    private final PubSub pubSub;
    private final Setting<EventSelection> selection;
    private final BytesBuilder channel = new BytesBuilder();
    private final Map<String, Bytes> eventNames = new HashMap<>();
    private boolean enabled;
    private boolean isSubkeysEnabled;
    private @Nullable KeyListener listener;

    public KeyspaceNotifications(PubSub pubSub, SettingRegistry settings) {
        this.pubSub = pubSub;
        selection =
                Setting.<EventSelection>of(
                                "notify-keyspace-events",
                                EventSelection.NONE,
                                (text, _) -> EventSelection.parse(text))
                        .summary(
                                "The classes of keyspace events that are published, one letter each.")
                        .declareIn(settings);
        selection.follow(selected -> {
            enabled = selected.selectsAnything();
            isSubkeysEnabled = selected.selectsSubkeys();
        });
    }

    @Override
    public boolean isActive() {
        return (enabled && pubSub.hasSubscribers()) || listener != null;
    }

    /**
     * Sets or removes the listener that receives every event, whichever are selected for clients.
     */
    public void setListener(@Nullable KeyListener added) {
        listener = added;
    }

    @Override
    public void publish(int database, Bytes key, KeyEvent event) {
        if (listener != null) {
            listener.onEvent(database, key, event);
        }
        EventSelection selected = selection.get();
        if (!selected.groups().contains(event.group())) {
            return;
        }
        Bytes name = eventNames.computeIfAbsent(event.name(), Bytes::of);
        if (selected.channels().contains(ChannelKind.KEYSPACE)) {
            pubSub.publish(channel(BY_KEY, database, key), name);
        }
        if (selected.channels().contains(ChannelKind.KEYEVENT)) {
            pubSub.publish(channel(BY_EVENT, database, name), key);
        }
    }

    @Override
    public boolean needsSubkeys() {
        return isSubkeysEnabled && pubSub.hasSubscribers();
    }

    @Override
    public void publishSubkeys(int database, Bytes key, KeyEvent event, List<Bytes> subkeys) {
        EventSelection selected = selection.get();
        if (needsSubkeys() && selected.groups().contains(event.group())) {
            new SubkeyNotifications(pubSub, database, key, Bytes.of(event.name()))
                    .publish(selected.channels(), subkeys);
        }
    }

    private Bytes channel(Bytes prefix, int database, Bytes subject) {
        return channel.clear()
                .append(prefix)
                .appendLong(database)
                .append(AFTER_DATABASE)
                .append(subject);
    }
}
