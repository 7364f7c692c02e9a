package dev.aerie.modules.probabilistic.tdigest;

import static dev.aerie.modules.probabilistic.common.Commands.declareRead;
import static dev.aerie.modules.probabilistic.common.Commands.parseDouble;
import static dev.aerie.modules.probabilistic.common.Commands.parseLong;
import static dev.aerie.modules.probabilistic.common.Commands.replyWithField;
import static dev.aerie.modules.probabilistic.common.Commands.require;

import dev.aerie.modules.probabilistic.common.Commands;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.BlockValue;

/**
 * The {@code TDIGEST.*} commands that read. A command that throws has its reply replaced by the
 * error.
 */
final class TDigestQueries {
    static final String SINCE = "2.4.0";

    // With these, the memory of a digest at its capacity is the figure that Redis reports.
    private static final int MAX_OVERHEAD_BYTES = 80;
    private static final int MAX_NODE_BYTES = 16;

    // The ranks of a value outside the observations, and of any value if there are none.
    private static final int OUTSIDE_RANK = -1;
    private static final int EMPTY_RANK = -2;

    /** Replies with the answer for the argument at {@code index}. */
    @FunctionalInterface
    private interface Query {
        void answer(BlockValue digest, Call call, int index, Reply reply);
    }

    private final DigestCompressor compressor;

    TDigestQueries(DigestCompressor compressor) {
        this.compressor = compressor;
    }

    void install(Registrar registrar) {
        registrar.addInCategory(
                "tdigest",
                declareQuery("tdigest.min", 2)
                        .summary("Returns the lowest observation of a t-digest.")
                        .syntax("key")
                        .handler((call, db, reply) -> replyWithExtreme(call, db, reply, false)),
                declareQuery("tdigest.max", 2)
                        .summary("Returns the highest observation of a t-digest.")
                        .syntax("key")
                        .handler((call, db, reply) -> replyWithExtreme(call, db, reply, true)),
                declareQuery("tdigest.quantile", -3)
                        .summary("Estimates the values at quantiles.")
                        .syntax("key quantile:double...")
                        .handler(createHandler(this::replyWithQuantile)),
                declareQuery("tdigest.cdf", -3)
                        .summary("Estimates the fraction of observations below each value.")
                        .syntax("key value:double...")
                        .handler(createHandler(this::replyWithCdf)),
                declareQuery("tdigest.rank", -3)
                        .summary("Estimates the number of observations below each value.")
                        .syntax("key value:double...")
                        .handler(
                                createHandler((digest, call, index, reply) ->
                                        reply.integer(estimateRank(digest, call, index, false)))),
                declareQuery("tdigest.revrank", -3)
                        .summary("Estimates the number of observations above each value.")
                        .syntax("key value:double...")
                        .handler(
                                createHandler((digest, call, index, reply) ->
                                        reply.integer(estimateRank(digest, call, index, true)))),
                declareQuery("tdigest.byrank", -3)
                        .summary("Estimates the values at ranks, from the lowest.")
                        .syntax("key rank:integer...")
                        .handler(
                                createHandler((digest, call, index, reply) ->
                                        reply.number(estimateByRank(digest, call, index, false)))),
                declareQuery("tdigest.byrevrank", -3)
                        .summary("Estimates the values at ranks, from the highest.")
                        .syntax("key reverse_rank:integer...")
                        .handler(
                                createHandler((digest, call, index, reply) ->
                                        reply.number(estimateByRank(digest, call, index, true)))),
                declareRead("tdigest.trimmed_mean", 4, SINCE)
                        .summary("Estimates the mean of the observations between two quantiles.")
                        .syntax("key low_cut_quantile:double high_cut_quantile:double")
                        .handler(this::replyWithTrimmedMean),
                declareQuery("tdigest.info", 2)
                        .tips("dont_cache")
                        .summary("Describes a t-digest.")
                        .syntax("key")
                        .handler(TDigestQueries::replyWithInfo));
    }

    private static CommandBuilder declareQuery(String name, int arity) {
        return declareRead(name, arity, SINCE).flags(Flag.FAST);
    }

    static BlockValue openExisting(Db db, Bytes key, Db.Access access) {
        return Commands.openExisting(
                db, key, TDigestCodec.TYPE, access, "ERR T-Digest: key does not exist");
    }

    private static Handler createHandler(Query query) {
        return (call, db, reply) -> {
            try (var digest = openExisting(db, call.arg(1), Db.Access.READ)) {
                reply.array(call.count() - 2L);
                for (int index = 2; index != call.count(); index++) {
                    query.answer(digest, call, index, reply);
                }
            }
        };
    }

