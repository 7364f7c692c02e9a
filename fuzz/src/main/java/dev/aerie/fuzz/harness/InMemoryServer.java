package dev.aerie.fuzz.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.host.Result;
import dev.aerie.redis.config.ConfigReader;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.Server;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.modulehost.CommandInvoker;
import dev.aerie.redis.modulehost.ProvidedModules;
import dev.aerie.redis.store.rdb.RdbException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * A complete server with in-memory sockets and disk. Its thread and the target's never run at once,
 * so a run is deterministic, and a target may access the server's state.
 *
 * <p>Commands that could reach a host or a file, or never end, are removed unless a target requests
 * them. A target whose input contains commands must not.
 */
public final class InMemoryServer implements AutoCloseable {
    public static final int PORT = 7000;

    private static final Set<String> UNSAFE =
            Set.of(
                    "migrate",
                    "cluster",
                    "eval",
                    "eval_ro",
                    "evalsha",
                    "evalsha_ro",
                    "fcall",
                    "fcall_ro");

    private static final String DEFAULTS =
            """
            port 7000
            bind 127.0.0.1
            loglevel warning
            save ""
            proto-max-bulk-len 1mb
            script-memory-limit 16mb
            """;

    private final FuzzClock clock = new FuzzClock();
    private final ByteArrayOutputStream log = new ByteArrayOutputStream();
    private final MemoryBackend backend = new MemoryBackend(this::yieldToTarget);
    private final Semaphore serverPermit = new Semaphore(0);
    private final Semaphore targetPermit = new Semaphore(0);
    private Server server;
    private ServiceRegistry services;
    private volatile Runnable pendingCall;
    private volatile boolean stopped;
    private volatile Throwable failure;

    public InMemoryServer(String settings, String... unsafeCommands) throws IOException {
        this(new MemoryDisk(), settings, unsafeCommands);
    }

    /** Starts a server, or throws the error with which it rejects its settings or files. */
    public InMemoryServer(MemoryDisk disk, String settings, String... unsafeCommands)
            throws IOException {
        this(disk, List.of(), settings, unsafeCommands);
    }

    public InMemoryServer(
            MemoryDisk disk, List<CommandModule> modules, String settings, String... unsafeCommands)
            throws IOException {
        var registry =
                new SettingRegistry(
                        new ConfigReader()
                                .text((DEFAULTS + settings).getBytes(UTF_8), "fuzz")
                                .configuration());
        var console = Log.ofProcess(registry, clock, new PrintStream(log, true, UTF_8), _ -> {});
        Server.Builder builder =
                Server.builder(registry, console, clock)
                        .service(Disk.class, disk)
                        .service(ProvidedModules.class, new ProvidedModules(modules))
                        .providedSubsystems()
                        .subsystem(installed -> services = installed);
        Thread.ofPlatform().daemon().start(() -> serve(builder, List.of(unsafeCommands)));
        targetPermit.acquireUninterruptibly();
        if (server == null) {
            switch (failure) {
                case IOException rejection -> throw rejection;
                case RuntimeException rejection -> throw rejection;
                default -> throw new AssertionError("The server cannot be built", failure);
            }
        }
        runUntil(() -> server.whenReady().isDone());
        if (failure instanceof IOException rejection) {
            throw rejection;
        }
    }

    /** A command that was only renamed could still be called by a file or a primary. */
    private void removeUnsafeCommands(List<String> kept) {
        for (CommandEntry command : List.copyOf(getService(CommandTable.class).all())) {
            boolean unsafe =
                    UNSAFE.contains(command.name())
                            || Stream.concat(Stream.of(command), command.subcommands().stream())
                                    .anyMatch(entry -> entry.has(Flag.ADMIN));
            if (unsafe && !kept.contains(command.name())) {
                getService(CommandTable.class).remove(command);
            }
        }
    }

