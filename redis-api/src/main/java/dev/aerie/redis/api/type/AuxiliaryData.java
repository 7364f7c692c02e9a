package dev.aerie.redis.api.type;

import org.jspecify.annotations.Nullable;

/**
 * Module state that is saved outside of keys, such as index definitions: the auxiliary records of
 * Redis's module RDB encoding. As for a {@link TypeCodec}, its methods must not call the server.
 */
public interface AuxiliaryData {
    /** Where a record lies in an RDB file. */
    enum Position {
        BEFORE_KEYS,
        AFTER_KEYS
    }

    /** The state of one resumable load. */
    @FunctionalInterface
    interface Loader {
        /** Reads fields, and returns whether the record is complete. Any exception rejects it. */
        boolean loadSlice(RdbFieldInput in);
    }

    /**
     * Starts to save the record at {@code position}, or returns null if there is none. It is called
     * for both positions when a snapshot starts. Commands run before and between the slices of
     * {@link Position#AFTER_KEYS}, so that saver must hold a copy of what it saves.
     */
    @Nullable RdbSaver createSaver(Position position);

    Loader createLoader(Position position, int encodingVersion);

    /**
     * Starts to write the commands that rebuild the state of both positions. They precede the keys,
     * and start in database 0.
     */
    AofRewriter createRewriter();
}
