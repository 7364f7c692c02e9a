package dev.aerie.modules.probabilistic.cms;

import dev.aerie.modules.probabilistic.common.Loaders;
import dev.aerie.modules.probabilistic.common.PagedArray;
import dev.aerie.modules.probabilistic.common.Savers;
import dev.aerie.redis.api.type.BlockCodec;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MemberLocator;
import dev.aerie.redis.api.type.RdbSaver;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.api.value.Type;

/** RedisBloom's RDB encoding of a count-min sketch. Version 1 added the cell size. */
final class CountMinCodec implements BlockCodec, MemberLocator.Provider {
    static final Type<BlockValue> TYPE = Type.ofBlocks("CMSk-TYPE", new CountMinCodec());
    static final int DEFAULT_CELL_SIZE = 4;

    @Override
    public int encodingVersion() {
        return 1;
    }

    @Override
    public MemberLocator createMemberLocator() {
        return new CountMinSketch();
    }

    @Override
    public RdbSaver createSaver(Blocks blocks) {
        CountMinSketch sketch = new CountMinSketch().wrap(blocks);
        return Savers.concat(
                Savers.ofFields(out -> {
                    out.writeUnsigned(sketch.getWidth());
                    out.writeUnsigned(sketch.getDepth());
                    out.writeUnsigned(CountMinSketch.getTotalCount(blocks));
                    out.writeUnsigned(sketch.getCellSize());
                }),
                sketch.getCells().createSaver(blocks));
    }

    @Override
    public Loader createLoader(int version) {
        return Loaders.afterFields(
                version >= 1 ? 4 : 3,
                (in, _) -> {
                    long width = Loaders.checkRange(in.readUnsigned(), 1, Long.MAX_VALUE, "width");
                    int depth =
                            (int)
                                    Loaders.checkRange(
                                            in.readUnsigned(),
                                            1,
                                            CountMinSketch.MAX_DEPTH,
                                            "depth");
                    long totalCount =
                            Loaders.checkRange(in.readUnsigned(), 0, Long.MAX_VALUE, "total count");
                    int cellSize =
                            version >= 1 ? Math.toIntExact(in.readUnsigned()) : DEFAULT_CELL_SIZE;
                    Loaders.check(CountMinSketch.isValidCellSize(cellSize), "cell size");
                    Loaders.check(CountMinSketch.fits(width, depth, cellSize), "width");
                    var sketch = new CountMinSketch();
                    return (cellInput, blocks) ->
                            cellInput.readStringInPieces(
                                    PagedArray.PAGE_BYTES,
                                    (piece, position, length) -> {
                                        if (position == 0) {
                                            Loaders.check(
                                                    length == width * depth * cellSize,
                                                    "length of the counters");
                                            sketch.initialize(blocks, width, depth, cellSize);
                                            CountMinSketch.setTotalCount(blocks, totalCount);
                                        }
                                        for (int i = Long.BYTES - 1;
                                                cellSize == Long.BYTES && i < piece.length();
                                                i += Long.BYTES) {
                                            Loaders.check(
                                                    piece.byteAt(i) >= 0, "counter above 2^63");
                                        }
                                        sketch.getCells().write(blocks, position, piece);
                                    });
                });
    }
}
