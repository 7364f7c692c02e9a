package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.spi.KeyspaceListener;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Publishes the keyspace events of one {@link KeyHandle}. A scratch value has none. */
final class HandleEvents {
    private static final KeyEvent NEW = new KeyEvent(KeyEvent.Group.NEW, "new");
    private static final KeyEvent OVERWRITTEN =
            new KeyEvent(KeyEvent.Group.OVERWRITTEN, "overwritten");
    private static final KeyEvent TYPE_CHANGED =
            new KeyEvent(KeyEvent.Group.TYPE_CHANGED, "type_changed");

    private final KeyHandle handle;
    private final KeyspaceListener listener;
    private boolean hasAnnounced;

    /** The type of the value that a command has deleted through the handle, or null. */
    private @Nullable Type<?> deletedType;

    /** The subkeys of the next announced or declared event, or null. */
    private @Nullable List<Bytes> subkeys;

    HandleEvents(KeyHandle handle, KeyspaceListener listener) {
        this.handle = handle;
        this.listener = listener;
    }

    void reset() {
        hasAnnounced = false;
        deletedType = null;
        subkeys = null;
    }

    void addSubkey(Bytes subkey) {
        if (needsSubkeys()) {
            if (subkeys == null) {
                subkeys = new ArrayList<>();
            }
            handle.context
                    .budget()
                    .charge(subkey.length() + (long) KeyHandle.ELEMENT_OVERHEAD_BYTES);
            subkeys.add(subkey.copy());
        }
    }

    boolean needsSubkeys() {
        return listener.needsSubkeys() && handle.table != null && handle.isOpen();
    }

    /** Publishes {@code event} instead of the one that the command declares. */
    void announce(KeyEvent event) {
        hasAnnounced = handle.isOpen();
        publish(event);
        publishSubkeys(event);
    }

    void publishCreation() {
        publish(NEW);
    }

    /** Does nothing if {@code formerType} is {@link Type#ANY}, which stands for a missing key. */
    void publishOverwrite(Type<?> formerType, Type<?> newType) {
        if (formerType != Type.ANY) {
            publish(OVERWRITTEN);
            if (formerType != newType) {
                publish(TYPE_CHANGED);
            }
        }
    }

    /**
     * A key that is deleted and then created again, as RENAME's target is, counts as overwritten.
     */
    void recordDeletion(Type<?> type) {
        deletedType = type;
    }

    /** Called when the handle of a changed key closes. */
    void publishPending() {
        if (!hasAnnounced) {
            listener.onDefaultEvent(handle.database(), handle.key);
            publishSubkeys(null);
        }
        if (deletedType != null && handle.encoding != null) {
            publishOverwrite(deletedType, handle.type());
        }
    }

    private void publish(KeyEvent event) {
        if (handle.table != null) {
            listener.onKeyEvent(handle.database(), handle.key, event);
        }
    }

    private void publishSubkeys(@Nullable KeyEvent event) {
        List<Bytes> collected = subkeys;
        if (collected != null) {
            subkeys = null;
            listener.onSubkeys(handle.database(), handle.key, event, collected);
        }
    }
}
