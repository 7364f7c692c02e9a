package dev.aerie.redis.modulehost;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.Wait;
import dev.aerie.redis.api.host.Caller;
import dev.aerie.redis.api.host.Continuation;
import dev.aerie.redis.api.host.Host;
import dev.aerie.redis.api.host.Result;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.core.blocking.BlockedClients;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.propagation.WriteCounter;
import dev.aerie.redis.core.runtime.ReplayState;
import dev.aerie.redis.core.runtime.ServerRole;
import dev.aerie.redis.core.runtime.SlotOwnership;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.store.Store;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.Timer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@link Host} of one module in one server. */
final class ModuleHost implements Host {
    /** The collaborators that the hosts of all modules share. */
    record Services(
            Store store,
            EventLoop loop,
            CommandInvoker invoker,
            DatabaseAccess databases,
            EffectPropagator effects,
            Callers callers,
            BlockedClients blockedClients,
            WriteCounter writeCounter,
            ReplayState replay,
            ServerRole role,
            Clock clock,
            Supplier<ModuleMemoryAccount> memoryAccounts,
            Supplier<@Nullable SlotOwnership> slotOwnership,
            Log log) {}

    private final String moduleName;
    private final Services services;
    private final Log log;
    private final Store store;
    private final EventLoop loop;
    private final BooleanSupplier isInCallback;
    private final ModuleMemoryAccount memoryAccount;
    private final Thread serverThread = Thread.currentThread();
    private final Set<Long> timers = new HashSet<>();
    private @Nullable Handler immediateContinuation;
    private int taskDatabase;
    private boolean closed;

    ModuleHost(String moduleName, Services services) {
        this.moduleName = moduleName;
        this.services = services;
        log = services.log;
        store = services.store;
        loop = services.loop;
        isInCallback = store::isInCallback;
        memoryAccount = services.memoryAccounts.get();
    }

    boolean isClosed() {
        return closed;
    }

    String getModuleName() {
        return moduleName;
    }

    /** Returns the handler that runs {@code handler} of this module behind the guards. */
    Handler wrapGuarded(Handler handler) {
        return new GuardedHandler(this, handler, services);
    }

    /** Returns the handler that the server runs for a bundled module's {@code handler}. */
    Handler wrapBundled(Handler handler) {
        return new BundledHandler(this, handler, services);
    }

    CallScope createScope() {
        return new CallScope(isInCallback);
    }

    /** Runs module code in the middle of a server operation, and logs what it throws. */
    void runCallback(Runnable callback) {
        try {
            store.runCallback(callback);
        } catch (Throwable failure) {
            logCallbackFailure(failure);
        }
    }

    void logCallbackFailure(Throwable failure) {
        log.warning("A callback of the module '" + moduleName + "' failed", failure);
    }

    /** Returns what a bundled handler that cannot block has awaited, or null. */
    @Nullable Handler takeImmediateContinuation() {
        Handler continuation = immediateContinuation;
        if (continuation != null) {
            immediateContinuation = null;
        }
        return continuation;
    }

    void close() {
        closed = true;
        timers.forEach(loop::deleteTimeEvent);
    }

    /** Runs a module's {@code task} with {@code database} selected, and logs what it throws. */
    void runTask(int database, Runnable task) {
        if (closed) {
            return;
        }
        int outerDatabase = taskDatabase;
        taskDatabase = database;
        try {
            task.run();
        } catch (Throwable failure) {
            String message = "A task of the module '" + moduleName + "' failed";
            if (failure instanceof CommandException rejection && isExpectedRejection(rejection)) {
                log.verbose(message + ": " + log.userData(rejection.reply()));
            } else {
                log.warning(message, failure);
            }
        } finally {
            taskDatabase = outerDatabase;
        }
    }

    /** A periodic timer gets these errors on every run while the server rejects writes. */
    private static boolean isExpectedRejection(CommandException rejection) {
        return Stream.of("READONLY ", "LOADING ", CommandInvoker.PAUSED_ERROR)
                .anyMatch(rejection.reply()::startsWith);
    }

    @Override
    public Result invoke(String command, Object... arguments) {
        checkMayCallServer();
        return services.invoker.invoke(
                taskDatabase, CommandInvoker.toArguments(command, arguments));
    }

    @Override
    public <T> T readDatabase(int index, Function<Db, T> reader) {
        checkMayCallServer();
        return services.databases.run(this, index, /* writes= */ false, reader);
    }

    @Override
    public void writeDatabase(int index, Consumer<Db> writer) {
        checkMayCallServer();
        var _ =
                services.databases.run(
                        this,
                        index,
                        /* writes= */ true,
                        db -> {
                            writer.accept(db);
                            return true;
                        });
    }

