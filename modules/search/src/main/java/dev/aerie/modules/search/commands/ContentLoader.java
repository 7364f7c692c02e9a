package dev.aerie.modules.search.commands;

import dev.aerie.modules.search.execution.MatchStream;
import dev.aerie.modules.search.expression.PropertyValue;
import dev.aerie.modules.search.index.DocumentField;
import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.schema.DocumentType;
import dev.aerie.modules.search.schema.KeyRule;
import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.HashValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Loads the fields that FT.SEARCH returns for a match. */
final class ContentLoader {
    /**
     * A field of the reply. Its value comes from the key, or from the distance at {@code
     * distanceIndex}.
     */
    private record Column(Bytes name, @Nullable DocumentField source, int distanceIndex) {}

    private final SearchIndex index;
    private final SearchArguments arguments;
    private final MatchStream stream;
    private final DocumentField.Format format;
    private final List<Column> columns = new ArrayList<>(0);

    /**
     * The fields of a hash that are left out when all others are returned, or null if they are not.
     */
    private final @Nullable List<Bytes> skippedFields;

    private final @Nullable Highlighter highlighter;

    ContentLoader(
            SearchIndex index,
            SearchArguments arguments,
            MatchStream stream,
            DocumentField.Format format) {
        this.index = index;
        this.arguments = arguments;
        this.stream = stream;
        this.format = format;
        KeyRule rule = index.getDefinition().rule();
        List<SearchArguments.ReturnedField> returned = arguments.returnedFields;
        if (returned != null) {
            addReturnedColumns(returned);
        } else {
            stream.getDistanceNames().forEach(name -> addColumn(name, name));
            if (arguments.sortName != null
                    && !stream.getDistanceNames().contains(arguments.sortName)) {
                addColumn(arguments.sortName, arguments.sortName);
            }
            if (rule.type() == DocumentType.JSON) {
                addColumn(DocumentField.ROOT_PATH, DocumentField.ROOT_PATH);
            }
        }
        skippedFields =
                returned != null || rule.type() == DocumentType.JSON ? null : new ArrayList<>(0);
        if (skippedFields != null) {
            columns.forEach(column -> Objects.requireNonNull(skippedFields).add(column.name()));
            skippedFields.addAll(rule.listAttributeFields());
        }
        highlighter =
                arguments.highlighting == null
                        ? null
                        : new Highlighter(index, arguments, arguments.highlighting);
    }

    /** Returns the names and values of {@code document} in turn, or null if its key has expired. */
    @Nullable List<PropertyValue> load(Db db, int document, Bytes key, WorkBudget budget) {
        List<PropertyValue> content = new ArrayList<>();
        try (Value value = db.forRead(key, Type.ANY)) {
            if (!index.isDocument(value)) {
                return null;
            }
            for (Column column : columns) {
                PropertyValue field =
                        column.source() != null
                                ? column.source().readUntyped(value, format)
                                : readDistance(column, document, budget);
                if (field != null) {
                    content.add(PropertyValue.of(column.name()));
                    content.add(field);
                    db.reserveMemory(field.estimateBytes());
                }
            }
            if (skippedFields != null) {
                addHashFields(db, value.as(Type.HASH), skippedFields, content);
            }
        }
        budget.spend(20L * columns.size() + PropertyValue.estimateBytes(content) / 16);
        if (highlighter != null && stream.isCurrent(document, budget)) {
            highlighter.apply(content, stream.getMatchedTerms(document), budget);
            db.reserveMemory(PropertyValue.estimateBytes(content));
        }
        return content;
    }

    private static void addHashFields(
            Db db, HashValue hash, List<Bytes> skipped, List<PropertyValue> content) {
        for (HashValue.Cursor fields = hash.fields(); fields.next(); ) {
            Bytes name = Bytes.copyOf(fields.field());
            if (!skipped.contains(name)) {
                ByteSource value = fields.value();
                db.reserveMemory(128L + name.length() + value.length());
                content.add(PropertyValue.of(name));
                content.add(PropertyValue.of(Bytes.copyOf(value)));
            }
        }
    }

    private @Nullable PropertyValue readDistance(Column column, int document, WorkBudget budget) {
        double distance = stream.getDistance(column.distanceIndex(), document, budget);
        return Double.isNaN(distance) ? null : PropertyValue.of(distance);
    }

    /** As in Redis, distances and the sort field come first, and a name is returned once. */
    private void addReturnedColumns(List<SearchArguments.ReturnedField> returned) {
        Set<Bytes> names = new HashSet<>();
        returned.stream()
                .sorted(
                        Comparator.comparingInt(field ->
                                stream.getDistanceNames().contains(field.name())
                                        ? 0
                                        : field.name().equals(arguments.sortName) ? 1 : 2))
                .forEachOrdered(field -> {
                    if (names.add(field.name())) {
                        addColumn(field.source(), field.name());
                    }
                });
    }

    private void addColumn(Bytes source, Bytes name) {
        int distanceIndex = stream.getDistanceNames().indexOf(source);
        columns.add(
                new Column(
                        name,
                        distanceIndex < 0
                                ? DocumentField.resolve(index.getDefinition(), source)
                                : null,
                        distanceIndex));
    }
}
