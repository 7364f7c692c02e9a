package dev.aerie.modules.timeseries.commands;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.DELETE;
import static dev.aerie.redis.api.KeyFlag.INSERT;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;

import dev.aerie.modules.timeseries.codec.SeriesCodec;
import dev.aerie.modules.timeseries.config.SeriesSettings;
import dev.aerie.modules.timeseries.index.LabelIndexes;
import dev.aerie.modules.timeseries.query.RangeScanner;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.host.DatasetLocal;
import org.jspecify.annotations.Nullable;

/** Declares the commands of one server, and creates their handlers at the first call. */
public final class SeriesCommands {
    private static final String CATEGORY = "timeseries";
    private static final String RANGE_SYNTAX =
            "fromTimestamp toTimestamp [LATEST] [FILTER_BY_TS ts:integer...]"
                    + " [FILTER_BY_VALUE min:double max:double] [COUNT count:integer]"
                    + " [[ALIGN align] AGGREGATION aggregators%s bucketDuration:integer [BUCKETTIMESTAMP bt] [EMPTY]]";
    private static final String MULTI_RANGE_SYNTAX =
            " "
                    + LabelSelection.SYNTAX
                    + " [EXCLUDEEMPTY] FILTER filterExpr... [GROUPBY label REDUCE reducer]";

    private final Registrar registrar;
    private final SeriesSettings settings;
    private final DatasetLocal<LabelIndexes> indexes;
    private @Nullable Handlers handlers;

    private final class Handlers {
        final RangeScanner scanner = new RangeScanner();
        final SeriesFinder finder = new SeriesFinder(registrar.host(), indexes);
        final DefinitionCommands definitions = new DefinitionCommands(settings);
        final SampleCommands samples = new SampleCommands(settings);
        final RangeCommands ranges = new RangeCommands(scanner);
        final ReadCommand read = new ReadCommand(scanner);
        final InfoCommand info = new InfoCommand(indexes);
        final IndexCommands index = new IndexCommands(finder);
        final MultiSeriesCommands multiSeries = new MultiSeriesCommands(finder, scanner);
    }

    private SeriesCommands(Registrar registrar, SeriesSettings settings) {
        this.registrar = registrar;
        this.settings = settings;
        indexes =
                registrar.addDatasetLocal(
                        () ->
                                new LabelIndexes(
                                        registrar.host().getMemoryAccount(),
                                        this::isWritingSamplesOnly),
                        LabelIndexes::discard);
    }

    public static void install(Registrar registrar, SeriesSettings settings) {
        var commands = new SeriesCommands(registrar, settings);
        registrar.observeKeyspace(commands.indexes, type -> type == SeriesCodec.TYPE);
        commands.declareDefinitionCommands();
        commands.declareSampleCommands();
        commands.declareKeyQueries();
        commands.declareLabelQueries();
    }

    private boolean isWritingSamplesOnly() {
        return handlers != null && handlers.samples.isWritingSamplesOnly();
    }

    private Handlers getHandlers() {
        if (handlers == null) {
            handlers = new Handlers();
        }
        return handlers;
    }

    private static CommandBuilder declare(String name, int arity, String since, String summary) {
        return Command.named(name).arity(arity).since(since).group(CATEGORY).summary(summary);
    }

    private void declareDefinitionCommands() {
        registrar.addInCategory(
                CATEGORY,
                declare("ts.create", -2, "1.0.0", "Creates an empty time series.")
                        .syntax("key " + CreateOptions.SYNTAX)
                        .flags(WRITE, DENYOOM)
                        .acl(Category.FAST)
                        .key(1, RW, INSERT)
                        .handler((call, db, reply) ->
                                getHandlers().definitions.create(call, db, reply)),
                declare(
                                "ts.alter",
                                -2,
                                "1.0.0",
                                "Changes the options or the labels of a time series.")
                        .syntax("key " + CreateOptions.ALTERABLE_SYNTAX)
                        .flags(WRITE, DENYOOM)
                        .key(1, RW, UPDATE)
                        .handler((call, db, reply) ->
                                getHandlers().definitions.alter(call, db, reply)),
                declare(
                                "ts.createrule",
                                -6,
                                "1.0.0",
                                "Makes one time series a compaction of another.")
                        .syntax(
                                "sourceKey:key destKey:key AGGREGATION aggregator bucketDuration:integer [alignTimestamp:integer]")
                        .flags(WRITE, Flag.FAST)
                        .key(1, RW, ACCESS, UPDATE)
                        .key(2, RW, ACCESS, UPDATE)
                        .handler((call, db, reply) ->
                                getHandlers().definitions.createRule(call, db, reply)),
                declare("ts.deleterule", 3, "1.0.0", "Deletes a compaction rule.")
                        .syntax("sourceKey:key destKey:key")
                        .flags(WRITE)
                        .acl(Category.FAST)
                        .key(1, RW, UPDATE)
                        .key(2, RW, UPDATE)
                        .handler((call, db, reply) ->
                                getHandlers().definitions.deleteRule(call, db, reply)));
    }

