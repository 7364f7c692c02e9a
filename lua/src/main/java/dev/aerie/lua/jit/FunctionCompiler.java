package dev.aerie.lua.jit;

import static dev.aerie.lua.jit.BytecodeEmitter.CLOSURE_SLOT;
import static dev.aerie.lua.jit.BytecodeEmitter.FIRST_ARGUMENT_SLOT;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import dev.aerie.lua.CallTarget;
import dev.aerie.lua.Values;
import dev.aerie.lua.code.Prototype;
import dev.aerie.lua.vm.FunctionCode;
import dev.aerie.lua.vm.VirtualMachine;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver.ClassHierarchyInfo;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.constant.ClassDesc;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compiles one function to a hidden class, which the JVM unloads when it is unreachable. */
final class FunctionCompiler {
    /**
     * HotSpot does not JIT-compile larger methods, and its interpreter is slower than the Lua
     * interpreter.
     */
    private static final int MAX_METHOD_BYTES = 8000;

    /**
     * These limits reject oversized functions before code generation, and bound the JVM frame size.
     */
    private static final int MAX_INSTRUCTIONS = 1200;

    private static final int MAX_REGISTERS = 80;

    private static final ClassDesc CLASS_NAME =
            ClassDesc.of(FunctionCompiler.class.getPackageName(), "Compiled");

    /** Values are cast at each use, so stack map frames can merge any two types to Object. */
    private static final ClassFile CLASS_FILE =
            ClassFile.of(
                    ClassFile.ClassHierarchyResolverOption.of(type ->
                            ClassHierarchyInfo.ofClass(type.equals(CD_Object) ? null : CD_Object)));

    private final FunctionCode functionCode;
    private final Prototype prototype;
    private final boolean speculative;
    private final ClassConstants constants = new ClassConstants(CLASS_NAME);

    /** {@link TypeAnalysis} defines {@code speculative} code. */
    FunctionCompiler(FunctionCode functionCode, boolean speculative) {
        this.functionCode = functionCode;
        this.speculative = speculative;
        prototype = functionCode.getPrototype();
    }

    /** Returns the compiled function, or null if it is too large. */
    @Nullable CallTarget compile() {
        var types = new RegisterType[prototype.frameSize()];
        Arrays.fill(types, RegisterType.ANY);
        int parameterCount = prototype.parameterCount();
        if (prototype.isVararg() || parameterCount > CallTarget.MAX_DIRECT_ARGUMENTS) {
            return defineClass(builder ->
                    addBody(builder, RuntimeMethod.CALL, 0, types, this::emitArrayPrologue));
        }
        return defineClass(builder -> {
            addBody(
                    builder,
                    RuntimeMethod.CALL_DIRECT.get(parameterCount),
                    0,
                    types,
                    this::emitDirectPrologue);
            addBridge(builder, RuntimeMethod.CALL, FunctionCompiler::pushFromArray);
            IntStream.rangeClosed(0, CallTarget.MAX_DIRECT_ARGUMENTS)
                    .filter(count -> count != parameterCount)
                    .forEach(count ->
                            addBridge(
                                    builder,
                                    RuntimeMethod.CALL_DIRECT.get(count),
                                    (code, i) -> pushArgumentOrNil(code, i, count)));
        });
    }

    /**
     * Compiles an on-stack replacement (OSR) entry at {@code loopHeaderPc}, specialized for the
     * current {@code registers}. Returns null if the function is too large. The arguments of the
     * entry are the registers, then the varargs array.
     */
    @Nullable CallTarget compileOsr(int loopHeaderPc, @Nullable Object[] registers) {
        RegisterType[] types =
                Arrays.stream(registers).map(RegisterType::of).toArray(RegisterType[]::new);
        Arrays.fill(
                types,
                prototype.getLiveRegisterCount(loopHeaderPc),
                types.length,
                RegisterType.ANY);
        return defineClass(builder ->
                addBody(
                        builder,
                        RuntimeMethod.CALL,
                        loopHeaderPc,
                        types,
                        emitter ->
                                emitOsrPrologue(
                                        emitter,
                                        types,
                                        prototype.getLiveRegisterCount(loopHeaderPc))));
    }

    private void addBody(
            ClassBuilder builder,
            RuntimeMethod overridden,
            int entryPc,
            RegisterType[] types,
            Consumer<BytecodeEmitter> prologue) {
        var analysis =
                new TypeAnalysis(
                        prototype, functionCode.getVm().getGlobals(), speculative, entryPc, types);
        builder.withMethodBody(
                overridden.name(),
                overridden.type(),
                ClassFile.ACC_PUBLIC,
                code -> {
                    var emitter = new BytecodeEmitter(code, analysis, constants);
                    emitter.clearRegisters();
                    prologue.accept(emitter);
                    new InstructionTranslator(functionCode, analysis, emitter)
                            .translate(entryPc, types);
                });
    }

