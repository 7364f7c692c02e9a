package dev.aerie.modules.search.execution;

import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.query.QueryNode;
import dev.aerie.modules.search.query.QueryOptions;
import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The matches of one query, found in slices between which the index may change.
 *
 * <p>Each key that matches from the first call to the last is returned exactly once. Keys that
 * enter the index after the first call are not returned. The index must not have been dropped.
 */
public final class MatchStream {
    /** The outcome of one call. */
    public enum Step {
        MATCH,

        /** The budget is exhausted. */
        PAUSED,

        END
    }

    private static final int MAX_VECTOR_CLAUSES = 64;

    private final SearchIndex index;
    private final QueryNode query;
    private final QueryOptions options;
    private final boolean needsScores;
    private final PatternExpander patterns;
    private final IdentityHashMap<QueryNode, VectorTarget> vectorTargets = new IdentityHashMap<>(0);
    private final List<VectorTarget> namedTargets = new ArrayList<>(0);
    private final List<Bytes> distanceNames = new ArrayList<>(0);
    private @Nullable Evaluation evaluation;
    private @Nullable KnnSearch knnSearch;
    private @Nullable Matcher root;
    private @Nullable MatchBatch batch;
    private int nextPosition;
    private int batchIndex;

    /**
     * Validates {@code query}, or throws a {@link CommandException}. Unless {@code needsScores},
     * all scores are 0.
     */
    public MatchStream(
            SearchIndex index, QueryNode query, QueryOptions options, boolean needsScores) {
        this.index = index;
        this.query = query;
        this.options = options;
        this.needsScores = needsScores;
        patterns = new PatternExpander(index, query);
        collectVectorTargets(query);
        index.getUsage().countDialect(options.getDialect());
    }

    /** Steps to the next match, in the order of document ids. */
    public Step next(WorkBudget budget) {
        while (true) {
            while (batch != null && ++batchIndex < batch.size) {
                if (isCurrent(batch.documents[batchIndex], budget)) {
                    return Step.MATCH;
                }
            }
            Step step = fillBatch(budget, true);
            if (step != Step.MATCH) {
                return step;
            }
        }
    }

    /**
     * Steps to the next {@linkplain #getBatch batch}, in no order. Do not mix it with {@link
     * #next}.
     */
    public Step nextBatch(WorkBudget budget) {
        return fillBatch(budget, false);
    }

    public MatchBatch getBatch() {
        return Objects.requireNonNull(batch);
    }

    public int getDocument() {
        return getBatch().documents[batchIndex];
    }

    /** Returns a copy of the current match's key. */
    public Bytes getKey() {
        return index.getKey(getDocument());
    }

    public double getScore() {
        return getBatch().scores[batchIndex];
    }

    /** Returns the properties under which the query yields vector distances. */
    public List<Bytes> getDistanceNames() {
        return Collections.unmodifiableList(distanceNames);
    }

    /** Returns the distance of the name at {@code nameIndex} for a match, or NaN if it has none. */
    public double getDistance(int nameIndex, int document, WorkBudget budget) {
        VectorTarget target = namedTargets.get(nameIndex);
        double distance = target.getDistance(document, budget);
        return distance <= target.radius ? distance : Double.NaN;
    }

    /** Returns whether an earlier match still has its key, and still matches. */
    public boolean isCurrent(int document, WorkBudget budget) {
        Evaluation state = Objects.requireNonNull(evaluation);
        if (!state.hasIndexChanged()) {
            return true;
        }
        state.budget = budget;
        return state.documents.hasExistedSince(document, state.startVersion)
                && (!state.documents.hasChangedSince(document, state.startVersion)
                        || Objects.requireNonNull(root).matches(document));
    }

    /** Returns the text terms through which a {@linkplain #isCurrent current} match matches. */
    public List<MatchedTerm> getMatchedTerms(int document) {
        List<MatchedTerm> terms = new ArrayList<>();
        if (root != null && root.matches(document)) {
            root.collectTerms(document, terms);
        }
        return terms;
    }

