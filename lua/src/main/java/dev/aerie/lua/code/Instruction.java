package dev.aerie.lua.code;

import org.jspecify.annotations.Nullable;

/**
 * A virtual machine instruction. {@link Op} defines the operands a, b and c.
 *
 * @param operandNames the source names of the operands, for error messages
 */
@SuppressWarnings("ArrayRecordComponent") // equals() is never called
public record Instruction(
        Op op, int a, int b, int c, int line, @Nullable DebugName[] operandNames) {
    /** The result count that requests all results, like {@code LUA_MULTRET}. */
    public static final int MULTIPLE_RESULTS = -1;

    /** The kind and name of a variable or field, such as {@code local} and {@code x}. */
    public record DebugName(String kind, String name) {
        public static final String METHOD = "method";
    }

    public @Nullable DebugName getOperandName(int operand) {
        return operand >= 0 && operand < operandNames.length ? operandNames[operand] : null;
    }

    public boolean isCall() {
        return op == Op.CALL || op == Op.TAIL_CALL;
    }

    /** Returns the number of registers that the count operand b encodes. */
    public int getFixedCount() {
        return b < 0 ? ~b : b;
    }

    /** Returns whether the multiple results of the previous instruction follow those registers. */
    public boolean isMultiValue() {
        return b < 0;
    }
}
