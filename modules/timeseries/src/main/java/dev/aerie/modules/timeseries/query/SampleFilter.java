package dev.aerie.modules.timeseries.query;

import dev.aerie.modules.timeseries.storage.SampleBuffer;
import dev.aerie.modules.timeseries.syntax.Arguments;
import dev.aerie.modules.timeseries.syntax.SeriesErrors;
import dev.aerie.redis.api.Args;
import java.util.Arrays;

/** FILTER_BY_TS and FILTER_BY_VALUE. A new instance accepts every sample. */
public final class SampleFilter {
    private static final int MAX_TIMESTAMPS = 128;

    private final long[] timestamps = new long[MAX_TIMESTAMPS];
    private int timestampCount;
    private boolean hasValueRange;
    private double minValue;
    private double maxValue;

    /** Parses both options from the arguments between the indexes {@code from} and {@code to}. */
    void parse(Args args, int from, int to) {
        int index = Arguments.find(args, "FILTER_BY_VALUE", from, to);
        hasValueRange = index != Arguments.ABSENT;
        if (hasValueRange) {
            if (index + 2 >= args.count()) {
                throw SeriesErrors.create("FILTER_BY_VALUE one or more arguments are missing");
            }
            minValue = Arguments.parseDouble(args, index + 1, "Couldn't parse MIN");
            maxValue = Arguments.parseDouble(args, index + 2, "Couldn't parse MAX");
        }
        timestampCount = 0;
        index = Arguments.find(args, "FILTER_BY_TS", from, to);
        if (index != Arguments.ABSENT) {
            parseTimestamps(args, index + 1);
        }
    }

    private void parseTimestamps(Args args, int from) {
        for (long timestamp;
                (timestamp = Arguments.tryParseTimestamp(args, from + timestampCount)) >= 0; ) {
            if (timestampCount == MAX_TIMESTAMPS) {
                throw SeriesErrors.create(
                        "FILTER_BY_TS takes at most " + MAX_TIMESTAMPS + " timestamps");
            }
            timestamps[timestampCount++] = timestamp;
        }
        if (timestampCount == 0) {
            throw SeriesErrors.create("FILTER_BY_TS one or more arguments are missing");
        }
        Arrays.sort(timestamps, 0, timestampCount);
    }

    long getMinTimestamp() {
        return timestampCount == 0 ? 0 : timestamps[0];
    }

    long getMaxTimestamp() {
        return timestampCount == 0 ? Long.MAX_VALUE : timestamps[timestampCount - 1];
    }

    /** Removes the rejected samples, and returns whether any remains. */
    boolean apply(SampleBuffer samples) {
        if (hasValueRange || timestampCount > 0) {
            long[] sampleTimestamps = samples.getTimestamps();
            double[] values = samples.getValues();
            int end = samples.getStart();
            for (int i = end; i < samples.getEnd(); i++) {
                if (accepts(sampleTimestamps[i], values[i])) {
                    sampleTimestamps[end] = sampleTimestamps[i];
                    values[end++] = values[i];
                }
            }
            samples.truncate(end);
        }
        return samples.size() > 0;
    }

    private boolean accepts(long timestamp, double value) {
        return (!hasValueRange || (value >= minValue && value <= maxValue))
                && (timestampCount == 0
                        || Arrays.binarySearch(timestamps, 0, timestampCount, timestamp) >= 0);
    }
}
