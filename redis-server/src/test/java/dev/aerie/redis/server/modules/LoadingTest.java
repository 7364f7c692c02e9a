package dev.aerie.redis.server.modules;

import static dev.aerie.redis.testkit.Client.list;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.server.AerieServer;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.CounterModule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jars that are compiled here, as a module's author would. */
class LoadingTest extends ModuleTest {
    private static final String DESCRIPTOR =
            """
            module org.example {
                requires dev.aerie.redis.api;
                provides dev.aerie.redis.api.CommandModule with org.example.Greeter;
            }
            """;

    private static final String GREETER =
            """
            package org.example;

            import dev.aerie.redis.api.*;
            import dev.aerie.redis.api.setting.Setting;
            import dev.aerie.redis.api.value.Type;

            public final class Greeter implements CommandModule {
                public void install(Registrar registrar) {
                    var word = Setting.ofText("greeter.word", "hello").declareIn(registrar.settings());
                    registrar.info(() -> java.util.Map.of("layered", getClass().getModule().isNamed()));
                    registrar.add(
                            Command.named("greet").summary("Greets.")
                                    .handler((_, _, reply) -> reply.bulk(word.get() + registrar.arguments())),
                            Command.named("linger").handler((call, _, _) -> call.block(Type.LIST, 1, 1, 0)));
                    if (registrar.arguments().contains("clash")) {
                        registrar.add(Command.named("get").handler((_, _, reply) -> reply.ok()));
                    }
                }
            }
            """;

    @TempDir static Path directory;

    @BeforeAll
    static void buildJars() throws IOException {
        Path classes = directory.resolve("classes");
        run(
                "javac",
                "-d",
                classes,
                "-p",
                System.getProperty("jdk.module.path"),
                Files.writeString(directory.resolve("module-info.java"), DESCRIPTOR),
                Files.writeString(directory.resolve("Greeter.java"), GREETER));
        run("jar", "cf", directory.resolve("modular.jar"), "-C", classes, ".");
        Files.delete(classes.resolve("module-info.class"));
        run("jar", "cf", directory.resolve("unannounced.jar"), "-C", classes, ".");
        Path services = Files.createDirectories(classes.resolve("META-INF/services"));
        Files.writeString(
                services.resolve(CommandModule.class.getName()), "org.example.Greeter\r\n");
        run("jar", "cf", directory.resolve("plain.jar"), "-C", classes, ".");
        run("jar", "cf", directory.resolve("classless.jar"), "-C", classes, "META-INF");
        Files.copy(
                directory.resolve("plain.jar"),
                Files.createDirectory(directory.resolve("folder")).resolve("a.jar"));
        Files.writeString(directory.resolve("native.so"), "not a jar");
    }

