package dev.aerie.lua.jit;

import dev.aerie.lua.CallTarget;
import dev.aerie.lua.vm.FunctionCode;
import dev.aerie.lua.vm.JitCompiler;
import org.jspecify.annotations.Nullable;

/** The {@link JitCompiler} that generates JVM bytecode. */
public final class BytecodeJitCompiler implements JitCompiler {
    @Override
    public @Nullable CallTarget compile(FunctionCode function, boolean speculative) {
        return new FunctionCompiler(function, speculative).compile();
    }

    @Override
    public @Nullable CallTarget compileOsr(
            FunctionCode function,
            boolean speculative,
            int loopHeaderPc,
            @Nullable Object[] registers) {
        return new FunctionCompiler(function, speculative).compileOsr(loopHeaderPc, registers);
    }
}
