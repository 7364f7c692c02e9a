package dev.aerie.modules.timeseries.codec;

import dev.aerie.modules.timeseries.aggregation.Accumulator;
import dev.aerie.modules.timeseries.aggregation.Aggregation;
import dev.aerie.modules.timeseries.rules.Rule;
import dev.aerie.modules.timeseries.rules.RuleLinks;
import dev.aerie.modules.timeseries.storage.ChunkSerializer;
import dev.aerie.modules.timeseries.storage.DuplicatePolicy;
import dev.aerie.modules.timeseries.storage.Label;
import dev.aerie.modules.timeseries.storage.SampleEditor;
import dev.aerie.modules.timeseries.storage.Series;
import dev.aerie.modules.timeseries.storage.SeriesOptions;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.BlockCodec;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;
import dev.aerie.redis.api.type.RdbFieldInput;
import java.util.ArrayList;
import java.util.List;

/**
 * Loads and validates a series of any encoding version, that is of RedisTimeSeries 1.0 or later.
 */
final class SeriesLoader implements BlockCodec.Loader {
    // The encoding versions, each named after what it has changed.
    private static final int FLAGS_VERSION = 1;
    private static final int CHUNKS_VERSION = 2;
    private static final int DUPLICATE_POLICY_VERSION = 3;
    private static final int MEAN_OVERFLOW_VERSION = 4;
    private static final int ALIGNMENT_VERSION = 6;
    private static final int NO_RESET_FLAG_VERSION = 7;
    private static final int IGNORE_VERSION = 8;
    private static final int NAN_VERSION = 9;
    static final int LATEST_VERSION = NAN_VERSION;

    /** The most fields of the header, or of a rule with the count that follows it. */
    private static final int MAX_RECORD_FIELDS = 7 + Aggregation.MAX_FIELD_COUNT;

    /** The chunk size of the first versions counts samples of this size. */
    private static final int SAMPLE_BYTES = 16;

    private enum Phase {
        HEADER,
        LABELS,
        RULES,
        SAMPLES
    }

    private final int version;
    private final List<Label> labels = new ArrayList<>();
    private Phase phase = Phase.HEADER;

    /** The labels, rules, chunks or samples that remain in the current phase. */
    private long remainingCount;

    private long labelBytes;
    private long expectedSampleCount;

    SeriesLoader(int version) {
        this.version = version;
    }

    @Override
    public boolean loadSlice(RdbFieldInput in, MutableBlocks series) {
        while (phase != Phase.SAMPLES) {
            if (!in.request(MAX_RECORD_FIELDS)) {
                return false;
            }
            if (phase == Phase.HEADER) {
                loadHeader(in, series);
                beginPhase(Phase.LABELS, in);
            } else if (remainingCount-- > 0) {
                if (phase == Phase.LABELS) {
                    loadLabel(in);
                } else {
                    loadRule(in, series);
                }
            } else if (phase == Phase.LABELS) {
                Label.writeAll(series, labels);
                beginPhase(Phase.RULES, in);
            } else {
                beginPhase(Phase.SAMPLES, in);
            }
        }
        return version >= CHUNKS_VERSION ? loadChunks(in, series) : loadSamples(in, series);
    }

    private void beginPhase(Phase next, RdbFieldInput in) {
        phase = next;
        remainingCount = readInRange(in, "element count", 0, Long.MAX_VALUE);
    }

    private void loadHeader(RdbFieldInput in, MutableBlocks series) {
        in.readString(); // the key at the time of saving
        long retention = readInRange(in, "retention", 0, Long.MAX_VALUE);
        long chunkSize =
                readInRange(in, "chunk size", 1, Integer.MAX_VALUE)
                        * (version >= CHUNKS_VERSION ? 1 : SAMPLE_BYTES);
        if (chunkSize % Long.BYTES != 0) {
            throw new IllegalArgumentException(
                    "The chunk size " + chunkSize + " is not a multiple of 8");
        }
        boolean isUncompressed =
                version < FLAGS_VERSION || (in.readUnsigned() & SeriesCodec.FLAG_UNCOMPRESSED) != 0;
        if (version >= CHUNKS_VERSION) {
            in.readUnsigned(); // the last sample, which the last chunk has too
            in.readDouble();
            expectedSampleCount = in.readUnsigned();
        }
        DuplicatePolicy policy =
                version < DUPLICATE_POLICY_VERSION
                        ? DuplicatePolicy.NONE
                        : DuplicatePolicy.fromCode(
                                (int)
                                        readInRange(
                                                in,
                                                "duplicate policy",
                                                0,
                                                DuplicatePolicy.SUM.getCode()));
        Bytes sourceKey =
                version >= CHUNKS_VERSION && in.readUnsigned() != 0 ? in.readString() : null;
        long ignoreMaxTimeDiff = version < IGNORE_VERSION ? 0 : in.readSigned();
        double ignoreMaxValueDiff = version < IGNORE_VERSION ? 0 : in.readDouble();
        series.resize(Blocks.ROOT, Series.EMPTY_BYTES);
        Series.initialize(
                series,
                new SeriesOptions(
                        retention,
                        Math.clamp(
                                chunkSize,
                                SeriesOptions.MIN_CHUNK_SIZE,
                                SeriesOptions.MAX_CHUNK_SIZE),
                        isUncompressed,
                        policy,
                        ignoreMaxTimeDiff,
                        ignoreMaxValueDiff));
        RuleLinks.setSourceKey(series, sourceKey);
    }

