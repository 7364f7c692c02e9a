package dev.aerie.modules.vectorsets;

import dev.aerie.modules.hnsw.EncodedVector;
import dev.aerie.modules.hnsw.Neighbors;
import dev.aerie.modules.hnsw.SearchRequest;
import dev.aerie.modules.vectorsets.filter.Filter;
import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The options of VSIM, and its search, which any thread may run. */
final class SimilarityQuery {
    private static final int DEFAULT_COUNT = 10;
    private static final int DEFAULT_EF = 100;
    private static final int MAX_EF = 1_000_000;

    /** Without FILTER-EF, a filtered search may expand this many nodes for each requested one. */
    private static final long FILTER_EF_FACTOR = 100;

    private static final double FILTER_NANOS = 50;
    private static final double FILTER_BYTE_NANOS = 2;

    private boolean withScores;
    private boolean withAttributes;
    private boolean isExact;
    private boolean mayOffload = true;
    private int count = DEFAULT_COUNT;
    private int ef = DEFAULT_EF;
    private long filterEf;
    private float epsilon = Float.POSITIVE_INFINITY;
    private @Nullable Filter filter;

    /** One result. Its {@code attributes} are empty unless they were requested. */
    record Match(Bytes name, float distance, Bytes attributes) {}

    /** Parses the options from {@code firstIndex} on. */
    SimilarityQuery(Args args, int firstIndex) {
        for (int i = firstIndex; i < args.count(); i++) {
            if (args.is(i, "WITHSCORES")) {
                withScores = true;
            } else if (args.is(i, "WITHATTRIBS")) {
                withAttributes = true;
            } else if (args.is(i, "TRUTH")) {
                isExact = true;
            } else if (args.is(i, "NOTHREAD")) {
                mayOffload = false;
            } else if (i + 1 == args.count() || !parseValueOption(args, i++)) {
                throw Errors.of("syntax error in VSIM command");
            }
        }
        if (filterEf == 0) {
            filterEf = FILTER_EF_FACTOR * count;
        }
    }

    private boolean parseValueOption(Args args, int index) {
        if (args.is(index, "COUNT")) {
            count =
                    Math.clamp(
                            args.asLong(index + 1, 1, Long.MAX_VALUE, "invalid COUNT"),
                            1,
                            Integer.MAX_VALUE);
        } else if (args.is(index, "EF")) {
            ef = parseEf(args, index + 1);
        } else if (args.is(index, "FILTER-EF")) {
            filterEf = args.asLong(index + 1, 1, Long.MAX_VALUE, "invalid FILTER-EF");
        } else if (args.is(index, "FILTER")) {
            filter = Filter.compile(args.arg(index + 1));
        } else if (args.is(index, "EPSILON")) {
            double number = args.asDouble(index + 1, "invalid EPSILON");
            if (number <= 0) {
                throw Errors.of("invalid EPSILON");
            }
            epsilon = (float) number;
        } else {
            return false;
        }
        return true;
    }

    static int parseEf(Args args, int index) {
        return (int) args.asLong(index, 1, MAX_EF, "invalid EF");
    }

    /** Converts a cosine distance, from 0 to 2, to a score from 1 to 0. */
    static double toScore(float distance) {
        return 1 - distance / 2.0;
    }

    boolean mayOffload() {
        return mayOffload;
    }

    double estimateNanos(VectorSet set) {
        double nodeCount = isExact ? set.size() : Math.max(ef, count);
        if (filter == null) {
            return WorkerPool.estimateNanos(set, nodeCount, 0);
        }
        long filterBytes = filter.estimateCost(set.getElements().getAttributesBytes() / set.size());
        return WorkerPool.estimateNanos(
                set,
                Math.max(nodeCount, (double) filterEf),
                FILTER_NANOS + FILTER_BYTE_NANOS * filterBytes);
    }

    List<Match> search(VectorSet set, EncodedVector vector, BooleanSupplier cancellation) {
        ElementTable elements = set.getElements();
        var buffer = new BytesBuilder();
        var request =
                new SearchRequest(vector)
                        .limit(count)
                        .ef(ef)
                        .exact(isExact)
                        .cancelWhen(cancellation);
        Filter condition = filter;
        if (condition != null) {
            // One evaluation of a long filter can take longer than all steps between two polls.
            request.filter(id ->
                            !cancellation.getAsBoolean()
                                    && condition.matches(elements.readAttributes(id, buffer)))
                    .maxExpansions(filterEf);
        }
        Neighbors neighbors = set.getVectors().search(request);
        var matches = new ArrayList<Match>(neighbors.size());
        for (int i = 0; i < neighbors.size() && neighbors.getDistance(i) / 2 <= epsilon; i++) {
            int id = neighbors.getId(i);
            matches.add(
                    new Match(
                            elements.readName(id, buffer).copy(),
                            neighbors.getDistance(i),
                            withAttributes
                                    ? elements.readAttributes(id, buffer).copy()
                                    : Bytes.EMPTY));
        }
        return matches;
    }

    void writeReply(List<Match> matches, Reply reply) {
        int valueCount = (withScores ? 1 : 0) + (withAttributes ? 1 : 0);
        boolean isMap = reply.isResp3() && valueCount > 0;
        if (isMap) {
            reply.map(matches.size());
        } else {
            reply.array(matches.size() * (1L + valueCount));
        }
        for (Match match : matches) {
            reply.bulk(match.name);
            if (isMap && valueCount > 1) {
                reply.array(valueCount);
            }
            if (withScores) {
                reply.number(toScore(match.distance));
            }
            if (withAttributes) {
                ElementCommands.writeAttributes(match.attributes, reply);
            }
        }
    }
}