    /** Returns whether a pattern has been cut at the expansion limit. */
    public boolean isTruncated() {
        return patterns.isTruncated();
    }

    private Step fillBatch(WorkBudget budget, boolean isOrdered) {
        Matcher matcher = prepare(budget);
        if (matcher == null) {
            return Step.PAUSED;
        }
        MatchBatch matches = getBatch();
        Scoring scoring = matcher.evaluation.scoring;
        matches.size = 0;
        batchIndex = -1;
        while (matches.size == 0) {
            if (nextPosition == Matcher.END) {
                return Step.END;
            }
            if (!budget.spend(1)) {
                return Step.PAUSED;
            }
            nextPosition =
                    scoring.dividesBySlop()
                            ? matcher.fillBySeeking(matches, nextPosition, true)
                            : isOrdered
                                    ? matcher.fill(matches, nextPosition)
                                    : matcher.fillUnordered(matches, nextPosition);
            if (matcher.evaluation.hasIndexChanged()) {
                keepCurrent(matches, budget);
            }
        }
        scoring.finish(matches);
        return Step.MATCH;
    }

    private void keepCurrent(MatchBatch matches, WorkBudget budget) {
        int count = matches.size;
        matches.size = 0;
        for (int i = 0; i < count; i++) {
            if (isCurrent(matches.documents[i], budget)) {
                matches.add(matches.documents[i], matches.scores[i]);
            }
        }
    }

    /** Returns the root matcher, or null while patterns are expanded or neighbors searched. */
    private @Nullable Matcher prepare(WorkBudget budget) {
        Evaluation state =
                evaluation != null
                        ? evaluation
                        : new Evaluation(index, new Scoring(index, options, needsScores));
        evaluation = state;
        state.budget = budget;
        if (root != null || !patterns.runSlice(budget)) {
            return root;
        }
        if (knnSearch == null) {
            var compiler =
                    new QueryCompiler(
                            state,
                            options,
                            patterns,
                            node -> Objects.requireNonNull(vectorTargets.get(node)));
            TextScope scope = TextScope.create(options);
            if (query instanceof QueryNode.Knn knn) {
                Matcher filter =
                        knn.filter() instanceof QueryNode.All
                                ? null
                                : compiler.compile(knn.filter(), scope);
                knnSearch =
                        new KnnSearch(
                                state,
                                Objects.requireNonNull(vectorTargets.get(knn)),
                                knn.count(),
                                filter);
            } else {
                root = compiler.compile(query, scope);
            }
        }
        root = knnSearch == null ? root : knnSearch.runSlice();
        if (root != null) {
            root.plan(Long.MAX_VALUE);
            batch = new MatchBatch(root.getCost());
        }
        return root;
    }

    private void collectVectorTargets(QueryNode node) {
        if (node instanceof QueryNode.VectorRange range) {
            addTarget(node, new VectorTarget(index, range.query(), range.radius(), false));
        } else if (node instanceof QueryNode.Knn knn) {
            addTarget(
                    node,
                    new VectorTarget(
                            index,
                            knn.query(),
                            Double.NaN,
                            !(knn.filter() instanceof QueryNode.All)));
        }
        node.getChildren().forEach(this::collectVectorTargets);
    }

    private void addTarget(QueryNode node, VectorTarget target) {
        vectorTargets.put(node, target);
        if (vectorTargets.size() > MAX_VECTOR_CLAUSES) {
            throw SearchError.LIMIT_OVER.create(
                    "Query has more than " + MAX_VECTOR_CLAUSES + " vector clauses");
        }
        Bytes name = target.distanceName;
        if (name == null) {
            return;
        }
        if (index.getDefinition().findField(name) != null) {
            throw SearchError.INDEX_EXISTS.create(
                    "Property `" + name.toLatin1() + "` already exists in schema");
        }
        if (distanceNames.contains(name)) {
            throw SearchError.FIELD_DUP.create(
                    "Property `" + name.toLatin1() + "` specified more than once");
        }
        distanceNames.add(name);
        namedTargets.add(target);
    }
}
