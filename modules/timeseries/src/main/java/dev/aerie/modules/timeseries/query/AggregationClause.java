package dev.aerie.modules.timeseries.query;

import dev.aerie.modules.timeseries.aggregation.Aggregation;
import dev.aerie.modules.timeseries.syntax.Arguments;
import dev.aerie.modules.timeseries.syntax.SeriesErrors;
import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesView;
import dev.aerie.redis.api.bytes.Longs;
import java.util.ArrayList;
import java.util.List;

/** {@code AGGREGATION list ... bucketDuration [BUCKETTIMESTAMP position] [EMPTY]}, reusable. */
public final class AggregationClause {
    static final int MAX_LIST_LENGTH = 16;

    private final List<Aggregation> aggregations = new ArrayList<>();
    private final BytesView name = new BytesView();

    /** Where each list starts in {@link #aggregations}, and where the last one ends. */
    private int[] listBounds = new int[2];

    private int durationIndex;
    private long duration;
    private long timestampOffset;
    private boolean includesEmptyBuckets;

    void clear() {
        aggregations.clear();
    }

    /**
     * Parses {@code listCount} comma-separated lists and the duration, after the keyword's index.
     */
    public void parse(Args args, int keywordIndex, int listCount) {
        clear();
        durationIndex = keywordIndex + 1 + listCount;
        if (listBounds.length != listCount + 1) {
            listBounds = new int[listCount + 1];
        }
        if (listCount == 1) {
            Arguments.parseLong(args, durationIndex, "Couldn't parse AGGREGATION");
        }
        for (int list = 0; list < listCount; list++) {
            int index = keywordIndex + 1 + list;
            if (listCount > 1 && (index >= args.count() || Longs.isValid(args.arg(index)))) {
                throw createListCountError();
            }
            if (listCount > 1 && args.arg(index).isEmpty()) {
                throw SeriesErrors.create("Unknown aggregation type");
            }
            parseList(args.arg(index));
            listBounds[list + 1] = aggregations.size();
        }
        if (Aggregation.findByName(
                        durationIndex < args.count() ? args.arg(durationIndex) : Bytes.EMPTY)
                != null) {
            throw createListCountError();
        }
        duration = Arguments.parseLong(args, durationIndex, "Couldn't parse AGGREGATION");
        if (duration <= 0) {
            throw SeriesErrors.create("bucketDuration must be greater than zero");
        }
    }

    private static CommandException createListCountError() {
        return SeriesErrors.create("the number of AGGREGATION arguments must be equal to numkeys");
    }

    private void parseList(Bytes list) {
        int firstIndex = aggregations.size();
        for (int start = 0, end; start <= list.length(); start = end + 1) {
            int comma = list.indexOf(',', start);
            end = comma < 0 ? list.length() : comma;
            if (end == start) {
                throw SeriesErrors.create("Empty aggregation type in list");
            }
            if (aggregations.size() - firstIndex == MAX_LIST_LENGTH) {
                throw SeriesErrors.create("Too many aggregation types");
            }
            Aggregation aggregation =
                    Aggregation.findByName(
                            name.wrap(list.array(), list.offset() + start, end - start));
            if (aggregation == null) {
                throw SeriesErrors.create("Unknown aggregation type");
            }
            aggregations.add(aggregation);
        }
    }

    /**
     * Parses EMPTY and BUCKETTIMESTAMP from the arguments between {@code start} and {@code end}.
     */
    void parseFlags(Call call, int start, int end) {
        int index = Arguments.find(call, "EMPTY", start, end);
        includesEmptyBuckets = index != Arguments.ABSENT;
        if (includesEmptyBuckets && index != durationIndex + 1 && index != durationIndex + 3) {
            throw SeriesErrors.create(
                    "EMPTY flag should be the 3rd or 5th flag after AGGREGATION flag");
        }
        index = Arguments.find(call, "BUCKETTIMESTAMP", start, end);
        timestampOffset = index == Arguments.ABSENT ? 0 : parseTimestampOffset(call, index);
    }

    private long parseTimestampOffset(Call call, int keywordIndex) {
        if (keywordIndex != durationIndex + 1 && keywordIndex != durationIndex + 2) {
            throw SeriesErrors.create(
                    "BUCKETTIMESTAMP flag should be the 3rd or 4th flag after AGGREGATION flag");
        }
        int index = keywordIndex + 1;
        if (index == call.count()) {
            throw Errors.wrongArity(call.command());
        }
        if (call.is(index, "START") || call.is(index, "-")) {
            return 0;
        }
        if (call.is(index, "MID") || call.is(index, "~")) {
            return duration / 2;
        }
        if (call.is(index, "END") || call.is(index, "+")) {
            return duration;
        }
        throw SeriesErrors.create("unknown BUCKETTIMESTAMP parameter");
    }

    public boolean isPresent() {
        return !aggregations.isEmpty();
    }

    /** Returns the number of aggregators in the list of that index, or 0 without the clause. */
    public int getLength(int list) {
        return isPresent() ? listBounds[list + 1] - listBounds[list] : 0;
    }

    public Aggregation get(int list, int index) {
        return aggregations.get(listBounds[list] + index);
    }

    public long getDuration() {
        return duration;
    }

    /** Returns how far after the start of its bucket a row's timestamp lies. */
    long getTimestampOffset() {
        return timestampOffset;
    }

    boolean includesEmptyBuckets() {
        return includesEmptyBuckets;
    }
}