    @Override
    public Caller getCaller(Call call) {
        checkUsable();
        Invocation invocation = getInvocation(call);
        services.effects.markNondeterministic(invocation);
        return services.callers.getCaller(invocation);
    }

    @Override
    public boolean isReplica() {
        checkThread();
        return services.role.isReplica();
    }

    @Override
    public boolean holdsAllSlots() {
        checkThread();
        SlotOwnership ownership = services.slotOwnership.get();
        return ownership == null || ownership.holdsAllSlots();
    }

    @Override
    public ModuleMemoryAccount getMemoryAccount() {
        return memoryAccount;
    }

    @Override
    public Clock getClock() {
        return services.clock;
    }

    private static Invocation getInvocation(Call call) {
        return call instanceof GuardedCall guarded ? guarded.getInvocation() : (Invocation) call;
    }

    private void checkMayCallServer() {
        checkUsable();
        if (store.isInCallback()) {
            throw new IllegalStateException(
                    "A codec, observer, request filter or server event listener cannot call the server; use Host.execute");
        }
    }

    @Override
    public <T> void await(
            Call call, CompletionStage<T> work, Duration timeout, Continuation<T> then) {
        GuardedCall guarded = call instanceof GuardedCall guardedCall ? guardedCall : null;
        Invocation invocation = getInvocation(call);
        BlockedClients blockedClients = services.blockedClients;
        // A retry of the call would repeat that write.
        if (guarded != null && guarded.hasWritten(services.writeCounter.get())) {
            throw new IllegalStateException(
                    "Host.await was called after a write; only the continuation may write");
        }
        long timeoutMillis = Math.max(1, TimeUnit.MILLISECONDS.convert(timeout));
        var ready = new CompletableFuture<Handler>();
        var _ =
                work.whenComplete((outcome, failure) ->
                        ready.complete(createContinuationHandler(outcome, failure, then)));
        if (call.canBlock()) {
            Supplier<Wait> block =
                    () -> {
                        blockedClients.cancelWait(invocation.client());
                        Wait wait = invocation.block(Type.ANY, 0, 0, timeoutMillis);
                        blockedClients.onAbandoned(wait, () -> execute(then::onAbandoned));
                        var _ =
                                ready.thenAcceptAsync(
                                        next -> blockedClients.wake(wait, next), this);
                        return wait;
                    };
            var _ = guarded != null ? guarded.requestBlocking(block) : block.get();
            return;
        }
        // A replayed call completed on its origin, so it must not time out here.
        if (!services.replay.isActive()) {
            var _ =
                    ready.completeOnTimeout(
                            (_, _, reply) -> reply.nullArray(),
                            timeoutMillis,
                            TimeUnit.MILLISECONDS);
        }
        if (guarded != null) {
            guarded.runContinuation(ready.join());
        } else {
            immediateContinuation = ready.join();
        }
    }

    private <T> Handler createContinuationHandler(
            T outcome, @Nullable Throwable failure, Continuation<T> then) {
        if (failure == null) {
            return (call, db, reply) -> {
                services.effects.markNondeterministic(getInvocation(call));
                then.resume(outcome, call, db, reply);
            };
        }
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        return (_, _, _) -> {
            throw cause instanceof RuntimeException unchecked
                    ? unchecked
                    : new CompletionException(cause);
        };
    }

    @Override
    public Timer after(Duration delay, Runnable task) {
        return schedule(delay, task, null);
    }

    @Override
    public Timer every(Duration period, Runnable task) {
        if (!period.isPositive()) {
            throw new IllegalArgumentException("period must be positive, got " + period);
        }
        return schedule(period, task, period);
    }

    private Timer schedule(Duration delay, Runnable task, @Nullable Duration period) {
        checkUsable();
        long timer =
                loop.createTimeEvent(
                        delay,
                        id -> {
                            if (period == null) {
                                timers.remove(id);
                            }
                            runTask(0, task);
                            return period;
                        });
        timers.add(timer);
        return () -> {
            checkThread();
            timers.remove(timer);
            loop.deleteTimeEvent(timer);
        };
    }

    @Override
    public void execute(Runnable task) {
        try {
            loop.execute(() -> runTask(0, task));
        } catch (RejectedExecutionException _) {
            // The server has stopped, and has unloaded the module.
        }
    }

    @Override
    public void log(String message) {
        log.notice("<" + moduleName + "> " + message);
    }

    void checkUsable() {
        checkThread();
        if (closed) {
            throw new IllegalStateException("The module '" + moduleName + "' has been unloaded");
        }
    }

    private void checkThread() {
        if (Thread.currentThread() != serverThread) {
            throw new IllegalStateException(
                    "Called on "
                            + Thread.currentThread()
                            + " instead of the server's thread; use Host.execute");
        }
    }
}
