package dev.aerie.lua.vm;

import static java.util.Objects.requireNonNull;

import dev.aerie.lua.Builtin;
import dev.aerie.lua.CallTarget;
import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.Values;
import dev.aerie.lua.code.Instruction;
import dev.aerie.lua.code.Op;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The instruction interpreter. Calls between Lua functions link heap-allocated frames and use no
 * JVM stack, so execution can be suspended between any two instructions.
 */
final class Interpreter {
    private final VirtualMachine vm;
    private final Operations operations;
    private final boolean canYield;
    private @Nullable CallFrame suspendedFrame;
    private @Nullable Object results;

    Interpreter(VirtualMachine vm, boolean canYield) {
        this.vm = vm;
        this.canYield = canYield;
        operations = vm.getOperations();
    }

    boolean isSuspended() {
        return suspendedFrame != null;
    }

    /**
     * Executes {@code first}, which the call depth must already include, and returns the values
     * returned or yielded.
     */
    @Nullable Object run(@Nullable CallFrame first) {
        CallFrame frame = first;
        try {
            while (frame != null) {
                frame = executeFrame(frame);
            }
            return results;
        } catch (LuaError error) {
            throw unwind(error, frame);
        }
    }

    /** Resumes after a yield, with {@code values} as the results of {@code coroutine.yield}. */
    @Nullable Object resume(@Nullable Object[] values) {
        CallFrame frame = requireNonNull(suspendedFrame);
        suspendedFrame = null;
        return run(completeCall(frame, values));
    }

    private static LuaError unwind(LuaError error, @Nullable CallFrame innermost) {
        for (CallFrame frame = innermost; frame != null; frame = frame.caller) {
            if (frame.pc != CallFrame.OSR_PC) {
                error.unwindLuaFrame(frame.getPrototype(), frame.pc);
            }
            if (frame.isTailCall) {
                error.unwindNativeFrame();
            }
        }
        return error;
    }

