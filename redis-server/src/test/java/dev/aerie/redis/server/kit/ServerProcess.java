package dev.aerie.redis.server.kit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Starts the server in a child process. */
public final class ServerProcess {
    private ServerProcess() {}

    /** Its errors arrive with its output. */
    public static Process start(Path directory, String... arguments) throws IOException {
        return start(List.of(), directory, arguments);
    }

    /**
     * Returns the command that runs a server as the launcher does, but with {@code jvmOptions}
     * last.
     */
    public static List<String> createCommand(List<String> jvmOptions) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        // The JVM would warn of options that name a bundled module, since these tests have none.
        Files.readAllLines(Path.of("../bin/jvm.options")).stream()
                .filter(line -> line.startsWith("-") && !line.contains("dev.aerie.modules."))
                .forEach(command::add);
        command.addAll(jvmOptions);
        command.add("--module-path=" + System.getProperty("jdk.module.path"));
        command.add("--module=dev.aerie.redis.server/dev.aerie.redis.server.Main");
        return command;
    }

    /** With options that override those of the launcher. */
    public static Process start(List<String> jvmOptions, Path directory, String... arguments)
            throws IOException {
        List<String> command = createCommand(jvmOptions);
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();
    }
}
