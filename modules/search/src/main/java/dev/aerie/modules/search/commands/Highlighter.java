package dev.aerie.modules.search.commands;

import dev.aerie.modules.search.execution.MatchedTerm;
import dev.aerie.modules.search.expression.PropertyValue;
import dev.aerie.modules.search.highlight.HighlightOptions;
import dev.aerie.modules.search.highlight.MatchedToken;
import dev.aerie.modules.search.index.DocumentField;
import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.index.TermKind;
import dev.aerie.modules.search.index.TextFieldIndex;
import dev.aerie.modules.search.schema.DocumentType;
import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.schema.FieldOption;
import dev.aerie.modules.search.schema.IndexDefinition;
import dev.aerie.modules.search.schema.IndexOption;
import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.modules.search.text.Language;
import dev.aerie.modules.search.text.Phonetics;
import dev.aerie.modules.search.text.Tokenizer;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Applies HIGHLIGHT and SUMMARIZE, by analyzing the returned text again. */
final class Highlighter {
    private final SearchIndex index;
    private final HighlightOptions options;
    private final Language language;
    private final Map<Bytes, TextFieldIndex> fieldsByReplyName = new HashMap<>();
    private final Tokenizer tokenizer = new Tokenizer();

    Highlighter(SearchIndex index, SearchArguments arguments, HighlightOptions options) {
        this.index = index;
        this.options = options;
        IndexDefinition definition = index.getDefinition();
        language = arguments.options.getLanguage(definition);
        if (definition.has(IndexOption.NOHL) || definition.has(IndexOption.NOOFFSETS)) {
            throw SearchError.QUERY_BAD.create(
                    "Cannot use HIGHLIGHT/SUMMARIZE because NOOFSETS was specified at index level");
        }
        List<SearchArguments.ReturnedField> returned = arguments.returnedFields;
        if (returned == null && definition.rule().type() == DocumentType.JSON) {
            throw SearchError.QUERY_BAD.create(
                    "HIGHLIGHT/SUMMARIZE on JSON indexes requires RETURN with explicit field names");
        }
        for (Field field : definition.fields()) {
            if (returned == null) {
                addField(field.path(), field);
            } else {
                returned.stream()
                        .filter(entry ->
                                entry.source().equals(field.name())
                                        || entry.source().equals(field.path()))
                        .forEach(entry -> addField(entry.name(), field));
            }
        }
        for (Bytes name : options.getNamedFields()) {
            if (definition.findField(name) == null && !fieldsByReplyName.containsKey(name)) {
                throw SearchError.PROP_NOT_FOUND.create(
                        "No such property `%.128s`".formatted(name.toLatin1()));
            }
        }
    }

    /** Replaces the text values in {@code content}, which has names and values in turn. */
    void apply(List<PropertyValue> content, List<MatchedTerm> terms, WorkBudget budget) {
        for (int i = 0; i < content.size(); i += 2) {
            Bytes replyName = content.get(i).toText();
            TextFieldIndex field = fieldsByReplyName.get(replyName);
            if (field != null
                    && content.get(i + 1).unwrap() instanceof PropertyValue.Text(Bytes text)) {
                Bytes name =
                        options.getNamedFields().contains(replyName)
                                ? replyName
                                : field.getField().name();
                if (options.appliesTo(name)) {
                    Bytes formatted = options.format(name, text, findTokens(text, field, terms));
                    content.set(i + 1, PropertyValue.of(formatted));
                    budget.spend(4L * text.length() + formatted.length() / 16);
                }
            }
        }
    }

    private void addField(Bytes replyName, Field field) {
        if (index.getFieldIndex(field) instanceof TextFieldIndex text) {
            if (!DocumentField.resolve(index.getDefinition(), field.name()).isSingleValued()
                    && options.appliesTo(field.name())) {
                throw SearchError.QUERY_BAD.create(
                        "HIGHLIGHT/SUMMARIZE is not supported for JSON fields with multi-value JSONPath");
            }
            fieldsByReplyName.put(replyName, text);
        }
    }

    private List<MatchedToken> findTokens(
            Bytes text, TextFieldIndex field, List<MatchedTerm> terms) {
        Map<TermKind, Map<Bytes, Integer>> indexesByTerm = new EnumMap<>(TermKind.class);
        for (int i = 0; i < terms.size(); i++) {
            BitSet fields = terms.get(i).fields();
            if ((fields == null || fields.get(field.getNumber()))
                    && !field.getField().has(FieldOption.NOINDEX)) {
                indexesByTerm
                        .computeIfAbsent(terms.get(i).kind(), _ -> new HashMap<>())
                        .putIfAbsent(terms.get(i).text(), i);
            }
        }
        List<MatchedToken> tokens = new ArrayList<>();
        int position = 0;
        for (tokenizer.reset(text); tokenizer.next(); ) {
            Bytes word = tokenizer.getTerm();
            if (index.getDefinition().stopWords().contains(word)) {
                continue;
            }
            for (var entry : indexesByTerm.entrySet()) {
                Integer termIndex =
                        entry.getValue().get(deriveTerm(word, entry.getKey(), field.getNumber()));
                if (termIndex != null) {
                    tokens.add(
                            new MatchedToken(
                                    tokenizer.getStart(),
                                    tokenizer.getEnd(),
                                    position,
                                    termIndex,
                                    terms.get(termIndex).idf()));
                    break;
                }
            }
            position++;
        }
        return tokens;
    }

    private @Nullable Bytes deriveTerm(Bytes word, TermKind kind, int fieldNumber) {
        return switch (kind) {
            case WORD -> word;
            case STEM ->
                    index.getText().getStemmedFields().get(fieldNumber)
                            ? index.getEnvironment().stemmer().findStem(word, language)
                            : null;
            case PHONETIC_CODE ->
                    index.getText().getPhoneticFields().get(fieldNumber)
                            ? Phonetics.encode(word)
                            : null;
        };
    }
}
