package dev.aerie.modules.search.execution;

import dev.aerie.modules.search.config.SearchSettings;
import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.index.TagFieldIndex;
import dev.aerie.modules.search.index.TermDictionary;
import dev.aerie.modules.search.query.PatternKind;
import dev.aerie.modules.search.query.QueryNode;
import dev.aerie.modules.search.query.QueryParser;
import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.storage.IdAllocator;
import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesView;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Expands the patterns of a query to the terms that they match, in slices. */
final class PatternExpander {
    /** One pattern's progress through its dictionary. */
    private record Expansion(
            TermDictionary dictionary,
            TermPattern pattern,
            TermDictionary.Scan scan,
            SortedSet<Bytes> terms) {}

    private final SearchIndex index;
    private final SearchSettings settings;
    private final ArrayDeque<Supplier<Expansion>> pending = new ArrayDeque<>(0);
    private final IdentityHashMap<QueryNode, SortedSet<Bytes>> termsByNode =
            new IdentityHashMap<>(0);
    private final BytesView view = new BytesView();
    private @Nullable Expansion current;
    private int termCount;
    private boolean isTruncated;

    PatternExpander(SearchIndex index, QueryNode query) {
        this.index = index;
        settings = index.getEnvironment().settings();
        collectPatterns(query);
    }

    /**
     * Returns the ascending terms of a pattern or fuzzy {@code node}, once {@link #runSlice} is
     * done.
     */
    Collection<Bytes> getTerms(QueryNode node) {
        SortedSet<Bytes> terms = termsByNode.get(node);
        return terms == null ? List.of() : terms;
    }

    /** Returns whether a pattern has more terms than the limit, and partial results are allowed. */
    boolean isTruncated() {
        return isTruncated;
    }

    /** Continues, and returns whether all patterns have been expanded. */
    boolean runSlice(WorkBudget budget) {
        while (current != null || !pending.isEmpty()) {
            if (!budget.spend(1)) {
                return false;
            }
            Expansion expansion = current != null ? current : pending.remove().get();
            int id = expansion.scan().next();
            current =
                    id != IdAllocator.END
                                    && visitTerm(
                                            expansion,
                                            expansion.dictionary().getTerm(id, view),
                                            budget)
                            ? expansion
                            : null;
        }
        return true;
    }

    /** Returns false if the expansion has reached its limit. */
    private boolean visitTerm(Expansion expansion, Bytes term, WorkBudget budget) {
        if (!expansion.pattern().matches(term, budget) || expansion.terms().contains(term)) {
            return true;
        }
        if (expansion.terms().size() >= settings.maxPrefixExpansions()) {
            if (settings.failsOnTimeout()) {
                throw SearchError.LIMIT_OVER.create(
                        "A pattern matches more than "
                                + settings.maxPrefixExpansions()
                                + " terms, the limit of search-max-prefix-expansions");
            }
            isTruncated = true;
            return false;
        }
        if (++termCount > QueryParser.MAX_CLAUSES) {
            throw QueryParser.createClauseLimitError();
        }
        budget.spend(20);
        return expansion.terms().add(term.copy());
    }

    private void collectPatterns(QueryNode node) {
        switch (node) {
            case QueryNode.Pattern pattern -> addPattern(pattern, pattern.text(), index.getTerms());
            case QueryNode.Fuzzy fuzzy ->
                    add(
                            node,
                            index.getTerms(),
                            () -> new TermPattern(fuzzy.text(), fuzzy.maxDistance()));
            case QueryNode.Tags(Field field, List<QueryNode> values) -> {
                for (QueryNode value : values) {
                    if (value instanceof QueryNode.Pattern pattern) {
                        var tags = (TagFieldIndex) index.getFieldIndex(field);
                        addPattern(pattern, tags.normalize(pattern.text()), tags.getTags());
                    }
                }
            }
            default -> node.getChildren().forEach(this::collectPatterns);
        }
    }

    /** As in Redis, a pattern below the minimum length matches nothing. */
    private void addPattern(QueryNode.Pattern node, Bytes text, TermDictionary dictionary) {
        if (node.kind() == PatternKind.WILDCARD || text.length() >= settings.minPrefix()) {
            add(node, dictionary, () -> new TermPattern(node.kind(), text));
        }
    }

    private void add(QueryNode node, TermDictionary dictionary, Supplier<TermPattern> factory) {
        var terms = new TreeSet<Bytes>();
        termsByNode.put(node, terms);
        pending.add(() -> {
            TermPattern pattern = factory.get();
            return new Expansion(dictionary, pattern, pattern.scanCandidates(dictionary), terms);
        });
    }
}