    private void emitDirectPrologue(BytecodeEmitter emitter) {
        emitFrameEntry(
                emitter,
                () ->
                        emitter.pushArray(
                                prototype.parameterCount(),
                                i -> emitter.pushLocal(FIRST_ARGUMENT_SLOT + i)));
        for (int i = 0; i < prototype.parameterCount(); i++) {
            emitter.pushLocal(FIRST_ARGUMENT_SLOT + i).storeObject(i);
        }
        emitter.pushConstant(Values.NONE, Object[].class).code.astore(BytecodeEmitter.VARARGS_SLOT);
    }

    private void emitArrayPrologue(BytecodeEmitter emitter) {
        emitFrameEntry(emitter, () -> emitter.pushLocal(FIRST_ARGUMENT_SLOT));
        for (int i = 0; i < prototype.parameterCount(); i++) {
            pushFromArray(emitter.code, i);
            emitter.storeObject(i);
        }
        emitter.pushLocal(FIRST_ARGUMENT_SLOT)
                .pushInt(prototype.parameterCount())
                .invoke(RuntimeMethod.DROP_FIRST)
                .code
                .astore(BytecodeEmitter.VARARGS_SLOT);
    }

    private static void emitOsrPrologue(
            BytecodeEmitter emitter, RegisterType[] types, int liveRegisterCount) {
        for (int i = 0; i < liveRegisterCount; i++) {
            pushFromArray(emitter.code, i);
            if (types[i].isNumber()) {
                emitter.invoke(RuntimeMethod.GUARD_NUMBER).storeNumber(i);
            } else {
                emitter.storeObject(i);
            }
        }
        pushFromArray(emitter.code, types.length);
        emitter.checkCast(Object[].class).code.astore(BytecodeEmitter.VARARGS_SLOT);
    }

    /**
     * Emits the call depth check, which delegates to the interpreter if the JVM stack is too deep.
     */
    private void emitFrameEntry(BytecodeEmitter emitter, Runnable pushArguments) {
        Label entered = emitter.code.newLabel();
        emitter.pushConstant(functionCode.getVm(), VirtualMachine.class)
                .invoke(RuntimeMethod.TRY_ENTER_COMPILED_FRAME)
                .code
                .ifne(entered);
        emitter.pushConstant(functionCode, FunctionCode.class).pushLocal(CLOSURE_SLOT);
        pushArguments.run();
        emitter.invoke(RuntimeMethod.INTERPRET).code.areturn().labelBinding(entered);
    }

    /**
     * Adds a bridge method that adjusts its arguments to the parameter count and calls the body.
     */
    private void addBridge(
            ClassBuilder builder,
            RuntimeMethod overridden,
            BiConsumer<CodeBuilder, Integer> pushArgument) {
        builder.withMethodBody(
                overridden.name(),
                overridden.type(),
                ClassFile.ACC_PUBLIC,
                code -> {
                    code.aload(0).aload(CLOSURE_SLOT);
                    IntStream.range(0, prototype.parameterCount())
                            .forEach(i -> pushArgument.accept(code, i));
                    RuntimeMethod body = RuntimeMethod.CALL_DIRECT.get(prototype.parameterCount());
                    code.invokevirtual(CLASS_NAME, body.name(), body.type()).areturn();
                });
    }

    private static void pushFromArray(CodeBuilder code, int index) {
        code.aload(FIRST_ARGUMENT_SLOT).loadConstant(index);
        RuntimeMethod.GET_RESULT.emitInvoke(code);
    }

    private static void pushArgumentOrNil(CodeBuilder code, int index, int count) {
        if (index < count) {
            code.aload(FIRST_ARGUMENT_SLOT + index);
        } else {
            code.aconst_null();
        }
    }

    private @Nullable CallTarget defineClass(Consumer<ClassBuilder> methods) {
        if (prototype.code().length > MAX_INSTRUCTIONS || prototype.frameSize() > MAX_REGISTERS) {
            return null;
        }
        try {
            byte[] bytes = writeClass(methods);
            return bytes == null
                    ? null
                    : (CallTarget)
                            MethodHandles.lookup()
                                    .defineHiddenClassWithClassData(
                                            bytes, constants.getValues(), true)
                                    .lookupClass()
                                    .getConstructor()
                                    .newInstance();
        } catch (IllegalArgumentException _) {
            return null; // the code exceeds a class file limit
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private byte @Nullable [] writeClass(Consumer<ClassBuilder> methods) {
        byte[] bytes =
                CLASS_FILE.build(
                        CLASS_NAME,
                        builder -> {
                            builder.withFlags(ClassFile.ACC_PUBLIC | ClassFile.ACC_FINAL)
                                    .withInterfaceSymbols(
                                            BytecodeEmitter.toClassDesc(CallTarget.class));
                            builder.withMethodBody(
                                    INIT_NAME,
                                    MTD_void,
                                    ClassFile.ACC_PUBLIC,
                                    code ->
                                            code.aload(0)
                                                    .invokespecial(CD_Object, INIT_NAME, MTD_void)
                                                    .return_());
                            methods.accept(builder);
                            constants.addFieldsTo(builder);
                        });
        boolean isWithinSizeLimit =
                CLASS_FILE.parse(bytes).methods().stream()
                        .allMatch(method ->
                                method.findAttribute(Attributes.code()).orElseThrow().codeLength()
                                        <= MAX_METHOD_BYTES);
        return isWithinSizeLimit ? bytes : null;
    }
}
