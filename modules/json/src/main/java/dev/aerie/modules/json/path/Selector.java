package dev.aerie.modules.json.path;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;

/** One step of a path, which maps a value to some of the values within it. */
sealed interface Selector {
    /** {@code .name} or {@code ['a','b']}. */
    record Names(List<Bytes> names) implements Selector {}

    /** {@code [0,-1]}. */
    record Indexes(List<Integer> indexes) implements Selector {}

    /** {@code [start:end:step]}. */
    record Slice(int start, int end, int step) implements Selector {}

    /** {@code *}. */
    record Wildcard() implements Selector {}

    /** {@code ..}: the value itself, and all within it. */
    record Descendants() implements Selector {}

    /** {@code [?condition]}. */
    record Filter(Condition condition) implements Selector {}

    /** A filter's test of one child. */
    sealed interface Condition {}

    record AnyOf(List<Condition> conditions) implements Condition {}

    record AllOf(List<Condition> conditions) implements Condition {}

    record Not(Condition condition) implements Condition {}

    /** An expression without a comparison: a test for existence, or a computed boolean. */
    record Existence(Expression expression) implements Condition {}

    record Comparison(Relation relation, Expression left, Expression right) implements Condition {}

    /** An operand in a filter, or all of a projection. */
    sealed interface Expression {}

    record Literal(Operand value) implements Expression {}

    /** A path from {@code $} or from {@code @}. */
    record Query(boolean isFromRoot, List<Selector> selectors) implements Expression {}

    /**
     * A function, method or arithmetic operator, which {@link Functions} identifies by {@code
     * name}.
     */
    record Application(String name, List<Expression> arguments) implements Expression {}
}
