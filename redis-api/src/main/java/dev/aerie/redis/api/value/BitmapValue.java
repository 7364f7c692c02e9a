package dev.aerie.redis.api.value;

/** A compressed bitmap. It has a length like a string, but only its set bits take memory. */
public interface BitmapValue extends Value, BitSequence {
    /** The highest length, whose bit count still fits a long. */
    long MAX_BYTE_LENGTH = Long.MAX_VALUE / Byte.SIZE;

    /** Returns the number of chunks that have a set bit. */
    long getChunkCount();

    /**
     * Turns the key's string into a bitmap with the same bits and TTL, or creates an empty bitmap.
     * To reach a string, open the key with {@link dev.aerie.redis.api.Db#forOverwrite}.
     *
     * @throws dev.aerie.redis.api.CommandException if the key holds neither a string nor a bitmap
     */
    void convertString();
}
