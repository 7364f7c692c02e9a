package dev.aerie.redis.api.type;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Writes the tagged fields of Redis's module RDB encoding, as {@code RedisModule_SaveUnsigned} and
 * its siblings do. It is valid during one {@link RdbSaver#saveSlice} call.
 */
public interface RdbFieldOutput {
    /** Returns whether the slice has reached its size, so that the saver should return false. */
    boolean isFull();

    /**
     * Returns the key of the value in a snapshot or an append-only file. It is null for a DUMP
     * payload, which can be restored under any key, and empty for a digest. Call it in the first
     * slice.
     */
    default @Nullable Bytes getKey() {
        return null;
    }

    void writeUnsigned(long value);

    /** Redis saves a signed number as the unsigned one with the same bits. */
    default void writeSigned(long value) {
        writeUnsigned(value);
    }

    void writeFloat(float value);

    void writeDouble(double value);

    void writeString(ByteSource string);

    /**
     * Starts a string of {@code length} bytes. They must follow through {@link #writeStringPiece},
     * over any number of slices, before the next field.
     */
    void beginString(long length);

    void writeStringPiece(ByteSource piece);
}
