package dev.aerie.modules.search.index;

import dev.aerie.modules.json.query.JsonMatch;
import dev.aerie.modules.search.expression.Expression;
import dev.aerie.modules.search.expression.PropertyValue;
import dev.aerie.modules.search.schema.DocumentType;
import dev.aerie.modules.search.schema.IndexDefinition;
import dev.aerie.modules.search.schema.KeyRule;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.modules.search.text.Language;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.HashValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads one key at a time for indexing: its fields, the filter's result, and its attributes. */
final class DocumentReader {
    private static final Bytes KEY_PROPERTY = Bytes.of("__key");

    private final KeyRule rule;
    private final @Nullable Expression filter;
    private final @Nullable DocumentField languageField;
    private final @Nullable DocumentField scoreField;
    private final @Nullable DocumentField payloadField;
    private final Map<Bytes, DocumentField> filterFields = new HashMap<>();
    private final BytesBuilder buffer = new BytesBuilder();
    private long expirationTime;

    /** Throws a {@link CommandException} if the filter or a JSONPath is invalid. */
    DocumentReader(IndexDefinition definition) {
        rule = definition.rule();
        filter = parseFilter(rule.filter());
        languageField = createReader(definition, rule.languageField());
        scoreField = createReader(definition, rule.scoreField());
        payloadField = createReader(definition, rule.payloadField());
        if (filter != null) {
            filter.getPropertyNames()
                    .forEach(name ->
                            filterFields.put(name, DocumentField.resolve(definition, name)));
        }
    }

    private static @Nullable Expression parseFilter(@Nullable Bytes text) {
        try {
            return text == null ? null : Expression.parse(text);
        } catch (CommandException _) {
            throw SearchError.ADD_ARGS.create("Invalid expression");
        }
    }

    private static @Nullable DocumentField createReader(
            IndexDefinition definition, @Nullable Bytes path) {
        return path == null ? null : DocumentField.create(definition, path, null);
    }

    /** Starts on {@code document}, and returns whether it passes the filter. */
    boolean accepts(Value document) {
        expirationTime = Long.MAX_VALUE;
        includeExpirationTime(document.deadline());
        return filter == null
                || filter.matches(name ->
                        name.equals(KEY_PROPERTY)
                                ? PropertyValue.of(document.key().copy())
                                : read(document, filterFields.get(name)));
    }

    /** Returns when the key, or the first field that has been read from it, expires. */
    long getExpirationTime() {
        return expirationTime;
    }

    /**
     * Stages the values of {@code source} in {@code target}, and returns whether the field exists.
     */
    boolean stageField(Value document, DocumentField source, FieldIndex target) {
        if (rule.type() == DocumentType.JSON) {
            List<JsonMatch> matches = source.findMatches(document);
            matches.forEach(target::stageJson);
            return !matches.isEmpty();
        }
        ByteSource value = document.as(Type.HASH).get(source.getPath());
        if (value != null) {
            target.stageString(buffer.clear().append(value));
            includeFieldExpiration(document, source);
        }
        return value != null;
    }

    Language readLanguage(Value document) {
        PropertyValue name = read(document, languageField);
        Language language = name == null ? null : Language.find(name.toText());
        if (language != null && !language.isSupported()) {
            throw SearchError.OPTION_BAD.create(
                    "LANGUAGE " + language.getName() + " is not supported");
        }
        return Objects.requireNonNullElse(language, rule.language());
    }

    double readScore(Value document) {
        PropertyValue score = read(document, scoreField);
        return score == null || !Double.isFinite(score.toNumber())
                ? rule.score()
                : score.toNumber();
    }

    @Nullable Bytes readPayload(Value document) {
        PropertyValue payload = read(document, payloadField);
        return payload == null ? null : payload.toText();
    }

    private @Nullable PropertyValue read(Value document, @Nullable DocumentField source) {
        PropertyValue value =
                source == null ? null : source.read(document, DocumentField.Format.FIRST_MATCH);
        if (source != null && value != null && rule.type() == DocumentType.HASH) {
            includeFieldExpiration(document, source);
        }
        return value;
    }

    private void includeFieldExpiration(Value document, DocumentField source) {
        HashValue hash = document.as(Type.HASH);
        if (hash.hasFieldDeadlines()) {
            includeExpirationTime(hash.deadline(source.getPath()));
        }
    }

    private void includeExpirationTime(long unixMillis) {
        if (unixMillis >= 0) {
            expirationTime = Math.min(expirationTime, unixMillis);
        }
    }
}
