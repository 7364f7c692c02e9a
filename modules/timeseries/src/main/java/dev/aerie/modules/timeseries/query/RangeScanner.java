package dev.aerie.modules.timeseries.query;

import dev.aerie.modules.timeseries.aggregation.Accumulator;
import dev.aerie.modules.timeseries.rules.Rule;
import dev.aerie.modules.timeseries.storage.SampleBuffer;
import dev.aerie.modules.timeseries.storage.Series;
import dev.aerie.modules.timeseries.syntax.SampleWriter;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.BlockValue;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Runs the {@link RangeQuery} of one command on each of its series. */
public final class RangeScanner {
    private final RangeQuery query = new RangeQuery();
    private final VisibleSamples samples = new VisibleSamples(query.filter);
    private final BucketAggregator aggregator = new BucketAggregator(query);
    private final SampleWriter writer = new SampleWriter();
    private final ReplySink replySink = new ReplySink();
    private final Rule rule = new Rule();

    private final class ReplySink implements RowSink {
        private @Nullable Reply target;

        @Override
        public void addRow(long timestamp, double[] values, int offset, int valueCount) {
            Reply reply = Objects.requireNonNull(target);
            reply.array(1L + valueCount);
            reply.integer(timestamp);
            for (int i = offset; i < offset + valueCount; i++) {
                writer.writeValue(reply, values[i]);
            }
        }
    }

    /** Starts a command, and returns the query for it to parse. */
    public RangeQuery beginCommand() {
        aggregator.beginCommand();
        return query;
    }

    public SampleWriter getWriter() {
        return writer;
    }

    /** Replies with the array of all rows. */
    public void writeRows(Db db, BlockValue series, Reply reply) {
        replySink.target = reply;
        try {
            reply.begin();
            reply.endArray(scan(db, series, 0, query.rowLimit, replySink));
        } finally {
            replySink.target = null;
        }
    }

    public boolean hasRows(Db db, BlockValue series) {
        return scan(db, series, 0, 1, (_, _, _, _) -> {}) > 0;
    }

    /** Passes all rows to {@code sink}, with the aggregators of the list of that index. */
    public void scan(Db db, BlockValue series, int list, RowSink sink) {
        scan(db, series, list, query.rowLimit, sink);
    }

    private long scan(Db db, BlockValue series, int list, long rowLimit, RowSink sink) {
        samples.open(series, query.from, query.to, query.isReverse);
        if (query.includesOpenBucket) {
            Accumulator openBucket = findOpenBucket(db, series);
            if (openBucket != null && Series.isAfterLastSample(series, rule.getOpenBucket())) {
                samples.addOpenBucket(rule.getOpenBucket(), openBucket.getResult());
            }
        }
        if (query.aggregation.isPresent()) {
            return aggregator.aggregate(series, samples, list, rowLimit, sink);
        }
        long rowCount = 0;
        while (rowCount < rowLimit && samples.next(series)) {
            SampleBuffer batch = samples.getBatch();
            int end = batch.getStart() + (int) Math.min(batch.size(), rowLimit - rowCount);
            for (int i = batch.getStart(); i < end; i++) {
                sink.addRow(batch.getTimestamps()[i], batch.getValues(), i, 1);
            }
            rowCount += end - batch.getStart();
        }
        return rowCount;
    }

    /** Replies with the last sample, or with an empty array if there is none. */
    public void writeLastSample(Db db, BlockValue series, boolean includesOpenBucket, Reply reply) {
        Accumulator openBucket = includesOpenBucket ? findOpenBucket(db, series) : null;
        if (openBucket != null) {
            writer.writeSample(reply, rule.getOpenBucket(), openBucket.getResult());
        } else if (Series.getSampleCount(series) > 0) {
            writer.writeSample(reply, Series.getLastTimestamp(series), Series.getLastValue(series));
        } else {
            reply.array(0);
        }
    }

    /** Returns the open bucket of the rule into {@code series}, or null if it has no result. */
    private @Nullable Accumulator findOpenBucket(Db db, BlockValue series) {
        try (BlockValue source = SeriesKeys.tryOpenSource(db, series, rule)) {
            if (source == null || rule.getOpenBucket() == Rule.NO_BUCKET) {
                return null;
            }
            Accumulator accumulator = rule.loadAccumulator(source);
            return accumulator.hasSamples() ? accumulator : null;
        }
    }
}
