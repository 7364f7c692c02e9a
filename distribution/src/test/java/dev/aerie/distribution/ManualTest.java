package dev.aerie.distribution;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Setting.Trait;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.server.AerieServer;
import dev.aerie.redis.testkit.CommandDoc;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Checks the manual's settings and commands against the declarations, or updates them. */
@EnabledIfSystemProperty(named = "aerie.manual", matches = "check|update")
class ManualTest {
    private static final Path SETTINGS = Path.of("../docs/configuration.md");
    private static final Path COMMANDS = Path.of("../docs/commands.md");

    @Test
    void listsEverySetting() throws IOException {
        var registry = new AtomicReference<SettingRegistry>();
        // The modules' settings are declared only while the server runs.
        try (var _ =
                AerieServer.builder()
                        .setting("loglevel", "warning")
                        .module(registrar -> registry.set((SettingRegistry) registrar.settings()))
                        .start()) {
            checkSettings(registry.get());
        }
    }

    private static void checkSettings(SettingRegistry registry) throws IOException {
        List<Setting<?>> effective = new ArrayList<>(registry.all());
        effective.removeIf(setting ->
                registry.getInertSettings().contains(setting) || setting.is(Trait.HIDDEN));
        String page = Files.readString(SETTINGS);
        page = withTable(page, "settings", effective, ManualTest::formatSummary);
        page = withTable(page, "inert", registry.getInertSettings(), Setting::summary);
        checkOrUpdate(SETTINGS, page);
        assertThat(effective)
                .filteredOn(setting -> setting.summary().isEmpty())
                .extracting(Setting::name)
                .isEmpty();
    }

    @Test
    void listsEveryCommand() throws IOException {
        try (var server = TestServer.start(new ManualClock())) {
            var commands = CommandDoc.listAll(server.connect());
            checkOrUpdate(
                    COMMANDS,
                    withPart(
                            Files.readString(COMMANDS), "commands", CommandReference.of(commands)));
            assertThat(commands)
                    .filteredOn(command -> command.text("summary").isEmpty())
                    .extracting(CommandDoc::name)
                    .isEmpty();
        }
    }

    private static void checkOrUpdate(Path file, String page) throws IOException {
        if (System.getProperty("aerie.manual").equals("update")) {
            Files.writeString(file, page);
        }
        assertThat(file).as("what -Daerie.manual=update writes").hasContent(page);
    }

    private static String withPart(String page, String marker, String part) {
        int start = page.indexOf('\n', page.indexOf("<!-- " + marker)) + 1;
        return page.substring(0, start) + part + page.substring(page.indexOf("<!-- end", start));
    }

    private static String withTable(
            String page,
            String marker,
            List<Setting<?>> settings,
            Function<Setting<?>, String> notes) {
        return withPart(
                page,
                marker,
                "| Name | Default | Notes |\n|---|---|---|\n"
                        + settings.stream()
                                .sorted(comparing(Setting::name))
                                .map(s ->
                                        "| %s | %s | %s |\n"
                                                .formatted(
                                                        names(s), formatDefault(s), notes.apply(s)))
                                .collect(joining()));
    }

    private static String names(Setting<?> setting) {
        return "`"
                + setting.name()
                + "`"
                + setting.aliases().stream().map(alias -> ", `" + alias + "`").collect(joining());
    }

    private static <T> String formatDefault(Setting<T> setting) {
        if (setting.defaultValue() instanceof Path) {
            return "the current directory";
        }
        String text =
                setting.syntax().directives(setting.defaultValue()).stream()
                        .map(words -> String.join(" ", words))
                        .collect(joining(" "));
        return "`" + (text.isEmpty() ? "\"\"" : text) + "`";
    }

    private static String formatSummary(Setting<?> setting) {
        return setting.summary()
                + (setting.is(Trait.IMMUTABLE) ? " *Start-up.*" : "")
                + (setting.is(Trait.PROTECTED) ? " *Protected.*" : "");
    }
}
