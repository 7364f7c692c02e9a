package dev.aerie.lua;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Runs each chunk of the {@code .cases} files interpreted, compiled, and with on-stack replacement.
 */
class ConformanceTest {
    private static final String EXPECTED_PREFIX = "--> ";

    @TestFactory
    List<DynamicTest> createLanguageTests() throws IOException {
        return loadCases("language.cases");
    }

    @TestFactory
    List<DynamicTest> createErrorTests() throws IOException {
        return loadCases("errors.cases");
    }

    @TestFactory
    List<DynamicTest> createLibraryTests() throws IOException {
        return loadCases("libraries.cases");
    }

    private static List<DynamicTest> loadCases(String file) throws IOException {
        try (var in = ConformanceTest.class.getResourceAsStream(file)) {
            List<String> lines = new String(in.readAllBytes(), UTF_8).lines().toList();
            return IntStream.range(1, lines.size())
                    .filter(i -> lines.get(i).startsWith(EXPECTED_PREFIX))
                    .mapToObj(i ->
                            dynamicTest(
                                    file + ":" + i,
                                    () ->
                                            assertResultInAllModes(
                                                    lines.get(i - 1),
                                                    lines.get(i)
                                                            .substring(EXPECTED_PREFIX.length()))))
                    .toList();
        }
    }

    private static void assertResultInAllModes(String source, String expected) {
        for (int compileThreshold :
                List.of(TestStates.INTERPRETED, TestStates.COMPILED, TestStates.OSR_COMPILED)) {
            assertThat(
                            TestStates.runAndFormat(
                                    TestStates.createFrozen(
                                            ExecutionMonitor.NONE, compileThreshold),
                                    source))
                    .as("%s (compile threshold %d)", source, compileThreshold)
                    .isEqualTo(expected);
        }
    }
}
