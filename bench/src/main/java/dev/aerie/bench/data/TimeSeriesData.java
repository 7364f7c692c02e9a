package dev.aerie.bench.data;

import dev.aerie.bench.server.ServerSpec;
import java.util.ArrayList;
import java.util.List;

/** Time series with one sample a second, whose values have two decimals. */
public final class TimeSeriesData {
    public static final String MODULE_FLAG =
            ServerSpec.createModuleFlag("redis", "redistimeseries.so");

    private static final long FIRST_TIMESTAMP = 1_700_000_000_000L;
    private static final int SAMPLES_PER_COMMAND = 200;

    private TimeSeriesData() {}

    public static String formatKey(int index) {
        return "series:" + index;
    }

    public static long getTimestamp(int sample) {
        return FIRST_TIMESTAMP + 1_000L * sample;
    }

    /** Returns a value from 20 to 30 that depends irregularly on {@code seed}. */
    public static double generateValue(int seed) {
        return (2_000 + ((seed * 0x9e3779b9) >>> 8) % 1_000) / 100.0;
    }

    /** Each series has two labels, and keeps the last of two samples with one timestamp. */
    public static DataGenerator createGenerator(int sampleCount) {
        return DataGenerator.perItem((out, index) -> {
            String key = formatKey(index);
            out.add(
                    "TS.CREATE",
                    key,
                    "DUPLICATE_POLICY",
                    "LAST",
                    "LABELS",
                    "sensor",
                    index,
                    "room",
                    index % 100);
            for (int first = 0; first < sampleCount; first += SAMPLES_PER_COMMAND) {
                var command = new ArrayList<Object>(List.of("TS.MADD"));
                for (int sample = first;
                        sample < Math.min(first + SAMPLES_PER_COMMAND, sampleCount);
                        sample++) {
                    command.addAll(
                            List.of(key, getTimestamp(sample), generateValue(index + sample)));
                }
                out.add(command.toArray());
            }
        });
    }
}
