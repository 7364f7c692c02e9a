package dev.aerie.lua.vm;

import dev.aerie.lua.CallTarget;
import org.jspecify.annotations.Nullable;

/**
 * Compiles hot functions. If {@code speculative} is set, the code may assume that arithmetic
 * involves no metamethod, and must deoptimize if it does.
 */
public interface JitCompiler {
    /** Returns the compiled {@code function}, or null if it is too large. */
    @Nullable CallTarget compile(FunctionCode function, boolean speculative);

    /**
     * Returns an on-stack replacement (OSR) entry at {@code loopHeaderPc}, specialized for the
     * current {@code registers}, or null if {@code function} is too large. The entry's arguments
     * are the registers, then the varargs array.
     */
    @Nullable CallTarget compileOsr(
            FunctionCode function,
            boolean speculative,
            int loopHeaderPc,
            @Nullable Object[] registers);
}
