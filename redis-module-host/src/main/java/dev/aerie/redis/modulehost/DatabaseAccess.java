package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.CommandTable;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gives a module's timers, tasks and listeners a {@link Db}. Each access runs as an unlisted
 * command, so it is checked, guarded and propagated like a handler.
 */
final class DatabaseAccess {
    /** One access, with its result or exception. */
    private static final class Action<T> implements Handler {
        private final Function<Db, T> function;
        private @Nullable T result;
        private @Nullable RuntimeException failure;

        Action(Function<Db, T> function) {
            this.function = function;
        }

        @Override
        public void handle(Call call, Db db, Reply reply) {
            try {
                result = function.apply(db);
            } catch (RuntimeException e) {
                failure = e;
            }
            reply.ok();
        }
    }

    private final CommandInvoker invoker;
    private final EffectPropagator effects;
    private final CommandEntry readCommand;
    private final CommandEntry writeCommand;

    /** The handler for the command that is about to run. */
    private @Nullable Handler nextHandler;

    DatabaseAccess(CommandInvoker invoker, EffectPropagator effects, CommandTable commands) {
        this.invoker = invoker;
        this.effects = effects;
        readCommand = commands.createUnlisted(declareCommand("read-database", Flag.READONLY));
        writeCommand =
                commands.createUnlisted(declareCommand("write-database", Flag.WRITE, Flag.DENYOOM));
    }

    private Command declareCommand(String name, Flag... flags) {
        Handler handler =
                (call, db, reply) -> Objects.requireNonNull(nextHandler).handle(call, db, reply);
        return Command.named(name)
                .arity(1)
                .flags(flags)
                .flags(Flag.SKIP_MONITOR, Flag.SKIP_SLOWLOG)
                .handler(handler)
                .inModule("module-host", handler);
    }

    @SuppressWarnings("NullAway") // the result is null only if function returns null
    <T> T run(ModuleHost host, int database, boolean writes, Function<Db, T> function) {
        var action = new Action<>(function);
        nextHandler =
                host.wrapGuarded((call, db, reply) -> {
                    if (writes) {
                        effects.markNondeterministic(((GuardedCall) call).getInvocation());
                    }
                    action.handle(call, db, reply);
                });
        try {
            invoker.invokeUnlisted(database, writes ? writeCommand : readCommand);
        } finally {
            nextHandler = null;
        }
        if (action.failure != null) {
            throw action.failure;
        }
        return action.result;
    }
}
