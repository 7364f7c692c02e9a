package dev.aerie.lua.jit;

import dev.aerie.lua.Builtin;
import dev.aerie.lua.CallTarget;
import dev.aerie.lua.Values;
import dev.aerie.lua.code.Instruction;
import dev.aerie.lua.code.Op;
import dev.aerie.lua.vm.VirtualMachine;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;

/**
 * Translates calls and returns to bytecode. A tail call becomes an ordinary call: compiled code
 * runs only at a limited call depth, beyond which the interpreter makes proper tail calls.
 */
final class CallTranslator {
    private final VirtualMachine vm;
    private final TypeAnalysis analysis;
    private final BytecodeEmitter emitter;
    private final CodeBuilder code;

    CallTranslator(VirtualMachine vm, TypeAnalysis analysis, BytecodeEmitter emitter) {
        this.vm = vm;
        this.analysis = analysis;
        this.emitter = emitter;
        code = emitter.code;
    }

    void translateCall(int pc, Instruction call) {
        Object operator = analysis.findIntrinsic(pc);
        if (operator == null) {
            emitInvocation(pc, call);
        } else {
            emitIntrinsic(operator, call.a() + 1);
        }
        if (call.op() == Op.TAIL_CALL) {
            if (operator != null) {
                emitter.boxNumber();
            }
            emitFrameExit();
        } else if (operator != null) {
            emitter.storeNumber(call.a());
        } else {
            storeResults(call);
        }
    }

    private void emitIntrinsic(Object operator, int firstRegister) {
        if (operator instanceof DoubleUnaryOperator) {
            emitter.pushConstant(operator, DoubleUnaryOperator.class)
                    .pushGuardedNumber(firstRegister, RuntimeMethod.GUARD_COERCIBLE);
            emitter.invoke(RuntimeMethod.APPLY_UNARY);
        } else {
            emitter.pushConstant(operator, DoubleBinaryOperator.class)
                    .pushGuardedNumber(firstRegister, RuntimeMethod.GUARD_COERCIBLE)
                    .pushGuardedNumber(firstRegister + 1, RuntimeMethod.GUARD_COERCIBLE);
            emitter.invoke(RuntimeMethod.APPLY_BINARY);
        }
    }

    /** Emits the call, which leaves its results on the operand stack. */
    private void emitInvocation(int pc, Instruction call) {
        emitter.savePc();
        if (analysis.getOperandType(pc, call.a()).constant() instanceof Builtin builtin) {
            emitter.pushConstant(builtin.getBody(), CallTarget.class);
        } else {
            emitter.pushConstant(vm, VirtualMachine.class)
                    .pushObject(call.a())
                    .invoke(RuntimeMethod.RESOLVE_CALL_TARGET);
        }
        emitter.pushObject(call.a());
        int argumentCount = call.getFixedCount() + (call.isMultiValue() ? 1 : 0);
        if (argumentCount > CallTarget.MAX_DIRECT_ARGUMENTS) {
            emitArrayCall(call);
        } else if (call.isMultiValue()) {
            // Fast path for f(g(x)), where g usually returns one value.
            emitter.pushLocal(BytecodeEmitter.MULTIPLE_RESULTS_SLOT)
                    .code
                    .instanceOf(BytecodeEmitter.toClassDesc(Object[].class));
            Label multipleResults = code.newLabel();
            Label end = code.newLabel();
            code.ifne(multipleResults);
            emitDirectCall(call, argumentCount);
            code.goto_(end).labelBinding(multipleResults);
            emitArrayCall(call);
            code.labelBinding(end);
        } else {
            emitDirectCall(call, argumentCount);
        }
    }

    private void emitDirectCall(Instruction call, int argumentCount) {
        for (int i = 1; i <= call.getFixedCount(); i++) {
            emitter.pushObject(call.a() + i);
        }
        if (call.isMultiValue()) {
            emitter.pushLocal(BytecodeEmitter.MULTIPLE_RESULTS_SLOT);
        }
        emitter.invoke(RuntimeMethod.CALL_DIRECT.get(argumentCount));
    }

    private void emitArrayCall(Instruction call) {
        emitter.pushValueList(call.a() + 1, call).invoke(RuntimeMethod.CALL);
    }

    void translateVarargs(Instruction instruction) {
        emitter.pushLocal(BytecodeEmitter.VARARGS_SLOT);
        storeResults(instruction);
    }

    /** Pops the results from the operand stack into the destination of {@code instruction}. */
    private void storeResults(Instruction instruction) {
        if (instruction.c() == Instruction.MULTIPLE_RESULTS) {
            code.astore(BytecodeEmitter.MULTIPLE_RESULTS_SLOT);
        } else if (instruction.c() == 1) {
            emitter.invoke(RuntimeMethod.GET_FIRST_RESULT).storeObject(instruction.a());
        } else {
            for (int i = 0; i < instruction.c(); i++) {
                code.dup();
                emitter.pushInt(i)
                        .invoke(RuntimeMethod.GET_RESULT)
                        .storeObject(instruction.a() + i);
            }
            code.pop();
        }
    }

    void translateReturn(Instruction instruction) {
        if (instruction.b() == 0) {
            emitter.pushConstant(Values.NONE, Object.class);
        } else if (instruction.b() == 1) {
            emitter.pushObject(instruction.a());
        } else {
            emitter.pushValueList(instruction.a(), instruction);
        }
        emitFrameExit();
    }

    private void emitFrameExit() {
        emitter.pushConstant(vm, VirtualMachine.class).invoke(RuntimeMethod.EXIT_FRAME);
        code.areturn();
    }
}
