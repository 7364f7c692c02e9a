package dev.aerie.lua.jit;

import static java.util.Objects.requireNonNull;

import dev.aerie.lua.CallTarget;
import dev.aerie.lua.code.Instruction;
import dev.aerie.lua.vm.FunctionCode;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodType;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * Emits transfers between Lua registers and the JVM operand stack. Each register has two JVM
 * locals, an Object and a double; the {@link TypeAnalysis} determines which one is live.
 */
final class BytecodeEmitter {
    /**
     * JVM local variable slots. The arguments occupy those between the closure and the saved pc.
     */
    static final int CLOSURE_SLOT = 1;

    static final int FIRST_ARGUMENT_SLOT = 2;
    static final int SAVED_PC_SLOT = FIRST_ARGUMENT_SLOT + CallTarget.MAX_DIRECT_ARGUMENTS;
    static final int VARARGS_SLOT = SAVED_PC_SLOT + 1;
    static final int MULTIPLE_RESULTS_SLOT = VARARGS_SLOT + 1;
    static final int LOOP_COUNTER_SLOT = MULTIPLE_RESULTS_SLOT + 1;
    private static final int FIRST_REGISTER_SLOT = LOOP_COUNTER_SLOT + 1;

    final CodeBuilder code;

    private final TypeAnalysis analysis;
    private final ClassConstants constants;
    private final Label deoptimizationHandler;
    private final int frameSize;
    private int pc;
    private boolean hasGuards;

    BytecodeEmitter(CodeBuilder code, TypeAnalysis analysis, ClassConstants constants) {
        this.code = code;
        this.analysis = analysis;
        this.constants = constants;
        deoptimizationHandler = code.newLabel();
        frameSize = analysis.getPrototype().frameSize();
    }

    static ClassDesc toClassDesc(Class<?> type) {
        return type.describeConstable().orElseThrow();
    }

    BytecodeEmitter invoke(RuntimeMethod method) {
        method.emitInvoke(code);
        return this;
    }

    /** Instantiates {@code type}; {@code pushArguments} emits the constructor arguments. */
    BytecodeEmitter newObject(Class<?> type, Runnable pushArguments, Class<?>... parameters) {
        code.new_(toClassDesc(type)).dup();
        pushArguments.run();
        code.invokespecial(
                toClassDesc(type),
                ConstantDescs.INIT_NAME,
                MethodType.methodType(void.class, parameters).describeConstable().orElseThrow());
        return this;
    }

    /** Sets the current instruction, at which operand types are looked up. */
    void setPc(int instruction) {
        pc = instruction;
    }

    /** Stores the current pc, for error positions and deoptimization. */
    BytecodeEmitter savePc() {
        code.loadConstant(pc).istore(SAVED_PC_SLOT);
        return this;
    }

    boolean isNumber(int operand) {
        return analysis.getOperandType(pc, operand).isNumber();
    }

    BytecodeEmitter pushConstant(Object value, Class<?> type) {
        constants.emitLoad(code, value, type);
        return this;
    }

    BytecodeEmitter pushInt(int value) {
        code.loadConstant(value);
        return this;
    }

    BytecodeEmitter pushLocal(int slot) {
        code.aload(slot);
        return this;
    }

    BytecodeEmitter checkCast(Class<?> type) {
        code.checkcast(toClassDesc(type));
        return this;
    }

    /** Pushes {@code operand} as an Object, boxing it if necessary. */
    BytecodeEmitter pushObject(int operand) {
        if (operand < 0) {
            Object value = analysis.getPrototype().constants()[~operand];
            if (value != null) {
                return pushConstant(value, value.getClass());
            }
            code.aconst_null();
            return this;
        }
        return isNumber(operand)
                ? pushNumber(operand).boxNumber()
                : pushLocal(getObjectSlot(operand));
    }

    /** Pushes {@code operand}, which must have the number type, as a double. */
    BytecodeEmitter pushNumber(int operand) {
        if (operand < 0) {
            code.loadConstant(
                    (Double) requireNonNull(analysis.getPrototype().constants()[~operand]));
        } else {
            code.dload(getDoubleSlot(operand));
        }
        return this;
    }

    /**
     * Pushes {@code operand} as a double. Unless its type is known, emits {@code guard}, whose
     * failure deoptimizes.
     */
    BytecodeEmitter pushGuardedNumber(int operand, RuntimeMethod guard) {
        if (isNumber(operand)) {
            return pushNumber(operand);
        }
        savePc().pushObject(operand);
        Label start = code.newBoundLabel();
        invoke(guard);
        code.exceptionCatch(
                start,
                code.newBoundLabel(),
                deoptimizationHandler,
                toClassDesc(Deoptimizer.GuardFailure.class));
        hasGuards = true;
        return this;
    }

