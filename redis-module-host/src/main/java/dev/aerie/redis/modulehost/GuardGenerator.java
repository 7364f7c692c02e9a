package dev.aerie.redis.modulehost;

import static java.lang.classfile.ClassFile.ACC_FINAL;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.constant.ConstantDescs.CD_Class;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.INIT_NAME;

import dev.aerie.redis.api.value.Value;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Generates a {@link ValueGuard} subclass for each store class that is passed to a module, so new
 * interface methods are guarded automatically. Unlike with {@link java.lang.reflect.Proxy}, calls
 * box nothing and can be inlined.
 */
final class GuardGenerator {
    private static final ClassDesc GUARD = describe(ValueGuard.class);
    private static final ClassDesc GENERATED = ClassDesc.of(ValueGuard.class.getName() + "$Of");
    private static final MethodTypeDesc CONSTRUCTOR =
            MethodTypeDesc.of(CD_void, describe(CallScope.class), CD_Object, GUARD);

    /** The prototype guard of each class; empty if the class implements no value interface. */
    private static final ClassValue<Optional<ValueGuard>> PROTOTYPES =
            new ClassValue<>() {
                @Override
                protected Optional<ValueGuard> computeValue(Class<?> type) {
                    List<Class<?>> interfaces = findValueInterfaces(type);
                    return interfaces.isEmpty()
                            ? Optional.empty()
                            : Optional.of(defineGuardClass(interfaces));
                }
            };

    private GuardGenerator() {}

    /** Returns a guard for {@code target}, or {@code target} itself if it is plain data. */
    static Object createGuard(CallScope scope, Object target, @Nullable ValueGuard handle) {
        Optional<ValueGuard> prototype = PROTOTYPES.get(target.getClass());
        return prototype.isEmpty() ? target : prototype.get().createGuard(scope, target, handle);
    }

    private static List<Class<?>> findValueInterfaces(Class<?> type) {
        return Stream.<Class<?>>iterate(
                        type, candidate -> candidate != Object.class, Class::getSuperclass)
                .<Class<?>>flatMap(candidate -> Arrays.stream(candidate.getInterfaces()))
                .filter(candidate ->
                        candidate.getPackageName().equals(Value.class.getPackageName()))
                .distinct()
                .toList();
    }

    private static ValueGuard defineGuardClass(List<Class<?>> interfaces) {
        byte[] bytes =
                ClassFile.of().build(GENERATED, builder -> writeGuardClass(builder, interfaces));
        try {
            return (ValueGuard)
                    MethodHandles.lookup()
                            .defineHiddenClass(bytes, true)
                            .lookupClass()
                            .getDeclaredConstructor(CallScope.class, Object.class, ValueGuard.class)
                            .newInstance(new CallScope(() -> false), interfaces, null);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Cannot generate a guard for " + interfaces, e);
        }
    }

    private static void writeGuardClass(ClassBuilder builder, List<Class<?>> interfaces) {
        builder.withFlags(ACC_FINAL)
                .withSuperclass(GUARD)
                .withInterfaceSymbols(interfaces.stream().map(GuardGenerator::describe).toList())
                .withMethodBody(
                        INIT_NAME,
                        CONSTRUCTOR,
                        0,
                        code -> writeConstructorCall(code.aload(0), GUARD).return_())
                .withMethodBody(
                        "createGuard",
                        CONSTRUCTOR.changeReturnType(GUARD),
                        0,
                        code ->
                                writeConstructorCall(code.new_(GENERATED).dup(), GENERATED)
                                        .areturn());
        Set<String> written = new HashSet<>(Set.of("close()V"));
        for (Class<?> owner : interfaces) {
            for (Method method : owner.getMethods()) {
                MethodTypeDesc type = describe(method);
                if (!Modifier.isStatic(method.getModifiers())
                        && written.add(method.getName() + type.descriptorString())) {
                    builder.withMethodBody(
                            method.getName(),
                            type,
                            ACC_PUBLIC,
                            code -> writeForwardingCall(code, owner, method));
                }
            }
        }
    }

    private static CodeBuilder writeConstructorCall(CodeBuilder code, ClassDesc owner) {
        return code.aload(1).aload(2).aload(3).invokespecial(owner, INIT_NAME, CONSTRUCTOR);
    }

    /**
     * Generates {@code return convertResult(((Owner) target()).method(convertArgument(a), ...))}.
     */
    private static void writeForwardingCall(CodeBuilder code, Class<?> owner, Method method) {
        code.aload(0)
                .invokevirtual(GUARD, "target", MethodTypeDesc.of(CD_Object))
                .checkcast(describe(owner));
        Class<?>[] parameters = method.getParameterTypes();
        for (int i = 0; i < parameters.length; i++) {
            if (parameters[i].isInterface()) {
                code.aload(0)
                        .aload(code.parameterSlot(i))
                        .ldc(describe(parameters[i]))
                        .invokevirtual(
                                GUARD,
                                "convertArgument",
                                MethodTypeDesc.of(CD_Object, CD_Object, CD_Class))
                        .checkcast(describe(parameters[i]));
            } else {
                code.loadLocal(TypeKind.from(parameters[i]), code.parameterSlot(i));
            }
        }
        code.invokeinterface(describe(owner), method.getName(), describe(method));
        Class<?> result = method.getReturnType();
        if (!result.isPrimitive() && result != Object.class) { // an Object is the module's own
            code.aload(0)
                    .swap()
                    .invokevirtual(
                            GUARD,
                            result.getSimpleName().endsWith("Cursor")
                                    ? "convertCursor"
                                    : "convertResult",
                            MethodTypeDesc.of(CD_Object, CD_Object))
                    .checkcast(describe(result));
        }
        code.return_(TypeKind.from(result));
    }

    private static MethodTypeDesc describe(Method method) {
        return MethodTypeDesc.of(
                describe(method.getReturnType()),
                Arrays.stream(method.getParameterTypes()).map(GuardGenerator::describe).toList());
    }

    private static ClassDesc describe(Class<?> type) {
        return type.describeConstable().orElseThrow();
    }
}
