package dev.aerie.modules.probabilistic.cuckoo;

import dev.aerie.modules.probabilistic.common.Chunks;
import dev.aerie.modules.probabilistic.common.Loaders;
import dev.aerie.modules.probabilistic.common.Savers;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.AofRewriter;
import dev.aerie.redis.api.type.BlockCodec;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MemberLocator;
import dev.aerie.redis.api.type.RdbFieldInput;
import dev.aerie.redis.api.type.RdbSaver;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.api.value.Type;

/** RedisBloom's RDB encoding of a cuckoo filter. Before version 4 the parameters were constants. */
final class CuckooCodec implements BlockCodec, MemberLocator.Provider {
    static final Type<BlockValue> TYPE = Type.ofBlocks("MBbloomCF", new CuckooCodec());

    private static final int VERSION = 4;

    @Override
    public int encodingVersion() {
        return VERSION;
    }

    @Override
    public MemberLocator createMemberLocator() {
        return new CuckooFilter();
    }

    @Override
    public RdbSaver createSaver(Blocks blocks) {
        var filter = new CuckooFilter();
        CuckooHeader header = filter.readHeader(blocks);
        BucketTable table = filter.getTable();
        return Savers.concat(
                Savers.ofFields(out -> {
                    out.writeUnsigned(header.filterCount());
                    out.writeUnsigned(header.bucketCount());
                    out.writeUnsigned(header.itemCount());
                    out.writeUnsigned(header.deleteCount());
                    out.writeUnsigned(header.bucketSize());
                    out.writeUnsigned(header.maxIterations());
                    out.writeUnsigned(header.expansion());
                }),
                table.chain.createSaver(
                        blocks,
                        () ->
                                Savers.concat(
                                        Savers.ofFields(out ->
                                                out.writeUnsigned(table.getBucketCount(blocks))),
                                        table.slots.createSaver(blocks))));
    }

    @Override
    public AofRewriter createRewriter(Blocks blocks) {
        var filter = new CuckooFilter();
        Bytes header = filter.readHeader(blocks).encode();
        return Chunks.createRewriter(filter.getTable().chain, blocks, "CF.LOADCHUNK", header);
    }

    @Override
    public Loader createLoader(int version) {
        boolean hasParameters = version == VERSION;
        return Loaders.afterFields(
                hasParameters ? 7 : 3,
                (in, blocks) -> {
                    CuckooHeader header = readHeader(in, hasParameters).validate();
                    CuckooFilter.initialize(blocks, header);
                    var table = new BucketTable(CuckooFilter.HEADER_END);
                    return Loaders.concat(
                            (int) header.filterCount(),
                            index ->
                                    createSubFilterLoader(
                                            table,
                                            header.getBucketCount(index),
                                            header.bucketSize(),
                                            hasParameters));
                });
    }

    private static CuckooHeader readHeader(RdbFieldInput in, boolean hasParameters) {
        long filterCount = in.readUnsigned();
        long bucketCount = in.readUnsigned();
        long itemCount = in.readUnsigned();
        return hasParameters
                ? new CuckooHeader(
                        itemCount,
                        bucketCount,
                        in.readUnsigned(),
                        filterCount,
                        Math.toIntExact(in.readUnsigned()),
                        Math.toIntExact(in.readUnsigned()),
                        Math.toIntExact(in.readUnsigned()))
                : new CuckooHeader(itemCount, bucketCount, 0, filterCount, 2, 20, 1);
    }

    private static Loader createSubFilterLoader(
            BucketTable table, long bucketCount, int bucketSize, boolean hasBucketCount) {
        return Loaders.afterFields(
                hasBucketCount ? 1 : 0,
                (in, _) -> {
                    Loaders.check(
                            !hasBucketCount || in.readUnsigned() == bucketCount, "bucket count");
                    return table.slots.createLoader((blocks, length) -> {
                        Loaders.check(length == bucketCount * bucketSize, "length of the buckets");
                        table.append(blocks, bucketCount, bucketSize);
                    });
                });
    }
}
