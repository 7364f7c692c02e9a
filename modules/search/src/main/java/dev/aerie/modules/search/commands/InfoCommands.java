package dev.aerie.modules.search.commands;

import static dev.aerie.modules.search.syntax.SearchCommands.declareQuery;

import dev.aerie.modules.search.execution.SearchContext;
import dev.aerie.modules.search.index.IndexingErrors;
import dev.aerie.modules.search.index.PointFieldIndex;
import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.index.TagFieldIndex;
import dev.aerie.modules.search.index.TermKind;
import dev.aerie.modules.search.index.TextFieldIndex;
import dev.aerie.modules.search.index.VectorFieldIndex;
import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.schema.FieldType;
import dev.aerie.modules.search.schema.IndexDefinition;
import dev.aerie.modules.search.schema.IndexOption;
import dev.aerie.modules.search.schema.KeyRule;
import dev.aerie.modules.search.text.Language;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The commands that describe indexes. */
public final class InfoCommands {
    private static final double BYTES_PER_MEGABYTE = 1 << 20;

    /** A field of the schema, whose options RESP2 appends to its pairs. */
    private record Attribute(Map<String, Object> pairs, List<String> flags) {}

    private final SearchContext context;
    private final Function<SearchIndex, Map<String, ?>> extraFields;

    private InfoCommands(SearchContext context, Function<SearchIndex, Map<String, ?>> extraFields) {
        this.context = context;
        this.extraFields = extraFields;
    }

    /** {@code extraFields} gives further pairs for FT.INFO: numbers, strings, lists and maps. */
    public static void install(
            Registrar registrar,
            SearchContext context,
            Function<SearchIndex, Map<String, ?>> extraFields) {
        var commands = new InfoCommands(context, extraFields);
        registrar.addInCategory(
                "search",
                declareQuery(
                                "ft.info",
                                2,
                                "1.0.0",
                                "Returns the definition and the statistics of an index.")
                        .syntax("index")
                        .handler(commands::describeIndex),
                declareQuery(
                                "ft._list",
                                1,
                                "1.0.0",
                                "Returns the names of the indexes that the client may read.")
                        .acl(Category.ADMIN)
                        .handler(commands::listIndexes),
                declareQuery("ft.aliaslist", 2, "1.0.0", "Returns the aliases of an index.")
                        .syntax("index")
                        .handler(commands::listAliases));
        registrar.info(commands::summarizeIndexes);
    }

    private void listIndexes(Call call, Db db, Reply reply) {
        List<SearchIndex> indexes =
                context.getCatalog().getIndexes().stream()
                        .filter(index -> SearchContext.mayRead(call, index))
                        .toList();
        reply.set(indexes.size());
        indexes.forEach(index -> writeValue(index.getDefinition().name(), reply));
    }

    private void listAliases(Call call, Db db, Reply reply) {
        List<Bytes> aliases = context.getCatalog().getAliases(context.findIndex(call, call.arg(1)));
        reply.set(aliases.size());
        aliases.forEach(reply::bulk);
    }

    private Map<String, ?> summarizeIndexes() {
        Collection<SearchIndex> indexes = context.getCatalog().getIndexes();
        return createMap(
                "number_of_indexes", indexes.size(),
                "used_memory_indexes",
                        indexes.stream()
                                .mapToLong(index -> index.getHeapBytes() + index.getVectorBytes())
                                .sum(),
                "used_memory_vector_index",
                        indexes.stream().mapToLong(SearchIndex::getVectorBytes).sum(),
                "errors_indexing_failures",
                        indexes.stream().mapToLong(index -> index.getErrors().getCount()).sum());
    }

    private void describeIndex(Call call, Db db, Reply reply) {
        SearchIndex index = context.findIndex(call, call.arg(1));
        IndexDefinition definition = index.getDefinition();
        Map<String, Object> info =
                createMap(
                        "index_name", definition.name(),
                        "index_options",
                                definition.options().stream()
                                        .filter(option -> option != IndexOption.SKIPINITIALSCAN)
                                        .sorted()
                                        .map(Enum::name)
                                        .toList(),
                        "index_definition", describeRule(definition.rule()),
                        "attributes",
                                definition.fields().stream()
                                        .map(InfoCommands::describeField)
                                        .toList());
        info.putAll(collectStatistics(index, db.database(0)));
        info.putAll(extraFields.apply(index));
        if (!definition.stopWords().isDefault()) {
            info.put("stopwords_list", definition.stopWords().getWords());
        }
        Map<String, Object> dialects = new LinkedHashMap<>();
        IntStream.rangeClosed(1, 4)
                .forEach(dialect ->
                        dialects.put(
                                "dialect_" + dialect,
                                index.getUsage().hasUsedDialect(dialect) ? 1 : 0));
        info.put("dialect_stats", dialects);
        // node-redis 4 reads this reply by position, and fails with fewer than 24 entries.
        info.put("aliases", context.getCatalog().getAliases(index));
        info.put("Index Errors", describeErrors(index.getErrors()));
        info.put(
                "field statistics",
                definition.fields().stream()
                        .map(field ->
                                createMap(
                                        "identifier",
                                        field.path(),
                                        "attribute",
                                        field.name(),
                                        "Index Errors",
                                        describeErrors(index.getErrors(field))))
                        .toList());
        writeValue(info, reply);
    }

