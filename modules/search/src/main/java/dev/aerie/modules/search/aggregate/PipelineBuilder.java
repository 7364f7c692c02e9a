package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.expression.Expression;
import dev.aerie.modules.search.index.DocumentField;
import dev.aerie.modules.search.schema.DocumentType;
import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.schema.FieldOption;
import dev.aerie.modules.search.schema.IndexDefinition;
import dev.aerie.modules.search.syntax.ArgumentCursor;
import dev.aerie.modules.search.syntax.ArgumentList;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Turns the steps of a plan into stages, and resolves their property names. */
final class PipelineBuilder {
    static final Bytes SCORE_PROPERTY = Bytes.of("__score");

    /** The number of rows from a sort without MAX or LIMIT. */
    private static final int DEFAULT_SORTED_COUNT = 10;

    private final Execution execution;
    private final AggregatePlan plan;
    private final long maxGroups;
    private final RandomGenerator random;
    private final IndexDefinition definition;
    private final List<Stage> stages = new ArrayList<>();
    private final RowLayout documentLayout = new RowLayout();
    private RowLayout layout = documentLayout;

    /** What the next stage needs loaded. */
    private final List<LoadStage.Source> pendingSources = new ArrayList<>();

    /** Slots that LOAD fills although they exist: reserved ones, and normalized sort values. */
    private final BitSet replaceableSlots = new BitSet();

    private boolean hasLoadedAll;

    PipelineBuilder(
            Execution execution, AggregatePlan plan, long maxGroups, RandomGenerator random) {
        this.execution = execution;
        this.plan = plan;
        this.maxGroups = maxGroups;
        this.random = random;
        definition = execution.index.getDefinition();
    }

    Execution getExecution() {
        return execution;
    }

    RowLayout getDocumentLayout() {
        return documentLayout;
    }

    Stage getLastStage() {
        return stages.getLast();
    }

    <S extends Stage> S add(S stage) {
        stages.add(stage);
        return stage;
    }

    /** Gives {@code name} its position among the properties, ahead of the LOAD that fills it. */
    void reserveProperty(Bytes name) {
        if (layout.findSlot(name) < 0) {
            replaceableSlots.set(layout.addSlot(name));
        }
    }

    /** Adds a stage that consumes all rows before it returns any. */
    void addBuffer() {
        add(new SortStage(getLastStage(), "Depleter", (_, _) -> 0, Long.MAX_VALUE));
    }

    /**
     * Adds {@code step}.
     *
     * @param defaultOrder the order for LIMIT without SORTBY, or null to keep that of the rows
     */
    void addStep(AggregatePlan.Step step, @Nullable Comparator<Row> defaultOrder) {
        switch (step) {
            case AggregatePlan.Load load -> addLoad(load);
            case AggregatePlan.Apply(Expression expression, Bytes name) ->
                    addExpression(expression, name);
            case AggregatePlan.Filter(Expression expression) -> addExpression(expression, null);
            case AggregatePlan.GroupBy groupBy -> addGroupBy(groupBy);
            case AggregatePlan.Arrange arrange -> addArrange(arrange, defaultOrder);
        }
    }

    Pipeline build() {
        return new Pipeline(stages, layout);
    }

    private void addLoad(AggregatePlan.Load load) {
        if (layout != documentLayout) {
            throw SearchError.QUERY_BAD.create(
                    "LOAD cannot be applied after projectors or reducers");
        }
        boolean isHash = definition.rule().type() == DocumentType.HASH;
        List<AggregatePlan.LoadedField> fields =
                load.loadsAll() && !isHash
                        ? List.of(
                                new AggregatePlan.LoadedField(
                                        DocumentField.ROOT_PATH, DocumentField.ROOT_PATH))
                        : load.fields();
        for (AggregatePlan.LoadedField field : fields) {
            int slot = layout.findSlot(field.name());
            if (slot < 0 || replaceableSlots.get(slot)) {
                addStoredSource(layout.getOrAddSlot(field.name()), field.path());
            }
        }
        if (load.loadsAll() && isHash) {
            hasLoadedAll = true;
            replaceableSlots.stream()
                    .boxed()
                    .toList()
                    .forEach(slot -> addStoredSource(slot, layout.getName(slot)));
            add(new LoadStage(getLastStage(), pendingSources, layout));
            pendingSources.clear();
        }
        addPendingLoad();
    }

    private void addStoredSource(int slot, Bytes path) {
        replaceableSlots.clear(slot);
        pendingSources.add(
                path.equals(LoadStage.KEY_PROPERTY)
                        ? new LoadStage.KeyName(slot)
                        : new LoadStage.StoredField(slot, DocumentField.resolve(definition, path)));
    }

