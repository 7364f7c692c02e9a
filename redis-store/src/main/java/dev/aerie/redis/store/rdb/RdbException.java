package dev.aerie.redis.store.rdb;

import org.jspecify.annotations.Nullable;

/**
 * Thrown for input that is not valid RDB, or that uses a feature that this server does not support.
 */
public final class RdbException extends RuntimeException {
    /** The input ends within a record. More of it may yet come. */
    @SuppressWarnings("StaticAssignmentOfThrowable") // it has neither a stack trace nor state
    public static final RdbException INCOMPLETE = new RdbException("Unexpected EOF");

    private final boolean unsupportedData;

    public RdbException(String cause) {
        this(cause, null);
    }

    public RdbException(String cause, @Nullable Throwable detail) {
        this(cause, detail, false);
    }

    private RdbException(String cause, @Nullable Throwable detail, boolean unsupportedData) {
        super(cause, detail, false, false);
        this.unsupportedData = unsupportedData;
    }

    /** For valid data that the store cannot hold. {@code description} must have no user data. */
    public static RdbException forUnsupportedData(String description) {
        return new RdbException(description + ", which this server does not support", null, true);
    }

    /** As {@link #forUnsupportedData(String)}, followed by the sentence {@code remedy}. */
    public static RdbException forUnsupportedData(String description, String remedy) {
        return new RdbException(
                description + ", which this server does not support. " + remedy, null, true);
    }

    /** Whether the input is valid, and the message names the feature that this server lacks. */
    public boolean isUnsupportedData() {
        return unsupportedData;
    }

    public static void check(boolean condition, String cause) {
        if (!condition) {
            throw new RdbException(cause);
        }
    }
}
