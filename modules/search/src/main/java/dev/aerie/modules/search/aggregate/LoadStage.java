package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.expression.PropertyValue;
import dev.aerie.modules.search.index.DocumentField;
import dev.aerie.modules.search.index.FieldIndex;
import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.HashValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads properties from each row's document. It drops a row whose document has been deleted. */
final class LoadStage extends TransformStage {
    static final Bytes KEY_PROPERTY = Bytes.of("__key");

    /** Where the property in {@code slot} comes from. */
    sealed interface Source {
        int slot();
    }

    record KeyName(int slot) implements Source {}

    /** A value that the index holds, so that the key need not be opened. */
    record SortValue(int slot, FieldIndex fieldIndex) implements Source {}

    record StoredField(int slot, DocumentField field) implements Source {}

    private final List<Source> sources;
    private final boolean opensKey;

    /** The layout of the rows if all fields of a hash are loaded, or else null. */
    private final @Nullable RowLayout allFieldsLayout;

    private final List<Bytes> omittedFields;

    LoadStage(Stage upstream, List<Source> sources, @Nullable RowLayout allFieldsLayout) {
        super(upstream, "Loader");
        this.sources = List.copyOf(sources);
        this.allFieldsLayout = allFieldsLayout;
        opensKey =
                allFieldsLayout != null || sources.stream().anyMatch(StoredField.class::isInstance);
        omittedFields = execution.index.getDefinition().rule().listAttributeFields();
    }

    @Override
    boolean transform(Row row, Db db, WorkBudget budget) {
        SearchIndex index = execution.index;
        if (!index.getDocuments().hasExistedSince(row.document, row.indexVersion)) {
            return false;
        }
        budget.spend((long) ROW_COST * sources.size());
        for (Source source : sources) {
            if (source instanceof KeyName) {
                row.values[source.slot()] = PropertyValue.of(index.getKey(row.document));
            } else if (source instanceof SortValue(int slot, FieldIndex fieldIndex)) {
                row.values[slot] = fieldIndex.getSortValue(row.document);
            }
        }
        return !opensKey || readKey(row, db, budget);
    }

    private boolean readKey(Row row, Db db, WorkBudget budget) {
        Bytes key = execution.index.getKey(row.document);
        long loadedBytes = 0;
        try (Value document = db.forRead(key, Type.ANY)) {
            if (!execution.index.isDocument(document)) {
                return false;
            }
            if (allFieldsLayout != null) {
                loadedBytes = readAllFields(row, document.as(Type.HASH), allFieldsLayout);
            }
            for (Source source : sources) {
                if (source instanceof StoredField(int slot, DocumentField field)) {
                    PropertyValue value = field.read(document, execution.format);
                    row.values[slot] = value;
                    loadedBytes += value == null ? 0 : value.estimateBytes();
                    execution.memory.checkAvailable(loadedBytes);
                }
            }
        }
        budget.spend(2 * ROW_COST + loadedBytes / 16);
        return true;
    }

    /** Returns the bytes that the fields take. */
    private long readAllFields(Row row, HashValue hash, RowLayout layout) {
        long loadedBytes = 0;
        row.otherFields = new ArrayList<>();
        for (HashValue.Cursor fields = hash.fields(); fields.next(); ) {
            Bytes name = Bytes.copyOf(fields.field());
            loadedBytes += 128L + name.length() + fields.value().length();
            execution.memory.checkAvailable(loadedBytes);
            PropertyValue value = PropertyValue.of(Bytes.copyOf(fields.value()));
            int slot = layout.findSlot(name);
            if (slot >= 0) {
                row.values[slot] = Objects.requireNonNullElse(row.values[slot], value);
            } else if (!omittedFields.contains(name)) {
                row.otherFields.add(PropertyValue.of(name));
                row.otherFields.add(value);
            }
        }
        return loadedBytes;
    }
}
