package dev.aerie.modules.search.index;

import dev.aerie.modules.json.query.JsonMatch;
import dev.aerie.modules.json.query.JsonQuery;
import dev.aerie.modules.search.expression.PropertyValue;
import dev.aerie.modules.search.schema.DocumentType;
import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.schema.FieldType;
import dev.aerie.modules.search.schema.IndexDefinition;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one hash field or JSONPath from the keys of an index. */
public final class DocumentField {
    /** The JSONPath of a whole document. */
    public static final Bytes ROOT_PATH = Bytes.of("$");

    /** How the matches of a JSONPath become one value. */
    public enum Format {
        /** The first match, with an array or an object as JSON text. */
        FIRST_MATCH,

        /** The JSON text of an array of all matches, as from dialect 3 on. */
        ALL_MATCHES,

        /** An array of all matches as nested values, as for FORMAT EXPAND. */
        EXPANDED;

        /** Returns the format of a reply, or throws if its protocol lacks that. */
        public static Format select(boolean isExpanded, int dialect, boolean isResp3) {
            if (isExpanded && !isResp3) {
                throw SearchError.VALUE_BAD.create("EXPAND format is only supported with RESP3");
            }
            return isExpanded ? EXPANDED : ofDialect(dialect);
        }

        public static Format ofDialect(int dialect) {
            return dialect < 3 ? FIRST_MATCH : ALL_MATCHES;
        }
    }

    private final Bytes path;
    private final @Nullable Field field;
    private final @Nullable JsonQuery query;

    private DocumentField(Bytes path, @Nullable Field field, @Nullable JsonQuery query) {
        this.path = path;
        this.field = field;
        this.query = query;
    }

    /**
     * Returns the reader of a schema's field, or else of a hash field or a JSONPath. In a JSON
     * index, any other name has no values.
     */
    public static DocumentField resolve(IndexDefinition definition, Bytes nameOrPath) {
        Field field = definition.findField(nameOrPath);
        if (field != null) {
            return create(definition, field.path(), field);
        }
        try {
            return nameOrPath.indexOf('$', 0) == 0
                    ? create(definition, nameOrPath.copy(), null)
                    : new DocumentField(nameOrPath.copy(), null, null);
        } catch (CommandException _) {
            return new DocumentField(nameOrPath.copy(), null, null);
        }
    }

    /** Returns the reader of {@code path}, or throws if that is an invalid JSONPath. */
    static DocumentField create(IndexDefinition definition, Bytes path, @Nullable Field field) {
        try {
            return new DocumentField(
                    path,
                    field,
                    definition.rule().type() == DocumentType.JSON
                            ? JsonQuery.compile(path.toString())
                            : null);
        } catch (CommandException _) {
            throw SearchError.PATH_BAD.create(
                    "Invalid JSONPath '%s' in attribute '%s' in index '%s'"
                            .formatted(
                                    path.toLatin1(),
                                    (field == null ? path : field.name()).toLatin1(),
                                    definition.name().toLatin1()));
        }
    }

    public Bytes getPath() {
        return path;
    }

    /** Returns the schema's field, or null for another path. */
    public @Nullable Field getField() {
        return field;
    }

    /** Returns false for a JSONPath that can have several matches. */
    public boolean isSingleValued() {
        return query == null || query.isSingleValued();
    }

    /** Returns the value in {@code document}, or null. A NUMERIC field of a hash gives a number. */
    public @Nullable PropertyValue read(Value document, Format format) {
        PropertyValue value = readUntyped(document, format);
        return value instanceof PropertyValue.Text
                        && field != null
                        && field.type() instanceof FieldType.Numeric
                        && !Double.isNaN(value.toNumber())
                ? PropertyValue.of(value.toNumber())
                : value;
    }

    /** As {@link #read}, but every field of a hash gives its text. */
    public @Nullable PropertyValue readUntyped(Value document, Format format) {
        if (document.type() == Type.HASH) {
            ByteSource value = document.as(Type.HASH).get(path);
            return value == null ? null : PropertyValue.of(Bytes.copyOf(value));
        }
        List<JsonMatch> matches = findMatches(document);
        if (matches.isEmpty()) {
            return null;
        }
        JsonMatch first = matches.getFirst();
        if (format == Format.FIRST_MATCH) {
            return toValue(first);
        }
        boolean isArray = first.getKind() == JsonMatch.Kind.ARRAY && first.getSize() > 0;
        return new PropertyValue.MultiValue(
                toValue(isArray ? first.getElements().getFirst() : first),
                format == Format.EXPANDED
                        ? expandAll(matches)
                        : PropertyValue.of(JsonMatch.toJsonArray(matches)));
    }

    List<JsonMatch> findMatches(Value document) {
        return query == null ? List.of() : query.evaluate(document);
    }

    private static PropertyValue toValue(JsonMatch match) {
        return switch (match.getKind()) {
            case NULL -> PropertyValue.Null.INSTANCE;
            case BOOLEAN -> PropertyValue.of(match.getBoolean());
            case INTEGER, DOUBLE -> PropertyValue.of(match.getDouble());
            case STRING -> PropertyValue.of(match.getString());
            case ARRAY, OBJECT -> PropertyValue.of(match.toJson());
        };
    }

    private static PropertyValue expandAll(List<JsonMatch> matches) {
        return new PropertyValue.Sequence(matches.stream().map(DocumentField::expand).toList());
    }

    private static PropertyValue expand(JsonMatch match) {
        return switch (match.getKind()) {
            case ARRAY -> expandAll(match.getElements());
            case OBJECT ->
                    new PropertyValue.Mapping(
                            match.getMembers().entrySet().stream()
                                    .flatMap(member ->
                                            Stream.of(
                                                    PropertyValue.of(member.getKey()),
                                                    expand(member.getValue())))
                                    .toList());
            default -> toValue(match);
        };
    }
}
