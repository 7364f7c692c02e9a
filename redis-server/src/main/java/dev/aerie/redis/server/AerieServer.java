package dev.aerie.redis.server;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.Result;
import dev.aerie.redis.config.ConfigException;
import dev.aerie.redis.config.ConfigReader;
import dev.aerie.redis.config.Configuration;
import dev.aerie.redis.config.Directive;
import dev.aerie.redis.config.DirectiveOrigin;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.ServerThread;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.modulehost.CommandInvoker;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A server inside this JVM, on a thread of its own. Any number can run at once, and any other
 * thread may call these methods.
 *
 * {@snippet :
 * try (var server = AerieServer.start();
 *         var client = RedisClient.create(server.uri())) {
 *     client.set("greeting", "hello");
 * }
 * }
 *
 * <p>Unless its settings say otherwise, it listens on a free port of 127.0.0.1, writes no files and
 * logs only warnings, through {@link System.Logger}. It installs no signal handlers.
 */
public final class AerieServer implements AutoCloseable {
    /**
     * The commands, as {@code name} or {@code container|subcommand}, that only affect a connection.
     */
    private static final Pattern CONNECTION_STATE_COMMANDS =
            Pattern.compile(
                    "(select|multi|watch|[ps]?subscribe|monitor|p?sync|replconf|auth|asking|readonly|readwrite)(\\|.*)?"
                            + "|hello\\|.*|client\\|(setname|setinfo|reply|tracking|caching|no-evict|no-touch|capa)",
                    Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

    /** Enough of an argument to identify a subcommand. */
    private static final int MAX_SUBCOMMAND_BYTES = 16;

    private final OffsetClock clock;
    private final ServerUri uri;
    private final EmbeddingSubsystem.Controls controls;
    private final ServerThread thread;

    private AerieServer(Builder builder) throws IOException {
        var offsetClock = new OffsetClock(builder.clock);
        clock = offsetClock;
        try {
            Configuration configuration = builder.readConfiguration();
            var settings = new SettingRegistry(configuration);
            var process = new ProcessSettings(settings);
            process.rejectIfEmbedded();
            Log log = Log.embedded(settings, offsetClock);
            var embedding = new EmbeddingSubsystem(process, Builder.hasFileSettings(configuration));
            thread =
                    ServerThread.start(() ->
                            ServerAssembly.assemble(
                                    settings, log, offsetClock, builder.modules, embedding));
            controls = embedding.getControls();
            uri = new ServerUri(settings, configuration);
        } catch (ConfigException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    /** Starts a server with the default settings. */
    public static AerieServer start() throws IOException {
        return builder().start();
    }

    public static Builder builder() {
        return new Builder();
    }

    /** Returns the TCP port that the server listens on, or 0 if it has none. */
    public int port() {
        return thread.port();
    }

    /**
     * Returns {@code redis://127.0.0.1:port}, which most clients accept. It has the default user's
     * password, if {@code requirepass} or a {@code user} directive gives one, and the scheme {@code
     * rediss} if the only port is {@code tls-port}.
     *
     * @throws IllegalStateException if the server has no TCP port
     */
    public URI uri() {
        return uri.format();
    }

    /**
     * Opens an in-process connection, which is authenticated as the default user.
     *
     * @throws IllegalStateException if the server has stopped
     */
    public AerieClient connect() {
        return new AerieClient(controls.connector().connect());
    }

    /**
     * Runs a command in database 0, with all permissions and without a connection. Faults and
     * pauses do not apply to it, and a blocking command does not block.
     *
     * @param arguments each a {@code String}, {@code Number}, {@code byte[]} or {@code ByteSource}
     * @throws dev.aerie.redis.api.CommandException if the reply is an error
     * @throws IllegalArgumentException if the command changes the state of a connection, as SELECT,
     *     MULTI and SUBSCRIBE do: use {@link #connect}
     */
    public Result invoke(String command, Object... arguments) {
        List<Bytes> commandLine = CommandInvoker.toArguments(command, arguments);
        String name =
                arguments.length == 0
                        ? command
                        : command
                                + "|"
                                + commandLine.get(1).prefix(MAX_SUBCOMMAND_BYTES).toLatin1();
        if (CONNECTION_STATE_COMMANDS.matcher(name).matches()) {
            throw new IllegalArgumentException(
                    command
                            + " changes the state of a connection, and invoke has none: use connect()");
        }
        return thread.call(() -> {
            controls.dispatcher().drain(); // requests that have arrived run first
            return controls.invoker().invokeAsOwner(commandLine);
        });
    }

    /** Returns false once the server has been closed or shut down. */
    public boolean isRunning() {
        return thread.isRunning();
    }

    /** Returns the time on the server's clock. */
    public Instant now() {
        return Instant.ofEpochMilli(clock.unixMillis());
    }

    /** Moves the server's clock forward, and returns once the expired timers have run. */
    public void advanceClock(Duration time) {
        if (time.isNegative()) {
            throw new IllegalArgumentException("time must not be negative: " + time);
        }
        thread.run(() -> {
            controls.dispatcher().drain(); // received requests run before the time changes
            clock.advance(time);
        });
        thread.awaitDueTimers();
    }

    /**
     * Injects {@code fault} into {@code command} for all clients, replacing its earlier fault.
     *
     * @param command a name, or {@code container|subcommand}
     * @throws IllegalArgumentException if there is no such command
     */
    public void inject(String command, Fault fault) {
        thread.run(() -> controls.faults().inject(command, fault));
    }

    /** Removes every fault. Delayed requests resume immediately. */
    public void clearFaults() {
        thread.run(() -> controls.faults().clear());
    }

    /** Stops the server, and waits until it has released its threads, ports and memory. */
    @Override
    public void close() {
        thread.stop();
    }

    /** Describes a server. It can start any number of them. */
    public static final class Builder {
        private static final DirectiveOrigin ORIGIN = new DirectiveOrigin("AerieServer.Builder", 0);

        private static final List<Directive> DEFAULTS =
                List.of(
                        createDirective("port", "auto"),
                        createDirective("bind", "127.0.0.1"),
                        createDirective("loglevel", "warning"),
                        createDirective("save", ""));

        /** Unless the user gives one of these, no file in the working directory is loaded. */
        private static final Set<String> FILE_SETTINGS =
                Set.of("dir", "dbfilename", "save", "appendonly");

        private final List<Directive> directives = new ArrayList<>();
        private final List<CommandModule> modules = new ArrayList<>();
        private Clock clock = Clock.SYSTEM;
        private @Nullable Path configFile;

        private Builder() {}

        /** Adds what would be one line of a configuration file. It overrides the file. */
        public Builder setting(String name, String... arguments) {
            directives.add(createDirective(name, arguments));
            return this;
        }

        /** Reads a configuration file, which CONFIG REWRITE will change. */
        public Builder configFile(Path file) {
            configFile = file;
            return this;
        }

        /** Adds the lines of {@code text}, in the syntax of a configuration file. */
        public Builder configText(String text) {
            try {
                var reader =
                        new ConfigReader()
                                .text(text.getBytes(StandardCharsets.UTF_8), "AerieServer.Builder");
                directives.addAll(reader.configuration().directives());
            } catch (ConfigException e) {
                throw new IllegalArgumentException(e.getMessage(), e);
            }
            return this;
        }

        /** Stops the clock at this time, so that only {@link #advanceClock} moves it. */
        public Builder manualClock(Instant start) {
            return clock(OffsetClock.stoppedAt(start));
        }

        public Builder clock(Clock serverClock) {
            clock = serverClock;
            return this;
        }

        /**
         * Adds a module, beside those that {@link java.util.ServiceLoader} finds. It takes the
         * place of a found one of the same class.
         */
        public Builder module(CommandModule module) {
            modules.add(module);
            return this;
        }

        /**
         * Starts a server, and returns once it is ready.
         *
         * @throws IOException if it cannot listen, or cannot load its data
         * @throws IllegalArgumentException if a setting or a module is rejected
         */
        public AerieServer start() throws IOException {
            return new AerieServer(this);
        }

        private static Directive createDirective(String name, String... arguments) {
            return new Directive(name, List.of(arguments), ORIGIN);
        }

        private Configuration readConfiguration() {
            var reader = new ConfigReader();
            DEFAULTS.forEach(reader::directive);
            if (configFile != null) {
                reader.file(configFile);
            }
            directives.forEach(reader::directive);
            return reader.configuration();
        }

        private static boolean hasFileSettings(Configuration configuration) {
            return configuration.directives().stream()
                    .skip(DEFAULTS.size())
                    .map(Directive::name)
                    .anyMatch(FILE_SETTINGS::contains);
        }
    }
}
