package dev.aerie.modules.probabilistic.tdigest;

import dev.aerie.modules.probabilistic.common.Loaders;
import dev.aerie.modules.probabilistic.common.Savers;
import dev.aerie.redis.api.type.BlockCodec;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.Digest;
import dev.aerie.redis.api.type.RdbFieldInput;
import dev.aerie.redis.api.type.RdbSaver;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.api.value.Type;
import java.util.Arrays;

/**
 * RedisBloom's RDB encoding of a t-digest: a header, then the means and the weights of its
 * compressed form.
 */
final class TDigestCodec implements BlockCodec {
    static final Type<BlockValue> TYPE = Type.ofBlocks("TDIS-TYPE", new TDigestCodec());

    /** Weights are saved as doubles, so above 2^53 their sum is not exact. */
    private static final double WEIGHT_TOLERANCE = 1e-9;

    /**
     * With the lowest compressions, the tails of a digest near the maximum weight exceed its
     * capacity.
     */
    private static final int MAX_EXCESS_NODES = 128;

    @Override
    public int encodingVersion() {
        return 0;
    }

    @Override
    public RdbSaver createSaver(Blocks blocks) {
        DigestBuilder digest = new DigestBuilder().readCompressed(blocks);
        DigestBuilder.Summary summary = digest.getSummary();
        return Savers.concat(
                Savers.ofFields(out -> {
                    out.writeDouble(summary.compression);
                    out.writeDouble(summary.min);
                    out.writeDouble(summary.max);
                    out.writeSigned(StoredDigest.getCapacity(summary.compression));
                    out.writeSigned(summary.mergedCount);
                    out.writeSigned(0); // unmerged nodes
                    out.writeSigned(summary.compressionCount);
                    out.writeDouble((double) summary.mergedWeight);
                    out.writeDouble(0); // unmerged weight
                }),
                Savers.forEachIndex(
                        digest.getNodeCount(),
                        (out, node) -> out.writeDouble(digest.getMean((int) node))),
                Savers.forEachIndex(
                        digest.getNodeCount(),
                        (out, node) -> out.writeDouble((double) digest.getWeight((int) node))));
    }

    /**
     * The nodes depend on when queries have compressed the digest, so they differ between replicas.
     */
    @Override
    public boolean digest(Blocks blocks, Digest digest) {
        digest.add(Double.doubleToLongBits(StoredDigest.getCompression(blocks)))
                .add(Double.doubleToLongBits(StoredDigest.getMin(blocks)))
                .add(Double.doubleToLongBits(StoredDigest.getMax(blocks)))
                .add(StoredDigest.getTotalWeight(blocks));
        return true;
    }

    @Override
    public Loader createLoader(int version) {
        return Loaders.afterFields(
                9,
                (in, _) -> {
                    double compression = in.readDouble();
                    Loaders.check(
                            compression > 0 && compression <= StoredDigest.MAX_COMPRESSION,
                            "compression");
                    DigestBuilder digest = new DigestBuilder().reset(compression);
                    DigestBuilder.Summary summary = digest.getSummary();
                    summary.min = readFinite(in, "minimum");
                    summary.max = readFinite(in, "maximum");
                    int capacity = StoredDigest.getCapacity(compression);
                    Loaders.check(in.readSigned() == capacity, "capacity");
                    int nodeCount =
                            (int)
                                    Loaders.checkRange(
                                            in.readSigned(),
                                            0,
                                            (long) capacity + MAX_EXCESS_NODES,
                                            "node count");
                    Loaders.check(in.readSigned() == 0, "unmerged node count");
                    summary.compressionCount =
                            Loaders.checkRange(
                                    in.readSigned(), 0, Long.MAX_VALUE - 1, "compression count");
                    double totalWeight = readFinite(in, "total weight");
                    Loaders.check(in.readDouble() == 0, "unmerged weight");
                    return createNodeLoader(digest, nodeCount, totalWeight);
                });
    }

    private static Loader createNodeLoader(
            DigestBuilder digest, int nodeCount, double totalWeight) {
        return Loaders.ofFields(
                2 * nodeCount,
                (in, blocks) -> {
                    var means = new double[nodeCount];
                    // Redis's rounding can leave a mean slightly above the next one.
                    Arrays.setAll(
                            means,
                            node ->
                                    Math.max(
                                            readFinite(in, "mean"),
                                            node == 0 ? -Double.MAX_VALUE : means[node - 1]));
                    for (double mean : means) {
                        double weight = in.readDouble();
                        Loaders.check(
                                weight >= 1 && weight < 0x1p63 && weight == Math.rint(weight),
                                "weight");
                        digest.appendMergedNode(mean, (long) weight);
                    }
                    Loaders.check(
                            Math.abs((double) digest.getSummary().mergedWeight - totalWeight)
                                    <= totalWeight * WEIGHT_TOLERANCE,
                            "total weight");
                    StoredDigest.write(blocks, digest);
                });
    }

    private static double readFinite(RdbFieldInput in, String field) {
        double value = in.readDouble();
        Loaders.check(Double.isFinite(value), field);
        return value;
    }
}
