package dev.aerie.modules.search.persistence;

import dev.aerie.modules.hnsw.VectorSpace;
import dev.aerie.modules.search.geometry.CoordinateSystem;
import dev.aerie.modules.search.index.IndexCatalog;
import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.schema.DocumentType;
import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.schema.FieldOption;
import dev.aerie.modules.search.schema.FieldType;
import dev.aerie.modules.search.schema.IndexDefinition;
import dev.aerie.modules.search.schema.IndexOption;
import dev.aerie.modules.search.schema.KeyRule;
import dev.aerie.modules.search.syntax.TerminatedStrings;
import dev.aerie.modules.search.text.Language;
import dev.aerie.modules.search.text.StopWords;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.RdbFieldInput;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads indexes in any {@code version} of Redis's encoding since RediSearch 2.0, from complete
 * input.
 */
record IndexReader(RdbFieldInput in, int version) {
    private static final int MAX_GRAPH_DEGREE = 4_096;
    private static final double DEFAULT_EPSILON = 0.01;

    /** Reads one index, and adds it to {@code catalog}. */
    void readInto(IndexCatalog catalog) {
        Bytes name = TerminatedStrings.read(in);
        long flags = in.readUnsigned();
        List<Field> fields = readList(this::readField);
        KeyRule rule = readRule();
        StopWords stopWords =
                (flags & RdbCodes.INDEX_CUSTOM_STOP_WORDS) == 0
                        ? StopWords.DEFAULT
                        : StopWords.of(readList(() -> in.readString().copy()));
        List<Map.Entry<Bytes, List<Bytes>>> synonyms =
                (flags & RdbCodes.INDEX_SYNONYMS) == 0
                        ? List.of()
                        : readList(() -> Map.entry(TerminatedStrings.read(in), readStrings()));
        long timeoutMillis = in.readUnsigned();
        long temporarySeconds =
                (flags & RdbCodes.INDEX_TEMPORARY) == 0 ? 0 : Math.max(1, timeoutMillis / 1_000);

        SearchIndex index =
                catalog.create(
                        new IndexDefinition(
                                name,
                                rule,
                                decodeIndexOptions(flags),
                                temporarySeconds,
                                stopWords,
                                fields));
        synonyms.forEach(synonym ->
                synonym.getValue()
                        .forEach(groupId -> index.addSynonyms(groupId, List.of(synonym.getKey()))));
        readStrings().forEach(alias -> catalog.addAlias(alias, index));
    }

    private static Set<IndexOption> decodeIndexOptions(long flags) {
        return Arrays.stream(IndexOption.values())
                .filter(option ->
                        switch (option) {
                            case NOFREQS -> (flags & RdbCodes.INDEX_FREQUENCIES) == 0;
                            case NOFIELDS -> (flags & RdbCodes.INDEX_FIELD_FLAGS) == 0;
                            case NOOFFSETS -> (flags & RdbCodes.INDEX_TERM_OFFSETS) == 0;
                            case NOHL ->
                                    (flags
                                                    & (RdbCodes.INDEX_TERM_OFFSETS
                                                            | RdbCodes.INDEX_BYTE_OFFSETS))
                                            == RdbCodes.INDEX_TERM_OFFSETS;
                            case MAXTEXTFIELDS -> (flags & RdbCodes.INDEX_WIDE_SCHEMA) != 0;
                            case SKIPINITIALSCAN -> (flags & RdbCodes.INDEX_SKIP_INITIAL_SCAN) != 0;
                        })
                .collect(Collectors.toSet());
    }

    private Field readField() {
        Bytes name = TerminatedStrings.read(in);
        Bytes path =
                version >= RdbCodes.JSON_PATH_VERSION
                        ? Objects.requireNonNullElse(readOptional(), name)
                        : name;
        int typeCode = readInt("field type", 0, Integer.MAX_VALUE);
        long optionFlags = in.readUnsigned();
        skipNumbers(1); // the index among the sortable fields
        Set<FieldOption> options = EnumSet.noneOf(FieldOption.class);
        RdbCodes.FIELD_OPTIONS.entrySet().stream()
                .filter(entry -> (optionFlags & entry.getValue()) != 0)
                .forEach(entry -> options.add(entry.getKey()));
        FieldType type =
                switch (typeCode) {
                    case RdbCodes.TYPE_TEXT -> {
                        skipNumbers(1); // the index among the TEXT fields
                        yield new FieldType.Text(
                                in.readDouble(), (optionFlags & RdbCodes.FIELD_PHONETIC) != 0);
                    }
                    case RdbCodes.TYPE_TAG -> {
                        if ((in.readUnsigned() & RdbCodes.TAG_CASE_SENSITIVE) != 0) {
                            options.add(FieldOption.CASESENSITIVE);
                        }
                        Bytes separator = in.readString();
                        yield new FieldType.Tag(
                                separator.isEmpty()
                                        ? FieldType.Tag.NO_SEPARATOR
                                        : separator.byteAt(0));
                    }
                    case RdbCodes.TYPE_NUMERIC -> new FieldType.Numeric();
                    case RdbCodes.TYPE_GEO -> new FieldType.Geo();
                    case RdbCodes.TYPE_GEOSHAPE ->
                            new FieldType.GeoShape(
                                    version < RdbCodes.GEOSHAPE_VERSION
                                            ? CoordinateSystem.FLAT
                                            : readCode(
                                                    "coordinate system",
                                                    List.of(CoordinateSystem.values())));
                    case RdbCodes.TYPE_VECTOR -> readVector();
                    default ->
                            throw new IllegalArgumentException(
                                    "Field '%s' has the unknown type %d".formatted(name, typeCode));
                };
        return new Field(name, path, type, options);
    }