    /**
     * Executes {@code frame} until a call or return, and returns the next frame to execute, or
     * null.
     */
    private @Nullable CallFrame executeFrame(CallFrame frame) {
        Instruction[] code = frame.getPrototype().code();
        @Nullable Object[] k = frame.getPrototype().constants();
        @Nullable Object[] r = frame.registers;
        for (int pc = frame.pc; ; ) {
            frame.pc = pc;
            Instruction i = code[pc++];
            int a = i.a();
            int b = i.b();
            int c = i.c();
            switch (i.op()) {
                case MOVE -> r[a] = readOperand(r, k, b);
                case GET_GLOBAL ->
                        r[a] = operations.getTable(vm.getEnvironment(frame.closure), k[~b]);
                case SET_GLOBAL ->
                        operations.setTable(
                                vm.getEnvironment(frame.closure), k[~b], readOperand(r, k, c));
                case GET_UPVALUE -> r[a] = frame.closure.getUpvalue(b);
                case NEW_CELL -> r[a] = new UpvalueCell(readOperand(r, k, b));
                case GET_CELL -> r[a] = ((UpvalueCell) requireNonNull(r[b])).get();
                case SET_CELL -> ((UpvalueCell) requireNonNull(r[b])).set(readOperand(r, k, c));
                case GET_TABLE ->
                        r[a] = operations.getTable(readOperand(r, k, b), readOperand(r, k, c));
                case SET_TABLE ->
                        operations.setTable(
                                readOperand(r, k, a), readOperand(r, k, b), readOperand(r, k, c));
                case NEW_TABLE -> r[a] = new LuaTable(b, c);
                case SET_LIST ->
                        ((LuaTable) requireNonNull(r[a])).setList(c, frame.getValueList(a + 1, i));
                case ADD, SUBTRACT, MULTIPLY, DIVIDE, MODULO, POWER, NEGATE ->
                        r[a] = applyArithmetic(i.op(), readOperand(r, k, b), readOperand(r, k, c));
                case NOT -> r[a] = !Values.isTruthy(readOperand(r, k, b));
                case LENGTH -> r[a] = operations.applyLength(readOperand(r, k, b));
                case CONCAT -> r[a] = operations.concat(frame.copyRegisters(b, c));
                case JUMP -> pc = a;
                case LOOP -> {
                    vm.getBudget().chargeSteps(1);
                    CallTarget compiled =
                            canYield
                                    ? null
                                    : frame.closure.getFunctionCode().countBackEdge(frame, a);
                    if (compiled != null) {
                        return executeOsr(compiled, frame);
                    }
                    pc = a;
                }
                case IF_TRUE -> pc = Values.isTruthy(readOperand(r, k, b)) ? a : pc;
                case IF_FALSE -> pc = Values.isTruthy(readOperand(r, k, b)) ? pc : a;
                case IF_EQUAL ->
                        pc =
                                operations.isEqual(readOperand(r, k, b), readOperand(r, k, c))
                                        ? a
                                        : pc;
                case IF_NOT_EQUAL ->
                        pc =
                                operations.isEqual(readOperand(r, k, b), readOperand(r, k, c))
                                        ? pc
                                        : a;
                case IF_LESS ->
                        pc = operations.isLess(readOperand(r, k, b), readOperand(r, k, c)) ? a : pc;
                case IF_NOT_LESS ->
                        pc = operations.isLess(readOperand(r, k, b), readOperand(r, k, c)) ? pc : a;
                case IF_LESS_EQUAL ->
                        pc =
                                operations.isLessOrEqual(readOperand(r, k, b), readOperand(r, k, c))
                                        ? a
                                        : pc;
                case IF_NOT_LESS_EQUAL ->
                        pc =
                                operations.isLessOrEqual(readOperand(r, k, b), readOperand(r, k, c))
                                        ? pc
                                        : a;
                case FOR_PREP -> prepareNumericFor(r, b);
                case FOR_LOOP -> pc = stepNumericFor(r, b) ? pc : a;
                case GENERIC_FOR_PREP -> r[b] = new GenericForIterator(r[b], r[b + 1], r[b + 2]);
                case GENERIC_FOR_LOOP -> pc = stepGenericFor(r, b, c) ? pc : a;
                case CALL, TAIL_CALL -> {
                    return executeCall(frame, i);
                }
                case RETURN -> {
                    return exitFrame(
                            frame, b == 1 ? readOperand(r, k, a) : frame.getValueList(a, i));
                }
                case VARARGS -> frame.storeResults(i, frame.varargs);
                case ARG_TABLE -> r[a] = Operations.createArgTable(frame.varargs);
                case CLOSURE -> r[a] = createClosure(frame, a, b);
            }
        }
    }

    private static @Nullable Object readOperand(
            @Nullable Object[] registers, @Nullable Object[] constants, int operand) {
        return operand >= 0 ? registers[operand] : constants[~operand];
    }

    private @Nullable Object applyArithmetic(Op op, @Nullable Object left, @Nullable Object right) {
        if (left instanceof Double x && right instanceof Double y) {
            return Operations.applyToNumbers(op, x, y);
        }
        return operations.applyArithmetic(op, left, right);
    }

    private static void prepareNumericFor(@Nullable Object[] registers, int counter) {
        for (int i = 0; i < 3; i++) {
            registers[counter + i] = Operations.toForParameter(registers[counter + i], i);
        }
        registers[counter] = readNumber(registers, counter) - readNumber(registers, counter + 2);
    }

    private static boolean stepNumericFor(@Nullable Object[] registers, int counter) {
        double step = readNumber(registers, counter + 2);
        Double next = readNumber(registers, counter) + step;
        registers[counter] = next;
        registers[counter + 3] = next;
        return Operations.isWithinForLimit(next, readNumber(registers, counter + 1), step);
    }

    private static double readNumber(@Nullable Object[] registers, int register) {
        return (Double) requireNonNull(registers[register]);
    }

