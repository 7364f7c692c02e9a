package dev.aerie.lua.syntax;

import java.util.List;

/** A statement node of the syntax tree. */
public sealed interface Stat {
    record LocalDeclaration(List<LocalVariable> variables, List<Expr> values) implements Stat {}

    record Assign(List<Expr> targets, List<Expr> values, int line) implements Stat {}

    record FunctionCall(Expr.Call call) implements Stat {}

    /**
     * Unlike in a {@link LocalDeclaration}, {@code variable} is in scope in the function's body.
     */
    record LocalFunction(LocalVariable variable, Expr.FunctionBody function) implements Stat {}

    record Do(List<Stat> body) implements Stat {}

    record If(List<Branch> branches, List<Stat> elseBlock) implements Stat {}

    record Branch(Expr condition, List<Stat> body) {}

    record While(Expr condition, List<Stat> body, int line) implements Stat {}

    record Repeat(List<Stat> body, Expr condition, int line) implements Stat {}

    /** {@code bounds} holds the initial value, the limit and the step. */
    record NumericFor(LocalVariable variable, List<Expr> bounds, List<Stat> body, int line)
            implements Stat {}

    record GenericFor(List<LocalVariable> variables, List<Expr> values, List<Stat> body, int line)
            implements Stat {}

    record Return(List<Expr> values) implements Stat {}

    record Break() implements Stat {}
}
