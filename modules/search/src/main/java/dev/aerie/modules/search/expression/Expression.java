package dev.aerie.modules.search.expression;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A parsed expression of APPLY or FILTER. It is immutable. */
public final class Expression {
    private final Node root;
    private final List<Bytes> propertyNames;
    private final boolean readsMatchedTerms;
    private final int sourceLength;

    Expression(Node root, List<Bytes> propertyNames, boolean readsMatchedTerms, int sourceLength) {
        this.sourceLength = sourceLength;
        this.root = root;
        this.propertyNames = propertyNames;
        this.readsMatchedTerms = readsMatchedTerms;
    }

    /**
     * Parses {@code text}.
     *
     * @throws CommandException if it is invalid, too long or too deeply nested
     */
    public static Expression parse(Bytes text) {
        return new ExpressionParser(text).parse();
    }

    /** Returns the distinct properties that this expression reads, without their {@code @}. */
    public List<Bytes> getPropertyNames() {
        return propertyNames;
    }

    /** Returns the length of the text, as a measure of the cost of one evaluation. */
    public int getSourceLength() {
        return sourceLength;
    }

    public boolean readsMatchedTerms() {
        return readsMatchedTerms;
    }

    /**
     * Evaluates this expression.
     *
     * @throws CommandException if a property is missing or an operand has the wrong type
     */
    public PropertyValue evaluate(Scope scope) {
        return root.evaluate(scope);
    }

    /**
     * Evaluates this expression as the FILTER of an index: a comparison with a missing property is
     * false, and so is an expression that fails.
     *
     * @param properties returns the value for a property name, or null if it is missing
     */
    public boolean matches(Function<Bytes, @Nullable PropertyValue> properties) {
        var scope =
                new Scope() {
                    @Override
                    public @Nullable PropertyValue getProperty(int index) {
                        return properties.apply(propertyNames.get(index));
                    }

                    @Override
                    public boolean isStrict() {
                        return false;
                    }
                };
        try {
            return root.evaluate(scope).isTrue();
        } catch (CommandException _) {
            return false;
        }
    }

    /** Names the outermost operation, for FT.PROFILE. */
    public String describe() {
        return switch (root) {
            case Node.Literal literal -> "Literal " + literal.value().toText().toLatin1();
            case Node.Property property -> "Property " + property.name().toLatin1();
            case Node.Arithmetic arithmetic ->
                    "Operator "
                            + arithmetic.operators().charAt(arithmetic.operators().length() - 1);
            case Node.Comparison comparison -> "Predicate " + comparison.operator();
            case Node.Logical logical -> logical.isConjunction() ? "Predicate &&" : "Predicate ||";
            case Node.Negation _ -> "Inverted";
            case Node.FunctionCall call -> "Function " + call.function().getName();
        };
    }
}
