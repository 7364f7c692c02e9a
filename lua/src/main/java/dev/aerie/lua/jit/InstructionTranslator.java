package dev.aerie.lua.jit;

import static dev.aerie.lua.jit.BytecodeEmitter.CLOSURE_SLOT;

import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.code.Instruction;
import dev.aerie.lua.code.Op;
import dev.aerie.lua.code.Prototype;
import dev.aerie.lua.vm.Closure;
import dev.aerie.lua.vm.FunctionCode;
import dev.aerie.lua.vm.GenericForIterator;
import dev.aerie.lua.vm.Operations;
import dev.aerie.lua.vm.ResourceBudget;
import dev.aerie.lua.vm.UpvalueCell;
import dev.aerie.lua.vm.VirtualMachine;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.util.Arrays;
import java.util.function.IntConsumer;

/**
 * Translates a function's instructions to bytecode. {@link Operations} implements their semantics.
 */
final class InstructionTranslator {
    /** Back edges are counted in a JVM local, and charged to the budget in batches of this size. */
    private static final int ITERATIONS_PER_CHARGE = 256;

    private final FunctionCode functionCode;
    private final VirtualMachine vm;
    private final TypeAnalysis analysis;
    private final BytecodeEmitter emitter;
    private final CodeBuilder code;
    private final CallTranslator callTranslator;
    private final Label[] labels;

    InstructionTranslator(
            FunctionCode functionCode, TypeAnalysis analysis, BytecodeEmitter emitter) {
        this.functionCode = functionCode;
        this.analysis = analysis;
        this.emitter = emitter;
        vm = functionCode.getVm();
        code = emitter.code;
        callTranslator = new CallTranslator(vm, analysis, emitter);
        labels = new Label[analysis.getPrototype().code().length];
        Arrays.setAll(labels, _ -> emitter.code.newLabel());
    }

    /**
     * Emits the code that is reachable from {@code entryPc}, where the registers have {@code
     * types}.
     */
    void translate(int entryPc, RegisterType[] types) {
        code.iconst_0()
                .istore(BytecodeEmitter.SAVED_PC_SLOT)
                .aconst_null()
                .astore(BytecodeEmitter.MULTIPLE_RESULTS_SLOT);
        code.loadConstant(ITERATIONS_PER_CHARGE).istore(BytecodeEmitter.LOOP_COUNTER_SLOT);
        Label first = code.newBoundLabel();
        emitJump(types, entryPc);
        for (int pc = 0; pc < labels.length; pc++) {
            if (analysis.isReachable(pc)) {
                code.labelBinding(labels[pc]);
                emitter.setPc(pc);
                Instruction instruction = analysis.getInstruction(pc);
                translateInstruction(pc, instruction);
                if (instruction.op().canFallThrough()) {
                    emitter.boxRegistersFor(analysis.computeTypesAfter(pc), pc + 1);
                }
            }
        }
        Label handler = code.newBoundLabel();
        code.exceptionCatch(first, handler, handler, BytecodeEmitter.toClassDesc(LuaError.class));
        emitter.pushConstant(analysis.getPrototype(), Prototype.class)
                .code
                .iload(BytecodeEmitter.SAVED_PC_SLOT);
        emitter.invoke(RuntimeMethod.UNWIND_LUA_FRAME).code.athrow();
        emitter.emitDeoptimizationHandler(functionCode);
    }

    private BytecodeEmitter pushOperations() {
        return emitter.savePc().pushConstant(vm.getOperations(), Operations.class);
    }

