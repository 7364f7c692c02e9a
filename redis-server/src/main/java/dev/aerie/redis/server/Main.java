package dev.aerie.redis.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.config.CommandLineFlag;
import dev.aerie.redis.config.ConfigException;
import dev.aerie.redis.config.ConfigReader;
import dev.aerie.redis.config.Configuration;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.Server;
import dev.aerie.redis.core.runtime.Version;
import dev.aerie.redis.log.Log;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The entry point of {@code aerie-server}. Its arguments are those of {@code redis-server}. */
final class Main {
    private static final String USAGE =
            """
            Usage: aerie-server [FILE] [--NAME VALUE ...] [-]
                   aerie-server --version | --help

            FILE is a configuration in the syntax of redis.conf, and "-" reads one from standard
            input. Any directive can be given as a flag. Flags override standard input, which
            overrides the file.

              aerie-server --port 7000 --maxmemory 1gb
              aerie-server /etc/redis/redis.conf --loglevel verbose
              aerie-server --ae-backend epoll
              echo 'port 7000' | aerie-server -

            AERIE_JAVA_OPTS holds further options for the JVM.\
            """;

    private final List<String> arguments;
    private byte[] standardInput = {};

    /** The range of {@link #arguments} without the file name and the "-". */
    private int firstFlagIndex;

    private int flagsEndIndex;

    private Main(List<String> arguments) {
        this.arguments = arguments;
        flagsEndIndex = arguments.size();
    }

    static void main(String[] arguments) {
        try {
            System.exit(new Main(List.of(arguments)).run());
        } catch (ConfigException e) {
            System.err.println("*** FATAL CONFIG FILE ERROR ***\n" + e.getMessage());
        } catch (IOException e) {
            System.err.println("aerie-server: " + e.getMessage());
        }
        System.exit(1);
    }

    private int run() throws IOException {
        switch (arguments.isEmpty() ? "" : arguments.getFirst()) {
            case "-h", "--help" -> IO.println(USAGE);
            case "-v", "--version" -> IO.println(formatVersionLine());
            default -> {
                // Which flags are secret is known only when the modules have been loaded.
                ProcessArguments processArguments = maskArguments();
                var settings = new SettingRegistry(readConfiguration());
                var process = new ProcessSettings(settings);
                if (process.runsInBackground() && !Daemon.isThisProcess()) {
                    return Daemon.start(arguments, standardInput);
                }
                serve(settings, process, processArguments);
            }
        }
        return 0;
    }

    private Configuration readConfiguration() throws IOException {
        var reader = new ConfigReader();
        if (!arguments.isEmpty() && !arguments.getFirst().startsWith("-")) {
            reader.file(Path.of(arguments.get(firstFlagIndex++)));
        }
        List<String> flags = getFlagArguments();
        if (!flags.isEmpty() && (flags.getFirst().equals("-") || flags.getLast().equals("-"))) {
            if (flags.getFirst().equals("-")) {
                firstFlagIndex++;
            } else {
                flagsEndIndex--;
            }
            standardInput = System.in.readNBytes(ConfigReader.MAX_TOTAL_BYTES + 1);
            reader.text(standardInput, "standard input");
        }
        return reader.flags(getFlagArguments()).configuration();
    }

    private List<String> getFlagArguments() {
        return arguments.subList(firstFlagIndex, flagsEndIndex);
    }

    /** Returns null on a system where a process cannot overwrite its arguments. */
    private @Nullable ProcessArguments maskArguments() {
        try {
            return ProcessArguments.maskAll(arguments.size());
        } catch (IOException _) {
            return null;
        }
    }

    private void unmaskPublicArguments(
            @Nullable ProcessArguments processArguments, SettingRegistry settings, Log log)
            throws IOException {
        List<CommandLineFlag> sensitiveFlags =
                CommandLineFlag.parseAll(getFlagArguments()).stream()
                        .filter(flag -> settings.isSensitive(flag.directive().name()))
                        .toList();
        if (processArguments != null) {
            processArguments.maskOnly(sensitiveFlags, firstFlagIndex);
        } else if (!sensitiveFlags.isEmpty()) {
            log.warning(
                    "The value of --"
                            + sensitiveFlags.getFirst().directive().name()
                            + " is visible in the process list, since /proc/self/mem is not writable. Pass it in a file or on standard input.");
        }
    }

    private void serve(
            SettingRegistry settings,
            ProcessSettings process,
            @Nullable ProcessArguments processArguments)
            throws IOException {
        PrintStream console =
                Daemon.isThisProcess()
                        ? new PrintStream(OutputStream.nullOutputStream(), false, UTF_8)
                        : System.out;
        Log log = Log.ofProcess(settings, Clock.SYSTEM, console, Main::sendToSyslog);
        log.notice(formatVersionLine() + " is starting. PID: " + ProcessHandle.current().pid());
        Server server;
        try {
            openJars();
            var owner =
                    new ProcessSubsystem(
                            process, () -> unmaskPublicArguments(processArguments, settings, log));
            server = ServerAssembly.assemble(settings, log, Clock.SYSTEM, List.of(), owner);
        } catch (IOException e) {
            log.warning(String.valueOf(e.getMessage()));
            throw e;
        }
        if (Daemon.isThisProcess()) {
            Daemon.detach();
        }
        server.run();
    }

    /**
     * The JVM opens a jar when it first needs a class of it. If no descriptor is free then, that
     * class stays missing for good.
     */
    private static void openJars() throws IOException {
        for (Module module : ModuleLayer.boot().modules()) {
            if (module.getClassLoader() == Main.class.getClassLoader()) {
                try (var _ = module.getResourceAsStream("module-info.class")) {
                    // The jar stays open.
                }
            }
        }
    }

    /** Scripts look for the release after {@code v=}, as in the line that Redis prints. */
    private static String formatVersionLine() throws IOException {
        return "Aerie server v="
                + Version.REDIS
                + " aerie="
                + Version.readAerieVersion()
                + " java="
                + Runtime.version();
    }

    private static void sendToSyslog(String message) {
        try {
            Libc.sendDatagram("/dev/log", message);
        } catch (IOException _) {
            // As with syslog(3), a message is lost while no daemon takes it.
        }
    }
}
