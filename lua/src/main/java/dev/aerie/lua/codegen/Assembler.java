package dev.aerie.lua.codegen;

import dev.aerie.lua.LuaError;
import dev.aerie.lua.code.ChunkName;
import dev.aerie.lua.code.Instruction;
import dev.aerie.lua.code.Instruction.DebugName;
import dev.aerie.lua.code.Op;
import dev.aerie.lua.code.Prototype;
import dev.aerie.lua.syntax.Expr;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Accumulates the instructions and constants of one function. Registers are allocated as a stack.
 */
final class Assembler {
    private static final int MAX_REGISTERS = 250;
    private static final @Nullable DebugName[] NO_OPERAND_NAMES = {};

    /** A jump target, which jumps may reference before it is bound. */
    static final class Label {
        private int pc;
        private int liveRegisterCount;
    }

    private record Jump(int pc, Label label) {}

    private final ChunkName chunk;
    private final List<Instruction> code = new ArrayList<>();
    private final List<Jump> jumps = new ArrayList<>();
    private final List<@Nullable Object> constants = new ArrayList<>();
    private final Map<@Nullable Object, Integer> constantOperands = new HashMap<>();
    private final List<Prototype> nestedPrototypes = new ArrayList<>();
    private int line;
    private int stackTop;
    private int frameSize;

    Assembler(ChunkName chunk, int line) {
        this.chunk = chunk;
        this.line = line;
    }

    /** Returns the first free register. */
    int getStackTop() {
        return stackTop;
    }

    void setStackTop(int firstFree) {
        stackTop = firstFree;
        ensureFrameSize(stackTop);
    }

    /** Grows the frame size to at least {@code count} registers. */
    void ensureFrameSize(int count) {
        if (count >= MAX_REGISTERS) {
            throw LuaError.of(chunk.formatSyntaxError(line, "function or expression too complex"));
        }
        frameSize = Math.max(frameSize, count);
    }

    /**
     * Adds {@code value} to the constant table if it is absent, and returns its operand encoding.
     */
    int addConstant(@Nullable Object value) {
        Integer existingOperand = constantOperands.putIfAbsent(value, ~constants.size());
        if (existingOperand != null) {
            return existingOperand;
        }
        constants.add(value);
        return ~(constants.size() - 1);
    }

    int addNestedFunction(Expr.FunctionBody function) {
        nestedPrototypes.add(FunctionGenerator.generatePrototype(function, chunk));
        return nestedPrototypes.size() - 1;
    }

    /** Sets the source line of subsequent instructions. */
    Assembler atLine(int sourceLine) {
        line = sourceLine;
        return this;
    }

    void emit(Op op, int a, int b, int c) {
        emit(op, a, b, c, NO_OPERAND_NAMES);
    }

    void emit(Op op, int a, int b, int c, @Nullable DebugName... operandNames) {
        code.add(new Instruction(op, a, b, c, line, operandNames));
    }

    void emitMove(int register, int operand) {
        if (register != operand) {
            emit(Op.MOVE, register, operand, 0);
        }
    }

    void emitJump(Op op, Label label, int b, int c) {
        jumps.add(new Jump(code.size(), label));
        emit(op, 0, b, c);
    }

    void emitJump(Label label) {
        emitJump(Op.JUMP, label, 0, 0);
    }

    /**
     * Binds {@code label} to the next instruction. Only the registers below the stack top are live
     * there.
     */
    void bindLabel(Label label) {
        label.pc = code.size();
        label.liveRegisterCount = stackTop;
    }

    Prototype buildPrototype(int parameterCount, boolean isVararg, int[] captures) {
        Instruction[] instructions = code.toArray(new Instruction[0]);
        var liveRegisterCounts = new byte[instructions.length];
        Arrays.fill(liveRegisterCounts, (byte) Prototype.NOT_A_JUMP_TARGET);
        for (Jump jump : jumps) {
            Instruction unresolved = instructions[jump.pc];
            int pc = jump.label.pc;
            instructions[jump.pc] =
                    new Instruction(
                            unresolved.op(),
                            pc,
                            unresolved.b(),
                            unresolved.c(),
                            unresolved.line(),
                            NO_OPERAND_NAMES);
            liveRegisterCounts[pc] =
                    (byte)
                            Math.min(
                                    Byte.toUnsignedInt(liveRegisterCounts[pc]),
                                    jump.label.liveRegisterCount);
        }
        return new Prototype(
                chunk,
                instructions,
                constants.toArray(),
                nestedPrototypes.toArray(new Prototype[0]),
                captures,
                liveRegisterCounts,
                parameterCount,
                isVararg,
                frameSize);
    }
}