    private void translateInstruction(int pc, Instruction i) {
        int a = i.a();
        int b = i.b();
        int c = i.c();
        switch (i.op()) {
            case MOVE -> emitMove(a, b);
            case GET_GLOBAL, GET_TABLE -> emitGetTable(pc, i);
            case SET_GLOBAL ->
                    emitSetTable(
                            pushOperations().pushConstant(analysis.getGlobals(), LuaTable.class),
                            b,
                            c);
            case SET_TABLE -> emitSetTable(pushOperations().pushObject(a), b, c);
            case GET_UPVALUE -> pushUpvalue(b).storeObject(a);
            case NEW_CELL ->
                    emitter.newObject(UpvalueCell.class, () -> emitter.pushObject(b), Object.class)
                            .storeObject(a);
            case GET_CELL ->
                    emitter.pushObject(b)
                            .checkCast(UpvalueCell.class)
                            .invoke(RuntimeMethod.CELL_GET)
                            .storeObject(a);
            case SET_CELL ->
                    emitter.pushObject(b)
                            .checkCast(UpvalueCell.class)
                            .pushObject(c)
                            .invoke(RuntimeMethod.CELL_SET);
            case NEW_TABLE ->
                    emitter.newObject(
                                    LuaTable.class,
                                    () -> emitter.pushInt(b).pushInt(c),
                                    int.class,
                                    int.class)
                            .storeObject(a);
            case SET_LIST ->
                    emitter.pushObject(a)
                            .checkCast(LuaTable.class)
                            .pushInt(c)
                            .pushValueList(a + 1, i)
                            .invoke(RuntimeMethod.SET_LIST);
            case ADD, SUBTRACT, MULTIPLY, DIVIDE, MODULO, POWER, NEGATE -> emitArithmetic(pc, i);
            case NOT -> {
                pushIsTruthy(b).code.iconst_1().ixor();
                emitter.invoke(RuntimeMethod.BOX_BOOLEAN).storeObject(a);
            }
            case LENGTH ->
                    emitter.savePc().pushObject(b).invoke(RuntimeMethod.LENGTH).storeNumber(a);
            case CONCAT ->
                    pushOperations()
                            .pushArray(c, n -> emitter.pushObject(b + n))
                            .invoke(RuntimeMethod.CONCAT)
                            .storeObject(a);
            case JUMP -> emitJump(analysis.getTypesBefore(pc), a);
            case LOOP -> emitBackEdge(pc, a);
            case IF_TRUE, IF_FALSE -> {
                pushIsTruthy(b);
                emitBranch(pc, i.op() == Op.IF_TRUE ? Opcode.IFNE : Opcode.IFEQ);
            }
            case IF_EQUAL, IF_NOT_EQUAL -> {
                pushIsEqual(b, c);
                emitBranch(pc, i.op() == Op.IF_EQUAL ? Opcode.IFNE : Opcode.IFEQ);
            }
            case IF_LESS, IF_NOT_LESS, IF_LESS_EQUAL, IF_NOT_LESS_EQUAL -> emitComparison(pc, i);
            case FOR_PREP -> emitForPrep(b);
            case FOR_LOOP -> emitForLoop(pc, b);
            case GENERIC_FOR_PREP ->
                    emitter.newObject(
                                    GenericForIterator.class,
                                    () -> emitter.pushObject(b).pushObject(b + 1).pushObject(b + 2),
                                    Object.class,
                                    Object.class,
                                    Object.class)
                            .storeObject(b);
            case GENERIC_FOR_LOOP -> emitGenericForLoop(pc, b, c);
            case CALL, TAIL_CALL -> callTranslator.translateCall(pc, i);
            case RETURN -> callTranslator.translateReturn(i);
            case VARARGS -> callTranslator.translateVarargs(i);
            case ARG_TABLE ->
                    emitter.pushLocal(BytecodeEmitter.VARARGS_SLOT)
                            .invoke(RuntimeMethod.CREATE_ARG_TABLE)
                            .storeObject(a);
            case CLOSURE -> emitClosure(a, functionCode.getNestedCode(b));
        }
    }

    private void emitMove(int target, int source) {
        if (emitter.isNumber(source)) {
            emitter.pushNumber(source).storeNumber(target);
        } else {
            emitter.pushObject(source).storeObject(target);
        }
    }

    private void emitGetTable(int pc, Instruction load) {
        Object foldedValue = analysis.foldConstant(pc);
        if (foldedValue instanceof Double number) {
            code.loadConstant(number);
            emitter.storeNumber(load.a());
        } else if (foldedValue != null) {
            emitter.pushConstant(foldedValue, Object.class).storeObject(load.a());
        } else {
            RuntimeMethod.TableAccessors accessors =
                    load.op() == Op.GET_TABLE
                            ? pushOperations().pushObject(load.b()).pushKey(load.c())
                            : pushOperations()
                                    .pushConstant(analysis.getGlobals(), LuaTable.class)
                                    .pushKey(load.b());
            emitter.invoke(accessors.get()).storeObject(load.a());
        }
    }

