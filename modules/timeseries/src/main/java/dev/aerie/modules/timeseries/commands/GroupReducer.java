package dev.aerie.modules.timeseries.commands;

import dev.aerie.modules.timeseries.aggregation.Accumulator;
import dev.aerie.modules.timeseries.aggregation.Aggregation;
import dev.aerie.modules.timeseries.query.RangeQuery;
import dev.aerie.modules.timeseries.query.RowSink;
import dev.aerie.modules.timeseries.syntax.SampleWriter;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Reply;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;

/**
 * Reduces the rows of a group's series by timestamp. It takes one series at a time, so its memory
 * is in proportion to the result, however many series there are.
 */
final class GroupReducer implements RowSink {
    /** The heap bytes of a map entry with its key and its accumulator. */
    private static final int ROW_BYTES = 112;

    private final Db db;
    private final Aggregation aggregation;
    private final Map<Long, Accumulator> rows = new HashMap<>();
    private final long[] oneTimestamp = new long[1];
    private final double[] oneValue = new double[1];

    GroupReducer(Db db, Aggregation aggregation) {
        this.db = db;
        this.aggregation = aggregation;
    }

    @Override
    public void addRow(long timestamp, double[] values, int offset, int valueCount) {
        Accumulator accumulator = rows.get(timestamp);
        if (accumulator == null) {
            db.reserveMemory(ROW_BYTES);
            accumulator = aggregation.createAccumulator();
            rows.put(timestamp, accumulator);
        }
        oneTimestamp[0] = timestamp;
        oneValue[0] = values[offset];
        accumulator.add(oneTimestamp, oneValue, 0, 1);
    }

    void writeRows(RangeQuery query, SampleWriter writer, Reply reply) {
        var sorted = new ArrayList<>(rows.entrySet());
        sorted.sort(
                query.isReverse()
                        ? Map.Entry.comparingByKey(Comparator.reverseOrder())
                        : Map.Entry.comparingByKey());
        int rowCount = (int) Math.min(sorted.size(), query.getRowLimit());
        reply.array(rowCount);
        for (var row : sorted.subList(0, rowCount)) {
            Accumulator accumulator = row.getValue();
            writer.writeSample(
                    reply,
                    row.getKey(),
                    accumulator.hasSamples() || aggregation.isCount()
                            ? accumulator.getResult()
                            : Double.NaN);
        }
    }
}
