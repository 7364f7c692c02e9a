package dev.aerie.modules.search.expression;

import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A node of an expression's tree. Chains are lists, so only nesting adds to the tree's depth. */
sealed interface Node {
    PropertyValue evaluate(Scope scope);

    /** Evaluates this node, or returns null if it is a property that is missing. */
    default @Nullable PropertyValue evaluateIfPresent(Scope scope) {
        return evaluate(scope);
    }

    private static @Nullable PropertyValue evaluateInCondition(Node node, Scope scope) {
        return scope.isStrict() ? node.evaluate(scope) : node.evaluateIfPresent(scope);
    }

    record Literal(PropertyValue value) implements Node {
        @Override
        public PropertyValue evaluate(Scope scope) {
            return value;
        }
    }

    record Property(Bytes name, int index) implements Node {
        @Override
        public PropertyValue evaluate(Scope scope) {
            PropertyValue value = scope.getProperty(index);
            if (value == null) {
                throw SearchError.VALUE_NOT_FOUND.create(
                        "Could not find the value for a parameter name, consider using EXISTS if applicable for "
                                + name.toLatin1());
            }
            return value;
        }

        @Override
        public @Nullable PropertyValue evaluateIfPresent(Scope scope) {
            return scope.getProperty(index);
        }
    }

    /** Applies each character of {@code operators} to the result so far and the next operand. */
    record Arithmetic(List<Node> operands, String operators) implements Node {
        @Override
        public PropertyValue evaluate(Scope scope) {
            double result = evaluateOperand(0, scope);
            for (int i = 0; i < operators.length(); i++) {
                double operand = evaluateOperand(i + 1, scope);
                result =
                        switch (operators.charAt(i)) {
                            case '+' -> result + operand;
                            case '-' -> result - operand;
                            case '*' -> result * operand;
                            case '/' -> result / operand;
                            case '%' -> result % operand;
                            default -> Math.pow(result, operand);
                        };
            }
            return PropertyValue.of(result);
        }

        private double evaluateOperand(int index, Scope scope) {
            PropertyValue value = operands.get(index).evaluate(scope);
            double number = value.toNumber();
            if (Double.isNaN(number) && !value.isNumeric()) {
                throw SearchError.NUMERIC_VALUE_INVALID.create("Invalid numeric value");
            }
            return number;
        }
    }

    record Comparison(Node left, String operator, Node right) implements Node {
        @Override
        public PropertyValue evaluate(Scope scope) {
            PropertyValue first = evaluateInCondition(left, scope);
            PropertyValue second = evaluateInCondition(right, scope);
            return PropertyValue.of(
                    first != null && second != null && test(first.unwrap(), second.unwrap()));
        }

        private boolean test(PropertyValue first, PropertyValue second) {
            boolean isNumeric =
                    (first instanceof PropertyValue.Numeric
                                    || second instanceof PropertyValue.Numeric)
                            && !first.isNull()
                            && !second.isNull();
            if (isNumeric && (Double.isNaN(first.toNumber()) || Double.isNaN(second.toNumber()))) {
                boolean isEquality = operator.equals("==") || operator.equals("!=");
                if (!isEquality && !(first.isNumeric() && second.isNumeric())) {
                    throw SearchError.NUMERIC_VALUE_INVALID.create("Error converting string");
                }
                return operator.equals("!=");
            }
            int order = PropertyValue.compare(first, second);
            return switch (operator) {
                case "==" -> order == 0;
                case "!=" -> order != 0;
                case "<" -> order < 0;
                case "<=" -> order <= 0;
                case ">" -> order > 0;
                default -> order >= 0;
            };
        }
    }

    /** A chain of {@code &&} or of {@code ||}, with short-circuit evaluation. */
    record Logical(List<Node> operands, boolean isConjunction) implements Node {
        @Override
        public PropertyValue evaluate(Scope scope) {
            for (Node operand : operands) {
                PropertyValue value = evaluateInCondition(operand, scope);
                if ((value != null && value.isTrue()) != isConjunction) {
                    return PropertyValue.of(!isConjunction);
                }
            }
            return PropertyValue.of(isConjunction);
        }
    }

    record Negation(Node operand) implements Node {
        @Override
        public PropertyValue evaluate(Scope scope) {
            return PropertyValue.of(!operand.evaluate(scope).isTrue());
        }
    }

    record FunctionCall(BuiltinFunction function, List<Node> arguments) implements Node {
        @Override
        public PropertyValue evaluate(Scope scope) {
            return function.apply(new FunctionArguments(this, scope));
        }
    }
}