    /** Modules accept calls only from the thread that has built their server. */
    private void serve(Server.Builder builder, List<String> unsafeCommands) {
        try {
            server = ScopedValue.where(MemoryBackend.OPENING, backend).call(builder::build);
            removeUnsafeCommands(unsafeCommands);
            server.run();
        } catch (Throwable e) {
            failure = e;
        }
        stopped = true;
        targetPermit.release();
    }

    private void yieldToTarget() {
        targetPermit.release();
        serverPermit.acquireUninterruptibly();
        while (pendingCall != null) {
            pendingCall.run();
            pendingCall = null;
            targetPermit.release();
            serverPermit.acquireUninterruptibly();
        }
    }

    /**
     * Runs {@code call} on the server's thread, which owns confined memory, without running the
     * loop.
     */
    private Result callOnServerThread(Callable<Result> call) {
        var task = new FutureTask<>(call);
        if (stopped) {
            task.run();
        } else {
            pendingCall = task;
            serverPermit.release();
            targetPermit.acquireUninterruptibly();
        }
        if (task.state() != Future.State.FAILED) {
            return task.resultNow();
        }
        if (task.exceptionNow() instanceof CommandException rejection) {
            return new Result.Failure(rejection.reply());
        }
        throw new AssertionError("The command failed", task.exceptionNow());
    }

    /** Lets the server run until it would sleep. */
    public void runUntilIdle() {
        if (!stopped) {
            try {
                server.getLoop().execute(() -> {});
            } catch (RejectedExecutionException _) {
                // It is stopping.
            }
            serverPermit.release();
            targetPermit.acquireUninterruptibly();
        }
        checkForFaults();
    }

    /** Runs the server until {@code condition} holds, for results of its background threads. */
    public void runUntil(BooleanSupplier condition) {
        while (!stopped && !condition.getAsBoolean()) {
            Thread.onSpinWait();
            runUntilIdle();
        }
        checkForFaults();
    }

    public void advanceTime(Duration time) {
        clock.advance(time);
        runUntilIdle();
    }

    /** The server logs a stack trace for each exception that it did not expect. */
    private void checkForFaults() {
        String logged = log.toString(UTF_8);
        log.reset();
        if (logged.lines().anyMatch(line -> line.matches("[^#]*#     at .*"))) {
            throw new AssertionError(
                    "The server failed:\n" + logged.replaceAll("(?m)^[^#]*# ", ""));
        }
        if (failure != null
                && !(failure instanceof IOException rejection
                        && isExpectedStartupError(rejection))) {
            throw new AssertionError("The server crashed", failure);
        }
    }

    private static boolean isExpectedStartupError(Throwable failure) {
        return Stream.iterate(failure, cause -> cause != null, Throwable::getCause)
                .allMatch(cause ->
                        cause instanceof IOException
                                || cause instanceof CompletionException
                                || cause instanceof RdbException);
    }

    public <T> T getService(Class<T> type) {
        return services.get(type);
    }

    public MemorySocket connect(int port) {
        return backend.connectTo(port);
    }

    /** The connections that the server has opened. */
    public List<MemorySocket> getOutboundSockets() {
        return backend.outboundSockets;
    }

    /** Runs a command, and returns a {@link Result.Failure} if it is rejected. */
    public Result tryCall(String command, Object... arguments) {
        Result result =
                callOnServerThread(() ->
                        getService(CommandInvoker.class)
                                .invokeAsOwner(CommandInvoker.toArguments(command, arguments)));
        if (log.size() > 0) {
            checkForFaults();
        }
        return result;
    }

    public boolean accepts(String command, Object... arguments) {
        return !(tryCall(command, arguments) instanceof Result.Failure);
    }

    /** Runs a command that must work. */
    public Result call(String command, Object... arguments) {
        Result result = tryCall(command, arguments);
        if (result instanceof Result.Failure(String error)) {
            throw new AssertionError(command + " failed: " + error);
        }
        return result;
    }

    @Override
    public void close() {
        if (!stopped) {
            server.stop();
        }
        runUntil(() -> false);
    }
}
