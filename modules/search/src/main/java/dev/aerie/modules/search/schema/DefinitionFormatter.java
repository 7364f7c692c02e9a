package dev.aerie.modules.search.schema;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes an index definition as commands. */
final class DefinitionFormatter {
    private final List<List<Bytes>> commands = new ArrayList<>();
    private List<Bytes> arguments = List.of();

    List<List<Bytes>> format(IndexDefinition definition) {
        beginCommand("FT.CREATE");
        KeyRule rule = definition.rule();
        add(definition.name(), "ON", rule.type(), "PREFIX", rule.prefixes().size());
        arguments.addAll(rule.prefixes());
        add("LANGUAGE", rule.language().getName(), "SCORE", rule.score());
        addIfPresent("FILTER", rule.filter());
        addIfPresent("LANGUAGE_FIELD", rule.languageField());
        addIfPresent("SCORE_FIELD", rule.scoreField());
        addIfPresent("PAYLOAD_FIELD", rule.payloadField());
        addIfPresent("INDEXALL", rule.indexesAll() ? "ENABLE" : null);
        addIfPresent(
                "TEMPORARY",
                definition.temporarySeconds() > 0 ? definition.temporarySeconds() : null);
        definition.options().stream().sorted().forEach(this::add);
        if (!definition.stopWords().isDefault()) {
            add("STOPWORDS", definition.stopWords().getWords().size());
            arguments.addAll(definition.stopWords().getWords());
        }
        add("SCHEMA");
        addField(definition.fields().getFirst());
        for (Field field : definition.fields().subList(1, definition.fields().size())) {
            // A path such as "sortable" would be read as an option of the previous field.
            if (Stream.of(FieldOption.values())
                    .anyMatch(option -> field.path().is(option.name()))) {
                beginCommand("FT.ALTER");
                add(definition.name(), "SCHEMA", "ADD");
            }
            addField(field);
        }
        return commands;
    }

    private void beginCommand(String name) {
        arguments = new ArrayList<>();
        commands.add(arguments);
        add(name);
    }

    private void addField(Field field) {
        add(field.path(), "AS", field.name(), field.type().getName());
        switch (field.type()) {
            case FieldType.Text text -> {
                add("WEIGHT", text.weight());
                addIfPresent("PHONETIC", text.isPhonetic() ? "dm:en" : null);
            }
            case FieldType.Tag(byte separator) ->
                    add("SEPARATOR", Bytes.of(new byte[] {separator}));
            case FieldType.GeoShape shape -> add(shape.system());
            case FieldType.Vector vector -> addVector(vector);
            case FieldType.Numeric _, FieldType.Geo _ -> {}
        }
        field.options().stream().sorted().forEach(this::add);
    }

    private void addVector(FieldType.Vector vector) {
        FieldType.Hnsw graph = vector.graph();
        if (graph == null) {
            add("FLAT", 6);
        } else {
            add(
                    "HNSW",
                    14,
                    "M",
                    graph.m(),
                    "EF_CONSTRUCTION",
                    graph.efConstruction(),
                    "EF_RUNTIME",
                    graph.efRuntime(),
                    "EPSILON",
                    graph.epsilon());
        }
        add(
                "TYPE",
                vector.space().elementType(),
                "DIM",
                vector.space().dimension(),
                "DISTANCE_METRIC",
                vector.getMetricName());
    }

    private void addIfPresent(String keyword, @Nullable Object value) {
        if (value != null) {
            add(keyword, value);
        }
    }

    private void add(Object... values) {
        for (Object value : values) {
            arguments.add(value instanceof Bytes bytes ? bytes : Bytes.of(value.toString()));
        }
    }
}
