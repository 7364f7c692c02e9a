package dev.aerie.redis.api.value;

import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.bytes.Bytes;

/**
 * A handle on a key, which need not exist. It is valid until it is closed, at the latest when the
 * command returns.
 *
 * <p>A missing key reads as empty, and the first write creates it. Closing a handle deletes an
 * empty collection and, if the key has changed, notifies WATCH, tracking and blocked clients.
 * Handles on the same key see each other's writes.
 */
public interface Value extends AutoCloseable {
    /** The expiration time of a key or field without a TTL. */
    long NO_DEADLINE = -1;

    Bytes key();

    boolean exists();

    /** The type that the key holds, or {@link Type#ANY} if it is missing. */
    Type<?> type();

    /**
     * This handle as another type, for a command that takes several. Closing either closes both.
     *
     * @throws dev.aerie.redis.api.CommandException if the key holds another type
     */
    <V extends Value> V as(Type<V> type);

    /** Returns the expiration time as a Unix time in milliseconds, or {@link #NO_DEADLINE}. */
    long deadline();

    /** Sets the expiration time of an existing key; {@link #NO_DEADLINE} removes its TTL. */
    void setDeadline(long unixMillis);

    /**
     * Deletes the key, and returns whether it existed. Large values are freed incrementally (lazy
     * free).
     */
    boolean delete();

    /** Replaces {@code target} with this value and its TTL, and deletes this key. */
    void moveTo(Value target);

    /** Replaces {@code target} with a copy of this value and its TTL. */
    void copyTo(Value target);

    /**
     * Publishes a keyspace event for this key now. A changed handle that has announced nothing when
     * it closes publishes the event that its command declares.
     */
    void announce(KeyEvent event);

    /**
     * Names a field or member in the subkey notifications of this handle's next event, whether that
     * is announced or declared. {@code subkey} is copied if any client could receive it.
     */
    void addSubkey(Bytes subkey);

    /** The name that OBJECT ENCODING reports. */
    String encoding();

    /** The bytes that key and value occupy. */
    long memoryUsage();

    /** Returns the LRU idle time, or -1 under an LFU eviction policy. */
    long idleSeconds();

    /** Returns the logarithmic LFU counter, or -1 unless the eviction policy is LFU. */
    int frequency();

    @Override
    void close();
}
