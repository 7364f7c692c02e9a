package dev.aerie.modules.search.schema;

import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.modules.search.text.StopWords;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that FT.CREATE and FT.ALTER have said about an index.
 *
 * @param temporarySeconds how long the index may be idle before it is dropped, or 0 for ever
 */
public record IndexDefinition(
        Bytes name,
        KeyRule rule,
        Set<IndexOption> options,
        long temporarySeconds,
        StopWords stopWords,
        List<Field> fields) {
    private static final int MAX_FIELDS = 1_024;
    private static final int MAX_TEXT_FIELDS = 128;

    /** Rejects too many fields, or two with one name, with a {@link CommandException}. */
    public IndexDefinition {
        options = Set.copyOf(options);
        fields = List.copyOf(fields);
        if (fields.size() > MAX_FIELDS) {
            throw SearchError.LIMIT_OVER.create("Schema is limited to " + MAX_FIELDS + " fields");
        }
        if (fields.stream().filter(field -> field.type() instanceof FieldType.Text).count()
                > MAX_TEXT_FIELDS) {
            throw SearchError.LIMIT_OVER.create(
                    "Schema is limited to " + MAX_TEXT_FIELDS + " TEXT fields");
        }
        Set<Bytes> names = new HashSet<>();
        for (Field field : fields) {
            if (!names.add(field.name())) {
                throw SearchError.QUERY_BAD.create(
                        "Duplicate field in schema - " + field.name().toLatin1());
            }
        }
    }

    public boolean has(IndexOption option) {
        return options.contains(option);
    }

    public @Nullable Field findField(Bytes fieldName) {
        for (Field field : fields) {
            if (field.name().equals(fieldName)) {
                return field;
            }
        }
        return null;
    }

    public IndexDefinition withAddedFields(List<Field> added) {
        return new IndexDefinition(
                name,
                rule,
                options,
                temporarySeconds,
                stopWords,
                Stream.concat(fields.stream(), added.stream()).toList());
    }

    /** Returns the commands that create this index, each as its name and its arguments. */
    public List<List<Bytes>> toCommands() {
        return new DefinitionFormatter().format(this);
    }
}
