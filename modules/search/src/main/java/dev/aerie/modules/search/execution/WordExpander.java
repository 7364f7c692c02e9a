package dev.aerie.modules.search.execution;

import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.index.TermKind;
import dev.aerie.modules.search.index.TextIndex;
import dev.aerie.modules.search.query.QueryOptions;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.modules.search.text.Phonetics;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Expands a word of a query to its synonyms, its sound and its stem. */
final class WordExpander {
    /** A term to search for, in the numbered {@code fields} or in all. */
    record Variant(TermKind kind, Bytes text, @Nullable BitSet fields) {}

    private final SearchIndex index;
    private final QueryOptions options;

    WordExpander(SearchIndex index, QueryOptions options) {
        this.index = index;
        this.options = options;
    }

    /** Returns the variants of {@code word}, of which the first is the word itself. */
    List<Variant> expand(Bytes word, TextScope scope) {
        TextIndex text = index.getText();
        List<Variant> variants = new ArrayList<>(3);
        variants.add(new Variant(TermKind.WORD, word, scope.fields()));
        if (word.isEmpty() && !intersects(text.getFieldsWithEmpty(), scope.fields())) {
            throw createEmptyError();
        }
        if (word.isEmpty() || options.isVerbatim()) {
            return variants;
        }
        Set<Bytes> synonyms = index.getSynonyms().findSynonyms(word);
        for (Bytes synonym : synonyms) {
            if (!synonym.equals(word)) {
                variants.add(new Variant(TermKind.WORD, synonym, scope.fields()));
            }
        }
        boolean hasPhonetics = intersects(text.getPhoneticFields(), scope.fields());
        if (scope.isPhonetic() != null && !hasPhonetics) {
            throw SearchError.QUERY_BAD.create("field does not support phonetics");
        }
        Bytes code =
                hasPhonetics && !Boolean.FALSE.equals(scope.isPhonetic())
                        ? Phonetics.encode(word)
                        : null;
        if (code != null) {
            variants.add(new Variant(TermKind.PHONETIC_CODE, code, scope.fields()));
        }
        if (intersects(text.getStemmedFields(), scope.fields())) {
            Bytes stem =
                    index.getEnvironment()
                            .stemmer()
                            .findStem(word, options.getLanguage(index.getDefinition()));
            variants.add(new Variant(TermKind.STEM, stem, scope.fields()));
            if (!stem.equals(word) && !synonyms.contains(stem)) {
                variants.add(new Variant(TermKind.WORD, stem, keepStemmed(scope.fields())));
            }
        }
        return variants;
    }

    static CommandException createEmptyError() {
        return SearchError.SYNTAX.create(
                "Use `INDEXEMPTY` in field creation in order to index and query for empty strings");
    }

    private @Nullable BitSet keepStemmed(@Nullable BitSet fields) {
        if (fields == null) {
            return null;
        }
        var stemmed = (BitSet) fields.clone();
        stemmed.and(index.getText().getStemmedFields());
        return stemmed;
    }

    private static boolean intersects(BitSet candidates, @Nullable BitSet fields) {
        return fields == null ? !candidates.isEmpty() : candidates.intersects(fields);
    }
}