    private void declareSampleCommands() {
        registrar.addInCategory(
                CATEGORY,
                declare(
                                "ts.add",
                                -4,
                                "1.0.0",
                                "Adds a sample to a time series, which it creates if needed.")
                        .syntax(
                                "key timestamp value:double [ON_DUPLICATE policy] "
                                        + CreateOptions.SYNTAX)
                        .flags(WRITE, DENYOOM)
                        .key(1, RW, INSERT)
                        .member(2)
                        .handler((call, db, reply) -> getHandlers().samples.add(call, db, reply)),
                declare("ts.madd", -4, "1.0.0", "Adds samples to existing time series.")
                        .syntax("(key timestamp value:double)...")
                        .flags(WRITE, DENYOOM)
                        .keys(1, -1, 3, RW, INSERT)
                        .handler((call, db, reply) ->
                                getHandlers().samples.addMany(call, db, reply)),
                declareIncrement(
                        "ts.incrby",
                        "Adds a sample that is greater than the last by an amount.",
                        false),
                declareIncrement(
                        "ts.decrby",
                        "Adds a sample that is less than the last by an amount.",
                        true),
                declare("ts.del", 4, "1.6.0", "Deletes the samples between two timestamps.")
                        .syntax("key fromTimestamp toTimestamp")
                        .flags(WRITE)
                        .key(1, RW, DELETE)
                        .handler((call, db, reply) ->
                                getHandlers().samples.delete(call, db, reply)));
    }

    private Command declareIncrement(String name, String summary, boolean isDecrement) {
        return declare(name, -3, "1.0.0", summary)
                .syntax("key value:double [TIMESTAMP timestamp] " + CreateOptions.SYNTAX)
                .flags(WRITE, DENYOOM)
                .key(1, RW, UPDATE)
                .handler((call, db, reply) ->
                        getHandlers().samples.increment(call, db, reply, isDecrement));
    }

    private void declareKeyQueries() {
        registrar.addInCategory(
                CATEGORY,
                declare("ts.get", -2, "1.0.0", "Returns the last sample of a time series.")
                        .syntax("key [LATEST]")
                        .flags(READONLY)
                        .acl(Category.FAST)
                        .key(1, RO, ACCESS)
                        .handler((call, db, reply) -> getHandlers().ranges.get(call, db, reply)),
                declare(
                                "ts.info",
                                -2,
                                "1.0.0",
                                "Returns the options and statistics of a time series.")
                        .syntax("key [DEBUG]")
                        .tips("dont_cache")
                        .flags(READONLY)
                        .acl(Category.FAST)
                        .key(1, RO, ACCESS)
                        .handler((call, db, reply) -> getHandlers().info.describe(call, db, reply)),
                declare(
                                "ts.read",
                                -3,
                                "8.10.0",
                                "Returns the samples from a timestamp on, and can wait for them.")
                        .syntax(
                                "key timestamp [BLOCK milliseconds:integer min_count:integer] [MAX_COUNT max_count:integer]")
                        .tips("dont_cache")
                        .flags(READONLY)
                        .key(1, RO, ACCESS)
                        .handler((call, db, reply) -> getHandlers().read.read(call, db, reply)),
                declareRange("ts.range", "1.0.0", false),
                declareRange("ts.revrange", "1.4.0", true),
                declareJoinedRange("ts.nrange", false),
                declareJoinedRange("ts.nrevrange", true));
    }

    private Command declareRange(String name, String since, boolean isReverse) {
        return declare(name, -4, since, describeRange("a time series", isReverse))
                .syntax("key " + RANGE_SYNTAX.replace("%s", ""))
                .flags(READONLY)
                .key(1, RO, ACCESS)
                .member(2)
                .handler((call, db, reply) ->
                        getHandlers().ranges.readRange(call, db, reply, isReverse));
    }

    private Command declareJoinedRange(String name, boolean isReverse) {
        return declare(
                        name,
                        -5,
                        "8.10.0",
                        describeRange("several time series, joined by timestamp", isReverse))
                .syntax("numkeys:integer key... " + RANGE_SYNTAX.replace("%s", "..."))
                .flags(READONLY)
                .countedKeys(1, RO, ACCESS)
                .handler((call, db, reply) ->
                        getHandlers().ranges.readJoinedRange(call, db, reply, isReverse));
    }

    private void declareLabelQueries() {
        registrar.addInCategory(
                CATEGORY,
                declareLabelQuery(
                                "ts.queryindex",
                                -2,
                                "1.0.0",
                                "Returns the keys of the time series that match a filter.")
                        .syntax("filterExpr...")
                        .handler((call, db, reply) ->
                                getHandlers().index.queryKeys(call, db, reply)),
                declareLabelQuery(
                                "ts.querylabels",
                                -2,
                                "8.10.0",
                                "Returns the label names, or the values of one label.")
                        .syntax("(LABELS|VALUES label) [FILTER filterExpr...]")
                        .handler((call, db, reply) ->
                                getHandlers().index.queryLabels(call, db, reply)),
                declareLabelQuery(
                                "ts.mget",
                                -3,
                                "1.0.0",
                                "Returns the last sample of each time series that matches a filter.")
                        .syntax("[LATEST] " + LabelSelection.SYNTAX + " FILTER filterExpr...")
                        .handler((call, db, reply) ->
                                getHandlers().multiSeries.get(call, db, reply)),
                declareMultiRange("ts.mrange", "1.0.0", false),
                declareMultiRange("ts.mrevrange", "1.4.0", true));
    }

    private Command declareMultiRange(String name, String since, boolean isReverse) {
        return declareLabelQuery(
                        name,
                        -4,
                        since,
                        describeRange("each time series that matches a filter", isReverse))
                .syntax(RANGE_SYNTAX.replace("%s", "") + MULTI_RANGE_SYNTAX)
                .handler((call, db, reply) ->
                        getHandlers().multiSeries.readRanges(call, db, reply, isReverse));
    }

    private static CommandBuilder declareLabelQuery(
            String name, int arity, String since, String summary) {
        return declare(name, arity, since, summary).flags(READONLY).tips("dont_cache");
    }

    private static String describeRange(String subject, boolean isReverse) {
        return "Returns a range of "
                + subject
                + (isReverse ? ", newest first." : ", oldest first.");
    }
}
