package dev.aerie.lua.codegen;

import dev.aerie.lua.code.ChunkName;
import dev.aerie.lua.code.Instruction;
import dev.aerie.lua.code.Op;
import dev.aerie.lua.code.Prototype;
import dev.aerie.lua.codegen.Assembler.Label;
import dev.aerie.lua.syntax.Expr;
import dev.aerie.lua.syntax.LocalVariable;
import dev.aerie.lua.syntax.Stat;
import java.util.Arrays;
import java.util.List;

/** Generates the prototype of a function from its statements. */
final class FunctionGenerator {
    private final Assembler assembler;
    private final ExpressionGenerator expressionGenerator;
    private Label loopExit = new Label();

    private FunctionGenerator(Assembler assembler) {
        this.assembler = assembler;
        expressionGenerator = new ExpressionGenerator(assembler);
    }

    static Prototype generatePrototype(Expr.FunctionBody function, ChunkName chunk) {
        var assembler = new Assembler(chunk, function.line());
        new FunctionGenerator(assembler).emitBody(function);
        var captures = new int[function.captures().size()];
        Arrays.setAll(
                captures,
                i ->
                        switch (function.captures().get(i)) {
                            case Expr.Local(LocalVariable variable) -> variable.getRegister();
                            case Expr.Upvalue(_, int index) -> ~index;
                        });
        return assembler.buildPrototype(
                function.parameters().size(), function.isVararg(), captures);
    }

    private void emitBody(Expr.FunctionBody function) {
        declareLocals(function.parameters(), 0);
        LocalVariable argTable = function.argTable();
        if (argTable != null && argTable.isUsed()) {
            if (function.usesVarargs()) {
                assembler.emitMove(assembler.getStackTop(), assembler.addConstant(null));
            } else {
                assembler.emit(Op.ARG_TABLE, assembler.getStackTop(), 0, 0);
            }
            declareLocals(List.of(argTable), assembler.getStackTop());
        }
        emitBlock(function.body());
        if (function.body().isEmpty() || !(function.body().getLast() instanceof Stat.Return)) {
            assembler.emit(Op.RETURN, 0, 0, 0);
        }
    }

    /**
     * Assigns consecutive registers from {@code first} to {@code variables}. Those registers hold
     * the initial values.
     */
    private void declareLocals(List<LocalVariable> variables, int first) {
        assembler.setStackTop(first + variables.size());
        int register = first;
        for (LocalVariable variable : variables) {
            variable.setRegister(register);
            if (variable.needsCell()) {
                assembler.emit(Op.NEW_CELL, register, register, 0);
            }
            register++;
        }
    }

    private void emitBlock(List<Stat> statements) {
        int top = assembler.getStackTop();
        statements.forEach(this::emitStatement);
        assembler.setStackTop(top);
    }

    private void emitStatement(Stat statement) {
        int top = assembler.getStackTop();
        switch (statement) {
            case Stat.LocalDeclaration(var variables, var values) -> {
                expressionGenerator.pushAdjusted(values, variables.size());
                declareLocals(variables, top);
                return;
            }
            case Stat.LocalFunction(var variable, var function) -> {
                emitLocalFunction(variable, function);
                return;
            }
            case Stat.Assign assignment -> emitAssignment(assignment);
            case Stat.FunctionCall(var call) -> expressionGenerator.emitCall(Op.CALL, call, 0);
            case Stat.If conditional -> emitIf(conditional);
            case Stat.Return(var values) -> emitReturn(values);
            case Stat.Do(var body) -> emitBlock(body);
            case Stat.While loop -> emitWhile(loop);
            case Stat.Repeat loop -> emitRepeat(loop);
            case Stat.NumericFor loop -> emitNumericFor(loop);
            case Stat.GenericFor loop -> emitGenericFor(loop);
            case Stat.Break() -> assembler.emitJump(loopExit);
        }
        assembler.setStackTop(top);
    }

    private void emitLocalFunction(LocalVariable variable, Expr.FunctionBody function) {
        if (variable.needsCell()) {
            assembler.emitMove(assembler.getStackTop(), assembler.addConstant(null));
        }
        declareLocals(List.of(variable), assembler.getStackTop());
        emitSingleAssignment(new Expr.Local(variable), function, function.line());
    }

    private void emitAssignment(Stat.Assign assignment) {
        List<Expr> targets = assignment.targets();
        if (targets.size() == 1 && assignment.values().size() == 1) {
            emitSingleAssignment(
                    targets.getFirst(), assignment.values().getFirst(), assignment.line());
            return;
        }
        // Tables and keys are copied, since one of the assignments may change their variables.
        var tables = new int[targets.size()];
        for (int i = 0; i < tables.length; i++) {
            if (targets.get(i) instanceof Expr.Index index) {
                tables[i] = expressionGenerator.pushValue(index.table());
                expressionGenerator.pushValue(index.key());
            }
        }
        int values = assembler.getStackTop();
        expressionGenerator.pushAdjusted(assignment.values(), tables.length);
        for (int i = tables.length - 1; i >= 0; i--) {
            emitStore(targets.get(i), tables[i], tables[i] + 1, values + i, assignment.line());
        }
    }

