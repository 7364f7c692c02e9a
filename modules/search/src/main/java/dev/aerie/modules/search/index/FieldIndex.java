package dev.aerie.modules.search.index;

import dev.aerie.modules.json.query.JsonMatch;
import dev.aerie.modules.search.expression.PropertyValue;
import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.schema.FieldOption;
import dev.aerie.modules.search.schema.FieldType;
import dev.aerie.modules.search.storage.BlockHeap;
import dev.aerie.modules.search.storage.BytesColumn;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.modules.search.text.CaseFolding;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.BytesView;
import org.jspecify.annotations.Nullable;

/**
 * The index of one field. A document's values are first staged in all fields, which validates them,
 * and then committed. So a document is indexed in all fields or in none.
 */
public abstract sealed class FieldIndex
        permits TextFieldIndex, TagFieldIndex, PointFieldIndex, VectorFieldIndex {
    private final Field field;
    private final @Nullable BytesColumn sortValues;
    private final BytesBuilder stagedSortValue = new BytesBuilder();
    private boolean hasStagedSortValue;

    FieldIndex(Field field, BlockHeap heap) {
        this.field = field;
        sortValues =
                field.has(FieldOption.SORTABLE) && !(field.type() instanceof FieldType.Numeric)
                        ? new BytesColumn(heap)
                        : null;
    }

    public final Field getField() {
        return field;
    }

    /** Returns whether {@link #getSortValue} knows the field's values without loading keys. */
    public boolean hasSortValues() {
        return sortValues != null;
    }

    /** Returns the first value of {@code document}, in lower case unless the field is UNF. */
    public @Nullable PropertyValue getSortValue(int document) {
        Bytes value = sortValues == null ? null : sortValues.get(document, new BytesView());
        return value == null ? null : PropertyValue.of(value.copy());
    }

    /** Stages a hash field's value or a JSON string, or throws a {@link CommandException}. */
    final void stageString(Bytes value) {
        if (sortValues != null && !hasStagedSortValue) {
            hasStagedSortValue = true;
            var _ =
                    field.has(FieldOption.UNF)
                            ? stagedSortValue.append(value)
                            : CaseFolding.appendLowerCase(value, stagedSortValue);
        }
        addValue(value);
    }

    /** Stages a match of the field's path: a scalar, or an array of scalars. Nulls are skipped. */
    void stageJson(JsonMatch match) {
        if (match.getKind() == JsonMatch.Kind.ARRAY) {
            match.getElements().forEach(this::stageJsonScalar);
        } else {
            stageJsonScalar(match);
        }
    }

    void stageJsonScalar(JsonMatch scalar) {
        switch (scalar.getKind()) {
            case NULL -> {}
            case STRING -> stageString(scalar.getString());
            case BOOLEAN -> throw createTypeError("Boolean type can be represent only TAG field");
            case INTEGER, DOUBLE ->
                    throw createTypeError("Numeric type can represent only NUMERIC field");
            case ARRAY, OBJECT ->
                    throw createTypeError("Object type can represent only GEOMETRY fields");
        }
    }

    static CommandException createTypeError(String cause) {
        return SearchError.JSON_TYPE_INVALID.create("Invalid JSON type: " + cause);
    }

    final void clearStaged() {
        hasStagedSortValue = false;
        stagedSortValue.clear();
        clearValues();
    }

    /** Replaces the values of {@code document} with the staged ones, which may be none. */
    final void commit(int document) {
        if (sortValues != null) {
            sortValues.set(document, hasStagedSortValue ? stagedSortValue : null);
        }
        commitValues(document);
    }

    abstract void addValue(Bytes value);

    abstract void clearValues();

    abstract void commitValues(int document);
}
