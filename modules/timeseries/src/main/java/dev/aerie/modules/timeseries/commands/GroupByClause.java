package dev.aerie.modules.timeseries.commands;

import dev.aerie.modules.timeseries.aggregation.Aggregation;
import dev.aerie.modules.timeseries.query.RangeQuery;
import dev.aerie.modules.timeseries.query.SeriesKeys;
import dev.aerie.modules.timeseries.storage.Label;
import dev.aerie.modules.timeseries.syntax.SeriesErrors;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.BlockValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** {@code GROUPBY label REDUCE reducer}. */
record GroupByClause(Bytes label, Aggregation reducer) {
    static GroupByClause parse(Call call, int keywordIndex, RangeQuery query) {
        if (call.count() != keywordIndex + 4 || !call.is(keywordIndex + 2, "REDUCE")) {
            throw Errors.wrongArity(call.command());
        }
        Aggregation reducer = Aggregation.findByName(call.arg(keywordIndex + 3));
        if (reducer == null
                || reducer == Aggregation.FIRST
                || reducer == Aggregation.LAST
                || reducer == Aggregation.TWA) {
            throw SeriesErrors.create("Invalid reducer type");
        }
        if (query.getAggregation().getLength(0) > 1) {
            throw SeriesErrors.create(
                    "GROUPBY is not allowed when multiple aggregators are specified");
        }
        return new GroupByClause(call.arg(keywordIndex + 1), reducer);
    }

    /** Groups the existing series that have the label, in the order of its values. */
    Map<Bytes, List<Bytes>> groupKeys(Db db, List<Bytes> keys) {
        var groups = new TreeMap<Bytes, List<Bytes>>();
        for (Bytes key : keys) {
            try (BlockValue series = SeriesKeys.tryOpen(db, key, Db.Access.INSPECT)) {
                if (series != null) {
                    Label.readAll(series).stream()
                            .filter(each -> each.name().equals(label))
                            .findFirst()
                            .ifPresent(found ->
                                    groups.computeIfAbsent(found.value(), _ -> new ArrayList<>())
                                            .add(key));
                }
            }
        }
        return groups;
    }

    /** Returns the labels of a group: its own, then its reducer, then its source keys. */
    List<Label> createLabels(Bytes labelValue, List<Bytes> sources) {
        var joinedKeys = new BytesBuilder();
        sources.forEach(key -> joinedKeys.append(key).append((byte) ','));
        return List.of(
                new Label(label, labelValue),
                new Label(Bytes.of("__reducer__"), Bytes.of(reducer.getLowerCaseName())),
                new Label(Bytes.of("__source__"), joinedKeys.slice(0, joinedKeys.length() - 1)));
    }
}