    private void emitSingleAssignment(Expr target, Expr value, int line) {
        int top = assembler.getStackTop();
        if (target instanceof Expr.Local(LocalVariable variable) && !variable.needsCell()) {
            expressionGenerator.emitInto(value, variable.getRegister());
        } else if (target instanceof Expr.Index index) {
            int table = expressionGenerator.emitOperand(index.table());
            int key = expressionGenerator.emitOperand(index.key());
            emitStore(target, table, key, expressionGenerator.emitOperand(value), line);
        } else {
            emitStore(target, 0, 0, expressionGenerator.emitOperand(value), line);
        }
        assembler.setStackTop(top);
    }

    /**
     * {@code table} and {@code key} are operands, used only if {@code target} is an index
     * expression.
     */
    private void emitStore(Expr target, int table, int key, int value, int line) {
        assembler.atLine(line);
        switch (target) {
            case Expr.Index index ->
                    assembler.emit(
                            Op.SET_TABLE,
                            table,
                            key,
                            value,
                            ExpressionGenerator.getDebugName(index.table()));
            case Expr.Global global ->
                    assembler.emit(Op.SET_GLOBAL, 0, assembler.addConstant(global.name()), value);
            case Expr.Local(LocalVariable variable) when variable.needsCell() ->
                    assembler.emit(Op.SET_CELL, 0, variable.getRegister(), value);
            case Expr.Local(LocalVariable variable) ->
                    assembler.emitMove(variable.getRegister(), value);
            case Expr.Upvalue(_, int index) -> {
                assembler.ensureFrameSize(assembler.getStackTop() + 1);
                assembler.emit(Op.GET_UPVALUE, assembler.getStackTop(), index, 0);
                assembler.emit(Op.SET_CELL, 0, assembler.getStackTop(), value);
            }
            default -> throw new IllegalArgumentException("Not assignable: " + target);
        }
    }

    private void emitReturn(List<Expr> values) {
        if (values.size() == 1 && values.getFirst() instanceof Expr.Call call) {
            expressionGenerator.emitCall(Op.TAIL_CALL, call, Instruction.MULTIPLE_RESULTS);
        } else if (values.size() == 1 && !values.getFirst().isMultiValue()) {
            assembler.emit(Op.RETURN, expressionGenerator.emitOperand(values.getFirst()), 1, 0);
        } else {
            int first = assembler.getStackTop();
            assembler.emit(Op.RETURN, first, expressionGenerator.pushAll(values, first), 0);
        }
    }

    private void emitIf(Stat.If conditional) {
        var end = new Label();
        for (Stat.Branch branch : conditional.branches()) {
            var next = new Label();
            expressionGenerator.emitJumpIf(branch.condition(), false, next);
            emitBlock(branch.body());
            if (branch != conditional.branches().getLast() || !conditional.elseBlock().isEmpty()) {
                assembler.emitJump(end);
            }
            assembler.bindLabel(next);
        }
        emitBlock(conditional.elseBlock());
        assembler.bindLabel(end);
    }

    private void emitWhile(Stat.While loop) {
        emitLoop(
                assembler.getStackTop(),
                loop.line(),
                () -> {
                    expressionGenerator.emitJumpIf(loop.condition(), false, loopExit);
                    emitBlock(loop.body());
                });
    }

    private void emitRepeat(Stat.Repeat loop) {
        emitLoop(
                assembler.getStackTop(),
                loop.line(),
                () -> {
                    loop.body().forEach(this::emitStatement); // the body's locals stay in scope
                    expressionGenerator.emitJumpIf(loop.condition(), true, loopExit);
                });
    }

    private void emitNumericFor(Stat.NumericFor loop) {
        int counter = assembler.getStackTop();
        loop.bounds().forEach(expressionGenerator::pushValue);
        assembler.atLine(loop.line()).emit(Op.FOR_PREP, 0, counter, 0);
        emitLoop(
                counter,
                loop.line(),
                () -> {
                    assembler.emitJump(Op.FOR_LOOP, loopExit, counter, 0);
                    declareLocals(List.of(loop.variable()), assembler.getStackTop());
                    emitBlock(loop.body());
                });
    }

    private void emitGenericFor(Stat.GenericFor loop) {
        int iteratorRegister = assembler.getStackTop();
        expressionGenerator.pushAdjusted(loop.values(), 3);
        assembler.atLine(loop.line()).emit(Op.GENERIC_FOR_PREP, 0, iteratorRegister, 0);
        assembler.setStackTop(iteratorRegister + 1);
        emitLoop(
                iteratorRegister,
                loop.line(),
                () -> {
                    assembler.emitJump(
                            Op.GENERIC_FOR_LOOP,
                            loopExit,
                            iteratorRegister,
                            loop.variables().size());
                    declareLocals(loop.variables(), assembler.getStackTop());
                    emitBlock(loop.body());
                });
    }

    /**
     * Emits a loop around the code of {@code bodyEmitter}, which exits by jumping to {@link
     * #loopExit}.
     */
    private void emitLoop(int exitStackTop, int line, Runnable bodyEmitter) {
        Label outerExit = loopExit;
        loopExit = new Label();
        var header = new Label();
        assembler.bindLabel(header);
        bodyEmitter.run();
        assembler.atLine(line).emitJump(Op.LOOP, header, 0, 0);
        assembler.setStackTop(exitStackTop);
        assembler.bindLabel(loopExit);
        loopExit = outerExit;
    }
}
