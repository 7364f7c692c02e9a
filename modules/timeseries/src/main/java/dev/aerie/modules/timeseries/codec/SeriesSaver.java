package dev.aerie.modules.timeseries.codec;

import dev.aerie.modules.timeseries.aggregation.Accumulator;
import dev.aerie.modules.timeseries.aggregation.Aggregation;
import dev.aerie.modules.timeseries.rules.Rule;
import dev.aerie.modules.timeseries.rules.RuleLinks;
import dev.aerie.modules.timeseries.storage.ChunkDirectory;
import dev.aerie.modules.timeseries.storage.ChunkSerializer;
import dev.aerie.modules.timeseries.storage.Chunks;
import dev.aerie.modules.timeseries.storage.Label;
import dev.aerie.modules.timeseries.storage.Series;
import dev.aerie.modules.timeseries.storage.SeriesOptions;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.RdbFieldOutput;
import dev.aerie.redis.api.type.RdbSaver;
import java.util.List;

/** Saves a series. As in Redis, a DUMP payload has no references to other keys. */
final class SeriesSaver implements RdbSaver {
    private final Blocks series;
    private final ChunkSerializer chunkSerializer = new ChunkSerializer();
    private boolean hasStarted;
    private int chunk;

    SeriesSaver(Blocks series) {
        this.series = series;
    }

    @Override
    public boolean saveSlice(RdbFieldOutput out) {
        if (!hasStarted) {
            hasStarted = true;
            saveMetadata(out);
            chunk = ChunkDirectory.getFirst(series);
        }
        while (chunk != Chunks.NONE && !out.isFull()) {
            chunkSerializer.save(series, chunk, out);
            chunk = ChunkDirectory.getNext(series, chunk);
        }
        return chunk == Chunks.NONE;
    }

    private void saveMetadata(RdbFieldOutput out) {
        Bytes key = out.getKey();
        SeriesOptions options = Series.getOptions(series);
        out.writeString(key == null ? Bytes.EMPTY : key);
        out.writeUnsigned(options.retentionMillis());
        out.writeUnsigned(options.chunkSize());
        out.writeUnsigned(
                options.isUncompressed()
                        ? SeriesCodec.FLAG_UNCOMPRESSED
                        : SeriesCodec.FLAG_COMPRESSED);
        out.writeUnsigned(Series.getLastTimestamp(series));
        out.writeDouble(Series.getLastValue(series));
        out.writeUnsigned(Series.getSampleCount(series));
        out.writeUnsigned(options.duplicatePolicy().getCode());
        Bytes sourceKey = key == null ? null : RuleLinks.getSourceKey(series);
        out.writeUnsigned(sourceKey == null ? 0 : 1);
        if (sourceKey != null) {
            out.writeString(sourceKey);
        }
        out.writeUnsigned(options.ignoreMaxTimeDiff());
        out.writeDouble(options.ignoreMaxValueDiff());
        List<Label> labels = Label.readAll(series);
        out.writeUnsigned(labels.size());
        for (Label label : labels) {
            out.writeString(label.name());
            out.writeString(label.value());
        }
        if (key != null && Rule.hasRules(series)) {
            saveRules(out);
        } else {
            out.writeUnsigned(0);
        }
        out.writeUnsigned(Series.getChunkCount(series));
    }

    private void saveRules(RdbFieldOutput out) {
        var rule = new Rule();
        int ruleCount = 0;
        while (rule.next(series)) {
            ruleCount++;
        }
        out.writeUnsigned(ruleCount);
        var fields = new long[Aggregation.MAX_FIELD_COUNT];
        for (rule.rewind(); rule.next(series); ) {
            Aggregation aggregation = rule.getAggregation();
            Accumulator accumulator = rule.loadAccumulator(series);
            out.writeString(rule.getDestinationKey(series));
            out.writeUnsigned(rule.getDuration());
            out.writeUnsigned(rule.getAlignment());
            out.writeUnsigned(aggregation.getCode());
            out.writeSigned(rule.getOpenBucket());
            out.writeUnsigned(accumulator.hasSamples() ? 1 : 0);
            accumulator.saveFields(fields);
            for (int i = 0; i < aggregation.getFieldCount(); i++) {
                if (aggregation.isDoubleField(i)) {
                    out.writeDouble(Double.longBitsToDouble(fields[i]));
                } else {
                    out.writeUnsigned(fields[i]);
                }
            }
        }
    }
}
