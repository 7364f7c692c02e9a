package dev.aerie.lua.codegen;

import dev.aerie.lua.Values;
import dev.aerie.lua.code.Instruction;
import dev.aerie.lua.code.Instruction.DebugName;
import dev.aerie.lua.code.Op;
import dev.aerie.lua.codegen.Assembler.Label;
import dev.aerie.lua.syntax.Expr;
import dev.aerie.lua.syntax.LocalVariable;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Generates instructions for expressions. */
final class ExpressionGenerator {
    /**
     * The list items of a table constructor are buffered in registers, and stored in batches of
     * this size.
     */
    private static final int FIELDS_PER_FLUSH = 50;

    private record OperandPair(int left, int right) {}

    private final Assembler assembler;

    ExpressionGenerator(Assembler assembler) {
        this.assembler = assembler;
    }

    /** Returns the name of {@code expression} in error messages, or null if it has none. */
    static @Nullable DebugName getDebugName(Expr expression) {
        return switch (expression) {
            case Expr.Local(LocalVariable variable) -> new DebugName("local", variable.getName());
            case Expr.Upvalue(LocalVariable variable, _) ->
                    new DebugName("upvalue", variable.getName());
            case Expr.Global(String name, _) -> new DebugName("global", name);
            case Expr.Index index ->
                    new DebugName(
                            "field",
                            index.key() instanceof Expr.Constant key
                                            && key.value() instanceof String name
                                    ? name
                                    : "?");
            case Expr.Parenthesized(Expr inner) -> getDebugName(inner);
            default -> null;
        };
    }

    /** Evaluates {@code expression} into a newly allocated register, and returns the register. */
    int pushValue(Expr expression) {
        int register = assembler.getStackTop();
        emitInto(expression, register);
        assembler.setStackTop(register + 1);
        return register;
    }

    /** Returns an operand for {@code expression}. Constants and locals need no new register. */
    int emitOperand(Expr expression) {
        return switch (expression) {
            case Expr.Constant constant -> assembler.addConstant(constant.value());
            case Expr.Local(LocalVariable variable) when !variable.needsCell() ->
                    variable.getRegister();
            default -> pushValue(expression);
        };
    }

    /**
     * As in PUC Lua, a local on the left is read last, so it reflects an assignment by a call on
     * the right.
     */
    private OperandPair emitOperands(Expr left, Expr right) {
        if (left instanceof Expr.Local) {
            int second = emitOperand(right);
            return new OperandPair(emitOperand(left), second);
        }
        return new OperandPair(emitOperand(left), emitOperand(right));
    }

    /**
     * Pushes {@code values}, and returns the register count from {@code first}, encoded as in
     * {@link Op}.
     */
    int pushAll(List<Expr> values, int first) {
        for (int i = 0; i < values.size(); i++) {
            if (i == values.size() - 1 && values.get(i).isMultiValue()) {
                emitMultiValue(values.get(i), Instruction.MULTIPLE_RESULTS);
                return ~(assembler.getStackTop() - first);
            }
            pushValue(values.get(i));
        }
        return assembler.getStackTop() - first;
    }

    /**
     * Pushes {@code values} adjusted to {@code expectedCount}: extra values are discarded, missing
     * ones are nil.
     */
    void pushAdjusted(List<Expr> values, int expectedCount) {
        int end = assembler.getStackTop() + expectedCount;
        for (int i = 0; i < values.size(); i++) {
            if (i == values.size() - 1 && values.get(i).isMultiValue()) {
                emitMultiValue(values.get(i), Math.max(0, end - assembler.getStackTop()));
                assembler.setStackTop(end);
            } else {
                pushValue(values.get(i));
            }
        }
        for (int register = assembler.getStackTop(); register < end; register++) {
            assembler.emitMove(register, assembler.addConstant(null));
        }
        assembler.setStackTop(end);
    }

    /**
     * Evaluates a call or {@code ...} into the registers from the stack top, without allocating
     * them.
     */
    private void emitMultiValue(Expr expression, int resultCount) {
        if (expression instanceof Expr.Call call) {
            emitCall(Op.CALL, call, resultCount);
        } else {
            assembler.emit(Op.VARARGS, assembler.getStackTop(), 0, resultCount);
        }
    }

