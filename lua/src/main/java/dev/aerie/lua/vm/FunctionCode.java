package dev.aerie.lua.vm;

import static java.util.Objects.requireNonNull;

import dev.aerie.lua.CallTarget;
import dev.aerie.lua.code.Instruction;
import dev.aerie.lua.code.Prototype;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The runtime state of a {@link Prototype} in one virtual machine: its hotness counter and its
 * entry point, which is the interpreter until the function is compiled.
 */
public final class FunctionCode implements CallTarget {
    /** The hotness of one call, in loop iterations. */
    private static final int HOTNESS_PER_CALL = 50;

    /** After this many deoptimizations, the function is recompiled without speculation. */
    private static final int MAX_DEOPTIMIZATIONS = 8;

    private final VirtualMachine vm;
    private final Prototype prototype;
    private final FunctionCode[] nestedCode;
    private CallTarget entryPoint = this;
    private long hotness;
    private int deoptimizationCount;
    private boolean tooLarge;

    FunctionCode(VirtualMachine vm, Prototype prototype) {
        this.vm = vm;
        this.prototype = prototype;
        nestedCode = new FunctionCode[prototype.nestedPrototypes().length];
        Arrays.setAll(nestedCode, i -> new FunctionCode(vm, prototype.nestedPrototypes()[i]));
    }

    public VirtualMachine getVm() {
        return vm;
    }

    public Prototype getPrototype() {
        return prototype;
    }

    public FunctionCode getNestedCode(int index) {
        return nestedCode[index];
    }

    /** Returns the compiled code, or this object while the function is interpreted. */
    CallTarget getEntryPoint() {
        return entryPoint;
    }

    /**
     * Counts a call, compiles the function if it is hot, and returns whether to use the compiled
     * entry point.
     */
    boolean countCall() {
        if (!vm.canRunCompiled()) {
            return false;
        }
        hotness += HOTNESS_PER_CALL;
        if (entryPoint == this && hotness >= vm.getCompileThreshold() && !tooLarge) {
            CallTarget compiled = vm.getJitCompiler().compile(this, shouldSpeculate());
            tooLarge = compiled == null;
            entryPoint = compiled == null ? this : compiled;
        }
        return entryPoint != this;
    }

    /**
     * Counts a loop iteration. Returns an on-stack replacement entry once {@code frame} is hot, and
     * otherwise null.
     */
    @Nullable CallTarget countBackEdge(CallFrame frame, int loopHeaderPc) {
        hotness++;
        if (++frame.backEdgeCount <= vm.getCompileThreshold() / 2
                || tooLarge
                || !vm.canRunCompiled()) {
            return null;
        }
        CallTarget compiled =
                vm.getJitCompiler()
                        .compileOsr(this, shouldSpeculate(), loopHeaderPc, frame.registers);
        tooLarge = compiled == null;
        return compiled;
    }

    private boolean shouldSpeculate() {
        return deoptimizationCount < MAX_DEOPTIMIZATIONS;
    }

    @Override
    public @Nullable Object call(@Nullable Object function, @Nullable Object[] arguments) {
        return countCall() ? entryPoint.call(function, arguments) : interpret(function, arguments);
    }

    public @Nullable Object interpret(@Nullable Object function, @Nullable Object[] arguments) {
        vm.enterFrame();
        return new Interpreter(vm, false)
                .run(CallFrame.of((Closure) requireNonNull(function), arguments));
    }

    /** Resumes a deoptimized call in the interpreter at {@code pc}. */
    public @Nullable Object resumeInterpreted(
            Closure closure, int pc, @Nullable Object[] registers, @Nullable Object[] varargs) {
        if (++deoptimizationCount == MAX_DEOPTIMIZATIONS) {
            entryPoint = this;
        }
        var frame = new CallFrame(closure, registers, varargs);
        frame.pc = pc;
        Instruction next = prototype.code()[pc];
        if (next.isCall() && next.isMultiValue()) {
            // Compiled code stores an intrinsic's result in the register after the fixed arguments.
            frame.multipleResults = registers[next.a() + 1 + next.getFixedCount()];
        }
        return new Interpreter(vm, false).run(frame);
    }
}
