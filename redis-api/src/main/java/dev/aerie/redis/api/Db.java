package dev.aerie.redis.api;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * One numbered database. All key access goes through {@link #open}, which handles expiration, the
 * type check and copy-on-write for a running snapshot.
 */
public interface Db {
    /** The access mode of a handle. */
    enum Access {
        /** Reads without updating the LRU or LFU state, as TYPE and TTL do. */
        PEEK,
        READ,
        WRITE,
        /** Writes, and counts a keyspace hit or miss, as GETSET does. */
        READ_WRITE,
        /** Writes without a type check. */
        OVERWRITE,
        /**
         * As {@link #PEEK}, but a missing key publishes no {@code keymiss} event, as for OBJECT.
         */
        INSPECT
    }

    /** Receives keys from a scan. The key is a view, valid for the one call. */
    @FunctionalInterface
    interface KeyVisitor {
        void visit(Bytes key, Type<?> type);
    }

    /**
     * Opens {@code key}, whose bytes must not change until the handle is closed.
     *
     * @throws CommandException if the key holds another type
     */
    <V extends Value> V open(Bytes key, Type<V> type, Access access);

    default <V extends Value> V forRead(Bytes key, Type<V> type) {
        return open(key, type, Access.READ);
    }

    default <V extends Value> V forWrite(Bytes key, Type<V> type) {
        return open(key, type, Access.WRITE);
    }

    default <V extends Value> V forOverwrite(Bytes key, Type<V> type) {
        return open(key, type, Access.OVERWRITE);
    }

    default Value peek(Bytes key) {
        return open(key, Type.ANY, Access.PEEK);
    }

    /** Returns an empty temporary value without a key. Closing it frees it, unless it was moved. */
    <V extends Value> V scratch(Type<V> type);

    /** The number of keys, including expired ones that are not yet removed. */
    long size();

    /**
     * Visits about {@code count} unexpired keys. A scan starts and ends at cursor 0, and visits
     * exactly once each key that exists throughout. {@code visitor} must not write.
     */
    long scan(long cursor, long count, KeyVisitor visitor);

    @Nullable Bytes randomKey();

    /** Whether the server is a node of a cluster, where a command's keys must share a slot. */
    boolean isClustered();

    /** Returns the cluster hash slot of {@code key}. */
    int slotOf(Bytes key);

    /** This database's number. */
    int index();

    /**
     * Another database of the same server.
     *
     * @throws CommandException if there is none of that number
     */
    Db database(long index);

    /** Returns the Unix time in milliseconds, which is constant during a command. */
    long now();

    /**
     * Returns whether setting the expiration time {@code unixMillis} must delete the key at once.
     * It is false during the replay of a file or a replication stream, where a DEL follows.
     */
    boolean hasPassed(long unixMillis);

    /**
     * Whether the command comes from a primary or from a file, and so has been validated before.
     */
    boolean isReplaying();

    RandomGenerator random();

    /** Returns {@code proto-max-bulk-len}, the maximum length of a string. */
    long maxStringBytes();

    /** As {@link #maxStringBytes}, for a compressed bitmap, which may be longer than any string. */
    long maxBitmapBytes();

    /**
     * Charges the server's memory budget for {@code bytes} that the command is about to allocate.
     * Call it before the first write, for memory that grows with the data. Replies and values are
     * charged without it, and nothing has to be released.
     *
     * @throws OutOfMemoryError if {@code bytes} do not fit and the command has not written yet. The
     *     client then gets an {@code OOM} error.
     */
    default void reserveMemory(long bytes) {}
}
