package dev.aerie.redis.core.runtime;

import dev.aerie.redis.store.Store;
import org.jspecify.annotations.Nullable;

/**
 * Whether the running commands repeat writes that a server has already accepted. A replay ignores
 * expiration times, since each expiry follows as a command, and {@code proto-max-bulk-len}, which
 * may have been higher.
 */
public final class ReplayState {
    /** Where replayed commands come from. */
    public enum Source {
        /** The append-only file or the crash journal. */
        LOG_FILE,
        PRIMARY
    }

    private final Store store;
    private final ExpiryControl expiry;
    private @Nullable Source source;

    public ReplayState(Store store, ExpiryControl expiry) {
        this.store = store;
        this.expiry = expiry;
    }

    public boolean isActive() {
        return source != null;
    }

    public boolean isReplaying(Source candidate) {
        return source == candidate;
    }

    /** Starts a replay. The caller must {@link #end} it before it returns to the event loop. */
    public void begin(Source commandSource) {
        setSource(commandSource);
    }

    public void end() {
        setSource(null);
    }

    private void setSource(@Nullable Source source) {
        this.source = source;
        expiry.setIgnored(isActive());
        store.setLimitsStringLength(!isActive());
    }
}
