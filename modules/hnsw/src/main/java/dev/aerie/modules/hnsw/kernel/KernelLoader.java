package dev.aerie.modules.hnsw.kernel;

import java.lang.module.ModuleFinder;
import java.util.Optional;

/**
 * Selects the kernels. With {@code --add-modules jdk.incubator.vector} the JVM prints a warning and
 * cannot use ahead-of-time linked classes. So the server's launcher exports the JDK's own module
 * loader to this module instead, which then loads the Vector API at its first use.
 */
final class KernelLoader {
    private static final String VECTOR_MODULE = "jdk.incubator.vector";
    private static final String LOADER_PACKAGE = "jdk.internal.module";

    private KernelLoader() {}

    static Kernels loadFastest() {
        Optional<Module> vectorModule =
                ModuleLayer.boot().findModule(VECTOR_MODULE).or(KernelLoader::loadVectorModule);
        if (vectorModule.isEmpty()) {
            return new ScalarKernels();
        }
        KernelLoader.class.getModule().addReads(vectorModule.get());
        return SimdKernels.createIfSupported().orElseGet(ScalarKernels::new);
    }

    private static Optional<Module> loadVectorModule() {
        if (!Object.class.getModule().isExported(LOADER_PACKAGE, KernelLoader.class.getModule())
                || ModuleFinder.ofSystem().find(VECTOR_MODULE).isEmpty()) {
            return Optional.empty();
        }
        try {
            return Optional.of(
                    (Module)
                            Class.forName(LOADER_PACKAGE + ".Modules")
                                    .getMethod("loadModule", String.class)
                                    .invoke(null, VECTOR_MODULE));
        } catch (ReflectiveOperationException _) {
            return Optional.empty(); // a later JDK may lack this internal method
        }
    }
}