    private void addPendingLoad() {
        if (!pendingSources.isEmpty()) {
            add(new LoadStage(getLastStage(), pendingSources, null));
            pendingSources.clear();
        }
    }

    /**
     * Returns the slot of the property {@code name}, or -1. A SORTABLE field is loaded on demand,
     * and so is any other field of the schema if {@code loadsAnyField}.
     */
    private int findProperty(Bytes name, boolean loadsAnyField) {
        int slot = layout.findSlot(name);
        if (slot >= 0 || layout != documentLayout) {
            return slot;
        }
        Field field = definition.findField(name);
        if (!hasLoadedAll
                && (field == null || !(loadsAnyField || field.has(FieldOption.SORTABLE)))) {
            return -1;
        }
        slot = layout.addSlot(name);
        boolean returnsAllMatches =
                definition.rule().type() == DocumentType.JSON
                        && execution.format != DocumentField.Format.FIRST_MATCH;
        if (field != null
                && !hasLoadedAll
                && !returnsAllMatches
                && execution.index.getFieldIndex(field).hasSortValues()) {
            pendingSources.add(new LoadStage.SortValue(slot, execution.index.getFieldIndex(field)));
            replaceableSlots.set(slot);
        } else {
            addStoredSource(slot, name);
        }
        return slot;
    }

    /** As {@link #findProperty}, but throws with {@code errorFormat} instead of returning -1. */
    private int getProperty(Bytes name, boolean loadsAnyField, String errorFormat) {
        int slot = findProperty(name, loadsAnyField);
        if (slot < 0) {
            throw SearchError.PROP_NOT_FOUND.create(errorFormat.formatted(name.toLatin1()));
        }
        return slot;
    }

    private void addExpression(Expression expression, @Nullable Bytes targetName) {
        int[] slots =
                expression.getPropertyNames().stream()
                        .mapToInt(name ->
                                getProperty(
                                        name, false, "Property not loaded nor in pipeline: `%s`"))
                        .toArray();
        if (expression.readsMatchedTerms()) {
            build().getMatchStages().forEach(MatchStage::collectMatchedTerms);
        }
        addPendingLoad();
        int targetSlot =
                targetName == null ? ExpressionStage.NO_TARGET : layout.getOrAddSlot(targetName);
        if (targetName != null) {
            replaceableSlots.clear(targetSlot);
        }
        add(new ExpressionStage(getLastStage(), expression, slots, targetSlot));
    }

    private void addGroupBy(AggregatePlan.GroupBy groupBy) {
        var outputLayout = new RowLayout();
        var keySlots = new ArrayList<Integer>();
        for (Bytes property : groupBy.properties()) {
            keySlots.add(getProperty(property, true, "No such property `%s`"));
            outputLayout.addSlot(property);
        }
        var reducers = new ArrayList<Reducer>();
        for (AggregatePlan.Reduce reduce : groupBy.reducers()) {
            var parser =
                    new ReducerParser(
                            name ->
                                    getProperty(
                                            AggregatePlan.removePrefix(
                                                    name,
                                                    plan.requiresPrefix(),
                                                    reduce.function().toLatin1()),
                                            true,
                                            "Property not loaded nor in pipeline: `%s`"),
                            layout,
                            execution.memory,
                            random,
                            plan.getMaxResults());
            reducers.add(
                    parser.parse(
                            reduce.function(),
                            new ArgumentCursor(new ArgumentList(reduce.arguments()), 0)));
            outputLayout.addSlot(reduce.name());
        }
        addPendingLoad();
        add(
                new GroupStage(
                        getLastStage(),
                        new GroupStage.Grouping(keySlots, reducers, outputLayout, maxGroups)));
        layout = outputLayout;
    }

    private void addArrange(AggregatePlan.Arrange arrange, @Nullable Comparator<Row> defaultOrder) {
        Comparator<Row> order = defaultOrder;
        if (!arrange.keys.isEmpty()) {
            order =
                    SortOrder.resolve(
                                    arrange.keys,
                                    name ->
                                            getProperty(
                                                    name,
                                                    true,
                                                    "Property `%s` not loaded nor in schema"))
                            .thenComparing(
                                    arrange.keys.getLast().isAscending()
                                            ? Row.DOCUMENT_ORDER
                                            : Row.DOCUMENT_ORDER.reversed());
            addPendingLoad();
        }
        long count =
                arrange.count == AggregatePlan.Arrange.NO_LIMIT
                        ? Math.min(DEFAULT_SORTED_COUNT, plan.getMaxResults())
                        : arrange.count;
        if (order != null && count > 0) {
            add(new SortStage(getLastStage(), "Sorter", order, arrange.offset + count));
        }
        if (order == null || count == 0 || arrange.offset > 0) {
            add(new LimitStage(getLastStage(), arrange.offset, count));
        }
    }
}
