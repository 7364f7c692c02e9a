package dev.aerie.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaMethod;
import com.tngtech.archunit.core.domain.JavaModifier;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The JVM ignores a compile command that matches no method, so a rename would go unnoticed. */
class JvmOptionsTest {
    private static final String PREFIX = "-XX:CompileCommand=";

    static Stream<String> readMethodPatterns() throws IOException {
        return Files.readAllLines(ProjectClasses.ROOT.resolve("bin/jvm.options")).stream()
                .filter(line -> line.startsWith(PREFIX) && !line.equals(PREFIX + "quiet"))
                .map(line -> line.split(",", -1)[1]);
    }

    @ParameterizedTest
    @MethodSource("readMethodPatterns")
    void compileCommandMatchesAMethodWithCode(String pattern) {
        String regex = pattern.replace(".", "\\.").replace("$", "\\$").replace("*", ".*");

        List<JavaMethod> matches =
                ProjectClasses.ALL.stream()
                        .map(JavaClass::getMethods)
                        .flatMap(methods -> methods.stream())
                        .filter(method -> !method.getModifiers().contains(JavaModifier.ABSTRACT))
                        .filter(method ->
                                (method.getOwner().getName() + "::" + method.getName())
                                        .matches(regex))
                        .toList();

        assertThat(matches).as("the methods that match %s", pattern).isNotEmpty();
    }
}
