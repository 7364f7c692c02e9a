package dev.aerie.redis.server.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.server.kit.ServerProcess;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** A server in a child process, with a connected client. {@link #close} kills the process. */
final class ServerProcessFixture implements AutoCloseable {
    final int port = Ports.findFreePort();
    final Client client;
    private final Process process;
    private final List<String> output = new CopyOnWriteArrayList<>();
    private final Thread reader;

    /** Returns once it listens, which is before it has loaded its data. */
    ServerProcessFixture(Path directory, List<String> jvmOptions, String... settings)
            throws IOException {
        this(directory, jvmOptions, 0, settings);
    }

    /** With this hard limit on open files, unless it is 0. */
    ServerProcessFixture(Path directory, List<String> jvmOptions, int openFiles, String... settings)
            throws IOException {
        var options = new ArrayList<>(List.of("-XX:TieredStopAtLevel=1"));
        options.addAll(jvmOptions);
        process = ServerProcess.start(options, directory, "--port", "" + port, "-");
        if (openFiles > 0) { // it waits for its settings meanwhile
            run("prlimit", "--pid=" + process.pid(), "--nofile=" + openFiles);
        }
        try (var input = process.outputWriter()) {
            input.write("bind 127.0.0.1\nenable-debug-command yes\n" + String.join("\n", settings));
        }
        reader =
                Thread.ofPlatform().start(() -> process.inputReader().lines().forEach(output::add));
        var connected = new ArrayList<Client>();
        Polling.waitUntil("it listens", () -> tryToConnect(connected));
        client = connected.getFirst();
    }

    private boolean tryToConnect(List<Client> connected) {
        assertThat(process.isAlive()).as(this::readLog).isTrue();
        try {
            return connected.add(new Client(port));
        } catch (UncheckedIOException _) {
            return false;
        }
    }

    String readLog() {
        return String.join("\n", output);
    }

    void awaitLog(String text) {
        Polling.waitUntil("the log says " + text, () -> readLog().contains(text));
    }

    String getInfoField(String field) {
        String text = client.call("INFO everything").text();
        assertThat(text).contains("\n" + field + ":");
        return text.replaceFirst("(?s).*\n" + field + ":([^\r]*).*", "$1");
    }

    void awaitInfo(String field, Object value) {
        Polling.waitUntil(
                field + " is " + value, () -> getInfoField(field).equals(value.toString()));
    }

    /** Sets the soft limit of a resource, by its name in prlimit(1). */
    void setResourceLimit(String resource, Object value) throws IOException {
        run("prlimit", "--pid=" + process.pid(), "--" + resource + "=" + value + ":");
    }

    long countDescriptors() {
        try (Stream<Path> open = Files.list(getProcPath("fd"))) {
            return open.count();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The most memory that it has had, less the pages of files that it has now. */
    long getPeakBytes() throws IOException {
        String status = Files.readString(getProcPath("status"));
        return sizeBytes(status, "VmHWM") - sizeBytes(status, "RssFile");
    }

    /** The resident memory that is not pages of files. */
    long getAnonymousBytes() {
        try {
            return sizeBytes(Files.readString(getProcPath("status")), "RssAnon");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    long getVirtualBytes() throws IOException {
        return sizeBytes(Files.readString(getProcPath("status")), "VmSize");
    }

    void terminate() throws IOException {
        run("sh", "-c", "kill -s TERM " + process.pid());
    }

    int awaitExit() throws InterruptedException {
        reader.join();
        return process.waitFor();
    }

    @Override
    public void close() {
        process.toHandle().destroyForcibly();
        process.onExit().join();
        client.close();
    }

    private Path getProcPath(String name) {
        return Path.of("/proc", Long.toString(process.pid()), name);
    }

    private static long sizeBytes(String status, String field) {
        return 1024 * Long.parseLong(status.replaceAll("(?s).*" + field + ":\\s*(\\d+).*", "$1"));
    }

    private static void run(String... command) throws IOException {
        assertThat(new ProcessBuilder(command).start().onExit().join().exitValue()).isZero();
    }
}
