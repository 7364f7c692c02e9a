package dev.aerie.modules.timeseries.query;

import dev.aerie.modules.timeseries.syntax.Arguments;
import dev.aerie.modules.timeseries.syntax.SeriesErrors;
import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Errors;

/** The reusable, parsed arguments of TS.RANGE and its variants, from the two timestamps on. */
public final class RangeQuery {
    public static final long UNLIMITED = Long.MAX_VALUE;

    final SampleFilter filter = new SampleFilter();
    final AggregationClause aggregation = new AggregationClause();
    long from;
    long to;
    long rowLimit;
    boolean isReverse;
    boolean includesOpenBucket;
    long alignment;

    /** Selects the samples from {@code timestamp} on, as TS.READ does. */
    public void setTail(Call call, long timestamp, long maxCount) {
        parseOptions(call, 0, 0, 1);
        from = timestamp;
        to = Long.MAX_VALUE;
        rowLimit = maxCount;
        isReverse = false;
    }

    /**
     * Parses the range at {@code index} and the options up to the index {@code end}.
     *
     * @param listCount the number of aggregator lists, which for TS.NRANGE is that of the keys
     */
    public void parse(Call call, int index, int end, int listCount, boolean isDescending) {
        from = parseFrom(call, index);
        to = parseTo(call, index + 1);
        isReverse = isDescending;
        parseOptions(call, index + 2, end, listCount);
        int alignIndex = Arguments.find(call, "ALIGN", index + 2, end);
        alignment =
                alignIndex == Arguments.ABSENT
                        ? 0
                        : parseAlignment(
                                call, alignIndex + 1, call.is(index, "-"), call.is(index + 1, "+"));
    }

    public static long parseFrom(Args args, int index) {
        return args.is(index, "-")
                ? 0
                : Arguments.parseTimestamp(args, index, "wrong fromTimestamp");
    }

    public static long parseTo(Args args, int index) {
        return args.is(index, "+")
                ? Long.MAX_VALUE
                : Arguments.parseTimestamp(args, index, "wrong toTimestamp");
    }

    private void parseOptions(Call call, int start, int end, int listCount) {
        int aggregationIndex = Arguments.find(call, "AGGREGATION", start, end);
        int countIndex = Arguments.find(call, "COUNT", start, end);
        if (aggregationIndex != Arguments.ABSENT
                && countIndex > aggregationIndex
                && countIndex <= aggregationIndex + listCount) {
            countIndex =
                    Arguments.find(
                            call,
                            "COUNT",
                            aggregationIndex + listCount + 1,
                            end); // that was an aggregator
        }
        rowLimit = countIndex == Arguments.ABSENT ? UNLIMITED : parseCount(call, countIndex + 1);
        aggregation.clear();
        if (aggregationIndex != Arguments.ABSENT) {
            aggregation.parse(call, aggregationIndex, listCount);
            aggregation.parseFlags(call, start, end);
        }
        includesOpenBucket = Arguments.find(call, "LATEST", start, end) != Arguments.ABSENT;
        filter.parse(call, start, end);
    }

    private static long parseCount(Call call, int index) {
        if (index == call.count()) {
            throw SeriesErrors.create("COUNT argument is missing");
        }
        long count = Arguments.parseLong(call, index, "Couldn't parse COUNT");
        if (count < 1) {
            throw SeriesErrors.create("Invalid COUNT value");
        }
        return count;
    }

    private long parseAlignment(Call call, int index, boolean isFromOpen, boolean isToOpen) {
        if (index == call.count()) {
            throw Errors.wrongArity(call.command());
        }
        boolean isStart = call.is(index, "START") || call.is(index, "-");
        boolean isEnd = call.is(index, "END") || call.is(index, "+");
        long timestamp =
                isStart
                        ? from
                        : isEnd
                                ? to
                                : Arguments.parseTimestamp(call, index, "unknown ALIGN parameter");
        if (!aggregation.isPresent()) {
            throw SeriesErrors.create("ALIGN parameter can only be used with AGGREGATION");
        }
        if (isStart && isFromOpen) {
            throw SeriesErrors.create(
                    "start alignment can only be used with explicit start timestamp");
        }
        if (isEnd && isToOpen) {
            throw SeriesErrors.create("end alignment can only be used with explicit end timestamp");
        }
        return timestamp;
    }

    public long getRowLimit() {
        return rowLimit;
    }

    public boolean isReverse() {
        return isReverse;
    }

    public AggregationClause getAggregation() {
        return aggregation;
    }
}