    private static void run(String tool, Object... arguments) {
        String[] words = Arrays.stream(arguments).map(Object::toString).toArray(String[]::new);
        assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, words))
                .isZero();
    }

    private void startLoadable() {
        start(new CounterModule(), "enable-module-command local", "dir " + directory);
    }

    @Test
    void loadsAndUnloadsEachKindOfJar() {
        startLoadable();
        Map.of("modular.jar", "true", "plain.jar", "false", "folder", "false")
                .forEach((jar, layered) -> {
                    client.sendRaw("MODULE LOAD " + jar + " a b\r\nGREET\r\n")
                            .expectOk()
                            .expect("hello[a, b]");
                    client.run("CONFIG SET greeter.word hi").send("GREET").expect("hi[a, b]");
                    assertThat(server.getInfoField("greeter_layered")).isEqualTo(layered);
                    client.send("MODULE LIST")
                            .expectArray(
                                    list(
                                            "name",
                                            "countermodule",
                                            "ver",
                                            1,
                                            "path",
                                            "",
                                            "args",
                                            list()),
                                    list(
                                            "name",
                                            "greeter",
                                            "ver",
                                            1,
                                            "path",
                                            directory.resolve(jar).toString(),
                                            "args",
                                            list("a", "b")));
                    client.send("COMMAND LIST FILTERBY MODULE greeter")
                            .expectUnordered("greet", "linger");
                    client.send("COMMAND DOCS greet")
                            .expectArray(
                                    "greet",
                                    list(
                                            "summary", "Greets.", "group", "module", "module",
                                            "greeter"));
                    client.sendRaw("MODULE UNLOAD greeter\r\nGREET\r\n")
                            .expectOk()
                            .expectErrorStarting("ERR unknown command");
                    client.send("CONFIG GET greeter.*").expectArray();
                    assertThat(client.call("INFO everything").text()).doesNotContain("greet");
                });
    }

    @Test
    void rejectedJarReportsTheCauseAndRegistersNothing() {
        startLoadable();
        Map.of(
                        "missing.jar", "no such file or directory",
                        "native.so", "native.so is not a jar",
                        "unannounced.jar", "provides 0",
                        "classless.jar", "org.example.Greeter not found",
                        "plain.jar clash", "There is a command named 'get' already")
                .forEach((words, cause) ->
                        assertThat(client.call("MODULE LOAD " + words).text())
                                .startsWith("ERR Error loading the extension: cannot load")
                                .contains(cause));
        client.send("GREET").expectErrorStarting("ERR unknown command").send("GET k").expectNull();
        client.send("MODULE LOAD plain.jar").expectOk();
        assertThat(client.call("MODULE LOAD modular.jar").text())
                .endsWith("a module named 'greeter' already");
    }

    @Test
    void unloadingWaitsForBlockedClientsAndFailsQueuedCalls() {
        startLoadable();
        client.run("MODULE LOAD plain.jar");
        var queued = server.connect().run("MULTI", "GREET");
        var blocked = server.connect().send("LINGER k");
        server.awaitBlockedClients(1);
        client.send("MODULE UNLOAD greeter")
                .expectErrorStarting("ERR Error unloading module: the module has blocked");
        blocked.close();
        server.awaitBlockedClients(0);
        client.send("MODULE UNLOAD greeter").expectOk();
        assertThat(queued.call("EXEC").item(0).text())
                .isEqualTo("ERR the module of 'greet' has been unloaded");
    }

    @Test
    void loadexSetsTheModulesOwnSettingsOnly() {
        startLoadable();
        assertThat(client.call("MODULE LOADEX plain.jar CONFIG maxmemory 1").text())
                .endsWith("the module has no such setting");
        client.send("MODULE LOADEX plain.jar CONFIG greeter.word").expectSyntaxError();
        client.send("MODULE LOADEX plain.jar CONFIG Greeter.Word hi ARGS a CONFIG").expectOk();
        client.send("GREET").expect("hi[a, CONFIG]").run("MODULE UNLOAD greeter");
        client.run("MODULE LOADEX plain.jar").send("GREET").expect("hello[]");
    }

    @Test
    void loadingIsOffByDefault() {
        start(new CounterModule(), "dir " + directory);
        client.send("MODULE LOAD plain.jar").expectErrorStarting("ERR MODULE command not allowed");
        client.send("MODULE UNLOAD countermodule")
                .expectErrorStarting("ERR MODULE command not allowed");
    }

    @Test
    void rewrittenConfigurationLoadsTheSameModules() throws IOException {
        Path file =
                Files.writeString(
                        directory.resolve("aerie.conf"),
                        "dir "
                                + directory
                                + "\nenable-module-command yes\ngreeter.word hey\nloadmodule modular.jar \"a b\"\n");
        var builder = AerieServer.builder().configFile(file);
        try (var first = builder.start()) {
            first.invoke("CONFIG", "REWRITE");
        }
        try (var second = builder.start();
                var owner = new Client(second.port())) {
            owner.send("GREET").expect("hey[a b]").run("MODULE UNLOAD greeter", "CONFIG REWRITE");
        }
        assertThat(file).content().doesNotContain("greeter", "loadmodule");
        builder.start().close();
    }

    @Test
    void invalidDeclarationsFailTheStartup() {
        Handler ok = (_, _, reply) -> reply.ok();
        Map<String, CommandModule> causes =
                Map.of(
                        "Invalid command name",
                                registrar -> registrar.add(Command.named("a b").handler(ok)),
                        "its container",
                                registrar ->
                                        registrar.add(Command.named("config|mine").handler(ok)),
                        "at least 1",
                                registrar ->
                                        registrar.add(
                                                Command.named("a").keys(1, -1, 0).handler(ok)),
                        "invalid syntax",
                                registrar ->
                                        registrar.add(
                                                Command.named("a").syntax("[key").handler(ok)),
                        "named 'info' already",
                                registrar -> registrar.add(Command.named("INFO").handler(ok)),
                        "maxmemory is declared twice",
                                registrar ->
                                        Setting.ofText("maxmemory", "")
                                                .declareIn(registrar.settings()),
                        "type named 'Hash' already",
                                registrar -> registrar.add(Type.of("Hash", new CounterModule())));
        causes.forEach((cause, module) ->
                assertThatIllegalArgumentException()
                        .isThrownBy(AerieServer.builder().module(module)::start)
                        .withMessageContaining(cause));
    }
}
