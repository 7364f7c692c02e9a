package dev.aerie.redis.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Syntax;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingRegistryTest {
    @Test
    void aDeclarationTakesTheLastValueUnderAnyOfItsNames() {
        var registry = registry("old 1\nnew 2\nOLD 3");
        var setting = Setting.ofInt("new", 0, 0, 9).alias("old").declareIn(registry);
        registry.verify();
        assertThat(setting.get()).isEqualTo(3);
        assertThat(registry.find("Old")).isSameAs(setting);
    }

    @ParameterizedTest
    @CsvSource({
        "5,5",
        "5b,5",
        "5k,5000",
        "5KB,5120",
        "2m,2000000",
        "2Mb,2097152",
        "3gb,3221225472"
    })
    void readsUnitsOfMemory(String text, long bytes) {
        assertThat(memory(text).get()).isEqualTo(bytes);
    }

    @ParameterizedTest
    @CsvSource({
        "1.5gb, argument must be a memory value",
        "-1, argument must be a memory value",
        "mb, argument must be a memory value",
        "1 mb, wrong number of arguments",
        "99999999999gb, argument must be between 0 and 9223372036854775807 inclusive"
    })
    void rejectsABadValueWithItsLine(String text, String cause) {
        assertThatThrownBy(() -> memory(text)).hasMessage("test, line 1: 'size': " + cause);
    }

    @ParameterizedTest
    @ValueSource(strings = {"list ''", "list"})
    void repeatedDirectivesAccumulateUntilAnEmptyOrBareOne(String clearing) {
        var words =
                new Syntax<String>() {
                    @Override
                    public String parse(String text, String current) {
                        return text;
                    }

                    @Override
                    public boolean takesSeveralWords() {
                        return true;
                    }

                    @Override
                    public boolean accumulates() {
                        return true;
                    }
                };
        var registry = registry("list a\n" + clearing + "\nlist b\nlist c");
        assertThat(Setting.of("list", "default", words).declareIn(registry).get()).isEqualTo("b c");
    }

    @Test
    void rejectsAnUndeclaredSettingWithoutShowingItsValue() {
        var registry = registry("user a\nrequirpass secret");
        assertThat(registry.declareList("user", List::of)).hasSize(1);
        assertThatThrownBy(registry::verify)
                .hasMessage(
                        "test, line 2: 'requirpass': Bad directive or wrong number of arguments");
    }

    @ParameterizedTest
    @ValueSource(strings = {"socket-mark-id 1", "sentinel", "sentinel monitor main ::1 1 2"})
    void rejectsEnablingAnUnsupportedFeature(String line) {
        assertThatThrownBy(registry(line)::verify).hasMessageMatching(".*(has no|loads no).*");
    }

    @ParameterizedTest
    @ValueSource(strings = {"requirepass\u00a0hunter2", "requirepass=hunter2"})
    void aValueThatIsJoinedToItsNameIsNotShown(String line) {
        assertThatThrownBy(registry(line)::verify)
                .hasMessageContaining("'requirepass")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aDeclaredSettingOverridesItsInertPlaceholder() {
        var registry =
                registry("jemalloc-bg-thread yes\nactivedefrag yes\nlua-replicate-commands yes");
        var real = Setting.ofBoolean("jemalloc-bg-thread", false).declareIn(registry);
        registry.verify();
        assertThat(real.get()).isTrue();
        assertThat(registry.getInertSettings())
                .doesNotContain(real)
                .contains(registry.find("activedefrag"));
    }

    @Test
    void eachRelativeDirStartsFromTheOneBefore(@TempDir Path directory) throws IOException {
        Path data = Files.createDirectory(directory.resolve("data")).toRealPath();
        assertThat(registry("dir " + directory + "\ndir data").resolve("log"))
                .isEqualTo(data.resolve("log"));
    }

    private static Setting<Long> memory(String text) {
        return Setting.ofMemory("size", 0, 0, Long.MAX_VALUE).declareIn(registry("size " + text));
    }

    private static SettingRegistry registry(String text) {
        return new SettingRegistry(
                new ConfigReader().text(text.getBytes(UTF_8), "test").configuration());
    }
}
