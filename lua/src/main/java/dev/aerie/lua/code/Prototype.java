package dev.aerie.lua.code;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The immutable compiled form of a function.
 *
 * @param captures for each upvalue, a register of the enclosing function, or ~index of one of its
 *     upvalues
 * @param liveRegisterCounts for each jump target, the number of live registers; for other
 *     instructions, {@link #NOT_A_JUMP_TARGET}
 */
@SuppressWarnings("ArrayRecordComponent") // equals() is never called
public record Prototype(
        ChunkName chunkName,
        Instruction[] code,
        @Nullable Object[] constants,
        Prototype[] nestedPrototypes,
        int[] captures,
        byte[] liveRegisterCounts,
        int parameterCount,
        boolean isVararg,
        int frameSize) {

    public static final int NOT_A_JUMP_TARGET = 255;

    private static final int HEADER_BYTES = 16;
    private static final int INSTRUCTION_BYTES = 41;

    /** The fixed overhead of a prototype, its arrays and its runtime state. */
    private static final int FUNCTION_BYTES = 184;

    public boolean isJumpTarget(int pc) {
        return getLiveRegisterCount(pc) != NOT_A_JUMP_TARGET;
    }

    public int getLiveRegisterCount(int pc) {
        return Byte.toUnsignedInt(liveRegisterCounts[pc]);
    }

    /**
     * Returns the estimated heap size of the instructions and constants, including nested
     * prototypes.
     */
    public long estimateBytes() {
        long bytes =
                FUNCTION_BYTES + (long) INSTRUCTION_BYTES * code.length + estimateNestedBytes();
        for (Object constant : constants) {
            bytes +=
                    HEADER_BYTES + (constant instanceof String text ? text.length() : Double.BYTES);
        }
        return bytes;
    }

    public long estimateNestedBytes() {
        return Arrays.stream(nestedPrototypes).mapToLong(Prototype::estimateBytes).sum();
    }
}
