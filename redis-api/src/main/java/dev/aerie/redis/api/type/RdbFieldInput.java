package dev.aerie.redis.api.type;

import dev.aerie.redis.api.bytes.Bytes;

/**
 * Reads the tagged fields of Redis's module RDB encoding from input that arrives in pieces. A
 * loader {@linkplain #request requests} fields before it reads them, and ends its slice if they
 * have not arrived. This object and the bytes that it returns are valid during that one slice.
 *
 * {@snippet :
 * for (; index < count; index++) {
 *     if (!in.request(2)) {
 *         return false;
 *     }
 *     addSample(in.readUnsigned(), in.readDouble());
 * }
 * return true;
 * }
 *
 * <p>A field of another type, or a read past the last field, fails the load.
 */
public interface RdbFieldInput {
    /** Receives consecutive pieces of a string. */
    @FunctionalInterface
    interface PieceConsumer {
        /** Takes the {@code piece} at {@code offset} of a string of {@code totalLength} bytes. */
        void accept(Bytes piece, long offset, long totalLength);
    }

    /**
     * Returns whether the next {@code fieldCount} fields, or all that remain, have arrived. Reading
     * a field that this slice has not requested throws {@link IllegalStateException}.
     */
    boolean request(int fieldCount);

    long readUnsigned();

    default long readSigned() {
        return readUnsigned();
    }

    float readFloat();

    double readDouble();

    Bytes readString();

    /**
     * Streams the next string, which needs no {@link #request}, to {@code consumer}. Every piece
     * but the last has {@code pieceBytes} bytes, and an empty string has one empty piece.
     *
     * @return true once the last piece has been passed; until then, call it again in each slice
     */
    boolean readStringInPieces(int pieceBytes, PieceConsumer consumer);
}
