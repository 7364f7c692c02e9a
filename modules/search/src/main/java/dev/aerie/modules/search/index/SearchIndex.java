package dev.aerie.modules.search.index;

import dev.aerie.modules.hnsw.VectorIndex;
import dev.aerie.modules.json.query.JsonDocuments;
import dev.aerie.modules.search.schema.DocumentType;
import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.schema.FieldOption;
import dev.aerie.modules.search.schema.FieldType;
import dev.aerie.modules.search.schema.IndexDefinition;
import dev.aerie.modules.search.storage.BlockHeap;
import dev.aerie.modules.search.storage.BytesTable;
import dev.aerie.modules.search.storage.MemoryCounter;
import dev.aerie.modules.search.text.Language;
import dev.aerie.modules.search.text.SynonymMap;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesView;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** One index: its documents and field indexes, which every write updates before it returns. */
public final class SearchIndex {
    /** What an empty index and each of its fields take beside their counted structures. */
    private static final int INDEX_BYTES = 20_000;

    private static final int FIELD_BYTES = 1_500;

    /** A field's index with the source of its values. */
    private static final class Column {
        final DocumentField source;
        final FieldIndex index;
        final IndexingErrors errors = new IndexingErrors();
        final boolean indexesMissing;
        boolean isMissing;

        Column(DocumentField source, FieldIndex index) {
            this.source = source;
            this.index = index;
            indexesMissing = index.getField().has(FieldOption.INDEXMISSING);
        }
    }

    private final IndexEnvironment environment;
    private final MemoryCounter memory = new MemoryCounter();
    private final BlockHeap heap = new BlockHeap(memory);
    private final DocumentTable documents;
    private final TextIndex text;
    private final TermDictionary missingFields = new TermDictionary(heap, false);
    private final List<Column> columns = new ArrayList<>();
    private final Map<Bytes, Column> columnsByName = new HashMap<>();
    private final List<VectorIndex> vectorIndexes = new ArrayList<>();
    private final SynonymMap synonyms;
    private final IndexingErrors errors = new IndexingErrors();
    private final IndexUsage usage = new IndexUsage();
    private final IndexSynchronizer synchronizer = new IndexSynchronizer(this);
    private final Type<?> keyType;
    private IndexDefinition definition;
    private DocumentReader reader;
    private long chargedHeapBytes;
    private long chargedVectorBytes;
    private boolean isDropped;

    /** Throws a {@link CommandException} if the filter or a JSONPath is invalid. */
    SearchIndex(IndexDefinition definition, SynonymMap synonyms, IndexEnvironment environment) {
        this.definition = definition;
        this.synonyms = synonyms;
        this.environment = environment;
        keyType = definition.rule().type() == DocumentType.HASH ? Type.HASH : JsonDocuments.TYPE;
        documents = new DocumentTable(heap, definition.rule().score());
        text = new TextIndex(definition, heap, environment);
        reader = new DocumentReader(definition);
        memory.add(INDEX_BYTES);
        addColumns(definition.fields());
    }

    public IndexDefinition getDefinition() {
        return definition;
    }

    public DocumentTable getDocuments() {
        return documents;
    }

    public TextIndex getText() {
        return text;
    }

    /** Returns the words of all TEXT fields. */
    public TermDictionary getTerms() {
        return text.getDictionary(TermKind.WORD);
    }

    /** Returns the documents that lack an INDEXMISSING field, with its name as the term. */
    public TermDictionary getMissingFields() {
        return missingFields;
    }

    public SynonymMap getSynonyms() {
        return synonyms;
    }

    public IndexEnvironment getEnvironment() {
        return environment;
    }

    public IndexUsage getUsage() {
        return usage;
    }

    public IndexSynchronizer getSynchronizer() {
        return synchronizer;
    }

    public IndexingErrors getErrors() {
        return errors;
    }

    public IndexingErrors getErrors(Field field) {
        return getColumn(field).errors;
    }

    public FieldIndex getFieldIndex(Field field) {
        return getColumn(field).index;
    }

    /** Returns the numbers of the TEXT fields among {@code fields}. */
    public BitSet getTextFieldNumbers(List<Field> fields) {
        var numbers = new BitSet();
        for (Field field : fields) {
            if (getFieldIndex(field) instanceof TextFieldIndex textField) {
                numbers.set(textField.getNumber());
            }
        }
        return numbers;
    }

    /** Returns a copy of the key of {@code document}. */
    public Bytes getKey(int document) {
        return documents.getKey(document, new BytesView()).copy();
    }

    /** Returns whether {@code value} has the type that this index covers, and so exists. */
    public boolean isDocument(Value value) {
        return value.type() == keyType;
    }

    public long getHeapBytes() {
        return chargedHeapBytes;
    }

    public long getVectorBytes() {
        return chargedVectorBytes;
    }

    /** Returns whether the index has left its catalog. Its vectors must not be read after that. */
    public boolean isDropped() {
        return isDropped;
    }