    void emitCall(Op op, Expr.Call call, int resultCount) {
        int function = assembler.getStackTop();
        String method = call.method();
        DebugName calleeName;
        if (method == null) {
            pushValue(call.target());
            calleeName = getDebugName(call.target());
        } else {
            int object = emitOperand(call.target());
            assembler.setStackTop(function + 2);
            assembler.emitMove(function + 1, object);
            assembler
                    .atLine(call.line())
                    .emit(
                            Op.GET_TABLE,
                            function,
                            function + 1,
                            assembler.addConstant(method),
                            getDebugName(call.target()));
            calleeName = new DebugName(DebugName.METHOD, method);
        }
        int count = pushAll(call.arguments(), function + 1);
        assembler.atLine(call.line()).emit(op, function, count, resultCount, calleeName);
        assembler.setStackTop(function);
    }

    /**
     * Evaluates {@code expression} into {@code target}, which is the first free register or that of
     * a local. {@code target} is written last, since the expression may read it.
     */
    void emitInto(Expr expression, int target) {
        int top = assembler.getStackTop();
        assembler.ensureFrameSize(top + 1);
        switch (expression) {
            case Expr.Constant constant ->
                    assembler.emitMove(target, assembler.addConstant(constant.value()));
            case Expr.Local(LocalVariable variable) when variable.needsCell() ->
                    assembler.emit(Op.GET_CELL, target, variable.getRegister(), 0);
            case Expr.Local(LocalVariable variable) ->
                    assembler.emitMove(target, variable.getRegister());
            case Expr.Upvalue(LocalVariable variable, int index) -> {
                assembler.emit(Op.GET_UPVALUE, target, index, 0);
                if (variable.needsCell()) {
                    assembler.emit(Op.GET_CELL, target, target, 0);
                }
            }
            case Expr.Global(String name, int line) ->
                    assembler
                            .atLine(line)
                            .emit(Op.GET_GLOBAL, target, assembler.addConstant(name), 0);
            case Expr.Index(Expr table, Expr key, int line) -> {
                OperandPair operandPair = emitOperands(table, key);
                assembler
                        .atLine(line)
                        .emit(
                                Op.GET_TABLE,
                                target,
                                operandPair.left,
                                operandPair.right,
                                getDebugName(table));
            }
            case Expr.Call _, Expr.Varargs _ -> {
                emitMultiValue(expression, 1);
                assembler.emitMove(target, top);
            }
            case Expr.Arithmetic arithmetic -> emitArithmeticChain(arithmetic, target);
            case Expr.Parenthesized(Expr inner) -> emitInto(inner, target);
            case Expr.Unary(Op op, Expr inner, int line) -> {
                int b = emitOperand(inner);
                assembler.atLine(line).emit(op, target, b, b, getDebugName(inner));
            }
            case Expr.Concat(List<Expr> operands, int line) -> {
                @Nullable DebugName[] operandNames = new DebugName[operands.size()];
                for (int i = 0; i < operandNames.length; i++) {
                    pushValue(operands.get(i));
                    operandNames[i] = getDebugName(operands.get(i));
                }
                assembler
                        .atLine(line)
                        .emit(Op.CONCAT, target, top, operandNames.length, operandNames);
            }
            case Expr.Comparison comparison ->
                    assembler.emitMove(target, pushComparison(comparison));
            case Expr.Logical logical -> assembler.emitMove(target, pushLogical(logical));
            case Expr.TableConstructor constructor ->
                    assembler.emitMove(target, pushTable(constructor.fields()));
            case Expr.FunctionBody function -> {
                assembler.emit(Op.CLOSURE, target, assembler.addNestedFunction(function), 0);
            }
        }
        assembler.setStackTop(top);
    }

    /**
     * Processes a left-associative chain such as {@code a + b + c} iteratively, since it may have
     * thousands of terms.
     */
    private void emitArithmeticChain(Expr.Arithmetic last, int target) {
        int top = assembler.getStackTop();
        var chain = new ArrayDeque<Expr.Arithmetic>(2);
        for (Expr part = last; part instanceof Expr.Arithmetic node; part = node.left()) {
            chain.push(node);
        }
        for (Expr.Arithmetic node : chain) {
            OperandPair operandPair =
                    node == chain.getFirst()
                            ? emitOperands(node.left(), node.right())
                            : new OperandPair(top, emitOperand(node.right()));
            assembler
                    .atLine(node.line())
                    .emit(
                            node.op(),
                            node == last ? target : top,
                            operandPair.left,
                            operandPair.right,
                            getDebugName(node.left()),
                            getDebugName(node.right()));
            assembler.setStackTop(top + 1);
        }
    }

