package dev.aerie.modules.json.rdb;

import dev.aerie.modules.json.document.Buffer;
import dev.aerie.modules.json.text.IncrementalParser;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.RdbFieldInput;

/** Passes one string field to a parser as it arrives. */
final class StringFieldReader implements FieldReader {
    private static final int PIECE_BYTES = 64 * 1024;

    private final IncrementalParser parser;

    /** The input that has not been parsed, which starts with an incomplete token. */
    private final Buffer pending = new Buffer();

    /** Waiting until a long token's input has doubled keeps the total of the attempts linear. */
    private long retryLength;

    StringFieldReader(IncrementalParser parser) {
        this.parser = parser;
    }

    @Override
    public boolean readSlice(RdbFieldInput in) {
        return in.readStringInPieces(PIECE_BYTES, this::parsePiece);
    }

    private void parsePiece(Bytes piece, long offset, long totalLength) {
        boolean isLast = offset + piece.length() == totalLength;
        pending.append(piece);
        if (isLast || pending.length() >= retryLength) {
            pending.splice(
                    0, parser.parse(pending.array(), 0, pending.length(), isLast), Bytes.EMPTY);
            retryLength = Math.min(2L * pending.length(), Buffer.MAX_BYTES - PIECE_BYTES);
        }
    }
}
