package dev.aerie.lua.jit;

import static java.util.Objects.requireNonNull;

import dev.aerie.lua.Builtin;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.code.Instruction;
import dev.aerie.lua.code.Op;
import dev.aerie.lua.code.Prototype;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A forward dataflow analysis that computes the {@link RegisterType} of each register before each
 * instruction, by iterating to a fixed point.
 *
 * <p>Arithmetic yields a non-number only through a metamethod. <i>Speculative</i> code assumes that
 * none is involved, guards its operands, and deoptimizes to the interpreter if a guard fails.
 */
final class TypeAnalysis {
    private final Prototype prototype;
    private final LuaTable globals;
    private final boolean speculative;
    private final RegisterType[] @Nullable [] typesBefore;
    private final BitSet worklist = new BitSet();

    TypeAnalysis(
            Prototype prototype,
            LuaTable globals,
            boolean speculative,
            int entryPc,
            RegisterType[] entryTypes) {
        this.prototype = prototype;
        this.globals = globals;
        this.speculative = speculative;
        typesBefore = new RegisterType[prototype.code().length][];
        propagateTypes(entryPc, entryTypes);
        for (int pc; (pc = worklist.nextSetBit(0)) >= 0; ) {
            worklist.clear(pc);
            Instruction instruction = prototype.code()[pc];
            if (instruction.op().isBranch()) {
                propagateTypes(instruction.a(), getTypesBefore(pc));
            }
            if (instruction.op().canFallThrough()) {
                propagateTypes(pc + 1, computeTypesAfter(pc));
            }
        }
    }

    Prototype getPrototype() {
        return prototype;
    }

    LuaTable getGlobals() {
        return globals;
    }

    boolean isSpeculative() {
        return speculative;
    }

    boolean isReachable(int pc) {
        return typesBefore[pc] != null;
    }

    RegisterType[] getTypesBefore(int pc) {
        return requireNonNull(typesBefore[pc]);
    }

    /** Returns the type of {@code operand} before the instruction at {@code pc}. */
    RegisterType getOperandType(int pc, int operand) {
        return operand >= 0
                ? getTypesBefore(pc)[operand]
                : RegisterType.of(prototype.constants()[~operand]);
    }

    private void propagateTypes(int pc, RegisterType[] types) {
        RegisterType[] previous = typesBefore[pc];
        RegisterType[] merged = types.clone();
        if (prototype.isJumpTarget(pc)) {
            Arrays.setAll(
                    merged,
                    register ->
                            register >= prototype.getLiveRegisterCount(pc)
                                    ? RegisterType.ANY
                                    : previous == null
                                            ? types[register]
                                            : types[register].merge(previous[register]));
        }
        if (!Arrays.equals(merged, previous)) {
            typesBefore[pc] = merged;
            worklist.set(pc);
        }
    }

    /**
     * Returns the instruction at {@code pc}, with a fixed count if its multiple results come from
     * an intrinsic.
     */
    Instruction getInstruction(int pc) {
        Instruction original = prototype.code()[pc];
        boolean isMultiValue =
                (original.isCall() || original.op() == Op.RETURN || original.op() == Op.SET_LIST)
                        && original.isMultiValue();
        return isMultiValue && findIntrinsic(pc - 1) != null
                ? new Instruction(
                        original.op(),
                        original.a(),
                        original.getFixedCount() + 1,
                        original.c(),
                        original.line(),
                        original.operandNames())
                : original;
    }

    /**
     * Returns the intrinsic that implements the call at {@code pc}, such as {@code math.floor(x)},
     * or null.
     */
    @Nullable Object findIntrinsic(int pc) {
        Instruction original = prototype.code()[pc];
        if (!speculative
                || !original.isCall()
                || Math.abs(original.c()) != 1
                || !(getOperandType(pc, original.a()).constant() instanceof Builtin builtin)) {
            return null;
        }
        Object operator = builtin.getIntrinsic();
        return operator != null
                        && getInstruction(pc).b()
                                == (operator instanceof DoubleUnaryOperator ? 1 : 2)
                ? operator
                : null;
    }

    /**
     * Returns the constant that the instruction at {@code pc} loads from a frozen table, or null.
     */
    @Nullable Object foldConstant(int pc) {
        Instruction load = prototype.code()[pc];
        Object table =
                load.op() == Op.GET_GLOBAL ? globals : getOperandType(pc, load.b()).constant();
        int key = load.op() == Op.GET_GLOBAL ? load.b() : load.c();
        Object value =
                table instanceof LuaTable constantTable && constantTable.isFrozen() && key < 0
                        ? constantTable.get(prototype.constants()[~key])
                        : null;
        return RegisterType.of(value).equals(RegisterType.ANY) ? null : value;
    }

    /** Returns whether the arithmetic instruction at {@code pc} operates on unboxed doubles. */
    boolean isNumeric(int pc) {
        Instruction operation = prototype.code()[pc];
        return speculative
                || (getOperandType(pc, operation.b()).isNumber()
                        && getOperandType(pc, operation.c()).isNumber());
    }

    /** Returns the register types on the fall-through edge of the instruction at {@code pc}. */
    RegisterType[] computeTypesAfter(int pc) {
        Instruction instruction = prototype.code()[pc];
        int a = instruction.a();
        int b = instruction.b();
        RegisterType[] types = getTypesBefore(pc).clone();
        switch (instruction.op()) {
            case MOVE -> types[a] = getOperandType(pc, b);
            case GET_GLOBAL, GET_TABLE -> types[a] = RegisterType.of(foldConstant(pc));
            case GET_UPVALUE, NEW_CELL, GET_CELL, NEW_TABLE, NOT, CONCAT, ARG_TABLE, CLOSURE ->
                    types[a] = RegisterType.ANY;
            case ADD, SUBTRACT, MULTIPLY, DIVIDE, MODULO, POWER, NEGATE ->
                    types[a] = isNumeric(pc) ? RegisterType.NUMBER : RegisterType.ANY;
            case LENGTH -> types[a] = RegisterType.NUMBER;
            case FOR_PREP -> Arrays.fill(types, b, b + 3, RegisterType.NUMBER);
            case FOR_LOOP -> types[b + 3] = RegisterType.NUMBER;
            case GENERIC_FOR_PREP -> types[b] = RegisterType.ANY;
            case GENERIC_FOR_LOOP ->
                    Arrays.fill(types, b + 1, b + 1 + instruction.c(), RegisterType.ANY);
            case CALL, VARARGS -> {
                Arrays.fill(types, a, types.length, RegisterType.ANY);
                if (findIntrinsic(pc) != null) {
                    types[a] = RegisterType.NUMBER;
                }
            }
            default -> {}
        }
        return types;
    }
}
