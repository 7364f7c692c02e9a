package dev.aerie.redis.core.runtime;

import dev.aerie.redis.store.Store;
import dev.aerie.redis.store.spi.ExpiryMode;
import java.util.HashSet;
import java.util.Set;

/** Derives the store's {@link ExpiryMode} from the replay state and from who suspends expiry. */
public final class ExpiryControl {
    private final Store store;
    private final Set<Object> suspenders = new HashSet<>();
    private boolean ignored;
    private boolean allowsExpiredAccess;

    public ExpiryControl(Store store) {
        this.store = store;
    }

    /** While any {@code owner} suspends expiry, expired keys are hidden but not deleted. */
    public void setSuspended(Object owner, boolean suspended) {
        if (suspended) {
            suspenders.add(owner);
        } else {
            suspenders.remove(owner);
        }
        updateMode();
    }

    /** While set, commands see expired keys and members as if they had not expired. For DEBUG. */
    public void setExpiredAccessAllowed(boolean allowed) {
        allowsExpiredAccess = allowed;
        updateMode();
    }

    void setIgnored(boolean ignored) {
        this.ignored = ignored;
        updateMode();
    }

    private void updateMode() {
        store.setExpiryMode(
                ignored || allowsExpiredAccess
                        ? ExpiryMode.IGNORE
                        : suspenders.isEmpty() ? ExpiryMode.DELETE : ExpiryMode.HIDE);
    }
}
