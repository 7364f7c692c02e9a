package dev.aerie.lua.vm;

import dev.aerie.lua.Builtin;
import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaThread;
import org.jspecify.annotations.Nullable;

/**
 * A coroutine: a suspendable {@link Interpreter}, which needs no Java thread. As in Lua 5.1, it
 * cannot yield across a builtin or a metamethod, which are the only frames on the JVM stack.
 */
public final class Coroutine implements LuaThread {
    /**
     * The interpreter intercepts calls of this function, so its body runs only where yielding is
     * impossible.
     */
    public static final Builtin YIELD =
            new Builtin(_ -> {
                throw LuaError.of("attempt to yield across metamethod/C-call boundary");
            });

    public enum Status {
        SUSPENDED,
        RUNNING,
        /** Active, but waiting for a coroutine that it has resumed. */
        NORMAL,
        DEAD
    }

    private final VirtualMachine vm;
    private final Closure body;
    private final Interpreter interpreter;
    private final Builtin resumeFunction =
            new Builtin(arguments -> runUntilYield(arguments.getAllFrom(1)));
    private Status status = Status.SUSPENDED;
    private int suspendedFrameCount;

    public Coroutine(VirtualMachine vm, Closure body) {
        this.vm = vm;
        this.body = body;
        interpreter = new Interpreter(vm, true);
    }

    public Status getStatus() {
        return status;
    }

    /** Resumes a suspended coroutine, and returns the values that it yields or returns. */
    public @Nullable Object resume(@Nullable Object[] arguments) {
        return vm.callNested(resumeFunction, arguments);
    }

    private @Nullable Object runUntilYield(@Nullable Object[] arguments) {
        Coroutine resumer = vm.getCurrentCoroutine();
        if (resumer != null) {
            resumer.status = Status.NORMAL;
        }
        status = Status.RUNNING;
        vm.setCurrentCoroutine(this);
        int outerDepth = vm.getCallDepth();
        try {
            if (interpreter.isSuspended()) {
                vm.addCallDepth(suspendedFrameCount);
                return interpreter.resume(arguments);
            }
            vm.enterFrame();
            return interpreter.run(CallFrame.of(body, arguments));
        } finally {
            suspendedFrameCount = vm.getCallDepth() - outerDepth;
            status = interpreter.isSuspended() ? Status.SUSPENDED : Status.DEAD;
            vm.setCurrentCoroutine(resumer);
            if (resumer != null) {
                resumer.status = Status.RUNNING;
            }
        }
    }
}
