package dev.aerie.modules.timeseries.commands;

import dev.aerie.modules.timeseries.codec.SeriesCodec;
import dev.aerie.modules.timeseries.config.SeriesSettings;
import dev.aerie.modules.timeseries.query.AggregationClause;
import dev.aerie.modules.timeseries.query.SeriesKeys;
import dev.aerie.modules.timeseries.rules.Rule;
import dev.aerie.modules.timeseries.rules.RuleLinks;
import dev.aerie.modules.timeseries.storage.Label;
import dev.aerie.modules.timeseries.storage.Series;
import dev.aerie.modules.timeseries.storage.SeriesOptions;
import dev.aerie.modules.timeseries.syntax.Arguments;
import dev.aerie.modules.timeseries.syntax.SeriesErrors;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.BlockValue;
import java.util.List;

/** TS.CREATE, TS.ALTER, TS.CREATERULE and TS.DELETERULE. */
final class DefinitionCommands {
    private static final KeyEvent CREATE = KeyEvent.module("ts.create");
    private static final KeyEvent ALTER = KeyEvent.module("ts.alter");
    private static final KeyEvent CREATE_RULE_SOURCE = KeyEvent.module("ts.createrule:src");
    private static final KeyEvent CREATE_RULE_DESTINATION = KeyEvent.module("ts.createrule:dest");
    private static final KeyEvent DELETE_RULE_SOURCE = KeyEvent.module("ts.deleterule:src");
    private static final KeyEvent DELETE_RULE_DESTINATION = KeyEvent.module("ts.deleterule:dest");

    private final SeriesSettings settings;
    private final SeriesCreator creator;
    private final Rule rule = new Rule();

    DefinitionCommands(SeriesSettings settings) {
        this.settings = settings;
        creator = new SeriesCreator(settings);
    }

    void create(Call call, Db db, Reply reply) {
        SeriesCreator.Definition definition = creator.parse(call, 2);
        try (BlockValue series = db.forOverwrite(call.arg(1), SeriesCodec.TYPE)) {
            if (series.exists()) {
                throw SeriesErrors.create("key already exists");
            }
            SeriesCreator.create(call, series, definition);
            series.announce(CREATE);
        }
        reply.ok();
    }

    void alter(Call call, Db db, Reply reply) {
        List<Label> labels = CreateOptions.parseLabels(call, 2);
        CreateOptions.parse(
                call, 2, settings.getDefaultOptions()); // its errors precede those of the key
        try (BlockValue series = SeriesKeys.openExisting(db, call.arg(1), Db.Access.WRITE)) {
            SeriesOptions current = Series.getOptions(series);
            SeriesOptions options = CreateOptions.parse(call, 2, current);
            if (labels != null) {
                Label.writeAll(series, labels);
            }
            Series.setOptions(
                    series,
                    new SeriesOptions(
                            options.retentionMillis(),
                            options.chunkSize(),
                            current.isUncompressed(),
                            options.duplicatePolicy(),
                            options.ignoreMaxTimeDiff(),
                            options.ignoreMaxValueDiff()));
            series.announce(ALTER);
        }
        reply.ok();
    }

    void createRule(Call call, Db db, Reply reply) {
        int keywordIndex = Arguments.find(call, "AGGREGATION", 3);
        if (call.count() > 7 || keywordIndex == Arguments.ABSENT) {
            throw Errors.wrongArity(call.command());
        }
        var clause = new AggregationClause();
        clause.parse(call, keywordIndex, 1);
        long alignment =
                call.count() == 7
                        ? Arguments.parseTimestamp(
                                call, keywordIndex + 3, "Couldn't parse alignTimestamp")
                        : 0;
        if (clause.getLength(0) != 1) {
            throw SeriesErrors.create("CREATERULE requires exactly one aggregation type");
        }
        if (call.arg(1).equals(call.arg(2))) {
            throw SeriesErrors.create("the source key and destination key should be different");
        }
        try (BlockValue source = SeriesKeys.openExisting(db, call.arg(1), Db.Access.WRITE)) {
            if (hasSource(db, source)) {
                throw SeriesErrors.create("the source key already has a source rule");
            }
            try (BlockValue destination =
                    SeriesKeys.openExisting(db, call.arg(2), Db.Access.WRITE)) {
                checkNewDestination(db, source, destination);
                // References that are not in force could otherwise pair with the new ones.
                if (rule.find(source, destination.key())) {
                    rule.remove(source);
                }
                rule.add(
                        source,
                        destination.key(),
                        clause.get(0, 0),
                        clause.getDuration(),
                        alignment);
                RuleLinks.setSourceKey(source, null);
                RuleLinks.removeAll(destination);
                RuleLinks.setSourceKey(destination, source.key());
                source.announce(CREATE_RULE_SOURCE);
                destination.announce(CREATE_RULE_DESTINATION);
            }
        }
        reply.ok();
    }

    private void checkNewDestination(Db db, BlockValue source, BlockValue destination) {
        for (rule.rewind(); rule.next(destination); ) {
            if (SeriesKeys.isInForce(db, destination, rule)) {
                throw SeriesErrors.create("the destination key already has a dst rule");
            }
        }
        if (hasSource(db, destination)) {
            throw SeriesErrors.create("the destination key already has a src rule");
        }
        if (!Rule.canAdd(source, destination.key()) || !RuleLinks.isValidSourceKey(source.key())) {
            throw SeriesErrors.create("the rules exceed " + Series.MAX_SECTION_BYTES + " bytes");
        }
    }

    private boolean hasSource(Db db, BlockValue series) {
        try (BlockValue source = SeriesKeys.tryOpenSource(db, series, rule)) {
            return source != null;
        }
    }

    void deleteRule(Call call, Db db, Reply reply) {
        try (BlockValue source = SeriesKeys.openExisting(db, call.arg(1), Db.Access.WRITE);
                BlockValue destination =
                        rule.find(source, call.arg(2))
                                ? SeriesKeys.tryOpenDestination(db, source, rule, Db.Access.WRITE)
                                : null) {
            if (destination == null) {
                throw SeriesErrors.create("compaction rule does not exist");
            }
            rule.remove(source);
            RuleLinks.setSourceKey(destination, null);
            source.announce(DELETE_RULE_SOURCE);
            destination.announce(DELETE_RULE_DESTINATION);
        }
        reply.ok();
    }
}
