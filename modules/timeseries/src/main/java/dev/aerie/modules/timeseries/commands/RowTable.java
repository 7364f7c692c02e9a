package dev.aerie.modules.timeseries.commands;

import dev.aerie.modules.timeseries.query.RangeQuery;
import dev.aerie.modules.timeseries.query.RowSink;
import dev.aerie.modules.timeseries.syntax.SampleWriter;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Reply;
import java.util.Arrays;
import java.util.List;

/** The rows of one key of TS.NRANGE, which are then joined with the others' by timestamp. */
final class RowTable implements RowSink {
    private static final long NO_ROW = -1;

    private final Db db;
    private final int columnCount;
    private long[] timestamps = {};
    private double[] cells = {};
    private int rowCount;
    private int nextRow;

    RowTable(Db db, int columnCount) {
        this.db = db;
        this.columnCount = columnCount;
    }

    @Override
    public void addRow(long timestamp, double[] values, int offset, int valueCount) {
        if (rowCount == timestamps.length) {
            long capacity = 2L * rowCount + 1;
            db.reserveMemory(capacity * (1 + columnCount) * Long.BYTES);
            cells = Arrays.copyOf(cells, Math.toIntExact(capacity * columnCount));
            timestamps = Arrays.copyOf(timestamps, (int) capacity);
        }
        System.arraycopy(values, offset, cells, rowCount * columnCount, columnCount);
        timestamps[rowCount++] = timestamp;
    }

    /**
     * Replies with a row for each timestamp of any table. A table that lacks it contributes NaN.
     */
    static void writeJoined(
            List<RowTable> tables, RangeQuery query, SampleWriter writer, Reply reply) {
        long totalColumnCount = tables.stream().mapToLong(table -> table.columnCount).sum();
        long writtenCount = 0;
        reply.begin();
        for (long timestamp;
                writtenCount < query.getRowLimit()
                        && (timestamp = findNextTimestamp(tables, query.isReverse())) != NO_ROW;
                writtenCount++) {
            reply.array(2);
            reply.integer(timestamp);
            reply.array(totalColumnCount);
            for (RowTable table : tables) {
                table.writeCells(timestamp, writer, reply);
            }
        }
        reply.endArray(writtenCount);
    }

    private static long findNextTimestamp(List<RowTable> tables, boolean isReverse) {
        long next = NO_ROW;
        for (RowTable table : tables) {
            long timestamp = table.peekTimestamp();
            if (timestamp != NO_ROW && (next == NO_ROW || (timestamp > next) == isReverse)) {
                next = timestamp;
            }
        }
        return next;
    }

    private long peekTimestamp() {
        return nextRow < rowCount ? timestamps[nextRow] : NO_ROW;
    }

    private void writeCells(long timestamp, SampleWriter writer, Reply reply) {
        boolean hasRow = peekTimestamp() == timestamp;
        for (int column = 0; column < columnCount; column++) {
            writer.writeValue(reply, hasRow ? cells[nextRow * columnCount + column] : Double.NaN);
        }
        nextRow += hasRow ? 1 : 0;
    }
}
