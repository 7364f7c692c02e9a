package dev.aerie.modules.vectorsets.filter;

import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayDeque;
import java.util.List;

/** A compiled FILTER expression of VSIM. One thread at a time may use it. */
public final class Filter {
    static final int MAX_BYTES = 1024 * 1024;

    /** The deepest nesting of parentheses and right-hand operands. */
    static final int MAX_DEPTH = 256;

    private final List<Token> program;
    private final int textLength;
    private final ArrayDeque<FilterValue> stack = new ArrayDeque<>();

    private Filter(List<Token> program, int textLength) {
        this.program = program;
        this.textLength = textLength;
    }

    /** Compiles a copy of {@code text}, or throws the error reply. */
    public static Filter compile(Bytes text) {
        if (text.length() > MAX_BYTES) {
            throw Errors.of("FILTER expression is longer than " + MAX_BYTES + " bytes");
        }
        return new Filter(new FilterParser(text.copy()).parse(), text.length());
    }

    /**
     * Returns about how many bytes an evaluation reads, given {@code attributeBytes} of attributes.
     */
    public long estimateCost(long attributeBytes) {
        return textLength
                + attributeBytes
                        * program.stream().filter(Token.Selector.class::isInstance).count();
    }

    /**
     * Evaluates the expression. Without attributes, or without any field that it names, it is
     * false.
     */
    public boolean matches(Bytes attributes) {
        if (attributes.isEmpty()) {
            return false;
        }
        stack.clear();
        for (Token token : program) {
            FilterValue value =
                    switch (token) {
                        case Token.Literal(FilterValue literal) -> literal;
                        case Token.Selector(Bytes field) ->
                                AttributeReader.findField(attributes, field);
                        case Operator operator -> {
                            FilterValue right = stack.pop();
                            yield operator.apply(
                                    operator == Operator.NOT ? right : stack.pop(), right);
                        }
                        case Token.Parenthesis _ ->
                                throw new IllegalStateException("A program has no parentheses");
                    };
            if (value == null) {
                return false;
            }
            stack.push(value);
        }
        return stack.pop().isTrue();
    }
}
