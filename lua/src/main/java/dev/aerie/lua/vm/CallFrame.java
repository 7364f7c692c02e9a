package dev.aerie.lua.vm;

import dev.aerie.lua.Values;
import dev.aerie.lua.code.Instruction;
import dev.aerie.lua.code.Prototype;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The interpreter's activation record of a Lua function. */
final class CallFrame {
    /** The value of {@code pc} after on-stack replacement has moved the call to compiled code. */
    static final int OSR_PC = -1;

    final Closure closure;
    final @Nullable Object[] registers;
    final @Nullable Object[] varargs;

    /** The index of the current instruction, or of the first to execute. */
    int pc;

    /** The multiple results of the previous instruction; see {@code Op}. */
    @Nullable Object multipleResults;

    @Nullable CallFrame caller;

    /** Whether this frame replaced another through a tail call. */
    boolean isTailCall;

    /** The number of loop back edges taken in this call. */
    int backEdgeCount;

    CallFrame(Closure closure, @Nullable Object[] registers, @Nullable Object[] varargs) {
        this.closure = closure;
        this.registers = registers;
        this.varargs = varargs;
    }

    static CallFrame of(Closure closure, @Nullable Object[] arguments) {
        return of(closure, arguments, 0, arguments.length);
    }

    /**
     * Creates a frame whose arguments are the {@code count} elements of {@code values} at {@code
     * from}.
     */
    static CallFrame of(Closure closure, @Nullable Object[] values, int from, int count) {
        Prototype prototype = closure.getFunctionCode().getPrototype();
        @Nullable Object[] registers = new Object[prototype.frameSize()];
        int namedCount = Math.min(count, prototype.parameterCount());
        for (int i = 0; i < namedCount; i++) {
            registers[i] = values[from + i];
        }
        boolean hasVarargs = prototype.isVararg() && count > namedCount;
        return new CallFrame(
                closure,
                registers,
                hasVarargs
                        ? Arrays.copyOfRange(values, from + namedCount, from + count)
                        : Values.NONE);
    }

    Prototype getPrototype() {
        return closure.getFunctionCode().getPrototype();
    }

    /**
     * Returns the registers that {@code instruction} counts from {@code first}, then any multiple
     * results.
     */
    @Nullable Object[] getValueList(int first, Instruction instruction) {
        @Nullable Object[] fixed = copyRegisters(first, instruction.getFixedCount());
        return instruction.isMultiValue() ? Values.appendResults(fixed, multipleResults) : fixed;
    }

    @Nullable Object[] copyRegisters(int first, int count) {
        @Nullable Object[] values = new Object[count];
        System.arraycopy(registers, first, values, 0, count);
        return values;
    }

    /** Stores {@code results} in the destination of {@code instruction}. */
    void storeResults(Instruction instruction, @Nullable Object results) {
        if (instruction.c() == Instruction.MULTIPLE_RESULTS) {
            multipleResults = results;
        }
        for (int i = 0; i < instruction.c(); i++) {
            registers[instruction.a() + i] = Values.getResult(results, i);
        }
    }
}
