package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.CommandModule;
import java.io.Closeable;
import java.io.IOException;
import java.lang.module.Configuration;
import java.lang.module.ModuleFinder;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/**
 * The classes of a module's jar, or of a directory with its jar and libraries. Each has its own
 * class loader, so two modules can use different versions of one library.
 */
final class ModuleJar implements Closeable {
    private static final Module API = CommandModule.class.getModule();

    private final ClassLoader loader;
    private final ServiceLoader<CommandModule> services;

    private ModuleJar(ClassLoader loader, ServiceLoader<CommandModule> services) {
        this.loader = loader;
        this.services = services;
    }

    static ModuleJar open(Path path) throws IOException {
        List<Path> jars = listJars(path);
        boolean modular = false;
        for (Path jar : jars) {
            modular |= hasDescriptor(jar);
        }
        // On the class path there is no module that a descriptor's "requires" could name.
        return modular && API.isNamed() ? openAsLayer(jars) : openAsClassPath(jars);
    }

    private static List<Path> listJars(Path path) throws IOException {
        if (Files.isRegularFile(path)) {
            return List.of(path);
        }
        if (!Files.isDirectory(path)) {
            throw new IOException("no such file or directory");
        }
        try (Stream<Path> files = Files.list(path)) {
            return files.filter(
                            file -> file.toString().endsWith(".jar") && Files.isRegularFile(file))
                    .sorted()
                    .toList();
        }
    }

    private static boolean hasDescriptor(Path jar) throws IOException {
        try (var file = new JarFile(jar.toFile(), false, ZipFile.OPEN_READ, Runtime.version())) {
            return file.getEntry("module-info.class") != null;
        } catch (ZipException e) {
            throw new IOException(
                    "%s is not a jar (%s), and Aerie loads no C modules"
                            .formatted(jar.getFileName(), e.getMessage()),
                    e);
        }
    }

    private static ModuleJar openAsLayer(List<Path> jars) {
        ModuleLayer parent = API.getLayer();
        var finder = ModuleFinder.of(jars.toArray(Path[]::new));
        List<String> names =
                finder.findAll().stream().map(each -> each.descriptor().name()).toList();
        Configuration resolved = parent.configuration().resolve(finder, ModuleFinder.of(), names);
        ModuleLayer layer = parent.defineModulesWithOneLoader(resolved, API.getClassLoader());
        return new ModuleJar(
                layer.findLoader(names.getFirst()), ServiceLoader.load(layer, CommandModule.class));
    }

    private static ModuleJar openAsClassPath(List<Path> jars) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (Path jar : jars) {
            urls.add(jar.toUri().toURL());
        }
        var loader = new URLClassLoader(urls.toArray(URL[]::new), API.getClassLoader());
        return new ModuleJar(loader, ServiceLoader.load(CommandModule.class, loader));
    }

    /** Instantiates the single {@link CommandModule} that the jars provide. */
    CommandModule instantiate() throws IOException {
        var providers =
                services.stream().filter(each -> each.type().getClassLoader() == loader).toList();
        if (providers.size() != 1) {
            throw new IOException(
                    "it must provide one %s, in module-info or META-INF/services, and provides %d"
                            .formatted(CommandModule.class.getName(), providers.size()));
        }
        return providers.getFirst().get();
    }

    /**
     * A layer's class loader cannot be closed; it releases its files when it is garbage collected.
     */
    @Override
    public void close() throws IOException {
        if (loader instanceof URLClassLoader closeable) {
            closeable.close();
        }
    }
}
