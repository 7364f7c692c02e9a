package dev.aerie.modules.json.path;

import static dev.aerie.modules.json.path.Operand.Nothing.NOTHING;

import dev.aerie.modules.json.document.JsonValue;
import dev.aerie.modules.json.document.Kind;
import dev.aerie.modules.json.document.Location;
import dev.aerie.modules.json.path.Selector.Condition;
import dev.aerie.modules.json.path.Selector.Expression;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Applies selectors to a root value, depth first. Each query in a filter gets an evaluator of its
 * own; so, as in RedisJSON, {@code $} in a filter within {@code @.a[?...]} is that query's
 * {@code @}.
 */
final class Evaluator {

    private final Evaluation evaluation;
    private final JsonValue root;

    /** Receives each match, and returns whether to continue. */
    private final Predicate<JsonValue> visitor;

    /** Where the current value is, or null if the caller does not ask. */
    private final @Nullable Location location;

    /**
     * The results of the queries from {@code $}, which are the same for each child that a filter
     * tests.
     */
    private @Nullable IdentityHashMap<Selector.Query, Operand> rootResults;

    Evaluator(
            Evaluation evaluation,
            JsonValue root,
            @Nullable Location location,
            Predicate<JsonValue> visitor) {
        this.evaluation = evaluation;
        this.root = root;
        this.location = location;
        this.visitor = visitor;
    }

    static List<JsonValue> select(List<Selector> selectors, JsonValue root, Evaluation evaluation) {
        List<JsonValue> matches = new ArrayList<>();
        new Evaluator(
                        evaluation,
                        root,
                        null,
                        match -> {
                            evaluation.retain(matches, match);
                            return true;
                        })
                .visitMatches(selectors);
        return matches;
    }

    static Operand project(Expression expression, JsonValue root, Evaluation evaluation) {
        return new Evaluator(evaluation, root, null, _ -> true).evaluate(expression, root);
    }

    /** Returns false if the visitor has stopped the evaluation. */
    boolean visitMatches(List<Selector> selectors) {
        return walk(selectors, 0, root);
    }

    private boolean walk(List<Selector> selectors, int step, JsonValue value) {
        evaluation.enter();
        boolean continues =
                step == selectors.size()
                        ? visitor.test(value)
                        : switch (selectors.get(step)) {
                            case Selector.Names(List<Bytes> names) ->
                                    walkMembers(names, selectors, step + 1, value);
                            case Selector.Indexes(List<Integer> indexes) ->
                                    walkElements(indexes, selectors, step + 1, value);
                            case Selector.Slice slice ->
                                    walkSlice(slice, selectors, step + 1, value);
                            case Selector.Wildcard _ ->
                                    walkChildren(null, selectors, step + 1, value);
                            case Selector.Filter(Condition condition) ->
                                    walkChildren(condition, selectors, step + 1, value);
                            case Selector.Descendants _ ->
                                    walk(selectors, step + 1, value)
                                            && walkChildren(null, selectors, step, value);
                        };
        evaluation.leave();
        return continues;
    }

    private boolean walkMembers(
            List<Bytes> names, List<Selector> selectors, int step, JsonValue object) {
        for (Bytes name : names) {
            JsonValue member = evaluation.findMember(object, name);
            if (member != null && !walkChild(name, 0, selectors, step, member)) {
                return false;
            }
        }
        return true;
    }

    private boolean walkElements(
            List<Integer> indexes, List<Selector> selectors, int step, JsonValue array) {
        int size = array.getKind() == Kind.ARRAY ? array.getSize() : 0;
        evaluation.spend(Evaluation.LOOKUP_STEPS * indexes.size());
        for (int index : indexes) {
            int position = clampIndex(index, size);
            if (position < size
                    && !walkChild(null, position, selectors, step, array.getElement(position))) {
                return false;
            }
        }
        return true;
    }

    private boolean walkSlice(
            Selector.Slice slice, List<Selector> selectors, int step, JsonValue array) {
        if (array.getKind() != Kind.ARRAY) {
            return true;
        }
        int size = array.getSize();
        int start = clampIndex(slice.start(), size);
        int end = clampIndex(slice.end(), size);
        JsonValue.Children elements = array.iterate(start);
        for (int index = start; index < end && elements.advance(); index++) {
            evaluation.spend(1);
            if ((index - start) % slice.step() == 0
                    && !walkChild(null, index, selectors, step, elements.getValue())) {
                return false;
            }
        }
        return true;
    }

