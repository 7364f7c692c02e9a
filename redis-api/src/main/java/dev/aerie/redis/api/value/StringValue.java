package dev.aerie.redis.api.value;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;

/** A string. As a {@link ByteSource} it goes into a reply with one copy. */
public interface StringValue extends Value, ByteSource {
    /** Replaces the key's value, of any type, and its expiration time. */
    void set(Bytes content, long deadline);

    /** Replaces the content and keeps the TTL. */
    void set(Bytes content);

    /** Replaces the content with a decimal integer and keeps the TTL. */
    void setLong(long number);

    /**
     * The content as a decimal integer; zero if the key is missing.
     *
     * @throws dev.aerie.redis.api.CommandException if it is not one
     */
    long asLong();

    /** A copy of the content, valid until the next call on this handle. */
    Bytes bytes();

    /** A part of the content, valid until the next call on this handle. */
    ByteSource range(int from, int count);

    byte byteAt(int index);

    /** Returns the eight bytes at {@code index} as a little-endian long. */
    long longAt(int index);

    /**
     * Pads the string with zero bytes until it is at least this long, creating it if need be.
     *
     * @throws dev.aerie.redis.api.CommandException past {@code proto-max-bulk-len}
     */
    void growTo(long length);

    /** As {@link #growTo}, but only limited to 1 GB: for a length that the caller has checked. */
    void padTo(long length);

    /** Writes over the content from {@code offset} on, growing the string as needed. */
    void write(long offset, Bytes content);

    /** Writes one byte, growing the string as needed. */
    void writeByte(long offset, byte value);
}
