package dev.aerie.redis.store.spi;

import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The identity of the content of all databases, to which state derived from keys is attached. A
 * load builds a new dataset, which then replaces the served one or is discarded.
 */
public final class Dataset {
    private record Attachment(Object state, Runnable onDiscard) {}

    private final IdentityHashMap<Object, Attachment> attachments = new IdentityHashMap<>();

    public Dataset() {}

    /** Returns the state attached under {@code key}, or null. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // a key has one type of state
    public <S> @Nullable S find(Object key) {
        Attachment attachment = attachments.get(key);
        return attachment == null ? null : (S) attachment.state();
    }

    /** Attaches {@code state}. {@code onDiscard} runs when it is detached, and must not throw. */
    public void attach(Object key, Object state, Runnable onDiscard) {
        attachments.put(key, new Attachment(state, onDiscard));
    }

    public void detach(Object key) {
        Attachment attachment = attachments.remove(key);
        if (attachment != null) {
            attachment.onDiscard().run();
        }
    }

    /** Detaches all state. */
    public void discard() {
        List.copyOf(attachments.keySet()).forEach(this::detach);
    }
}