    private static int clampIndex(int index, int size) {
        return Math.clamp(index < 0 ? (long) index + size : index, 0, size);
    }

    private boolean walkChildren(
            @Nullable Condition condition,
            List<Selector> selectors,
            int step,
            JsonValue container) {
        if (!container.getKind().isContainer()) {
            return true;
        }
        JsonValue.Children children = container.iterate(0);
        for (int index = 0; children.advance(); index++) {
            JsonValue child = children.getValue();
            if ((condition == null || test(condition, child))
                    && !walkChild(
                            location == null ? null : children.getName(),
                            index,
                            selectors,
                            step,
                            child)) {
                return false;
            }
        }
        return true;
    }

    /** The child is the member {@code name}, or without one the element at {@code index}. */
    private boolean walkChild(
            @Nullable Bytes name, int index, List<Selector> selectors, int step, JsonValue child) {
        if (location == null) {
            return walk(selectors, step, child);
        }
        if (name == null) {
            location.addIndex(index);
        } else {
            location.addName(name);
        }
        boolean continues = walk(selectors, step, child);
        location.removeLast();
        return continues;
    }

    private boolean test(Condition condition, JsonValue current) {
        evaluation.enter();
        boolean holds =
                switch (condition) {
                    case Selector.AnyOf(List<Condition> conditions) ->
                            hasResult(conditions, current, true);
                    case Selector.AllOf(List<Condition> conditions) ->
                            !hasResult(conditions, current, false);
                    case Selector.Not(Condition negated) -> !test(negated, current);
                    case Selector.Comparison(
                                    Relation relation,
                                    Expression left,
                                    Expression right) ->
                            relation.test(
                                    evaluate(left, current), evaluate(right, current), evaluation);
                    case Selector.Existence(Selector.Query query) when !query.isFromRoot() ->
                            !new Evaluator(evaluation, current, null, _ -> false)
                                    .visitMatches(query.selectors());
                    case Selector.Existence(Expression expression) ->
                            isTrue(evaluate(expression, current));
                };
        evaluation.leave();
        return holds;
    }

    private boolean hasResult(List<Condition> conditions, JsonValue current, boolean result) {
        for (Condition condition : conditions) {
            if (test(condition, current) == result) {
                return true;
            }
        }
        return false;
    }

    private static boolean isTrue(Operand operand) {
        return switch (operand) {
            case Operand.Nothing _ -> false;
            case Operand.Single(JsonValue value, boolean isMatch) ->
                    isMatch || value.getKind() != Kind.BOOLEAN || value.getBoolean();
            case Operand.Matches _ -> true;
            case Operand.Sequence(List<JsonValue> values) -> !values.isEmpty();
        };
    }

    private Operand evaluate(Expression expression, JsonValue current) {
        evaluation.enter();
        Operand result =
                switch (expression) {
                    case Selector.Literal(Operand value) -> value;
                    case Selector.Query query ->
                            query.isFromRoot() ? getRootResult(query) : runQuery(query, current);
                    case Selector.Application(String name, List<Expression> arguments) -> {
                        List<Operand> operands = new ArrayList<>(arguments.size());
                        for (Expression argument : arguments) {
                            operands.add(evaluate(argument, current));
                        }
                        yield Functions.apply(name, operands, evaluation);
                    }
                };
        evaluation.leave();
        return result;
    }

    private Operand getRootResult(Selector.Query query) {
        if (rootResults == null) {
            rootResults = new IdentityHashMap<>();
        }
        return rootResults.computeIfAbsent(query, _ -> runQuery(query, root));
    }

    private Operand runQuery(Selector.Query query, JsonValue start) {
        List<JsonValue> matches = select(query.selectors(), start, evaluation);
        return switch (matches.size()) {
            case 0 -> NOTHING;
            case 1 -> new Operand.Single(matches.getFirst(), true);
            default -> new Operand.Matches(matches);
        };
    }
}
