package dev.aerie.lua.jit;

import static java.lang.constant.ConstantDescs.CD_List;
import static java.lang.constant.ConstantDescs.CLASS_INIT_NAME;
import static java.lang.constant.ConstantDescs.DEFAULT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.util.ArrayList;
import java.util.List;

/**
 * The objects that a compiled class references. They become static final fields, which HotSpot
 * constant-folds.
 */
final class ClassConstants {
    private record Constant(Object value, Class<?> type) {}

    private final ClassDesc owner;
    private final List<Constant> constants = new ArrayList<>();

    ClassConstants(ClassDesc owner) {
        this.owner = owner;
    }

    void emitLoad(CodeBuilder code, Object value, Class<?> type) {
        var constant = new Constant(value, type);
        if (!constants.contains(constant)) {
            constants.add(constant);
        }
        code.getstatic(owner, "k" + constants.indexOf(constant), BytecodeEmitter.toClassDesc(type));
    }

    /** Returns the class data that initializes the fields. */
    List<Object> getValues() {
        return constants.stream().map(Constant::value).toList();
    }

    /** Adds the fields and the static initializer. Call it after all code has been emitted. */
    void addFieldsTo(ClassBuilder builder) {
        builder.withMethodBody(
                CLASS_INIT_NAME,
                MTD_void,
                ClassFile.ACC_STATIC,
                code -> {
                    RuntimeMethod.LOOKUP.emitInvoke(code);
                    code.ldc(DEFAULT_NAME).ldc(CD_List);
                    RuntimeMethod.CLASS_DATA.emitInvoke(code);
                    code.checkcast(CD_List).astore(0);
                    for (int i = 0; i < constants.size(); i++) {
                        ClassDesc type = BytecodeEmitter.toClassDesc(constants.get(i).type);
                        code.aload(0).loadConstant(i);
                        RuntimeMethod.LIST_GET.emitInvoke(code);
                        code.checkcast(type).putstatic(owner, "k" + i, type);
                    }
                    code.return_();
                });
        for (int i = 0; i < constants.size(); i++) {
            builder.withField(
                    "k" + i,
                    BytecodeEmitter.toClassDesc(constants.get(i).type),
                    ClassFile.ACC_STATIC | ClassFile.ACC_FINAL);
        }
    }
}
