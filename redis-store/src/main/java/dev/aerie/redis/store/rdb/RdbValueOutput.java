package dev.aerie.redis.store.rdb;

import dev.aerie.redis.api.bytes.ByteSource;

/** Receives one value, or one auxiliary record, as RDB primitives. */
public interface RdbValueOutput {
    /** The RDB version of the file or payload, which is at least the one that the value needs. */
    int version();

    default RdbFlavour flavour() {
        return RdbFlavour.ofVersion(version());
    }

    /** Writes the type byte or opcode {@code code}, and the key if there is one. */
    void writeHeader(int code);

    /** Writes an unsigned number in RDB's length encoding. */
    void writeLength(long length);

    /** Writes the lowest {@code width} bytes of {@code number}, little-endian. */
    void writeFixed(long number, int width);

    void writeString(ByteSource string);

    /** Writes a string of {@code length} bytes that is already compressed as {@code lzf}. */
    default void writeCompressedString(ByteSource lzf, int length) {
        writeFixed(RdbLengthCodes.LZF, 1);
        writeLength(lzf.length());
        writeLength(length);
        writeRaw(lzf);
    }

    /** Starts a string, whose {@code length} bytes follow through {@link #writeRaw}. */
    void beginString(long length);

    /** Writes the bytes from offset {@code from} up to {@code to}, without a length. */
    void writeRaw(ByteSource bytes, int from, int to);

    default void writeRaw(ByteSource bytes) {
        writeRaw(bytes, 0, bytes.length());
    }
}
