package org.example.commands;

import static dev.aerie.redis.api.type.Blocks.ROOT;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.BlockCodec;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;
import dev.aerie.redis.api.type.RdbFieldOutput;
import dev.aerie.redis.api.type.RdbSaver;

/** Saves a {@link Series} as one string of little-endian doubles, streamed chunk by chunk. */
final class SeriesCodec implements BlockCodec {
    @Override
    public int encodingVersion() {
        return 0;
    }

    @Override
    public RdbSaver createSaver(Blocks series) {
        return new RdbSaver() {
            private int savedChunks;

            @Override
            public boolean saveSlice(RdbFieldOutput out) {
                if (savedChunks == 0) {
                    out.beginString(Series.getLength(series) * Double.BYTES);
                }
                while (savedChunks < Series.getChunkCount(series)) {
                    out.writeStringPiece(series.slice(++savedChunks, 0, Series.CHUNK_BYTES));
                    if (out.isFull()) {
                        return false;
                    }
                }
                out.writeStringPiece(
                        series.slice(ROOT, Series.HEADER_BYTES, Series.getTailBytes(series)));
                return true;
            }
        };
    }

    @Override
    public Loader createLoader(int encodingVersion) {
        return (in, series) -> {
            series.resize(ROOT, Series.HEADER_BYTES);
            return in.readStringInPieces(
                    Series.CHUNK_BYTES, (piece, _, _) -> addPiece(series, piece));
        };
    }

    private static void addPiece(MutableBlocks series, Bytes piece) {
        if (piece.length() == Series.CHUNK_BYTES) {
            series.putBytes(Series.addChunk(series), 0, piece);
        } else if (piece.length() % Double.BYTES == 0) {
            series.resize(ROOT, Series.HEADER_BYTES + piece.length());
            series.putBytes(ROOT, Series.HEADER_BYTES, piece);
        } else {
            throw new IllegalArgumentException("The length of a series must be a multiple of 8");
        }
    }
}
