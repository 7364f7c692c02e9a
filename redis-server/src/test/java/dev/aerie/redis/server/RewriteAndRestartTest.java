package dev.aerie.redis.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.host.Result;
import dev.aerie.redis.config.ConfigReader;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.ServerThread;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.modulehost.CommandInvoker;
import dev.aerie.redis.testkit.CommandArguments;
import dev.aerie.redis.testkit.ManualClock;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** CONFIG REWRITE and a restart reproduce the running configuration, whatever its sources. */
class RewriteAndRestartTest {
    private static final String MODULE_SOURCE =
            """
            import dev.aerie.redis.api.*;
            import dev.aerie.redis.api.setting.Setting;

            public final class NAME implements CommandModule {
                public void install(Registrar registrar) {
                    Setting.ofText("NAME.word", "initial").declareIn(registrar.settings());
                    registrar.add(Command.named("NAME.get").handler((_, _, reply) -> reply.ok()));
                }
            }
            """;

    @TempDir static Path jarDirectory;
    @TempDir Path directory;
    private ServerThread thread;
    private ServiceRegistry services;

    @BeforeAll
    static void buildJars() throws IOException {
        String classPath = System.getProperty("jdk.module.path");
        for (String name : List.of("first", "second")) {
            Path root = jarDirectory.resolve(name);
            Path services = Files.createDirectories(root.resolve("META-INF/services"));
            Files.writeString(services.resolve(CommandModule.class.getName()), name);
            Path source = root.resolve(name + ".java");
            Files.writeString(source, MODULE_SOURCE.replace("NAME", name));
            runTool("javac", "-cp", classPath, source.toString());
            runTool("jar", "cf", root + ".jar", "-C", root.toString(), ".");
        }
    }

    private static void runTool(String name, String... arguments) {
        var tool = ToolProvider.findFirst(name).orElseThrow();
        assertThat(tool.run(System.out, System.err, arguments)).isZero();
    }

    @AfterEach
    void stopServer() {
        if (thread != null) {
            thread.stop();
        }
    }

    static LongStream getSeeds() {
        return LongStream.range(0, Long.getLong("aerie.seeds", 30));
    }

    @ParameterizedTest
    @MethodSource("getSeeds")
    void restartReproducesRandomConfiguration(long seed) throws IOException {
        try (var silentPrimary = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            var sources =
                    new RandomConfiguration(
                            seed, directory, jarDirectory, silentPrimary.getLocalPort());
            restart(sources.mainFile, sources.standardInput, sources.flags);
            List<String> expected = describeConfiguration();

            invoke("CONFIG REWRITE");
            restart(sources.mainFile, sources.standardInput, sources.flags);
            assertThat(describeConfiguration()).as("with the same flags").isEqualTo(expected);

            for (int changeCount : new int[] {0, 6, 6}) {
                applyChanges(sources, changeCount);
                expected = describeConfiguration();
                invoke(sources.pickRewriteCommand());
                String rewritten = Files.readString(sources.mainFile);
                restart(sources.mainFile, List.of(), List.of());
                assertThat(describeConfiguration()).as(rewritten).isEqualTo(expected);
                invoke("CONFIG REWRITE");
                assertThat(Files.readString(sources.mainFile)).isEqualTo(rewritten);
            }
        }
    }

    @Test
    void includedDirectivesAreOverriddenOnlyWhenTheyDiffer() throws IOException {
        Files.write(
                directory.resolve("shared.conf"),
                List.of("masterauth secret", "hz 20", "save 9 9", "user ann on", "user bob on"));
        Path file = writeMainFile("hz 5", "include shared.conf");
        restart(file, List.of(), List.of());

        invoke("CONFIG SET hz 30 save '8 8'");
        invoke("ACL DELUSER bob");
        invoke("CONFIG REWRITE");

        List<String> lines = Files.readAllLines(file);
        assertThat(lines.subList(3, lines.size()))
                .containsExactly(
                        "include shared.conf",
                        "# Generated by CONFIG REWRITE",
                        "dir " + directory.toRealPath(),
                        "hz 30",
                        "save \"\"",
                        "save 8 8",
                        "unset user bob");
    }

