package dev.aerie.redis.server;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Implements {@code daemonize}. A JVM cannot fork, so it starts a second one and waits until that
 * listens: a start-up failure still reaches standard error and the exit status.
 */
final class Daemon {
    private static final String CHILD_PROPERTY = "aerie.daemon";

    private Daemon() {}

    static boolean isThisProcess() {
        return Boolean.getBoolean(CHILD_PROPERTY);
    }

    /**
     * Starts the daemon, and returns the exit status for this process.
     *
     * @param input the configuration that this process has read from its standard input
     */
    static int start(List<String> arguments, byte[] input) throws IOException {
        List<String> command = new ArrayList<>(List.of(getJavaExecutable()));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.add("-D" + CHILD_PROPERTY + "=true");
        Module module = Main.class.getModule();
        command.addAll(
                module.isNamed()
                        ? List.of("--module", module.getName() + "/" + Main.class.getName())
                        : List.of(
                                "-cp",
                                System.getProperty("java.class.path"),
                                Main.class.getName()));
        command.addAll(arguments);
        Process daemon = new ProcessBuilder(command).redirectError(Redirect.INHERIT).start();
        try (OutputStream daemonInput = daemon.getOutputStream()) {
            daemonInput.write(input);
        }
        // The JVM may print there too, but never a zero byte.
        for (int next; (next = daemon.getInputStream().read()) != 0; System.err.write(next)) {
            if (next < 0) {
                return Math.max(1, daemon.onExit().join().exitValue());
            }
        }
        return 0;
    }

    /** Releases the waiting parent. The JVM points a closed standard stream at /dev/null. */
    static void detach() {
        Libc.startSession();
        System.err.close();
        System.out.write(0);
        System.out.close();
    }

    static String getJavaExecutable() {
        return Path.of(System.getProperty("java.home"), "bin", "java").toString();
    }
}
