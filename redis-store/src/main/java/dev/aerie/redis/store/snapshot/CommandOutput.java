package dev.aerie.redis.store.snapshot;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.store.rdb.RdbValueOutput;

/** Receives one value, or one auxiliary record, as the commands that rebuild it. */
public interface CommandOutput {
    /** Writes {@code name} and the key, if any. {@code argumentCount} arguments must follow. */
    void beginCommand(String name, long argumentCount);

    /** Announces how many {@linkplain #beginItem items} follow. */
    void expectItems(long itemCount);

    /**
     * Starts an item of {@code argumentCount} arguments. Consecutive items are batched into
     * variadic commands named {@code name}.
     */
    void beginItem(String name, int argumentCount);

    void writeArgument(ByteSource argument);

    void writeArgument(long number);

    /** Writes an argument in the format of a sorted set's score. */
    void writeScore(double score);

    /**
     * Starts an argument, whose {@code length} bytes follow through {@link #writeArgumentPiece}.
     */
    void beginArgument(long length);

    void writeArgumentPiece(ByteSource piece);

    /** Returns the payload of a RESTORE command, which is written when the value ends. */
    RdbValueOutput getRestorePayload();

    /** Writes that RESTORE command now, so that other commands can follow it. */
    void writeRestore();
}
