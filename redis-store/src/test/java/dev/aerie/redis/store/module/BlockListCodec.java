package dev.aerie.redis.store.module;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.BlockCodec;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;
import dev.aerie.redis.api.type.RdbFieldInput;
import dev.aerie.redis.api.type.RdbFieldOutput;
import dev.aerie.redis.api.type.RdbSaver;
import dev.aerie.redis.store.RecordedValue;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Saves every block with its index, as a streamed string. The root's first four bytes bound the
 * indexes that are in use.
 */
class BlockListCodec implements BlockCodec {
    static final int PIECE_BYTES = 1_000;

    /** Returns the blocks in a saved value, by index. */
    static Map<Integer, Bytes> parse(RecordedValue value) {
        List<Object> parts = value.parts();
        var blocks = new TreeMap<Integer, Bytes>();
        for (int i = 3; i < parts.size() - 1; i += 4) { // after the id and the count, with its tag
            blocks.put(((Long) parts.get(i + 1)).intValue(), (Bytes) parts.get(i + 3));
        }
        assertThat(parts.get(2)).as("block count").isEqualTo((long) blocks.size());
        return blocks;
    }

    @Override
    public int encodingVersion() {
        return 3;
    }

    @Override
    public RdbSaver createSaver(Blocks blocks) {
        int[] indexes =
                IntStream.range(0, blocks.getInt(Blocks.ROOT, 0))
                        .filter(blocks::isAllocated)
                        .toArray();
        return new RdbSaver() {
            private int savedCount = -1;
            private int offset;

            @Override
            public boolean saveSlice(RdbFieldOutput out) {
                if (savedCount < 0) {
                    out.writeUnsigned(indexes.length);
                    savedCount = 0;
                }
                while (savedCount < indexes.length && !out.isFull()) {
                    int block = indexes[savedCount];
                    int size = blocks.getSize(block);
                    if (offset == 0) {
                        out.writeUnsigned(block);
                        out.beginString(size);
                    }
                    int length = Math.min(PIECE_BYTES, size - offset);
                    out.writeStringPiece(blocks.slice(block, offset, length));
                    offset += length;
                    if (offset == size) {
                        offset = 0;
                        savedCount++;
                    }
                }
                return savedCount == indexes.length;
            }
        };
    }

    /** The loaded blocks get consecutive indexes. */
    @Override
    public Loader createLoader(int encodingVersion) {
        return new Loader() {
            private long remainingCount = -1;
            private int block = -1;

            @Override
            public boolean loadSlice(RdbFieldInput in, MutableBlocks blocks) {
                if (remainingCount < 0) {
                    if (!in.request(1)) {
                        return false;
                    }
                    remainingCount = in.readUnsigned();
                }
                for (; remainingCount > 0; remainingCount--, block = -1) {
                    if (block < 0) {
                        if (!in.request(1)) {
                            return false;
                        }
                        block = in.readUnsigned() == 0 ? Blocks.ROOT : blocks.allocate(0);
                    }
                    if (!in.readStringInPieces(
                            PIECE_BYTES,
                            (piece, offset, _) -> {
                                blocks.resize(block, (int) offset + piece.length());
                                blocks.putBytes(block, (int) offset, piece);
                            })) {
                        return false;
                    }
                }
                return true;
            }
        };
    }
}
