package dev.aerie.modules.search.persistence;

import dev.aerie.modules.hnsw.VectorSpace;
import dev.aerie.modules.json.query.JsonQuery;
import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.schema.DocumentType;
import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.schema.FieldOption;
import dev.aerie.modules.search.schema.FieldType;
import dev.aerie.modules.search.schema.IndexDefinition;
import dev.aerie.modules.search.schema.IndexOption;
import dev.aerie.modules.search.schema.KeyRule;
import dev.aerie.modules.search.syntax.TerminatedStrings;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.RdbFieldOutput;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes one index's definition, synonyms and aliases in the current version of Redis's encoding.
 */
final class IndexWriter {
    /** Redis needs its wide schema for more TEXT fields. */
    private static final int MAX_NARROW_TEXT_FIELDS = 32;

    private final RdbFieldOutput out;
    private final IndexDefinition definition;
    private final Map<Bytes, Set<Bytes>> synonyms;
    private int textFieldCount;
    private int sortableFieldCount;

    IndexWriter(RdbFieldOutput out, SearchIndex index) {
        this.out = out;
        definition = index.getDefinition();
        synonyms = index.getSynonyms().getGroupsByTerm();
    }

    void write(List<Bytes> aliases) {
        TerminatedStrings.write(out, definition.name());
        out.writeUnsigned(computeIndexFlags());
        out.writeUnsigned(definition.fields().size());
        definition.fields().forEach(this::writeField);
        writeRule(definition.rule());
        if (!definition.stopWords().isDefault()) {
            out.writeUnsigned(definition.stopWords().getWords().size());
            definition.stopWords().getWords().forEach(out::writeString);
        }
        if (!synonyms.isEmpty()) {
            out.writeUnsigned(synonyms.size());
            synonyms.forEach((term, groupIds) -> {
                TerminatedStrings.write(out, term);
                writeStrings(groupIds);
            });
        }
        out.writeUnsigned(Math.min(definition.temporarySeconds(), Long.MAX_VALUE / 1_000) * 1_000);
        writeStrings(aliases);
    }

    private long computeIndexFlags() {
        long textFields =
                definition.fields().stream()
                        .filter(field -> field.type() instanceof FieldType.Text)
                        .count();
        long flags =
                (definition.has(IndexOption.NOOFFSETS) ? 0 : RdbCodes.INDEX_TERM_OFFSETS)
                        | (definition.has(IndexOption.NOOFFSETS) || definition.has(IndexOption.NOHL)
                                ? 0
                                : RdbCodes.INDEX_BYTE_OFFSETS)
                        | (definition.has(IndexOption.NOFIELDS) ? 0 : RdbCodes.INDEX_FIELD_FLAGS)
                        | (definition.has(IndexOption.NOFREQS) ? 0 : RdbCodes.INDEX_FREQUENCIES)
                        | (definition.has(IndexOption.MAXTEXTFIELDS)
                                        || textFields > MAX_NARROW_TEXT_FIELDS
                                ? RdbCodes.INDEX_WIDE_SCHEMA
                                : 0)
                        | (definition.has(IndexOption.SKIPINITIALSCAN)
                                ? RdbCodes.INDEX_SKIP_INITIAL_SCAN
                                : 0)
                        | (definition.stopWords().isDefault()
                                ? 0
                                : RdbCodes.INDEX_CUSTOM_STOP_WORDS)
                        | (definition.temporarySeconds() > 0 ? RdbCodes.INDEX_TEMPORARY : 0)
                        | (synonyms.isEmpty() ? 0 : RdbCodes.INDEX_SYNONYMS);
        for (Field field : definition.fields()) {
            int emptyFlag = field.has(FieldOption.INDEXEMPTY) ? 0 : RdbCodes.INDEX_OMITS_EMPTY;
            flags |= field.name().equals(field.path()) ? 0 : RdbCodes.INDEX_FIELD_ALIAS;
            flags |=
                    switch (field.type()) {
                        case FieldType.Text text ->
                                emptyFlag
                                        | (text.isPhonetic() ? RdbCodes.INDEX_PHONETIC : 0)
                                        | (field.has(FieldOption.WITHSUFFIXTRIE)
                                                ? RdbCodes.INDEX_SUFFIX_TRIE
                                                : 0);
                        case FieldType.Tag _ -> emptyFlag;
                        case FieldType.Vector _ -> RdbCodes.INDEX_VECTOR;
                        case FieldType.GeoShape _ -> RdbCodes.INDEX_GEOSHAPE;
                        case FieldType.Numeric _, FieldType.Geo _ -> 0;
                    };
        }
        return flags;
    }