    private int pushComparison(Expr.Comparison comparison) {
        int register = assembler.getStackTop();
        var falseLabel = new Label();
        var end = new Label();
        emitJumpIf(comparison, false, falseLabel);
        assembler.emitMove(register, assembler.addConstant(true));
        assembler.emitJump(end);
        assembler.bindLabel(falseLabel);
        assembler.emitMove(register, assembler.addConstant(false));
        assembler.setStackTop(register + 1);
        assembler.bindLabel(end);
        return register;
    }

    private int pushLogical(Expr.Logical logical) {
        int register = assembler.getStackTop();
        var end = new Label();
        List<Expr> operands = logical.operands();
        for (Expr operand : operands.subList(0, operands.size() - 1)) {
            var next = new Label();
            Expr candidate = operand;
            // In "a and b or c", a false a is never the result, so it is not materialized.
            if (operand instanceof Expr.Logical(boolean isOr, List<Expr> inner)
                    && isOr != logical.isOr()) {
                inner.subList(0, inner.size() - 1)
                        .forEach(condition -> emitJumpIf(condition, isOr, next));
                candidate = inner.getLast();
            }
            emitInto(candidate, register);
            assembler.emitJump(logical.isOr() ? Op.IF_TRUE : Op.IF_FALSE, end, register, 0);
            assembler.bindLabel(next);
        }
        pushValue(operands.getLast());
        assembler.bindLabel(end);
        return register;
    }

    private int pushTable(List<Expr.Field> fields) {
        int table = assembler.getStackTop();
        int keyedCount = 0;
        for (Expr.Field field : fields) {
            keyedCount += field.key() == null ? 0 : 1;
        }
        boolean isMultiValue =
                !fields.isEmpty()
                        && fields.getLast().key() == null
                        && fields.getLast().value().isMultiValue();
        List<Expr.Field> fixedFields = isMultiValue ? fields.subList(0, fields.size() - 1) : fields;
        assembler.emit(Op.NEW_TABLE, table, fixedFields.size() - keyedCount, keyedCount);
        assembler.setStackTop(table + 1);
        int index = 1;
        for (Expr.Field field : fixedFields) {
            Expr key = field.key();
            int top = assembler.getStackTop();
            if (key != null) {
                int b = emitOperand(key);
                int c = emitOperand(field.value());
                assembler.atLine(field.line()).emit(Op.SET_TABLE, table, b, c);
                assembler.setStackTop(top);
            } else if (pushValue(field.value()) == table + FIELDS_PER_FLUSH) {
                assembler.emit(Op.SET_LIST, table, FIELDS_PER_FLUSH, index);
                index += FIELDS_PER_FLUSH;
                assembler.setStackTop(table + 1);
            }
        }
        int remainingCount =
                pushAll(isMultiValue ? List.of(fields.getLast().value()) : List.of(), table + 1);
        if (remainingCount != 0) {
            assembler.emit(Op.SET_LIST, table, remainingCount, index);
        }
        return table;
    }

    /**
     * Emits a jump to {@code target} if the truth value of {@code condition} equals {@code
     * jumpValue}; otherwise falls through.
     */
    void emitJumpIf(Expr condition, boolean jumpValue, Label target) {
        int top = assembler.getStackTop();
        switch (condition) {
            case Expr.Comparison(Op jump, Expr left, Expr right, boolean isSwapped, int line) -> {
                OperandPair operandPair = emitOperands(left, right);
                assembler
                        .atLine(line)
                        .emitJump(
                                jumpValue ? jump : jump.negateCondition(),
                                target,
                                isSwapped ? operandPair.right : operandPair.left,
                                isSwapped ? operandPair.left : operandPair.right);
            }
            case Expr.Logical(boolean isOr, List<Expr> operands) -> {
                var skipLabel = new Label();
                for (Expr operand : operands.subList(0, operands.size() - 1)) {
                    emitJumpIf(operand, isOr, isOr == jumpValue ? target : skipLabel);
                }
                emitJumpIf(operands.getLast(), jumpValue, target);
                assembler.bindLabel(skipLabel);
            }
            case Expr.Unary(Op op, Expr inner, _) when op == Op.NOT ->
                    emitJumpIf(inner, !jumpValue, target);
            case Expr.Parenthesized(Expr inner) -> emitJumpIf(inner, jumpValue, target);
            case Expr.Constant constant -> {
                if (Values.isTruthy(constant.value()) == jumpValue) {
                    assembler.emitJump(target);
                }
            }
            default ->
                    assembler.emitJump(
                            jumpValue ? Op.IF_TRUE : Op.IF_FALSE,
                            target,
                            emitOperand(condition),
                            0);
        }
        assembler.setStackTop(top);
    }
}
