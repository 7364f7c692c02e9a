package dev.aerie.modules.timeseries.commands;

import dev.aerie.modules.timeseries.codec.SeriesCodec;
import dev.aerie.modules.timeseries.query.RangeQuery;
import dev.aerie.modules.timeseries.query.RangeScanner;
import dev.aerie.modules.timeseries.storage.SampleCursor;
import dev.aerie.modules.timeseries.storage.Series;
import dev.aerie.modules.timeseries.syntax.Arguments;
import dev.aerie.modules.timeseries.syntax.SeriesErrors;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.Wait;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.api.value.BlockValue;

/** TS.READ, which can block until a series has enough samples from a timestamp on. */
final class ReadCommand {
    private static final int FIRST_OPTION = 3;

    private final RangeScanner scanner;
    private final SampleCursor counter = new SampleCursor();

    ReadCommand(RangeScanner scanner) {
        this.scanner = scanner;
    }

    void read(Call call, Db db, Reply reply) {
        read(call, db, reply, true);
    }

    private void read(Call call, Db db, Reply reply, boolean mayWait) {
        int blockIndex = Arguments.find(call, "BLOCK", FIRST_OPTION);
        int maxCountIndex = Arguments.find(call, "MAX_COUNT", FIRST_OPTION);
        boolean hasBlock = blockIndex != Arguments.ABSENT;
        boolean hasMaxCount = maxCountIndex != Arguments.ABSENT;
        if (call.count() != FIRST_OPTION + (hasBlock ? 3 : 0) + (hasMaxCount ? 2 : 0)) {
            throw Errors.wrongArity(call.command());
        }
        long timeoutMillis = hasBlock ? parseTimeout(call, blockIndex + 1) : 0;
        long minCount =
                hasBlock
                        ? parseAtLeast(
                                call,
                                blockIndex + 2,
                                1,
                                "BLOCK min_count must be a positive integer")
                        : 0;
        long maxCount =
                hasMaxCount
                        ? parseAtLeast(
                                call, maxCountIndex + 1, 1, "MAX_COUNT must be a positive integer")
                        : RangeQuery.UNLIMITED;
        if (minCount > maxCount) {
            throw SeriesErrors.createWithoutCode("BLOCK min_count must be <= MAX_COUNT");
        }
        boolean isRelative = call.is(2, "+") || call.is(2, "$");
        long from =
                isRelative || call.is(2, "-") ? 0 : parseAtLeast(call, 2, 0, "invalid timestamp");
        try (BlockValue series = db.forRead(call.arg(1), SeriesCodec.TYPE)) {
            if (isRelative && series.exists() && Series.getSampleCount(series) > 0) {
                from =
                        Series.getLastTimestamp(series)
                                + (call.is(2, "$") ? 1 : 0); // negative after the highest timestamp
            }
            boolean isDeleted = call.isRetry() && !series.exists();
            if (hasBlock
                    && mayWait
                    && !isDeleted
                    && countSamples(series, from, minCount) < minCount) {
                block(call, from, timeoutMillis);
            } else if (series.exists() && from >= 0) {
                scanner.beginCommand().setTail(call, from, maxCount);
                scanner.writeRows(db, series, reply);
            } else {
                reply.array(0);
            }
        }
    }

    private long countSamples(BlockValue series, long from, long limit) {
        return series.exists() && from >= 0
                ? counter.countSamples(
                        series,
                        Math.max(from, Series.getRetentionStart(series)),
                        Long.MAX_VALUE,
                        limit)
                : 0;
    }

    private void block(Call call, long from, long timeoutMillis) {
        if (!call.canBlock()) {
            throw SeriesErrors.createWithoutCode(
                    "blocking TS.READ (with BLOCK) is not allowed inside MULTI, EVAL, or a deny-blocking context");
        }
        Wait wait = call.block(SeriesCodec.TYPE, 1, 1, timeoutMillis);
        if (from >= 0 && !call.isRetry()) {
            wait.replaceArgument(2, Bytes.of(from));
        }
        wait.retryWhenGone();
        wait.onTimeout((timedOut, db, reply) -> read(timedOut, db, reply, false));
    }

    /** Redis reports a minimum count that is not an integer with the timeout's error. */
    private static long parseTimeout(Call call, int index) {
        boolean hasCount = index + 1 < call.count() && Longs.isValid(call.arg(index + 1));
        return parseAtLeast(
                call,
                hasCount ? index : call.count(),
                0,
                "BLOCK milliseconds must be a non-negative integer");
    }

    private static long parseAtLeast(Call call, int index, long min, String message) {
        long number = Arguments.tryParseTimestamp(call, index);
        if (number < min) {
            throw SeriesErrors.createWithoutCode(message);
        }
        return number;
    }
}
