package dev.aerie.lua.jit;

import dev.aerie.lua.Values;
import dev.aerie.lua.vm.Closure;
import dev.aerie.lua.vm.FunctionCode;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Type guards, and the transfer of a frame from speculative code to the interpreter when one fails.
 */
final class Deoptimizer {
    /** Caught within the compiled function that throws it. */
    static final class GuardFailure extends RuntimeException {
        private GuardFailure() {
            super(null, null, false, false);
        }
    }

    private final FunctionCode functionCode;
    private final BitSet[] unboxedRegisters;

    Deoptimizer(FunctionCode functionCode, TypeAnalysis analysis) {
        this.functionCode = functionCode;
        unboxedRegisters = new BitSet[functionCode.getPrototype().code().length];
        for (int pc = 0; pc < unboxedRegisters.length; pc++) {
            unboxedRegisters[pc] = new BitSet();
            for (int register = 0;
                    analysis.isReachable(pc) && register < analysis.getTypesBefore(pc).length;
                    register++) {
                unboxedRegisters[pc].set(
                        register, analysis.getTypesBefore(pc)[register].isNumber());
            }
        }
    }

    /** The guard for an arithmetic operand: a number or a numeric string. */
    static double guardCoercible(@Nullable Object value) {
        return value instanceof Double number ? number : guardNumber(Values.coerceToNumber(value));
    }

    /** The guard for a comparison operand: a number, without coercion. */
    static double guardNumber(@Nullable Object value) {
        if (value instanceof Double number) {
            return number;
        }
        throw new GuardFailure();
    }

    /**
     * Resumes the call in the interpreter at {@code pc}, given the boxed and unboxed slots of each
     * register.
     */
    @Nullable Object deoptimize(
            Object closure,
            int pc,
            @Nullable Object[] objects,
            double[] doubles,
            @Nullable Object[] varargs) {
        unboxedRegisters[pc].stream().forEach(register -> objects[register] = doubles[register]);
        return functionCode.resumeInterpreted((Closure) closure, pc, objects, varargs);
    }
}