    private void loadLabel(RdbFieldInput in) {
        var label = new Label(in.readString().copy(), in.readString().copy());
        labelBytes += label.getStoredBytes();
        if (labelBytes > Series.MAX_SECTION_BYTES) {
            throw new IllegalArgumentException(
                    "The labels exceed " + Series.MAX_SECTION_BYTES + " bytes");
        }
        labels.add(label);
    }

    private void loadRule(RdbFieldInput in, MutableBlocks series) {
        Bytes destinationKey = in.readString();
        long duration = readInRange(in, "bucket duration", 1, Long.MAX_VALUE);
        long alignment =
                version < ALIGNMENT_VERSION ? 0 : readInRange(in, "alignment", 0, Long.MAX_VALUE);
        var aggregation =
                Aggregation.fromCode(
                        (int) readInRange(in, "aggregation", 1, Aggregation.COUNTALL.getCode()));
        long openBucket = readInRange(in, "open bucket", Rule.NO_BUCKET, Long.MAX_VALUE);
        boolean hasSamples =
                (version < NAN_VERSION || in.readUnsigned() != 0) && openBucket != Rule.NO_BUCKET;
        var rule = new Rule();
        rule.add(series, destinationKey, aggregation, duration, alignment);
        Accumulator accumulator = rule.getEmptyAccumulator();
        accumulator.restore(readAccumulatorFields(in, aggregation), hasSamples);
        rule.storeState(series, openBucket, accumulator);
    }

    private long[] readAccumulatorFields(RdbFieldInput in, Aggregation aggregation) {
        boolean lacksLastField =
                (aggregation == Aggregation.AVG && version < MEAN_OVERFLOW_VERSION)
                        || (aggregation == Aggregation.FIRST && version < DUPLICATE_POLICY_VERSION);
        var fields = new long[Aggregation.MAX_FIELD_COUNT];
        for (int i = 0; i < aggregation.getFieldCount() - (lacksLastField ? 1 : 0); i++) {
            fields[i] =
                    aggregation.isDoubleField(i)
                            ? Double.doubleToLongBits(in.readDouble())
                            : in.readUnsigned();
        }
        // Older versions end some states with a flag for an empty bucket.
        switch (aggregation) {
            case MIN, MAX, RANGE -> {
                if (version < ALIGNMENT_VERSION) {
                    in.readString();
                }
            }
            case SUM, COUNT, LAST -> {
                if (version >= DUPLICATE_POLICY_VERSION && version < NO_RESET_FLAG_VERSION) {
                    in.readUnsigned();
                }
            }
            default -> {}
        }
        return fields;
    }

    private boolean loadChunks(RdbFieldInput in, MutableBlocks series) {
        for (var serializer = new ChunkSerializer(); remainingCount > 0; remainingCount--) {
            if (!serializer.load(in, series)) {
                return false;
            }
        }
        if (Series.getSampleCount(series) != expectedSampleCount) {
            throw new IllegalArgumentException(
                    "The series declares %d samples, but its chunks have %d"
                            .formatted(expectedSampleCount, Series.getSampleCount(series)));
        }
        return true;
    }

    private boolean loadSamples(RdbFieldInput in, MutableBlocks series) {
        for (var editor = new SampleEditor(); remainingCount > 0; remainingCount--) {
            if (!in.request(2)) {
                return false;
            }
            long timestamp =
                    readInRange(in, "timestamp", Series.getLastTimestamp(series), Long.MAX_VALUE);
            editor.upsert(series, timestamp, in.readDouble(), DuplicatePolicy.LAST);
        }
        return true;
    }

    private static long readInRange(RdbFieldInput in, String name, long min, long max) {
        long value = in.readSigned();
        if (value < min || value > max) {
            throw new IllegalArgumentException(
                    "The %s is %d, not from %d to %d".formatted(name, value, min, max));
        }
        return value;
    }
}