    /** Reads a vector field. SVS-VAMANA becomes HNSW, and compression is not applied. */
    private FieldType readVector() {
        skipNumbers(version >= RdbCodes.VECTOR_SIZE_VERSION ? 1 : 0);
        int algorithm = readInt("vector algorithm", RdbCodes.VECTOR_FLAT, RdbCodes.VECTOR_TIERED);
        if (algorithm == RdbCodes.VECTOR_TIERED) {
            algorithm =
                    readInt(
                            "tiered vector algorithm",
                            RdbCodes.VECTOR_HNSW,
                            RdbCodes.VECTOR_VAMANA);
            skipNumbers(1); // a threshold for background jobs
        }
        var space =
                new VectorSpace(
                        readCode("vector type", RdbCodes.ELEMENT_TYPES),
                        readInt("DIM", 1, VectorSpace.MAX_DIMENSION),
                        readCode("distance metric", RdbCodes.METRICS));
        skipNumbers(version >= RdbCodes.MULTI_VECTOR_VERSION ? 1 : 0); // follows from the path
        boolean hasCapacity = version < RdbCodes.VECTOR_EPSILON_VERSION;
        if (algorithm == RdbCodes.VECTOR_FLAT) {
            skipNumbers(hasCapacity ? 2 : 0); // INITIAL_CAP and BLOCK_SIZE
            return new FieldType.Vector(space, null);
        }
        boolean isVamana = algorithm == RdbCodes.VECTOR_VAMANA;
        skipNumbers(hasCapacity || isVamana ? 1 : 0); // INITIAL_CAP or COMPRESSION
        int degree = readInt("M", 2, MAX_GRAPH_DEGREE);
        int efConstruction = readInt("EF_CONSTRUCTION", 1, Integer.MAX_VALUE);
        skipNumbers(isVamana ? 1 : 0); // REDUCE
        int efRuntime = readInt("EF_RUNTIME", 1, Integer.MAX_VALUE);
        double epsilon = hasCapacity ? 0 : readFiniteDouble("EPSILON");
        if (!isVamana) {
            skipNumbers(
                    (version >= RdbCodes.VECTOR_COMPRESSION_VERSION ? 2 : 0)
                            + (version >= RdbCodes.VECTOR_RERANK_VERSION ? 1 : 0));
        }
        return new FieldType.Vector(
                space,
                new FieldType.Hnsw(
                        isVamana ? Math.max(2, degree / 2) : degree,
                        efConstruction,
                        efRuntime,
                        epsilon > 0 ? epsilon : DEFAULT_EPSILON));
    }

    private KeyRule readRule() {
        var type = DocumentType.valueOf(TerminatedStrings.read(in).toString());
        List<Bytes> prefixes = readStrings();
        Bytes filter = readOptional();
        Bytes languageField = readOptional();
        Bytes scoreField = readOptional();
        Bytes payloadField = readOptional();
        double score = readFiniteDouble("SCORE");
        Language language = readCode("language", RdbCodes.LANGUAGES);
        if (!language.isSupported()) {
            throw new IllegalArgumentException(
                    "LANGUAGE " + language.getName() + " is not supported");
        }
        boolean indexesAll = version >= RdbCodes.INDEX_ALL_VERSION && in.readUnsigned() != 0;
        return new KeyRule(
                type,
                prefixes,
                filter,
                language,
                languageField,
                score,
                scoreField,
                payloadField,
                indexesAll);
    }

    private <T> List<T> readList(Supplier<T> elementReader) {
        var elements = new ArrayList<T>();
        for (int remaining = readInt("element count", 0, Integer.MAX_VALUE);
                remaining > 0;
                remaining--) {
            elements.add(elementReader.get());
        }
        return elements;
    }

    private List<Bytes> readStrings() {
        return readList(() -> TerminatedStrings.read(in));
    }

    private @Nullable Bytes readOptional() {
        return in.readUnsigned() == 0 ? null : TerminatedStrings.read(in);
    }

    private <T> T readCode(String name, List<T> values) {
        return values.get(readInt(name, 0, values.size() - 1));
    }

    private int readInt(String name, int min, int max) {
        long number = in.readUnsigned();
        if (number < min || number > max) {
            throw new IllegalArgumentException(
                    "Expected %s from %d to %d, got %d".formatted(name, min, max, number));
        }
        return (int) number;
    }

    private double readFiniteDouble(String name) {
        double number = in.readDouble();
        if (!Double.isFinite(number)) {
            throw new IllegalArgumentException(
                    "Expected a finite %s, got %s".formatted(name, number));
        }
        return number;
    }

    private void skipNumbers(int count) {
        for (int i = 0; i < count; i++) {
            in.readUnsigned();
        }
    }
}
