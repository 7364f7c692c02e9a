package dev.aerie.lua.vm;

import dev.aerie.lua.Builtin;
import dev.aerie.lua.CallTarget;
import dev.aerie.lua.ExecutionMonitor;
import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaFunction;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.Values;
import dev.aerie.lua.code.Prototype;
import dev.aerie.lua.codegen.ChunkCompiler;
import org.jspecify.annotations.Nullable;

/**
 * The runtime state shared by all code of one Lua state: globals, call depth and resource budget.
 */
public final class VirtualMachine {
    private static final int MAX_CALL_DEPTH = 20_000;

    /**
     * The nesting limit of calls through builtins and metamethods, which use the JVM stack, like
     * {@code LUAI_MAXCCALLS}.
     */
    private static final int MAX_NATIVE_DEPTH = 200;

    /** Compiled functions use the JVM stack too, so calls beyond this depth are interpreted. */
    private static final int MAX_COMPILED_DEPTH = 200;

    private static final int STEPS_PER_TOKEN = 10;

    private final ResourceBudget budget;
    private final JitCompiler jitCompiler;
    private final int compileThreshold;
    private final LuaTable defaultGlobals = new LuaTable();
    private final LuaTable stringMetatable = new LuaTable();
    private final Operations operations = new Operations(this);
    private final CallTarget metamethodCallTarget = this::callThroughMetamethod;
    private LuaTable globals = defaultGlobals;
    private @Nullable Coroutine currentCoroutine;
    private boolean hasFunctionEnvironments;

    /** The frame that made the latest call of a builtin; tracked only for function environments. */
    private @Nullable CallFrame builtinCaller;

    private int callDepth;
    private int nativeDepth;

    public VirtualMachine(ExecutionMonitor monitor, JitCompiler jitCompiler, int compileThreshold) {
        this.jitCompiler = jitCompiler;
        budget = new ResourceBudget(monitor);
        this.compileThreshold = compileThreshold;
    }

    public LuaTable getGlobals() {
        return globals;
    }

    /**
     * Allows {@link Closure#setEnvironment} and {@link #findCaller}, which disables compilation.
     */
    public void enableFunctionEnvironments() {
        hasFunctionEnvironments = true;
    }

    /** Returns the table in which {@code closure} looks up global variables. */
    public LuaTable getEnvironment(Closure closure) {
        return closure.environment == null ? globals : closure.environment;
    }

    void recordBuiltinCaller(CallFrame frame) {
        if (hasFunctionEnvironments) {
            builtinCaller = frame;
        }
    }

    /**
     * Returns the function at stack {@code level}, where 1 is the caller of the running builtin.
     * Returns null if there is none, or it lies beyond another builtin or a metamethod.
     */
    public @Nullable Closure findCaller(int level) {
        CallFrame frame = builtinCaller;
        for (int i = 1; i < level && frame != null; i++) {
            frame = frame.isTailCall ? null : frame.caller;
        }
        return frame == null ? null : frame.closure;
    }

    public LuaTable getStringMetatable() {
        return stringMetatable;
    }

    public ResourceBudget getBudget() {
        return budget;
    }

    public Operations getOperations() {
        return operations;
    }

    /** Returns the running coroutine, or null in the main thread. */
    public @Nullable Coroutine getCurrentCoroutine() {
        return currentCoroutine;
    }

    void setCurrentCoroutine(@Nullable Coroutine coroutine) {
        currentCoroutine = coroutine;
    }

    JitCompiler getJitCompiler() {
        return jitCompiler;
    }

    int getCompileThreshold() {
        return compileThreshold;
    }

    public Closure load(String source, String chunkName) {
        if (nativeDepth == 0) {
            budget.startRun();
        }
        Prototype main =
                ChunkCompiler.compile(source, chunkName, () -> budget.chargeSteps(STEPS_PER_TOKEN));
        return new Closure(new FunctionCode(this, main), Values.NONE);
    }

    public @Nullable Object run(LuaFunction function, @Nullable Object[] arguments) {
        budget.startRun();
        try {
            return callNested(function, arguments);
        } catch (OutOfMemoryError _) {
            throw LuaError.outOfMemory();
        } catch (StackOverflowError _) {
            throw LuaError.fatal("stack overflow"); // the JVM stack is unusually small
        }
    }

    public @Nullable Object runWithGlobals(LuaTable temporaryGlobals, LuaFunction function) {
        globals = temporaryGlobals;
        try {
            return run(function, Values.NONE);
        } finally {
            globals = defaultGlobals;
        }
    }

    /** Calls {@code function} on the JVM stack. A coroutine cannot yield across this call. */
    public @Nullable Object callNested(@Nullable Object function, @Nullable Object... arguments) {
        if (nativeDepth >= MAX_NATIVE_DEPTH) {
            throw LuaError.atCurrentLevel("C stack overflow");
        }
        int outerDepth = callDepth;
        nativeDepth++;
        try {
            return resolveCallTarget(function).call(function, arguments);
        } finally {
            nativeDepth--;
            callDepth = outerDepth;
        }
    }

    /**
     * Returns the code that a call of {@code function} executes, using {@code __call} for a
     * non-function.
     */
    public CallTarget resolveCallTarget(@Nullable Object function) {
        if (function instanceof Closure closure) {
            return closure.getFunctionCode().getEntryPoint();
        }
        return function instanceof Builtin builtin ? builtin.getBody() : metamethodCallTarget;
    }

    private @Nullable Object callThroughMetamethod(
            @Nullable Object value, @Nullable Object[] arguments) {
        LuaFunction handler = operations.getCallHandler(value);
        return resolveCallTarget(handler)
                .call(handler, Values.appendResults(Values.of(value), arguments));
    }

    /**
     * Increments the call depth for an interpreted frame, and raises "stack overflow" at the limit.
     */
    void enterFrame() {
        if (++callDepth > MAX_CALL_DEPTH) {
            throw LuaError.atCurrentLevel("stack overflow");
        }
        budget.chargeSteps(1);
    }

    /**
     * Compiled code embeds {@code defaultGlobals} as a constant, so it cannot run with other
     * globals.
     */
    boolean canRunCompiled() {
        return callDepth < MAX_COMPILED_DEPTH
                && globals == defaultGlobals
                && !hasFunctionEnvironments;
    }

    /**
     * Increments the call depth for a compiled frame; returns false at {@link #MAX_COMPILED_DEPTH}.
     */
    public boolean tryEnterCompiledFrame() {
        if (callDepth >= MAX_COMPILED_DEPTH) {
            return false;
        }
        callDepth++;
        budget.chargeSteps(1);
        return true;
    }

    public void exitFrame() {
        callDepth--;
    }

    int getCallDepth() {
        return callDepth;
    }

    void addCallDepth(int frameCount) {
        callDepth += frameCount;
    }
}
