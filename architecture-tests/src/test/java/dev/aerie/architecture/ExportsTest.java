package dev.aerie.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.lang.module.ModuleDescriptor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ExportsTest {
    /** The libraries whose exported packages are an API for users. */
    private static final Set<String> PUBLIC_MODULES =
            Set.of(
                    "ae-api",
                    "ae-net",
                    "ae-testkit",
                    "ae-tls",
                    "redis-api",
                    "redis-server",
                    "redis-junit",
                    "redis-spring-boot",
                    "redis-testkit");

    static Stream<Path> findInternalDescriptors() {
        return ProjectClasses.MODULES.stream()
                .filter(module -> !PUBLIC_MODULES.contains(module.getFileName().toString()))
                .map(module ->
                        ProjectClasses.getClassDirectory(module).resolve("module-info.class"))
                .filter(Files::exists);
    }

    @ParameterizedTest
    @MethodSource("findInternalDescriptors")
    void internalPackagesAreExportedToNamedModulesOnly(Path descriptor) throws IOException {
        try (InputStream input = Files.newInputStream(descriptor)) {
            assertThat(ModuleDescriptor.read(input).exports())
                    .allMatch(ModuleDescriptor.Exports::isQualified, "is qualified");
        }
    }
}
