package dev.aerie.modules.timeseries.commands;

import dev.aerie.modules.timeseries.index.LabelIndexes;
import dev.aerie.modules.timeseries.query.SeriesKeys;
import dev.aerie.modules.timeseries.rules.Rule;
import dev.aerie.modules.timeseries.storage.ChunkDirectory;
import dev.aerie.modules.timeseries.storage.Chunks;
import dev.aerie.modules.timeseries.storage.DuplicatePolicy;
import dev.aerie.modules.timeseries.storage.SampleCursor;
import dev.aerie.modules.timeseries.storage.Series;
import dev.aerie.modules.timeseries.storage.SeriesOptions;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.host.DatasetLocal;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.value.BlockValue;

/** TS.INFO. */
final class InfoCommand {
    private static final int FIELD_COUNT = 14;
    private static final int DEBUG_FIELD_COUNT = 2;
    private static final int CHUNK_FIELD_COUNT = 5;

    private final DatasetLocal<LabelIndexes> indexes;
    private final SampleCursor cursor = new SampleCursor();
    private final Rule rule = new Rule();

    InfoCommand(DatasetLocal<LabelIndexes> indexes) {
        this.indexes = indexes;
    }

    void describe(Call call, Db db, Reply reply) {
        if (call.count() > 3) {
            throw Errors.wrongArity(call.command());
        }
        try (BlockValue series = SeriesKeys.openExisting(db, call.arg(1), Db.Access.READ)) {
            boolean isDebug = call.is(2, "DEBUG");
            SeriesOptions options = Series.getOptions(series);
            long retentionStart = Series.getRetentionStart(series);
            reply.map(FIELD_COUNT + (isDebug ? DEBUG_FIELD_COUNT : 0));
            writeField(
                    reply,
                    "totalSamples",
                    Series.getSampleCount(series)
                            - cursor.countSamples(series, 0, retentionStart - 1, Long.MAX_VALUE));
            writeField(
                    reply,
                    "memoryUsage",
                    series.memoryUsage()
                            + indexes.get().get(db.index()).getHeapBytes(series.key()));
            writeField(reply, "firstTimestamp", findFirstTimestamp(series, retentionStart));
            writeField(reply, "lastTimestamp", Series.getLastTimestamp(series));
            writeField(reply, "retentionTime", options.retentionMillis());
            writeField(reply, "chunkCount", Series.getChunkCount(series));
            writeField(reply, "chunkSize", options.chunkSize());
            reply.status("chunkType");
            reply.status(options.getEncodingName());
            reply.status("duplicatePolicy");
            if (options.duplicatePolicy() == DuplicatePolicy.NONE) {
                reply.nullValue();
            } else {
                reply.status(options.duplicatePolicy().getLowerCaseName());
            }
            reply.status("labels");
            LabelSelection.ALL.write(reply, series);
            writeSourceKey(db, series, reply);
            writeRules(db, series, reply);
            writeField(reply, "ignoreMaxTimeDiff", options.ignoreMaxTimeDiff());
            reply.status("ignoreMaxValDiff");
            reply.number(options.ignoreMaxValueDiff());
            if (isDebug) {
                reply.status("keySelfName");
                reply.bulk(series.key());
                writeChunks(series, reply);
            }
        }
    }

    private long findFirstTimestamp(Blocks series, long retentionStart) {
        cursor.open(series, retentionStart, Long.MAX_VALUE, false);
        return cursor.next(series)
                ? cursor.getSamples().getTimestamps()[cursor.getSamples().getStart()]
                : 0;
    }

    private void writeSourceKey(Db db, BlockValue series, Reply reply) {
        reply.status("sourceKey");
        try (BlockValue source = SeriesKeys.tryOpenSource(db, series, rule)) {
            if (source == null) {
                reply.nullValue();
            } else {
                reply.bulk(source.key());
            }
        }
    }

    private void writeRules(Db db, BlockValue series, Reply reply) {
        reply.status("rules");
        reply.begin();
        int ruleCount = 0;
        for (rule.rewind(); rule.next(series); ) {
            if (SeriesKeys.isInForce(db, series, rule)) {
                ruleCount++;
                MapReplies.beginEntry(reply, rule.getDestinationKey(series), 3, 3);
                reply.integer(rule.getDuration());
                reply.status(rule.getAggregation().getUpperCaseName());
                reply.integer(rule.getAlignment());
            }
        }
        MapReplies.end(reply, ruleCount);
    }

    private static void writeChunks(Blocks series, Reply reply) {
        reply.status("Chunks");
        reply.array(Series.getChunkCount(series));
        for (int chunk = ChunkDirectory.getFirst(series);
                chunk != Chunks.NONE;
                chunk = ChunkDirectory.getNext(series, chunk)) {
            int sampleCount = Chunks.getSampleCount(series, chunk);
            int size = Chunks.getNominalSize(series, chunk);
            reply.map(CHUNK_FIELD_COUNT);
            writeField(
                    reply,
                    "startTimestamp",
                    sampleCount == 0 ? -1 : Chunks.getFirstTimestamp(series, chunk));
            writeField(
                    reply,
                    "endTimestamp",
                    sampleCount == 0 ? -1 : Chunks.getLastTimestamp(series, chunk));
            writeField(reply, "samples", sampleCount);
            writeField(reply, "size", size);
            reply.status("bytesPerSample");
            reply.number(sampleCount == 0 ? 0 : (float) size / sampleCount);
        }
    }

    private static void writeField(Reply reply, String name, long value) {
        reply.status(name);
        reply.integer(value);
    }
}