    private static void replyWithExtreme(Call call, Db db, Reply reply, boolean isMax) {
        try (var digest = openExisting(db, call.arg(1), Db.Access.READ)) {
            double extreme = isMax ? StoredDigest.getMax(digest) : StoredDigest.getMin(digest);
            reply.number(StoredDigest.getTotalWeight(digest) == 0 ? Double.NaN : extreme);
        }
    }

    private void replyWithQuantile(BlockValue digest, Call call, int index, Reply reply) {
        double quantile = parseDouble(call, index, "ERR T-Digest: error parsing quantile");
        require(quantile >= 0 && quantile <= 1, "ERR T-Digest: quantile should be in [0,1]");
        reply.number(Estimators.estimateQuantile(compressor.prepareQuery(digest), quantile));
    }

    private void replyWithCdf(BlockValue digest, Call call, int index, Reply reply) {
        double value = parseDouble(call, index, "ERR T-Digest: error parsing cdf");
        reply.number(Estimators.estimateCdf(compressor.prepareQuery(digest), value));
    }

    /** A rank is rounded half down, and a reverse rank is the complement of one rounded half up. */
    private long estimateRank(BlockValue digest, Call call, int index, boolean isReverse) {
        double value = parseDouble(call, index, "ERR T-Digest: error parsing value");
        long total = StoredDigest.getTotalWeight(digest);
        if (total == 0) {
            return EMPTY_RANK;
        }
        boolean isBelow = value < StoredDigest.getMin(digest);
        if (isBelow || value > StoredDigest.getMax(digest)) {
            return isBelow == isReverse ? total : OUTSIDE_RANK;
        }
        double rank =
                Estimators.estimateCdf(compressor.prepareQuery(digest), value) * (double) total;
        return isReverse ? total - Math.round(rank) : -Math.round(-rank);
    }

    private double estimateByRank(BlockValue digest, Call call, int index, boolean isReverse) {
        long rank = parseLong(call, index, "ERR T-Digest: error parsing rank");
        require(rank >= 0, "ERR T-Digest: rank needs to be non negative");
        long total = StoredDigest.getTotalWeight(digest);
        if (total == 0) {
            return Double.NaN;
        }
        if (rank == 0) {
            return isReverse ? StoredDigest.getMax(digest) : StoredDigest.getMin(digest);
        }
        if (rank >= total) {
            return isReverse ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        }
        return Estimators.estimateQuantile(
                compressor.prepareQuery(digest),
                (double) (isReverse ? total - rank - 1 : rank) / (double) total);
    }

    private void replyWithTrimmedMean(Call call, Db db, Reply reply) {
        try (var digest = openExisting(db, call.arg(1), Db.Access.READ)) {
            double low = parseDouble(call, 2, "ERR T-Digest: error parsing low_cut_percentile");
            double high = parseDouble(call, 3, "ERR T-Digest: error parsing high_cut_percentile");
            require(
                    low >= 0 && low <= 1 && high >= 0 && high <= 1,
                    "ERR T-Digest: low_cut_percentile and high_cut_percentile should be in [0,1]");
            require(
                    low < high,
                    "ERR T-Digest: low_cut_percentile should be lower than high_cut_percentile");
            reply.number(
                    Estimators.estimateTrimmedMean(compressor.prepareQuery(digest), low, high));
        }
    }

    private static void replyWithInfo(Call call, Db db, Reply reply) {
        try (var digest = openExisting(db, call.arg(1), Db.Access.READ)) {
            double compression = StoredDigest.getCompression(digest);
            long capacity = StoredDigest.getCapacity(compression);
            long mergedCount = StoredDigest.getMergedCount(digest);
            long mergedWeight = StoredDigest.getMergedWeight(digest);
            long totalWeight = StoredDigest.getTotalWeight(digest);
            reply.map(9);
            replyWithField(reply, "Compression", (long) compression);
            replyWithField(reply, "Capacity", capacity);
            replyWithField(reply, "Merged nodes", mergedCount);
            replyWithField(
                    reply,
                    "Unmerged nodes",
                    StoredDigest.getNodeCount(digest)
                            - mergedCount
                            + StoredDigest.getBufferedCount(digest));
            replyWithField(reply, "Merged weight", mergedWeight);
            replyWithField(reply, "Unmerged weight", totalWeight - mergedWeight);
            replyWithField(reply, "Observations", totalWeight);
            replyWithField(reply, "Total compressions", StoredDigest.getCompressionCount(digest));
            replyWithField(reply, "Memory usage", MAX_OVERHEAD_BYTES + capacity * MAX_NODE_BYTES);
        }
    }
}
