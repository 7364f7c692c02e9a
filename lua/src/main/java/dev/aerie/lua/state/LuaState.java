package dev.aerie.lua.state;

import dev.aerie.lua.ExecutionMonitor;
import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaFunction;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.jit.BytecodeJitCompiler;
import dev.aerie.lua.vm.Closure;
import dev.aerie.lua.vm.VirtualMachine;
import org.jspecify.annotations.Nullable;

/**
 * A Lua state: the entry point for loading and calling Lua code. It is confined to one thread.
 *
 * {@snippet :
 * var lua = new LuaState(ExecutionMonitor.NONE);
 * StandardLibraries.install(lua, System::nanoTime);
 * Object sum = lua.run(lua.load("local a, b = ... return a + b", "=sum"), 1.0, 2.0);
 * }
 *
 * <p>Functions start in an interpreter that keeps its frames on the heap, so that it can suspend a
 * coroutine, make unbounded tail calls and recurse deeply. Hot functions are compiled to JVM
 * classes, which are unloaded with them.
 */
public final class LuaState {
    /** The hotness, in loop iterations, at which compiling a function is expected to save time. */
    public static final int DEFAULT_COMPILE_THRESHOLD = 200_000;

    private final VirtualMachine vm;

    public LuaState(ExecutionMonitor monitor) {
        this(monitor, DEFAULT_COMPILE_THRESHOLD);
    }

    /** With a {@code compileThreshold} of 0, each function is compiled before its first call. */
    public LuaState(ExecutionMonitor monitor, int compileThreshold) {
        vm = new VirtualMachine(monitor, new BytecodeJitCompiler(), compileThreshold);
    }

    public LuaTable getGlobals() {
        return vm.getGlobals();
    }

    /**
     * Compiles {@code source} to a function, or throws a {@link LuaError}.
     *
     * @param chunkName the name in error messages, such as {@code @file} or {@code =name}
     */
    public LuaFunction load(String source, String chunkName) {
        return vm.load(source, chunkName);
    }

    /**
     * Returns the estimated heap size of the prototype of {@code function}, including nested ones.
     */
    public static long estimateCodeBytes(LuaFunction function) {
        return function instanceof Closure closure
                ? closure.getFunctionCode().getPrototype().estimateBytes()
                : 0;
    }

    /** As {@link #estimateCodeBytes}, for only the nested prototypes, which can outlive the run. */
    public static long estimateNestedCodeBytes(LuaFunction function) {
        return function instanceof Closure closure
                ? closure.getFunctionCode().getPrototype().estimateNestedBytes()
                : 0;
    }

    /**
     * Calls {@code function} with a new resource budget, and returns its results. Every failure is
     * a {@link LuaError}.
     */
    public @Nullable Object run(LuaFunction function, @Nullable Object... arguments) {
        return vm.run(function, arguments);
    }

    /**
     * As {@link #run}, with {@code globals} as the global table of all code during the run. {@code
     * function} must not have run before.
     */
    public @Nullable Object runWithGlobals(LuaTable globals, LuaFunction function) {
        return vm.runWithGlobals(globals, function);
    }

    /** Calls {@code function} from within a builtin, and returns its results. */
    public @Nullable Object call(@Nullable Object function, @Nullable Object... arguments) {
        try {
            return vm.callNested(function, arguments);
        } catch (LuaError error) {
            throw error.unwindNativeFrame();
        }
    }

    /** Charges a builtin's work to the budget. One step is about the cost of one loop iteration. */
    public void chargeSteps(long steps) {
        vm.getBudget().chargeSteps(steps);
    }

    /**
     * Throws if allocating {@code bytes} would exceed the run's memory limit. Call it before
     * allocating.
     */
    public void reserveMemory(long bytes) {
        vm.getBudget().reserveMemory(bytes);
    }

    /** For internal use by the libraries of this module. */
    public VirtualMachine getVm() {
        return vm;
    }
}
