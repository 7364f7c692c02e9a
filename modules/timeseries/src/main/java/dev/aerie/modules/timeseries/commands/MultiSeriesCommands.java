package dev.aerie.modules.timeseries.commands;

import dev.aerie.modules.timeseries.index.LabelMatcher;
import dev.aerie.modules.timeseries.query.AggregationClause;
import dev.aerie.modules.timeseries.query.RangeQuery;
import dev.aerie.modules.timeseries.query.RangeScanner;
import dev.aerie.modules.timeseries.query.SeriesKeys;
import dev.aerie.modules.timeseries.syntax.Arguments;
import dev.aerie.modules.timeseries.syntax.SeriesErrors;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.BlockValue;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** TS.MGET, TS.MRANGE and TS.MREVRANGE. */
record MultiSeriesCommands(SeriesFinder finder, RangeScanner scanner) {
    void get(Call call, Db db, Reply reply) {
        int filterIndex = Arguments.find(call, "FILTER", 1);
        if (filterIndex == Arguments.ABSENT) {
            throw Errors.wrongArity(call.command());
        }
        LabelSelection selection = LabelSelection.parse(call);
        boolean includesOpenBucket =
                Arguments.find(call, "LATEST", 1, filterIndex) != Arguments.ABSENT;
        List<Bytes> keys =
                finder.findReadableKeys(
                        call, db, LabelMatcher.parseAll(call, filterIndex + 1, call.count()));
        writeEachSeries(
                db,
                keys,
                reply,
                series -> {
                    MapReplies.beginEntry(reply, series.key(), 2, 2);
                    selection.write(reply, series);
                    scanner.writeLastSample(db, series, includesOpenBucket, reply);
                    return true;
                });
    }

    void readRanges(Call call, Db db, Reply reply, boolean isReverse) {
        int groupIndex = Arguments.find(call, "GROUPBY", 3);
        int end = groupIndex == Arguments.ABSENT ? call.count() : groupIndex;
        RangeQuery query = scanner.beginCommand();
        query.parse(call, 1, end, 1, isReverse);
        int filterIndex = Arguments.find(call, "FILTER", 3);
        if (filterIndex == Arguments.ABSENT) {
            throw SeriesErrors.create("missing FILTER argument");
        }
        LabelSelection selection = LabelSelection.parse(call);
        if (filterIndex > end) {
            throw SeriesErrors.create("GROUPBY should always come after filter");
        }
        if (filterIndex + 1 == end) {
            throw SeriesErrors.create("missing labels for filter argument");
        }
        List<LabelMatcher> matchers = LabelMatcher.parseAll(call, filterIndex + 1, end);
        int excludeIndex = Arguments.find(call, "EXCLUDEEMPTY", 3);
        boolean excludesEmpty = excludeIndex != Arguments.ABSENT && excludeIndex != end + 1;
        if (groupIndex == Arguments.ABSENT) {
            writeEachSeries(
                    db,
                    finder.findReadableKeys(call, db, matchers),
                    reply,
                    series -> {
                        boolean isWritten = !excludesEmpty || scanner.hasRows(db, series);
                        if (isWritten) {
                            writeRange(db, series, query, selection, reply);
                        }
                        return isWritten;
                    });
        } else if (excludesEmpty) {
            throw SeriesErrors.create("EXCLUDEEMPTY is not allowed with GROUPBY");
        } else {
            GroupByClause clause = GroupByClause.parse(call, groupIndex, query);
            writeGroups(
                    db,
                    finder.findReadableKeys(call, db, matchers),
                    clause,
                    query,
                    selection,
                    reply);
        }
    }

    /**
     * Runs {@code entryWriter} on each existing series. It returns whether it has written an entry.
     */
    private static void writeEachSeries(
            Db db, List<Bytes> keys, Reply reply, Predicate<BlockValue> entryWriter) {
        long entryCount = 0;
        reply.begin();
        for (Bytes key : keys) {
            try (BlockValue series = SeriesKeys.tryOpen(db, key, Db.Access.READ)) {
                entryCount += series != null && entryWriter.test(series) ? 1 : 0;
            }
        }
        MapReplies.end(reply, entryCount);
    }

    private void writeRange(
            Db db, BlockValue series, RangeQuery query, LabelSelection selection, Reply reply) {
        MapReplies.beginEntry(reply, series.key(), 2, 3);
        selection.write(reply, series);
        if (reply.isResp3()) {
            AggregationClause clause = query.getAggregation();
            writeMetadata(
                    reply,
                    "aggregators",
                    IntStream.range(0, clause.getLength(0))
                            .mapToObj(index -> Bytes.of(clause.get(0, index).getLowerCaseName()))
                            .toList());
        }
        scanner.writeRows(db, series, reply);
    }

    private void writeGroups(
            Db db,
            List<Bytes> keys,
            GroupByClause clause,
            RangeQuery query,
            LabelSelection selection,
            Reply reply) {
        Map<Bytes, List<Bytes>> groups = clause.groupKeys(db, keys);
        reply.begin();
        groups.forEach((labelValue, sources) -> {
            MapReplies.beginEntry(
                    reply,
                    new BytesBuilder().append(clause.label()).append("=").append(labelValue),
                    2,
                    4);
            boolean omitsSummary = reply.isResp3() && selection.names() == null;
            selection.write(
                    reply,
                    clause.createLabels(labelValue, sources).subList(0, omitsSummary ? 1 : 3));
            if (reply.isResp3()) {
                writeMetadata(
                        reply, "reducers", List.of(Bytes.of(clause.reducer().getLowerCaseName())));
                writeMetadata(reply, "sources", sources);
            }
            var reducer = new GroupReducer(db, clause.reducer());
            for (Bytes key : sources) {
                try (BlockValue series = SeriesKeys.openExisting(db, key, Db.Access.READ)) {
                    scanner.scan(db, series, 0, reducer);
                }
            }
            reducer.writeRows(query, scanner.getWriter(), reply);
        });
        MapReplies.end(reply, groups.size());
    }

    private static void writeMetadata(Reply reply, String name, List<Bytes> items) {
        reply.map(1);
        reply.bulk(name);
        reply.array(items.size());
        items.forEach(reply::bulk);
    }
}