    private boolean stepGenericFor(@Nullable Object[] registers, int register, int variableCount) {
        var iterator = (GenericForIterator) requireNonNull(registers[register]);
        if (!iterator.advance(vm)) {
            return false;
        }
        registers[register + 1] = iterator.getKey();
        for (int i = 1; i < variableCount; i++) {
            registers[register + 1 + i] = iterator.getValue(i);
        }
        return true;
    }

    private static Closure createClosure(CallFrame frame, int target, int index) {
        FunctionCode functionCode = frame.closure.getFunctionCode().getNestedCode(index);
        int[] captures = functionCode.getPrototype().captures();
        @Nullable Object[] upvalues = new Object[captures.length];
        var closure = new Closure(functionCode, upvalues);
        closure.environment = frame.closure.environment;
        for (int i = 0; i < captures.length; i++) {
            int source = captures[i];
            upvalues[i] =
                    source == target
                            ? closure
                            : source >= 0
                                    ? frame.registers[source]
                                    : frame.closure.getUpvalue(~source);
        }
        return closure;
    }

    private @Nullable CallFrame executeCall(CallFrame frame, Instruction call) {
        Object function = frame.registers[call.a()];
        if (function instanceof Closure closure
                && !call.isMultiValue()
                && shouldInterpret(closure)) {
            return enterFrame(
                    frame, call, CallFrame.of(closure, frame.registers, call.a() + 1, call.b()));
        }
        @Nullable Object[] arguments = frame.getValueList(call.a() + 1, call);
        if (!(function instanceof Builtin || function instanceof Closure)) {
            arguments = Values.appendResults(Values.of(function), arguments);
            function = operations.getCallHandler(function);
        }
        if (function instanceof Closure closure && shouldInterpret(closure)) {
            return enterFrame(frame, call, CallFrame.of(closure, arguments));
        }
        if (function == Coroutine.YIELD && canYield) {
            suspendedFrame = frame;
            results = arguments;
            return null;
        }
        vm.recordBuiltinCaller(frame);
        return completeCall(frame, vm.resolveCallTarget(function).call(function, arguments));
    }

    /** Calls within a coroutine are always interpreted, since compiled code cannot yield. */
    private boolean shouldInterpret(Closure closure) {
        return canYield || !closure.getFunctionCode().countCall();
    }

    private @Nullable CallFrame executeOsr(CallTarget compiled, CallFrame frame) {
        frame.pc = CallFrame.OSR_PC;
        @Nullable Object[] state = Arrays.copyOf(frame.registers, frame.registers.length + 1);
        state[frame.registers.length] = frame.varargs;
        return returnToCaller(frame, compiled.call(frame.closure, state));
    }

    private CallFrame enterFrame(CallFrame caller, Instruction call, CallFrame callee) {
        if (call.op() == Op.TAIL_CALL) {
            vm.exitFrame();
            callee.caller = caller.caller;
            callee.isTailCall = true;
        } else {
            callee.caller = caller;
        }
        vm.enterFrame();
        return callee;
    }

    /**
     * Completes the pending call of {@code frame} with {@code returned}, and returns the next frame
     * to execute.
     */
    private @Nullable CallFrame completeCall(CallFrame frame, @Nullable Object returned) {
        Instruction call = frame.getPrototype().code()[frame.pc];
        if (call.op() == Op.TAIL_CALL) {
            return exitFrame(frame, returned);
        }
        frame.storeResults(call, returned);
        frame.pc++;
        return frame;
    }

    private @Nullable CallFrame exitFrame(CallFrame frame, @Nullable Object returned) {
        vm.exitFrame();
        return returnToCaller(frame, returned);
    }

    private @Nullable CallFrame returnToCaller(CallFrame frame, @Nullable Object returned) {
        if (frame.caller == null) {
            results = returned;
            return null;
        }
        return completeCall(frame.caller, returned);
    }
}