    private static void emitSetTable(BytecodeEmitter table, int key, int value) {
        RuntimeMethod.TableAccessors accessors = table.pushKey(key);
        table.pushObject(value).invoke(accessors.set());
    }

    private BytecodeEmitter pushUpvalue(int index) {
        return emitter.pushLocal(CLOSURE_SLOT)
                .checkCast(Closure.class)
                .pushInt(index)
                .invoke(RuntimeMethod.GET_UPVALUE);
    }

    private void emitArithmetic(int pc, Instruction i) {
        if (!analysis.isNumeric(pc)) {
            pushOperations().pushConstant(i.op(), Op.class).pushObject(i.b()).pushObject(i.c());
            emitter.invoke(RuntimeMethod.ARITHMETIC).storeObject(i.a());
            return;
        }
        emitter.pushGuardedNumber(i.b(), RuntimeMethod.GUARD_COERCIBLE);
        if (i.op() != Op.NEGATE) {
            emitter.pushGuardedNumber(i.c(), RuntimeMethod.GUARD_COERCIBLE);
        }
        switch (i.op()) {
            case ADD -> code.dadd();
            case SUBTRACT -> code.dsub();
            case MULTIPLY -> code.dmul();
            case DIVIDE -> code.ddiv();
            case MODULO -> emitter.invoke(RuntimeMethod.MODULO);
            case POWER -> emitter.invoke(RuntimeMethod.POWER);
            default -> code.dneg();
        }
        emitter.storeNumber(i.a());
    }

    private BytecodeEmitter pushIsTruthy(int operand) {
        return emitter.pushObject(operand).invoke(RuntimeMethod.IS_TRUTHY);
    }

    private void pushIsEqual(int left, int right) {
        if (emitter.isNumber(left) && !emitter.isNumber(right)) {
            pushIsEqual(right, left);
        } else if (emitter.isNumber(right)) {
            emitter.pushObject(left).pushNumber(right).invoke(RuntimeMethod.IS_EQUAL_TO_NUMBER);
        } else if (left < 0 || right < 0) {
            emitter.pushObject(Math.min(left, right))
                    .pushObject(Math.max(left, right))
                    .invoke(RuntimeMethod.RAW_EQUALS);
        } else {
            pushOperations().pushObject(left).pushObject(right).invoke(RuntimeMethod.IS_EQUAL);
        }
    }

    private void emitComparison(int pc, Instruction i) {
        boolean strict = i.op() == Op.IF_LESS || i.op() == Op.IF_NOT_LESS;
        boolean jumpsIfTrue = i.op() == Op.IF_LESS || i.op() == Op.IF_LESS_EQUAL;
        boolean left = emitter.isNumber(i.b());
        boolean right = emitter.isNumber(i.c());
        if (analysis.isSpeculative() ? left || right : left && right) {
            emitter.pushGuardedNumber(i.b(), RuntimeMethod.GUARD_NUMBER)
                    .pushGuardedNumber(i.c(), RuntimeMethod.GUARD_NUMBER)
                    .code
                    .dcmpg();
            Opcode condition = strict ? Opcode.IFLT : Opcode.IFLE;
            emitBranch(pc, jumpsIfTrue ? condition : negateCondition(condition));
        } else {
            pushOperations()
                    .pushObject(i.b())
                    .pushObject(i.c())
                    .invoke(strict ? RuntimeMethod.IS_LESS : RuntimeMethod.IS_LESS_OR_EQUAL);
            emitBranch(pc, jumpsIfTrue ? Opcode.IFNE : Opcode.IFEQ);
        }
    }

    private static Opcode negateCondition(Opcode branchOpcode) {
        return switch (branchOpcode) {
            case IFEQ -> Opcode.IFNE;
            case IFNE -> Opcode.IFEQ;
            case IFLT -> Opcode.IFGE;
            case IFGE -> Opcode.IFLT;
            case IFLE -> Opcode.IFGT;
            default -> Opcode.IFLE;
        };
    }

    private void emitJump(RegisterType[] types, int target) {
        emitter.boxRegistersFor(types, target);
        code.goto_(labels[target]);
    }

