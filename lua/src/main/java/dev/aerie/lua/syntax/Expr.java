package dev.aerie.lua.syntax;

import dev.aerie.lua.code.Op;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An expression node of the syntax tree, with names resolved. Each {@code line} is the one that
 * errors report.
 */
public sealed interface Expr {
    /** Returns whether it yields multiple results as the last expression of a list. */
    default boolean isMultiValue() {
        return this instanceof Call || this instanceof Varargs;
    }

    record Constant(@Nullable Object value) implements Expr {}

    record Varargs() implements Expr {}

    /** A reference to a local variable of this function or of an enclosing one. */
    sealed interface VariableReference extends Expr {
        LocalVariable variable();
    }

    record Local(LocalVariable variable) implements VariableReference {}

    record Upvalue(LocalVariable variable, int index) implements VariableReference {}

    record Global(String name, int line) implements Expr {}

    record Index(Expr table, Expr key, int line) implements Expr {}

    /** If {@code method} is not null, {@code target} is the receiver. */
    record Call(Expr target, @Nullable String method, List<Expr> arguments, int line)
            implements Expr {}

    record Parenthesized(Expr inner) implements Expr {}

    record Unary(Op op, Expr operand, int line) implements Expr {}

    record Arithmetic(Op op, Expr left, Expr right, int line) implements Expr {}

    /**
     * {@code branchOp} jumps if the comparison is true. {@code isSwapped} encodes {@code a > b} as
     * {@code b < a}, with the operands still evaluated in source order.
     */
    record Comparison(Op branchOp, Expr left, Expr right, boolean isSwapped, int line)
            implements Expr {}

    /**
     * A short-circuit chain of {@code or} operands, or of {@code and} operands if {@code isOr} is
     * false.
     */
    record Logical(boolean isOr, List<Expr> operands) implements Expr {}

    record Concat(List<Expr> operands, int line) implements Expr {}

    record TableConstructor(List<Field> fields) implements Expr {}

    /** A table constructor field. A null {@code key} denotes a list item. */
    record Field(@Nullable Expr key, Expr value, int line) {}

    /**
     * A function definition.
     *
     * @param argTable the implicit local {@code arg}, which holds the varargs as in Lua 5.0
     * @param captures the upvalues, as references in the enclosing function
     */
    record FunctionBody(
            List<LocalVariable> parameters,
            boolean isVararg,
            @Nullable LocalVariable argTable,
            boolean usesVarargs,
            List<VariableReference> captures,
            List<Stat> body,
            int line)
            implements Expr {}
}
