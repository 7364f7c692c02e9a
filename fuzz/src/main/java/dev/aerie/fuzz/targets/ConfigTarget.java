package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.checkEqual;

import dev.aerie.fuzz.harness.InMemoryServer;
import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.config.ConfigException;
import dev.aerie.redis.config.ConfigReader;
import dev.aerie.redis.config.ConfigText;
import dev.aerie.redis.config.Directive;
import dev.aerie.redis.config.SettingRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/**
 * A configuration file. What CONFIG REWRITE would write for each value reads back as that value,
 * and a server either starts with it or reports an error.
 */
public final class ConfigTarget implements Target {
    /** The reader itself follows these to the real disk. */
    private static final Set<String> PATHS = Set.of("include", "dir");

    /** Beside numbers, switches and choices, the directives that can name no file and no host. */
    private static final Set<String> SAFE_DIRECTIVES =
            Set.of(
                    "save",
                    "user",
                    "requirepass",
                    "rename-command",
                    "client-output-buffer-limit",
                    "notify-keyspace-events",
                    "latency-tracking-info-percentiles",
                    "shutdown-on-sigterm",
                    "appendfilename",
                    "dbfilename");

    /** The name under which a setting is read back, since a new registry declares some itself. */
    private static final String COPY_NAME = "copy";

    /** Numbers that ask for threads or pauses. */
    private static final Set<String> COSTLY =
            Set.of("io-threads", "metrics-port", "key-load-delay", "rdb-key-save-delay");

    private final SettingRegistry declared =
            new InMemoryServer("").getService(SettingRegistry.class);
    private final boolean startsServer;

    public ConfigTarget(boolean startsServer) throws IOException {
        this.startsServer = startsServer;
    }

    @Override
    public List<byte[]> seeds() throws IOException {
        List<byte[]> seeds = new ArrayList<>(Inputs.seeds("config"));
        declared.all().stream()
                .flatMap(ConfigTarget::lines)
                .gather(Gatherers.windowFixed(startsServer ? 8 : 2))
                .forEach(lines -> seeds.add(Inputs.bytes(String.join("\n", lines))));
        return seeds;
    }

    private static <T> Stream<String> lines(Setting<T> setting) {
        return PATHS.contains(setting.name())
                ? Stream.empty()
                : setting.syntax().directives(setting.get()).stream()
                        .map(words -> ConfigText.formatLine(setting.name(), words));
    }

    @Override
    public boolean run(byte[] input) throws IOException {
        if (ConfigText.splitLines(input).stream().anyMatch(ConfigTarget::namesPath)) {
            return false;
        }
        List<Directive> directives;
        try {
            directives = new ConfigReader().text(input, "fuzz").configuration().directives();
        } catch (ConfigException _) {
            return false;
        }
        if (startsServer) {
            return starts(directives);
        }
        boolean accepted = false;
        for (Directive directive : directives) {
            List<String> words =
                    ConfigText.splitWords(ConfigText.formatLine("name", directive.arguments()));
            checkEqual(
                    directive.arguments(), words.subList(1, words.size()), "Quoting changes words");
            Setting<?> setting = declared.find(directive.name());
            accepted |=
                    setting != null
                            && survivesRewrite(setting, String.join(" ", directive.arguments()));
        }
        return accepted;
    }

    private static boolean namesPath(String line) {
        try {
            List<String> words = ConfigText.splitWords(line);
            return !words.isEmpty() && PATHS.contains(words.getFirst().toLowerCase(Locale.ROOT));
        } catch (SettingException _) {
            return false;
        }
    }

    private static <T> boolean survivesRewrite(Setting<T> setting, String text) {
        T value;
        try {
            value = setting.syntax().parse(text, setting.defaultValue());
        } catch (SettingException _) {
            return false;
        }
        var reader = new ConfigReader();
        setting.syntax()
                .directives(value)
                .forEach(words ->
                        reader.text(
                                Inputs.bytes(ConfigText.formatLine(COPY_NAME, words)),
                                "rewritten"));
        Setting<T> reloaded =
                Setting.of(COPY_NAME, setting.defaultValue(), setting.syntax())
                        .declareIn(new SettingRegistry(reader.configuration()));
        checkEqual(
                setting.syntax().format(value),
                setting.syntax().format(reloaded.get()),
                "A rewrite changes " + setting.name());
        return true;
    }

    private boolean starts(List<Directive> directives) {
        List<String> lines =
                directives.stream()
                        .filter(this::isSafe)
                        .map(each -> ConfigText.formatLine(each.name(), each.arguments()))
                        .toList();
        try (var server =
                new InMemoryServer(Bytes.of(Inputs.bytes(String.join("\n", lines))).toString())) {
            server.tryCall("SET", "k", "v");
            server.tryCall("RPUSH", "list", "a", "b");
            server.advanceTime(Duration.ofSeconds(1));
            server.tryCall("INFO", "everything");
            return true;
        } catch (ConfigException | IOException _) {
            return false;
        }
    }

    private boolean isSafe(Directive directive) {
        Setting<?> setting = declared.find(directive.name());
        Object value = setting == null ? null : setting.defaultValue();
        return SAFE_DIRECTIVES.contains(directive.name())
                || ((value instanceof Number || value instanceof Boolean || value instanceof Enum)
                        && !COSTLY.contains(setting.name()));
    }
}
