package dev.aerie.redis.store.spi;

/** How a lookup treats an expired key or field. */
public enum ExpiryMode {
    /** Removes it, as a primary does. */
    DELETE,
    /**
     * Treats it as missing but leaves it, as a replica or a paused primary does. Writes remove it.
     */
    HIDE,
    /**
     * Ignores the expiration time, as when a primary's stream or the append-only file is replayed.
     */
    IGNORE
}