    private void writeField(Field field) {
        TerminatedStrings.write(out, field.name());
        writeOptional(field.path().equals(field.name()) ? null : field.path());
        switch (field.type()) {
            case FieldType.Text text -> {
                writeTypeAndOptions(
                        field, RdbCodes.TYPE_TEXT, text.isPhonetic() ? RdbCodes.FIELD_PHONETIC : 0);
                out.writeUnsigned(textFieldCount++);
                out.writeDouble(text.weight());
            }
            case FieldType.Tag(byte separator) -> {
                writeTypeAndOptions(field, RdbCodes.TYPE_TAG, 0);
                out.writeUnsigned(
                        RdbCodes.TAG_DEFAULT_FLAGS
                                | (field.has(FieldOption.CASESENSITIVE)
                                        ? RdbCodes.TAG_CASE_SENSITIVE
                                        : 0));
                out.writeString(Bytes.of(new byte[] {separator}));
            }
            case FieldType.Numeric _ -> writeTypeAndOptions(field, RdbCodes.TYPE_NUMERIC, 0);
            case FieldType.Geo _ -> writeTypeAndOptions(field, RdbCodes.TYPE_GEO, 0);
            case FieldType.GeoShape shape -> {
                writeTypeAndOptions(field, RdbCodes.TYPE_GEOSHAPE, 0);
                out.writeUnsigned(shape.system().ordinal());
            }
            case FieldType.Vector vector -> {
                writeTypeAndOptions(field, RdbCodes.TYPE_VECTOR, 0);
                writeVector(
                        vector,
                        definition.rule().type() == DocumentType.JSON
                                && !JsonQuery.compile(field.path().toString()).isSingleValued());
            }
        }
    }

    private void writeTypeAndOptions(Field field, int type, int typeOptions) {
        out.writeUnsigned(type);
        out.writeUnsigned(
                typeOptions
                        | field.options().stream()
                                .mapToInt(option -> RdbCodes.FIELD_OPTIONS.getOrDefault(option, 0))
                                .sum());
        out.writeSigned(field.has(FieldOption.SORTABLE) ? sortableFieldCount++ : -1);
    }

    private void writeVector(FieldType.Vector vector, boolean isMultiValued) {
        VectorSpace space = vector.space();
        FieldType.Hnsw graph = vector.graph();
        out.writeUnsigned(space.getByteCount());
        if (graph == null) {
            out.writeUnsigned(RdbCodes.VECTOR_FLAT);
        } else {
            writeNumbers(RdbCodes.VECTOR_TIERED, RdbCodes.VECTOR_HNSW, /* swap job threshold */ 0);
        }
        writeNumbers(
                RdbCodes.ELEMENT_TYPES.indexOf(space.elementType()),
                space.dimension(),
                RdbCodes.METRICS.indexOf(space.metric()),
                isMultiValued ? 1 : 0);
        if (graph != null) {
            writeNumbers(graph.m(), graph.efConstruction(), graph.efRuntime());
            out.writeDouble(graph.epsilon());
            writeNumbers(/* compression */ 0, /* its training threshold */ 0, /* rerank */ 1);
        }
    }

    private void writeRule(KeyRule rule) {
        TerminatedStrings.write(out, Bytes.of(rule.type().name()));
        writeStrings(rule.prefixes());
        writeOptional(rule.filter());
        writeOptional(rule.languageField());
        writeOptional(rule.scoreField());
        writeOptional(rule.payloadField());
        out.writeDouble(rule.score());
        writeNumbers(RdbCodes.LANGUAGES.indexOf(rule.language()), rule.indexesAll() ? 1 : 0);
    }

    private void writeNumbers(int... numbers) {
        Arrays.stream(numbers).forEach(out::writeUnsigned);
    }

    private void writeOptional(@Nullable Bytes string) {
        writeStrings(string == null ? List.of() : List.of(string));
    }

    private void writeStrings(Collection<Bytes> strings) {
        out.writeUnsigned(strings.size());
        strings.forEach(string -> TerminatedStrings.write(out, string));
    }
}
