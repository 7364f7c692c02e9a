package dev.aerie.modules.probabilistic.bloom;

import dev.aerie.modules.probabilistic.common.Chunks;
import dev.aerie.modules.probabilistic.common.Loaders;
import dev.aerie.modules.probabilistic.common.Savers;
import dev.aerie.modules.probabilistic.common.SubFilterChain;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.AofRewriter;
import dev.aerie.redis.api.type.BlockCodec;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MemberLocator;
import dev.aerie.redis.api.type.RdbSaver;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.api.value.Type;

/**
 * RedisBloom's RDB encoding of a Bloom filter. Version 1 added the bit counts, 2 the options, and 4
 * the expansion.
 */
final class BloomCodec implements BlockCodec, MemberLocator.Provider {
    static final Type<BlockValue> TYPE = Type.ofBlocks("MBbloom--", new BloomCodec());

    /** The error rate of a sub-filter underflows before this many have been appended. */
    static final int MAX_FILTER_COUNT = 2_048;

    /** A server cannot make enough insertions to overflow a count that starts here. */
    private static final long MAX_ITEM_COUNT = Long.MAX_VALUE / 2;

    private static final int KNOWN_OPTIONS =
            BloomFilter.EXACT_SIZE | BloomFilter.HASH_64 | BloomFilter.NON_SCALING;

    static void validateHeader(long itemCount, long filterCount, long options, long expansion) {
        Loaders.checkRange(itemCount, 0, MAX_ITEM_COUNT, "item count");
        Loaders.checkRange(filterCount, 1, MAX_FILTER_COUNT, "sub-filter count");
        Loaders.check((options & ~KNOWN_OPTIONS) == 0, "options");
        Loaders.checkRange(
                expansion,
                (options & BloomFilter.NON_SCALING) != 0 ? 0 : 1,
                0xffff_ffffL,
                "expansion");
    }

    @Override
    public int encodingVersion() {
        return 4;
    }

    @Override
    public MemberLocator createMemberLocator() {
        return new BloomFilter();
    }

    @Override
    public RdbSaver createSaver(Blocks blocks) {
        var filter = new BloomFilter();
        return Savers.concat(
                Savers.ofFields(out -> {
                    out.writeUnsigned(BloomFilter.getItemCount(blocks));
                    out.writeUnsigned(SubFilterChain.getCount(blocks));
                    out.writeUnsigned(BloomFilter.getOptions(blocks));
                    out.writeUnsigned(BloomFilter.getExpansion(blocks));
                }),
                filter.getChain().createSaver(blocks, () -> createSubFilterSaver(filter, blocks)));
    }

    private static RdbSaver createSubFilterSaver(BloomFilter filter, Blocks blocks) {
        SubFilter current = filter.getCurrent(blocks);
        return Savers.concat(
                Savers.ofFields(out -> {
                    out.writeUnsigned(current.capacity());
                    out.writeDouble(current.errorRate());
                    out.writeUnsigned(current.hashCount());
                    out.writeDouble(current.bitsPerItem());
                    out.writeUnsigned(current.getBitCount());
                    out.writeUnsigned(current.log2BitCount());
                }),
                filter.getChain().getArray().createSaver(blocks),
                Savers.ofFields(out -> out.writeUnsigned(current.itemCount())));
    }

    @Override
    public AofRewriter createRewriter(Blocks blocks) {
        var filter = new BloomFilter();
        Bytes header = BloomHeader.read(filter, blocks).encode();
        return Chunks.createRewriter(filter.getChain(), blocks, "BF.LOADCHUNK", header);
    }

    @Override
    public Loader createLoader(int version) {
        return Loaders.afterFields(
                4,
                (in, root) -> {
                    long itemCount = in.readUnsigned();
                    long filterCount = in.readUnsigned();
                    long options = version >= 2 ? in.readUnsigned() : 0;
                    long expansion = version >= 4 ? in.readUnsigned() : 2;
                    validateHeader(itemCount, filterCount, options, expansion);
                    BloomFilter.initialize(root, (int) options, expansion);
                    var filter = new BloomFilter();
                    return Loaders.concat(
                            Loaders.concat(
                                    (int) filterCount,
                                    _ -> createSubFilterLoader(filter, version, itemCount)),
                            Loaders.ofFields(
                                    0,
                                    (_, blocks) ->
                                            Loaders.check(
                                                    BloomFilter.getItemCount(blocks) == itemCount,
                                                    "item count")));
                });
    }

    private static Loader createSubFilterLoader(
            BloomFilter filter, int version, long totalItemCount) {
        return Loaders.afterFields(
                version >= 1 ? 6 : 4,
                (in, _) -> {
                    long capacity = in.readUnsigned();
                    double errorRate = in.readDouble();
                    int hashCount = Math.toIntExact(in.readUnsigned());
                    double bitsPerItem = in.readDouble();
                    long bitCount =
                            version >= 1 ? in.readUnsigned() : (long) (capacity * bitsPerItem);
                    int log2BitCount = version >= 1 ? Math.toIntExact(in.readUnsigned()) : 0;
                    return Loaders.concat(
                            filter.getChain()
                                    .getArray()
                                    .createLoader((blocks, byteCount) -> {
                                        Loaders.check(
                                                bitCount == byteCount * Byte.SIZE, "bit count");
                                        filter.append(
                                                blocks,
                                                new SubFilter(
                                                                byteCount,
                                                                capacity,
                                                                0,
                                                                errorRate,
                                                                bitsPerItem,
                                                                hashCount,
                                                                log2BitCount)
                                                        .validate());
                                    }),
                            Loaders.ofFields(
                                    1,
                                    (trailer, blocks) -> {
                                        long maxItemCount =
                                                Math.min(
                                                        capacity,
                                                        totalItemCount
                                                                - BloomFilter.getItemCount(blocks));
                                        filter.addToItemCount(
                                                blocks,
                                                Loaders.checkRange(
                                                        trailer.readUnsigned(),
                                                        0,
                                                        maxItemCount,
                                                        "item count"));
                                    }));
                });
    }
}
