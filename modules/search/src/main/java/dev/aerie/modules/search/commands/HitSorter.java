package dev.aerie.modules.search.commands;

import dev.aerie.modules.search.execution.MatchStream;
import dev.aerie.modules.search.expression.PropertyValue;
import dev.aerie.modules.search.index.DocumentField;
import dev.aerie.modules.search.index.FieldIndex;
import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * Reads the value by which SORTBY orders a match: a distance, a stored sort value, or the key's
 * field.
 */
final class HitSorter {
    private static final int UNITS_PER_LOAD = 50;

    private final SearchIndex index;
    private final MatchStream stream;
    private final int distanceIndex;
    private final @Nullable FieldIndex field;
    private final @Nullable DocumentField source;
    private final DocumentField.Format format;

    HitSorter(SearchIndex index, MatchStream stream, Bytes name, int dialect) {
        this.index = index;
        this.stream = stream;
        distanceIndex = stream.getDistanceNames().indexOf(name);
        Field schemaField = index.getDefinition().findField(name);
        if (distanceIndex < 0 && schemaField == null) {
            throw SearchError.PROP_NOT_FOUND.create(
                    "Property `%.128s` not loaded nor in schema".formatted(name.toLatin1()));
        }
        field = schemaField == null ? null : index.getFieldIndex(schemaField);
        source =
                field == null || field.hasSortValues()
                        ? null
                        : DocumentField.resolve(index.getDefinition(), name);
        format = DocumentField.Format.ofDialect(dialect);
    }

    /** Returns a sort value as WITHSORTKEYS shows it. */
    static @Nullable Bytes formatSortKey(@Nullable PropertyValue value) {
        return switch (value) {
            case null -> null;
            case PropertyValue.Numeric(double number) ->
                    new BytesBuilder().append("#").appendDouble(number);
            default -> new BytesBuilder().append("$").append(value.toText());
        };
    }

    @Nullable PropertyValue readValue(Db db, int document, WorkBudget budget) {
        if (field == null) {
            double distance = stream.getDistance(distanceIndex, document, budget);
            return Double.isNaN(distance) ? null : PropertyValue.of(distance);
        }
        if (source == null) {
            return field.getSortValue(document);
        }
        try (Value value = db.open(index.getKey(document), Type.ANY, Db.Access.INSPECT)) {
            PropertyValue loaded = index.isDocument(value) ? source.read(value, format) : null;
            budget.spend(UNITS_PER_LOAD + (loaded == null ? 0 : loaded.estimateBytes() / 16));
            return loaded == null || loaded.isNull() ? null : loaded.unwrap();
        }
    }
}
