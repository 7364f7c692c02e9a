package dev.aerie.redis.api.host;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.Db;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The server's services for one module. Only {@link #execute} and {@link #log} are thread-safe; the
 * other methods must be called on the server's thread.
 */
public interface Host extends Executor {
    /** A scheduled task. */
    interface Timer {
        void cancel();
    }

    /**
     * Executes a command, and returns its reply in the RESP2 shape.
     *
     * <p>In a handler it runs in the caller's database and with the caller's permissions, and may
     * write only if the handler's command is flagged {@code WRITE}. The effects of the invoked
     * commands are propagated as one transaction, unless the handler uses {@link Call#propagate} or
     * {@link Call#propagateAsIs}. If the handler also writes through handles, its call is
     * propagated verbatim when all invoked commands are deterministic; otherwise the new values of
     * those keys are propagated with the effects.
     *
     * <p>In a timer or task it runs in database 0, and in a listener in the key's database, with
     * all permissions.
     *
     * @param arguments each a {@code ByteSource}, {@code byte[]}, {@code String} or {@code Number}
     * @throws dev.aerie.redis.api.CommandException if the reply is an error, or the command is
     *     flagged {@code NOSCRIPT}
     */
    Result invoke(String command, Object... arguments);

    /**
     * Blocks {@code call} until {@code work} completes, and then runs {@code then}, whose effects
     * are propagated instead of the call. After {@code timeout} the client gets a null array; if
     * {@code work} fails, an error.
     *
     * <p>If the call {@linkplain Call#canBlock cannot block}, the server's thread waits instead.
     *
     * @throws IllegalStateException if the call has already written; only {@code then} may write
     */
    <T> void await(Call call, CompletionStage<T> work, Duration timeout, Continuation<T> then);

    /**
     * Returns the client that has made {@code call}. A replay has another caller, so a call that
     * writes after asking is propagated as its effects; see {@link #invoke}.
     */
    default Caller getCaller(Call call) {
        throw new UnsupportedOperationException("getCaller");
    }

    /**
     * Applies {@code reader} to a database, for code outside a handler. The {@link Db} and its
     * handles are read-only, and valid until {@code reader} returns.
     *
     * @throws dev.aerie.redis.api.CommandException if a client's read would be rejected, as during
     *     loading
     */
    default <T> T readDatabase(int index, Function<Db, T> reader) {
        throw new UnsupportedOperationException("readDatabase");
    }

    /**
     * As {@link #readDatabase}, for writing. The new values of the keys that {@code writer} opens
     * for writing are propagated, with the effects of the commands that it invokes, as one
     * transaction.
     *
     * @throws dev.aerie.redis.api.CommandException if a client's write would be rejected or
     *     postponed: on a read-only replica, above {@code maxmemory}, or during a pause
     */
    default void writeDatabase(int index, Consumer<Db> writer) {
        throw new UnsupportedOperationException("writeDatabase");
    }

    /** Returns whether the server is a replica. {@link ServerEvent} reports changes. */
    default boolean isReplica() {
        throw new UnsupportedOperationException("isReplica");
    }

    /**
     * Returns whether this server has the keys of every slot: outside a cluster, or if its shard
     * owns all slots and is migrating none. Otherwise a command that finds its keys through an
     * index would answer in part, and should reject the call.
     */
    default boolean holdsAllSlots() {
        throw new UnsupportedOperationException("holdsAllSlots");
    }

    /** Returns the account for memory that the module holds outside of keys. */
    default MemoryAccount getMemoryAccount() {
        throw new UnsupportedOperationException("getMemoryAccount");
    }

    /** Returns the server's clock. Unlike {@link Db#now}, it advances during a command. */
    default Clock getClock() {
        throw new UnsupportedOperationException("getClock");
    }

    /** Runs {@code task} once after {@code delay}, between commands. */
    Timer after(Duration delay, Runnable task);

    /** Runs {@code task} in each {@code period}, between commands. */
    Timer every(Duration period, Runnable task);

    /**
     * Submits {@code task} to the server's thread. It is dropped if the module is unloaded first.
     */
    @Override
    void execute(Runnable task);

    /** Writes a notice to the server's log. */
    void log(String message);
}
