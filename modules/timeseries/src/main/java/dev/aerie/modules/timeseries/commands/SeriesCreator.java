package dev.aerie.modules.timeseries.commands;

import dev.aerie.modules.timeseries.codec.SeriesCodec;
import dev.aerie.modules.timeseries.config.DefaultRule;
import dev.aerie.modules.timeseries.config.SeriesSettings;
import dev.aerie.modules.timeseries.rules.Rule;
import dev.aerie.modules.timeseries.rules.RuleLinks;
import dev.aerie.modules.timeseries.storage.Label;
import dev.aerie.modules.timeseries.storage.Series;
import dev.aerie.modules.timeseries.storage.SeriesOptions;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Effect;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.BlockValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Creates series. Each is propagated as a TS.CREATE that has every option, and each default rule as
 * a TS.CREATERULE, so that a replica or a replay does not depend on the settings.
 */
final class SeriesCreator {
    /** The validated arguments of a new series. */
    record Definition(SeriesOptions options, List<Label> labels) {}

    private final SeriesSettings settings;

    SeriesCreator(SeriesSettings settings) {
        this.settings = settings;
    }

    Definition parse(Call call, int start) {
        List<Label> labels =
                Objects.requireNonNullElse(CreateOptions.parseLabels(call, start), List.of());
        return new Definition(
                CreateOptions.parse(call, start, settings.getDefaultOptions()), labels);
    }

    static void create(Call call, BlockValue series, Definition definition) {
        SeriesOptions options = definition.options();
        series.create(Series.EMPTY_BYTES);
        Series.initialize(series, options);
        Label.writeAll(series, definition.labels());
        Effect effect =
                call.propagate("TS.CREATE")
                        .add(series.key())
                        .add("RETENTION")
                        .add(options.retentionMillis())
                        .add("ENCODING")
                        .add(options.getEncodingName())
                        .add("CHUNK_SIZE")
                        .add(options.chunkSize())
                        .add("DUPLICATE_POLICY")
                        .add(options.duplicatePolicy().name())
                        .add("IGNORE")
                        .add(options.ignoreMaxTimeDiff())
                        .add(new BytesBuilder().appendDouble(options.ignoreMaxValueDiff()));
        if (!definition.labels().isEmpty()) {
            effect.add("LABELS");
            definition.labels().forEach(label -> effect.add(label.name()).add(label.value()));
        }
    }

    /**
     * Creates the series of a first sample from the options at {@code start}, with the default
     * rules.
     */
    void createForSample(Call call, Db db, BlockValue series, int start) {
        Definition definition = parse(call, start);
        create(call, series, definition);
        for (DefaultRule rule : settings.getDefaultRules()) {
            addDefaultRule(call, db, series, definition.labels(), rule);
        }
    }

    /** Does nothing if the destination's key exists, is in another slot or exceeds a limit. */
    private void addDefaultRule(
            Call call, Db db, BlockValue source, List<Label> sourceLabels, DefaultRule rule) {
        Bytes key = rule.getDestinationKey(source.key());
        var labels = new ArrayList<>(sourceLabels);
        labels.add(
                new Label(
                        Bytes.of("aggregation"), Bytes.of(rule.aggregation().getUpperCaseName())));
        labels.add(new Label(Bytes.of("time_bucket"), Bytes.of(rule.duration())));
        if ((db.isClustered() && db.slotOf(key) != db.slotOf(source.key()))
                || !Rule.canAdd(source, key)
                || Label.getStoredBytes(labels) > Series.MAX_SECTION_BYTES) {
            return;
        }
        try (BlockValue destination = db.forOverwrite(key, SeriesCodec.TYPE)) {
            if (destination.exists()) {
                return;
            }
            create(call, destination, new Definition(settings.getDestinationOptions(rule), labels));
            RuleLinks.setSourceKey(destination, source.key());
            new Rule().add(source, key, rule.aggregation(), rule.duration(), rule.alignment());
            call.propagate("TS.CREATERULE")
                    .add(source.key())
                    .add(key)
                    .add("AGGREGATION")
                    .add(rule.aggregation().getUpperCaseName())
                    .add(rule.duration())
                    .add(rule.alignment());
        }
    }
}
