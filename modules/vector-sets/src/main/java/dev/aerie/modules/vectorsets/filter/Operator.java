package dev.aerie.modules.vectorsets.filter;

/** The operators. A higher precedence binds more tightly. */
enum Operator implements Token {
    OR(0),
    AND(1),
    GREATER(2),
    GREATER_OR_EQUAL(2),
    LESS(2),
    LESS_OR_EQUAL(2),
    EQUAL(2),
    NOT_EQUAL(2),
    IN(2),
    ADD(3),
    SUBTRACT(3),
    MULTIPLY(4),
    DIVIDE(4),
    REMAINDER(4),
    POWER(5),
    NOT(6);

    final int precedence;

    Operator(int precedence) {
        this.precedence = precedence;
    }

    /** {@link #NOT} has only the {@code right} operand. */
    FilterValue apply(FilterValue left, FilterValue right) {
        return switch (this) {
            case OR -> FilterValue.of(left.isTrue() || right.isTrue());
            case AND -> FilterValue.of(left.isTrue() && right.isTrue());
            case GREATER -> FilterValue.of(left.toNumber() > right.toNumber());
            case GREATER_OR_EQUAL -> FilterValue.of(left.toNumber() >= right.toNumber());
            case LESS -> FilterValue.of(left.toNumber() < right.toNumber());
            case LESS_OR_EQUAL -> FilterValue.of(left.toNumber() <= right.toNumber());
            case EQUAL -> FilterValue.of(left.isEqualTo(right));
            case NOT_EQUAL -> FilterValue.of(!left.isEqualTo(right));
            case IN -> FilterValue.of(left.isIn(right));
            case ADD -> new FilterValue.Numeric(left.toNumber() + right.toNumber());
            case SUBTRACT -> new FilterValue.Numeric(left.toNumber() - right.toNumber());
            case MULTIPLY -> new FilterValue.Numeric(left.toNumber() * right.toNumber());
            case DIVIDE -> new FilterValue.Numeric(left.toNumber() / right.toNumber());
            case REMAINDER -> new FilterValue.Numeric(left.toNumber() % right.toNumber());
            case POWER -> new FilterValue.Numeric(Math.pow(left.toNumber(), right.toNumber()));
            case NOT -> FilterValue.of(!right.isTrue());
        };
    }
}
