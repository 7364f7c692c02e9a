package dev.aerie.modules.search.expression;

import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.Bytes;

/** The arguments of one function call. Each access evaluates the argument. */
record FunctionArguments(Node.FunctionCall call, Scope scope) {
    int getCount() {
        return call.arguments().size();
    }

    PropertyValue evaluate(int index) {
        return call.arguments().get(index).evaluate(scope);
    }

    boolean isPresent(int index) {
        return call.arguments().get(index).evaluateIfPresent(scope) != null;
    }

    Bytes evaluateText(int index) {
        if (evaluate(index).unwrap() instanceof PropertyValue.Text(Bytes bytes)) {
            return bytes;
        }
        throw createTypeError(index, "string");
    }

    double evaluateNumber(int index) {
        if (evaluate(index).unwrap() instanceof PropertyValue.Numeric(double number)) {
            return number;
        }
        throw createTypeError(index, "number");
    }

    private CommandException createTypeError(int index, String expectedType) {
        return SearchError.PARSE_ARGS.create(
                "Invalid type for argument %d in function '%s'. Expected %s"
                        .formatted(index, call.function().getName(), expectedType));
    }
}