    /**
     * Emits the jump of the instruction at {@code pc}, taken if the int on the stack satisfies
     * {@code branchOpcode}.
     */
    private void emitBranch(int pc, Opcode branchOpcode) {
        int target = analysis.getInstruction(pc).a();
        if (emitter.needsBoxing(analysis.getTypesBefore(pc), target)) {
            Label fallThrough = code.newLabel();
            code.branch(negateCondition(branchOpcode), fallThrough);
            emitJump(analysis.getTypesBefore(pc), target);
            code.labelBinding(fallThrough);
        } else {
            code.branch(branchOpcode, labels[target]);
        }
    }

    private void emitBackEdge(int pc, int loopHeaderPc) {
        Label fallThrough = code.newLabel();
        code.iinc(BytecodeEmitter.LOOP_COUNTER_SLOT, -1)
                .iload(BytecodeEmitter.LOOP_COUNTER_SLOT)
                .ifgt(fallThrough);
        emitter.savePc()
                .pushConstant(vm.getBudget(), ResourceBudget.class)
                .code
                .loadConstant((long) ITERATIONS_PER_CHARGE);
        emitter.invoke(RuntimeMethod.CHARGE_STEPS)
                .pushInt(ITERATIONS_PER_CHARGE)
                .code
                .istore(BytecodeEmitter.LOOP_COUNTER_SLOT);
        code.labelBinding(fallThrough);
        emitJump(analysis.getTypesBefore(pc), loopHeaderPc);
    }

    private void emitForPrep(int counter) {
        for (int i = 0; i < 3; i++) {
            if (!emitter.isNumber(counter + i)) {
                emitter.savePc()
                        .pushObject(counter + i)
                        .pushInt(i)
                        .invoke(RuntimeMethod.TO_FOR_PARAMETER)
                        .storeNumber(counter + i);
            }
        }
        emitter.loadNumber(counter).loadNumber(counter + 2).code.dsub();
        emitter.storeNumber(counter);
    }

    private void emitForLoop(int pc, int counter) {
        emitter.pushNumber(counter).pushNumber(counter + 2).code.dadd();
        emitter.storeNumber(counter);
        emitter.pushNumber(counter)
                .pushNumber(counter + 1)
                .pushNumber(counter + 2)
                .invoke(RuntimeMethod.IS_WITHIN_FOR_LIMIT);
        emitBranch(pc, Opcode.IFEQ);
        emitter.pushNumber(counter).storeNumber(counter + 3);
    }

    private void emitGenericForLoop(int pc, int register, int variableCount) {
        emitter.savePc()
                .pushObject(register)
                .checkCast(GenericForIterator.class)
                .pushConstant(vm, VirtualMachine.class)
                .invoke(RuntimeMethod.ITERATOR_ADVANCE);
        emitBranch(pc, Opcode.IFEQ);
        emitter.pushObject(register)
                .checkCast(GenericForIterator.class)
                .invoke(RuntimeMethod.ITERATOR_GET_KEY)
                .storeObject(register + 1);
        for (int i = 1; i < variableCount; i++) {
            emitter.pushObject(register)
                    .checkCast(GenericForIterator.class)
                    .pushInt(i)
                    .invoke(RuntimeMethod.ITERATOR_GET_VALUE)
                    .storeObject(register + 1 + i);
        }
    }

    private void emitClosure(int target, FunctionCode nestedCode) {
        int[] captures = nestedCode.getPrototype().captures();
        IntConsumer capture =
                i -> {
                    if (captures[i] == target) {
                        code.aconst_null();
                    } else if (captures[i] >= 0) {
                        emitter.pushObject(captures[i]);
                    } else {
                        pushUpvalue(~captures[i]);
                    }
                };
        emitter.newObject(
                Closure.class,
                () ->
                        emitter.pushConstant(nestedCode, FunctionCode.class)
                                .pushArray(captures.length, capture),
                FunctionCode.class,
                Object[].class);
        for (int i = 0; i < captures.length; i++) {
            if (captures[i] == target) {
                emitter.pushInt(i).invoke(RuntimeMethod.CAPTURE_SELF);
            }
        }
        emitter.storeObject(target);
    }
}