    @Test
    void relativeDirFlagWorksAgainAfterRewrite() throws IOException {
        Path file =
                Files.writeString(
                        directory.resolve("main.conf"), "dir " + Path.of("target").toRealPath());
        var flags = List.of("--dir", "target");
        var settings =
                new SettingRegistry(new ConfigReader().file(file).flags(flags).configuration());
        assertThat(settings.resolve("")).isEqualTo(Path.of("target").toRealPath());
    }

    @Test
    void missingIncludeFailsTheRewriteAndLeavesTheFile() throws IOException {
        Path included = Files.writeString(directory.resolve("shared.conf"), "hz 20");
        Path file = writeMainFile("include shared.conf");
        String content = Files.readString(file);
        restart(file, List.of(), List.of());
        Files.delete(included);

        assertThatThrownBy(() -> invoke("CONFIG REWRITE"))
                .hasMessageContaining("shared.conf': No such file or directory");
        assertThat(file).hasContent(content);
    }

    @Test
    void duplicateUserInOneSourceIsRejected() throws IOException {
        Path file = writeMainFile("user ann on", "user ann off");
        assertThatThrownBy(() -> restart(file, List.of(), List.of()))
                .hasMessageContaining("line 5: 'user'")
                .hasMessageContaining("Duplicate user 'ann'");
    }

    private Path writeMainFile(String... lines) throws IOException {
        var all = new ArrayList<>(List.of("dir " + directory, "port 0", "unixsocket socket"));
        all.addAll(List.of(lines));
        return Files.write(directory.resolve("main.conf"), all);
    }

    private void applyChanges(RandomConfiguration sources, int changeCount) {
        for (int applied = 0; applied < changeCount; applied++) {
            try {
                invoke(sources.pickChange());
            } catch (CommandException e) {
                assertThat(e.reply())
                        .containsPattern(
                                "no such module|named '\\w+' already|Unknown option|cannot be removed|after the \\* pattern");
            }
        }
    }

    private void restart(Path file, List<String> standardInput, List<String> flags)
            throws IOException {
        stopServer();
        var reader = new ConfigReader().file(file);
        reader.text(String.join("\n", standardInput).getBytes(UTF_8), "standard input");
        var settings = new SettingRegistry(reader.flags(flags).configuration());
        var clock = new ManualClock();
        var console = new PrintStream(OutputStream.nullOutputStream(), false, UTF_8);
        var log = Log.ofProcess(settings, clock, console, _ -> {});
        thread =
                ServerThread.start(() ->
                        ServerAssembly.assemble(
                                settings,
                                log,
                                clock,
                                List.of(),
                                installed -> services = installed));
    }

    private Result invoke(String line) {
        return thread.call(() ->
                services.get(CommandInvoker.class).invokeAsOwner(CommandArguments.split(line)));
    }

    /** Returns the settings, the users, the modules in order and the names of the commands. */
    private List<String> describeConfiguration() {
        List<String> description = new ArrayList<>();
        List<Result> settings = invoke("CONFIG GET *").asList();
        for (int index = 0; index < settings.size(); index += 2) {
            description.add(settings.get(index).asText() + " " + settings.get(index + 1).asText());
        }
        description.sort(null);
        description.addAll(flattenTexts(invoke("ACL LIST")));
        description.addAll(flattenTexts(invoke("MODULE LIST")));
        for (String name : List.of("keys", "flushall", "wipe", "first.get", "second.renamed")) {
            description.add(
                    name
                            + " "
                            + thread.call(
                                    () -> services.get(CommandTable.class).find(name) != null));
        }
        return description;
    }

    private static List<String> flattenTexts(Result list) {
        return list.asList().stream().map(Result::toString).toList();
    }
}