    private static Map<String, Object> collectStatistics(SearchIndex index, Db db) {
        long recordCount =
                Stream.of(TermKind.values())
                        .mapToLong(kind -> index.getText().getDictionary(kind).getPostingCount())
                        .sum();
        for (Field field : index.getDefinition().fields()) {
            recordCount +=
                    switch (index.getFieldIndex(field)) {
                        case TagFieldIndex tags -> tags.getTags().getPostingCount();
                        case PointFieldIndex points -> points.getOrderedPoints().size();
                        case TextFieldIndex _, VectorFieldIndex _ -> 0;
                    };
        }
        int documentCount = index.getDocuments().size();
        return createMap(
                "num_docs",
                documentCount,
                "max_doc_id",
                index.getDocuments().getIds().getLimit(),
                "num_terms",
                Stream.of(TermKind.values())
                        .mapToLong(kind -> index.getText().getDictionary(kind).size())
                        .sum(),
                "num_records",
                recordCount,
                "inverted_sz_mb",
                (double) index.getHeapBytes() / BYTES_PER_MEGABYTE,
                "vector_index_sz_mb",
                (double) index.getVectorBytes() / BYTES_PER_MEGABYTE,
                "total_index_memory_sz_mb",
                (double) (index.getHeapBytes() + index.getVectorBytes()) / BYTES_PER_MEGABYTE,
                "records_per_doc_avg",
                (double) recordCount / documentCount,
                "bytes_per_record_avg",
                recordCount == 0
                        ? Double.NaN
                        : (double) index.getHeapBytes() / (double) recordCount,
                "hash_indexing_failures",
                index.getErrors().getCount(),
                "indexing",
                index.getSynchronizer().isScanning() ? 1 : 0,
                "percent_indexed",
                index.getSynchronizer().getProgress(db),
                "number_of_uses",
                index.getUsage().getUseCount(),
                // Postings are removed in place, so nothing is ever left to collect.
                "cleaning",
                0,
                "gc_stats",
                createMap("bytes_collected", 0.0, "total_ms_run", 0.0, "total_cycles", 0.0));
    }

    private static Map<String, Object> describeRule(KeyRule rule) {
        return createMap(
                "key_type", rule.type().name(),
                "prefixes", rule.prefixes(),
                "filter", rule.filter(),
                "default_language",
                        rule.language() == Language.ENGLISH ? null : rule.language().getName(),
                "language_field", rule.languageField(),
                "default_score", rule.score() == 0 ? null : rule.score(),
                "score_field", rule.scoreField(),
                "payload_field", rule.payloadField(),
                "indexes_all", String.valueOf(rule.indexesAll()));
    }

    private static Attribute describeField(Field field) {
        Map<String, Object> pairs =
                createMap(
                        "identifier",
                        field.path(),
                        "attribute",
                        field.name(),
                        "type",
                        field.type().getName());
        switch (field.type()) {
            case FieldType.Text text -> pairs.put("WEIGHT", text.weight());
            case FieldType.Tag(byte separator) ->
                    pairs.put(
                            "SEPARATOR",
                            separator == FieldType.Tag.NO_SEPARATOR
                                    ? Bytes.EMPTY
                                    : Bytes.of(new byte[] {separator}));
            case FieldType.GeoShape shape -> pairs.put("coord_system", shape.system().name());
            case FieldType.Vector vector -> {
                FieldType.Hnsw graph = vector.graph();
                pairs.putAll(
                        createMap(
                                "algorithm",
                                graph == null ? "FLAT" : "HNSW",
                                "data_type",
                                vector.space().elementType().name(),
                                "dim",
                                vector.space().dimension(),
                                "distance_metric",
                                vector.getMetricName()));
                if (graph != null) {
                    pairs.putAll(
                            createMap(
                                    "M",
                                    graph.m(),
                                    "ef_construction",
                                    graph.efConstruction(),
                                    "ef_runtime",
                                    graph.efRuntime()));
                }
            }
            case FieldType.Numeric _, FieldType.Geo _ -> {}
        }
        return new Attribute(pairs, field.options().stream().sorted().map(Enum::name).toList());
    }

    private static Map<String, Object> describeErrors(IndexingErrors errors) {
        return createMap(
                "indexing failures",
                errors.getCount(),
                "last indexing error",
                errors.getLastMessage(),
                "last indexing error key",
                errors.getLastKey());
    }

    /** Returns a map of alternating names and values, without the pairs whose value is null. */
    private static Map<String, Object> createMap(@Nullable Object... namesAndValues) {
        Map<String, Object> map = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            Object value = namesAndValues[i + 1];
            if (value != null) {
                map.put(String.valueOf(namesAndValues[i]), value);
            }
        }
        return map;
    }

    private static void writeValue(Object value, Reply reply) {
        switch (value) {
            case Double number -> reply.number(number);
            case Number number -> reply.integer(number.longValue());
            case Bytes bytes when bytes.indexOf('\r', 0) < 0 && bytes.indexOf('\n', 0) < 0 ->
                    reply.status(bytes.toLatin1());
            case Bytes bytes -> reply.bulk(bytes);
            case List<?> list -> {
                reply.array(list.size());
                list.forEach(element -> writeValue(element, reply));
            }
            case Map<?, ?> map -> {
                reply.map(map.size());
                writePairs(map, reply);
            }
            case Attribute(Map<String, Object> pairs, List<String> flags) when reply.isResp3() -> {
                reply.map(pairs.size() + 1);
                writePairs(pairs, reply);
                writePairs(Map.of("flags", flags), reply);
            }
            case Attribute(Map<String, Object> pairs, List<String> flags) -> {
                reply.array(2L * pairs.size() + flags.size());
                writePairs(pairs, reply);
                flags.forEach(reply::status);
            }
            default -> reply.status(value.toString());
        }
    }

    private static void writePairs(Map<?, ?> pairs, Reply reply) {
        pairs.forEach((name, value) -> {
            reply.status(name.toString());
            writeValue(value, reply);
        });
    }
}