    /**
     * Pushes a table key with its most specific JVM type, and returns the accessors for that type.
     */
    RuntimeMethod.TableAccessors pushKey(int operand) {
        if (isNumber(operand)) {
            pushNumber(operand);
            return RuntimeMethod.NUMBER_KEY;
        }
        pushObject(operand);
        return operand < 0 && analysis.getPrototype().constants()[~operand] instanceof String
                ? RuntimeMethod.STRING_KEY
                : RuntimeMethod.ANY_KEY;
    }

    BytecodeEmitter boxNumber() {
        return invoke(RuntimeMethod.BOX_DOUBLE);
    }

    /** Pushes a new array; {@code pushElement} emits the element at each index. */
    BytecodeEmitter pushArray(int length, IntConsumer pushElement) {
        code.loadConstant(length).anewarray(ConstantDescs.CD_Object);
        for (int i = 0; i < length; i++) {
            code.dup().loadConstant(i);
            pushElement.accept(i);
            code.aastore();
        }
        return this;
    }

    /**
     * Pushes an array of the registers that {@code instruction} counts from {@code first}, then any
     * multiple results.
     */
    BytecodeEmitter pushValueList(int first, Instruction instruction) {
        pushArray(instruction.getFixedCount(), i -> pushObject(first + i));
        return instruction.isMultiValue()
                ? pushLocal(MULTIPLE_RESULTS_SLOT).invoke(RuntimeMethod.APPEND_RESULTS)
                : this;
    }

    void storeObject(int register) {
        code.astore(getObjectSlot(register));
    }

    void storeNumber(int register) {
        code.dstore(getDoubleSlot(register));
    }

    BytecodeEmitter loadNumber(int register) {
        code.dload(getDoubleSlot(register));
        return this;
    }

    /** Returns whether a jump to {@code target} requires boxing. */
    boolean needsBoxing(RegisterType[] types, int target) {
        return getRegistersToBox(types, target).findAny().isPresent();
    }

    /** Boxes the registers that are numbers in {@code types} but not at {@code target}. */
    void boxRegistersFor(RegisterType[] types, int target) {
        getRegistersToBox(types, target)
                .forEach(register -> loadNumber(register).boxNumber().storeObject(register));
    }

    private IntStream getRegistersToBox(RegisterType[] types, int target) {
        int liveRegisterCount =
                analysis.getPrototype().isJumpTarget(target)
                        ? analysis.getPrototype().getLiveRegisterCount(target)
                        : 0;
        return IntStream.range(0, liveRegisterCount)
                .filter(register ->
                        types[register].isNumber()
                                && !analysis.getTypesBefore(target)[register].isNumber());
    }

    /** Initializes every register's JVM locals, since deoptimization reads them all. */
    void clearRegisters() {
        for (int register = 0; register < frameSize; register++) {
            code.aconst_null().astore(getObjectSlot(register));
            if (isEverNumber(register)) {
                code.dconst_0().dstore(getDoubleSlot(register));
            }
        }
    }

    private boolean isEverNumber(int register) {
        return IntStream.range(0, analysis.getPrototype().code().length)
                .anyMatch(instructionPc ->
                        analysis.isReachable(instructionPc)
                                && analysis.getTypesBefore(instructionPc)[register].isNumber());
    }

    /** Emits the exception handler for the guards of {@link #pushGuardedNumber}. */
    void emitDeoptimizationHandler(FunctionCode functionCode) {
        if (!hasGuards) {
            return;
        }
        code.labelBinding(deoptimizationHandler).pop();
        pushConstant(new Deoptimizer(functionCode, analysis), Deoptimizer.class)
                .pushLocal(CLOSURE_SLOT)
                .code
                .iload(SAVED_PC_SLOT);
        pushArray(frameSize, register -> pushLocal(getObjectSlot(register)));
        code.loadConstant(frameSize).newarray(TypeKind.DOUBLE);
        IntStream.range(0, frameSize)
                .filter(this::isEverNumber)
                .forEach(register ->
                        code.dup().loadConstant(register).dload(getDoubleSlot(register)).dastore());
        pushLocal(VARARGS_SLOT).invoke(RuntimeMethod.DEOPTIMIZE);
        code.areturn();
    }

    private static int getObjectSlot(int register) {
        return FIRST_REGISTER_SLOT + 3 * register;
    }

    private static int getDoubleSlot(int register) {
        return getObjectSlot(register) + 1;
    }
}
