package dev.aerie.redis.core.propagation;

/**
 * Receives every write as RESP commands that repeat it: the AOF, the crash journal or the
 * replication stream.
 */
public interface PropagationSink {
    /** The destination of a sink. A server has at most one sink for each. */
    enum Target {
        FILE,
        REPLICAS,
        /** The node that is importing some of this node's cluster slots. */
        MIGRATION
    }

    /**
     * Takes the next bytes, which are valid for the one call. It throws only for lack of memory.
     */
    void append(byte[] resp, int from, int to);

    /** As {@link #append}, for bytes that may start or end in the middle of a long command. */
    default void appendPart(byte[] resp, int from, int to) {
        append(resp, from, to);
    }

    /** Returns the position after all appended bytes, in the sink's own unit. */
    long offset();

    /** Comes before the first bytes of each unit: a command, or a whole transaction. */
    default void beginUnit() {}

    /** Ends a unit, and says whether a command made it, rather than expiry or eviction alone. */
    default void endUnit(boolean byCommand) {}

    /** Reports a write that the sink will never receive. Returns whether the sink can continue. */
    default boolean recoverFromGap() {
        return false;
    }

    /** After a failed {@link #commit}: the offset up to which all is safe. */
    default long safeOffset() {
        return offset();
    }

    /**
     * Called before any output leaves. Returns whether all that was appended is safe, so that
     * replies may go; if not, the sink must wake the loop once it is.
     */
    default boolean commit() {
        return true;
    }
}
