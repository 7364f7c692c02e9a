package dev.aerie.lua;

import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A function implemented in Java: the equivalent of a C function in the reference implementation.
 */
public final class Builtin implements LuaFunction {
    /** The implementation of a builtin. */
    @FunctionalInterface
    public interface Body extends CallTarget {
        /**
         * Returns results in the representation of {@link Values}, or throws a {@link LuaError}.
         */
        @Nullable Object apply(Arguments arguments);

        @Override
        default @Nullable Object call(@Nullable Object function, @Nullable Object[] arguments) {
            return apply(new Arguments(arguments));
        }
    }

    private final Body body;
    private final @Nullable Object intrinsic;

    public Builtin(Body body) {
        this(body, null);
    }

    private Builtin(Body body, @Nullable Object intrinsic) {
        this.body = body;
        this.intrinsic = intrinsic;
    }

    /** Creates a function of one number. Compiled code calls {@code operator} without boxing. */
    public static Builtin ofUnary(DoubleUnaryOperator operator) {
        return new Builtin(arguments -> operator.applyAsDouble(arguments.checkNumber(1)), operator);
    }

    /** Creates a function of two numbers. Compiled code calls {@code operator} without boxing. */
    public static Builtin ofBinary(DoubleBinaryOperator operator) {
        return new Builtin(
                arguments ->
                        operator.applyAsDouble(arguments.checkNumber(1), arguments.checkNumber(2)),
                operator);
    }

    /**
     * Creates a left fold of one or more numbers, starting from {@code firstConversion} of the
     * first.
     */
    public static Builtin ofFold(
            DoubleUnaryOperator firstConversion, DoubleBinaryOperator operator) {
        return new Builtin(
                arguments -> {
                    double result = firstConversion.applyAsDouble(arguments.checkNumber(1));
                    for (int i = 2; i <= arguments.getCount(); i++) {
                        result = operator.applyAsDouble(result, arguments.checkNumber(i));
                    }
                    return result;
                },
                operator);
    }

    public Body getBody() {
        return body;
    }

    /**
     * Returns the equivalent {@link DoubleUnaryOperator} or {@link DoubleBinaryOperator}, or null.
     */
    public @Nullable Object getIntrinsic() {
        return intrinsic;
    }
}
