package dev.aerie.redis.server.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.server.kit.ServerProcess;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The server as an operating system process: arguments, signals and exit status. */
@DisabledOnOs(OS.WINDOWS)
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ProcessTest {
    @TempDir Path directory;
    private final List<ProcessHandle> started = new ArrayList<>();

    @AfterEach
    void destroyProcesses() {
        started.forEach(ProcessHandle::destroyForcibly);
    }

    @Test
    void takesFileThenInputThenFlagsAndStopsOnASignal() throws Exception {
        Files.writeString(
                directory.resolve("redis.conf"),
                "hz 1\ndatabases 1\nactivedefrag yes\npidfile pid");
        int port = Ports.findFreePort();
        Process server =
                start("hz 2\ndatabases 2", "redis.conf", "--port", "" + port, "--hz", "3", "-");
        assertThat(
                        server.inputReader()
                                .lines()
                                .takeWhile(line -> !line.contains("Ready to accept"))
                                .toList())
                .anyMatch(line -> line.endsWith("PID: " + server.pid()))
                .anyMatch(line -> line.endsWith("no effect in Aerie: activedefrag"))
                .anyMatch(line -> line.endsWith("will accept connections from any local client."))
                .anyMatch(line -> line.endsWith("Listening on tcp port " + port))
                .anyMatch(line -> line.endsWith("Server initialized"));
        assertThat(directory.resolve("pid")).hasContent("" + server.pid());

        signal("HUP", server.pid());
        try (var client = new Client(port)) {
            client.send("CONFIG GET hz databases").expectMap("hz", "3", "databases", "2");
        }
        signal("INT", server.pid());
        assertThat(server.waitFor()).isZero();
        assertThat(directory.resolve("pid")).doesNotExist();
    }

    @Test
    void daemonizesOnceItListens() throws Exception {
        int port = Ports.findFreePort();
        Process parent =
                start(
                        "port " + port + "\ndaemonize yes",
                        "-",
                        "--pidfile",
                        "pid",
                        "--logfile",
                        "log");
        assertThat(parent.getInputStream().readAllBytes()).isEmpty();
        assertThat(parent.waitFor()).isZero();
        long pid = Long.parseLong(Files.readString(directory.resolve("pid")).strip());
        started.add(ProcessHandle.of(pid).orElseThrow());
        try (var client = new Client(port)) {
            client.send("PING").expect("PONG");
        }
        signal("TERM", pid);
        Polling.waitUntil(
                "the daemon has stopped", () -> Files.notExists(directory.resolve("pid")));
        assertThat(directory.resolve("log")).content().contains("PID: " + pid);
    }

    @ParameterizedTest
    @ValueSource(strings = {"no", "yes"})
    @EnabledOnOs(OS.LINUX)
    void secretFlagsAreMaskedInTheCommandLine(String daemonize) throws Exception {
        int port = Ports.findFreePort();
        Files.writeString(
                directory.resolve("redis.conf"),
                "pidfile pid\nlogfile log\ndaemonize " + daemonize);
        start(
                "",
                "redis.conf",
                "--requirepass",
                "secret1",
                "--PRIMARYAUTH secret2",
                "--port",
                "" + port,
                "--user",
                "ann",
                "on",
                ">secret3",
                "--masteruser",
                "",
                "--tls-key-file-pass",
                "--secret4",
                "--rename-command",
                "KEYS",
                "secret5",
                "--hz",
                "7",
                "-");
        Path pidFile = directory.resolve("pid");
        Polling.waitUntil("the pid file is written", () -> pidFile.toFile().length() > 0);
        long pid = Long.parseLong(Files.readString(pidFile).strip());
        started.add(ProcessHandle.of(pid).orElseThrow());

        assertThat(Files.readString(Path.of("/proc/" + pid + "/cmdline")).replace('\0', '|'))
                .doesNotContain("secret")
                .contains(
                        "|redis.conf|--requirepass|*******|--PRIMARYAUTH *******|--port|"
                                + port
                                + "|--user|")
                .endsWith("|--hz|7|-|");
        try (var client = new Client(port)) {
            client.run("AUTH secret1")
                    .send("CONFIG GET masterauth")
                    .expectMap("masterauth", "secret2");
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void launcherScriptsHideTheirArgumentsAndKeepTheirValues() throws Exception {
        String script =
                "set -eu; . '%s'; tr '\\0' ' ' </proc/$$/cmdline; env | grep -c AERIE_ARGUMENT || true; printf '<%%s>' \"$@\""
                        .formatted(Path.of("../bin/hide-arguments.sh").toAbsolutePath());
        Path file = Files.writeString(directory.resolve("script"), script);
        Process shell =
                new ProcessBuilder("sh", file.toString(), "a 'secret'", "", "$x *\n").start();
        assertThat(shell.inputReader().readAllAsString())
                .isEqualTo("/bin/sh " + file + " 0\n<a 'secret'><><$x *\n>");
    }

    @Test
    void anInvalidLineStopsEvenADaemonAndReportsItsLocationAndCause() throws Exception {
        Process server = start("daemonize yes\ndatabases 0", "-");
        assertThat(new String(server.getInputStream().readAllBytes(), UTF_8))
                .contains("standard input, line 2: 'databases': argument must be between 1 and");
        assertThat(server.waitFor()).isEqualTo(1);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void commandsAreRejectedAtomicallyWhileSystemAllocationsFail() throws Exception {
        int port = Ports.findFreePort();
        Process server = start("port " + port, "-");
        assertThat(server.inputReader().lines().anyMatch(line -> line.contains("Ready"))).isTrue();
        try (var client = new Client(port)) {
            client.run("SET kept 1");
            limitGrowth(server.pid(), 40 << 20);
            String expectedError = "OOM command not allowed when the system refuses memory.";
            client.send("MSET a 1 b", new byte[64 << 20]).expectError(expectedError);
            client.send("EXISTS a b").expect(0);

            // Deleting must free more than the JVM may take for itself meanwhile.
            limitGrowth(server.pid(), 300 << 20);
            int stored = 0;
            while (!client.call("SETRANGE k" + stored + " 100000 x").isError()) {
                stored++;
            }
            client.send("SET a 1").expectError(expectedError);
            client.send("DBSIZE").expect(stored + 1);
            client.send("GET kept").expect("1");

            client.run("FLUSHALL");
            Polling.waitUntil("writes are taken", () -> !client.call("SET a 1").isError());
        }
    }

    private static void limitGrowth(long pid, long bytes) throws Exception {
        String status = Files.readString(Path.of("/proc/" + pid + "/status"));
        long mapped = 1024 * Long.parseLong(status.replaceAll("(?s).*VmSize:\\s*(\\d+).*", "$1"));
        String softLimit = "--as=" + (mapped + bytes) + ":";
        var prlimit = new ProcessBuilder("prlimit", "--pid=" + pid, softLimit);
        assertThat(prlimit.start().waitFor()).isZero();
    }

    private Process start(String input, String... arguments) throws IOException {
        Process process = ServerProcess.start(directory, arguments);
        started.add(process.toHandle());
        try (var writer = process.outputWriter()) {
            writer.write(input + "\nbind 127.0.0.1\n");
        }
        return process;
    }

    private static void signal(String name, long pid) throws Exception {
        assertThat(new ProcessBuilder("sh", "-c", "kill -s " + name + " " + pid).start().waitFor())
                .isZero();
    }
}
