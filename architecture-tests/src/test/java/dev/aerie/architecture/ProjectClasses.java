package dev.aerie.architecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The compiled main classes of the project's modules. */
final class ProjectClasses {
    static final Path ROOT = Path.of("..");

    private static final String CLASSES = "target/classes";

    /** The directories of the modules that have been built. */
    static final List<Path> MODULES = findModules();

    static final JavaClasses ALL =
            new ClassFileImporter()
                    .importPaths(MODULES.stream().map(ProjectClasses::getClassDirectory).toList());

    private ProjectClasses() {}

    static Path getClassDirectory(Path module) {
        return module.resolve(CLASSES);
    }

    private static List<Path> findModules() {
        try (Stream<Path> directories = Files.walk(ROOT, 2)) {
            return directories
                    .filter(directory -> !directory.startsWith(ROOT.resolve("examples")))
                    .filter(directory -> Files.isDirectory(directory.resolve("src/main/java")))
                    // Without -Pfuzz, the classes of that module may be stale.
                    .filter(directory ->
                            !directory.endsWith("fuzz") || Boolean.getBoolean("aerie.fuzz"))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