    /**
     * Adds {@code fields}, or throws and changes nothing. Documents get them at their next update.
     */
    public void addFields(List<Field> fields) {
        IndexDefinition extended = definition.withAddedFields(fields);
        var extendedReader = new DocumentReader(extended);
        addColumns(fields);
        definition = extended;
        reader = extendedReader;
    }

    /** Adds {@code terms} to the synonym group {@code groupId}, or throws and changes nothing. */
    public void addSynonyms(Bytes groupId, List<Bytes> terms) {
        synonyms.addAll(groupId, terms);
        chargeMemory();
    }

    /** Makes the index agree with {@code value}, whose key it covers. */
    void update(Value value) {
        try {
            if (isDocument(value) && reader.accepts(value)) {
                stageFields(value);
                commitDocument(value);
            } else {
                removeKey(value.key());
            }
        } catch (CommandException rejection) {
            errors.add(value.key(), rejection);
            removeKey(value.key());
        } finally {
            clearStaged();
            chargeMemory();
        }
    }

    /** Releases the index's memory. */
    void drop() {
        isDropped = true;
        environment.memoryAccount().addHeap(-chargedHeapBytes);
        environment.memoryAccount().addOffHeap(-chargedVectorBytes);
        vectorIndexes.forEach(environment.vectorDisposer());
    }

    private void stageFields(Value value) {
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            try {
                column.isMissing = !reader.stageField(value, column.source, column.index);
            } catch (CommandException rejection) {
                column.errors.add(value.key(), rejection);
                throw rejection;
            }
        }
    }

    private void commitDocument(Value value) {
        Language language = reader.readLanguage(value);
        double score = reader.readScore(value);
        Bytes payload = reader.readPayload(value);
        int document = documents.put(value.key());
        documents.setAttributes(document, score, payload);
        documents.setExpirationTime(document, reader.getExpirationTime());
        commitFields(document, language);
    }

    private void removeKey(Bytes key) {
        int document = documents.find(key);
        if (document != BytesTable.ABSENT) {
            clearStaged();
            commitFields(document, definition.rule().language());
            documents.remove(document);
        }
    }

    private void commitFields(int document, Language language) {
        text.commit(document, language);
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            column.index.commit(document);
            if (column.indexesMissing) {
                commitMissing(document, column.index.getField().name(), column.isMissing);
            }
        }
    }

    private void commitMissing(int document, Bytes fieldName, boolean isMissing) {
        if (isMissing) {
            missingFields.putPosting(
                    missingFields.intern(fieldName), document, TextPosting.SINGLE_OCCURRENCE);
        } else if (missingFields.find(fieldName) != BytesTable.ABSENT) {
            var _ = missingFields.removePosting(missingFields.find(fieldName), document);
        }
    }

    private void clearStaged() {
        text.clearStaged();
        for (int i = 0; i < columns.size(); i++) {
            columns.get(i).index.clearStaged();
            columns.get(i).isMissing = false;
        }
    }

    private void addColumns(List<Field> fields) {
        // All paths are compiled first, since an invalid one must leave no field behind.
        List<DocumentField> sources =
                fields.stream()
                        .map(field -> DocumentField.create(definition, field.path(), field))
                        .toList();
        for (int i = 0; i < fields.size(); i++) {
            var column = new Column(sources.get(i), createFieldIndex(fields.get(i)));
            columns.add(column);
            columnsByName.put(fields.get(i).name(), column);
            memory.add(FIELD_BYTES);
            if (column.index instanceof VectorFieldIndex vectorField) {
                vectorIndexes.add(vectorField.getVectors());
            }
        }
        chargeMemory();
    }

    private FieldIndex createFieldIndex(Field field) {
        return switch (field.type()) {
            case FieldType.Text type -> new TextFieldIndex(field, type, heap, text);
            case FieldType.Tag type -> new TagFieldIndex(field, type, heap);
            case FieldType.Numeric _ -> new NumericFieldIndex(field, heap);
            case FieldType.Geo _ -> new GeoFieldIndex(field, heap);
            case FieldType.GeoShape type -> new ShapeFieldIndex(field, type, heap);
            case FieldType.Vector type -> new VectorFieldIndex(field, type, heap);
        };
    }

    private Column getColumn(Field field) {
        return Objects.requireNonNull(columnsByName.get(field.name()));
    }

    private void chargeMemory() {
        long vectorBytes = 0;
        for (int i = 0; i < vectorIndexes.size(); i++) {
            vectorBytes += vectorIndexes.get(i).getMemoryUsage();
        }
        long heapBytes = memory.getByteCount() + synonyms.getMemoryUsage();
        environment.memoryAccount().addHeap(heapBytes - chargedHeapBytes);
        environment.memoryAccount().addOffHeap(vectorBytes - chargedVectorBytes);
        chargedHeapBytes = heapBytes;
        chargedVectorBytes = vectorBytes;
    }
}
