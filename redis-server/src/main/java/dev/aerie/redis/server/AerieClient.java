package dev.aerie.redis.server;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.Result;
import dev.aerie.redis.server.inprocess.InProcessConnection;
import dev.aerie.redis.server.inprocess.MessageQueue;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;

/**
 * A connection to an {@link AerieServer} that needs no socket. It holds the state of a network
 * connection: the database, the user, watched keys, an open transaction and a blocked command.
 *
 * {@snippet :
 * try (AerieClient client = server.connect()) {
 *     client.call("HSET", "user:1", "name", "Ada");
 *     Map<String, String> user = client.call(mapOf(TEXT, TEXT), "HGETALL", "user:1");
 * }
 * }
 *
 * <p>It is thread-safe, but its threads share that state, and a blocked command delays the later
 * ones. Calls that have no reply when the connection closes fail with an {@link
 * IllegalStateException}, whether or not they have run. Interrupting a thread that waits for a
 * reply closes the connection.
 */
public final class AerieClient implements AutoCloseable {
    /** Most replies take less than parking and unparking a thread does. */
    private static final long SPIN_NANOS = 20_000;

    private final InProcessConnection connection;

    AerieClient(InProcessConnection connection) {
        this.connection = connection;
    }

    /**
     * Runs {@code command}, and waits for its reply.
     *
     * @param arguments each a {@code String}, {@code Number}, {@code byte[]} or {@code ByteSource}
     * @throws CommandException if the reply is an error
     */
    public Result call(String command, Object... arguments) {
        return requireSuccess(
                sendAndWait(connection, new CommandBatch().add(command, arguments)).getFirst());
    }

    /** As {@link #call(String, Object...)}, with the reply converted to {@code type}. */
    public <T> T call(ResultType<T> type, String command, Object... arguments) {
        return type.convert(call(command, arguments));
    }

    /**
     * Sends {@code command} without waiting. Commands run in the order in which they are sent. The
     * future completes on a virtual thread, so its dependent actions may block. Cancelling it does
     * not cancel the command.
     */
    public CompletableFuture<Result> callAsync(String command, Object... arguments) {
        return callAsync(result -> result, command, arguments);
    }

    /** As {@link #callAsync(String, Object...)}, with the reply converted to {@code type}. */
    public <T> CompletableFuture<T> callAsync(
            ResultType<T> type, String command, Object... arguments) {
        return connection
                .send(new CommandBatch().add(command, arguments).getResp(), 1)
                .handleAsync(
                        (replies, failure) -> {
                            if (failure != null) {
                                throw new CompletionException(failure);
                            }
                            return type.convert(requireSuccess(replies.getFirst()));
                        },
                        Thread::startVirtualThread);
    }

    /**
     * Sends the commands that {@code commands} adds at once, and returns their replies in order. An
     * error reply is a {@link Result.Failure} in the list.
     */
    public List<Result> pipeline(Consumer<CommandBatch> commands) {
        var batch = new CommandBatch();
        commands.accept(batch);
        return batch.getCommandCount() == 0 ? List.of() : sendAndWait(connection, batch);
    }

    /**
     * Runs the commands that {@code commands} adds between MULTI and EXEC, and returns their
     * replies as {@link #pipeline} does, or nothing if a watched key has changed.
     *
     * @throws CommandException with the first error, if a command could not be queued
     */
    public Optional<List<Result>> transaction(Consumer<CommandBatch> commands) {
        List<Result> replies =
                pipeline(batch -> {
                    commands.accept(batch.add("MULTI"));
                    batch.add("EXEC");
                });
        replies.forEach(AerieClient::requireSuccess);
        return replies.getLast().isNil()
                ? Optional.empty()
                : Optional.of(replies.getLast().asList());
    }

    /**
     * Subscribes to {@code channels} as this client's user, and returns once that is in effect. The
     * subscription has a connection of its own, which stays open until it is closed itself.
     */
    public Subscription subscribe(String... channels) {
        return openSubscription("SUBSCRIBE", channels);
    }

    /** As {@link #subscribe}, for the channels that match glob {@code patterns}. */
    public Subscription psubscribe(String... patterns) {
        return openSubscription("PSUBSCRIBE", patterns);
    }

    /** As {@link #subscribe}, for shard channels. */
    public Subscription ssubscribe(String... channels) {
        return openSubscription("SSUBSCRIBE", channels);
    }

    private Subscription openSubscription(String command, String... names) {
        if (names.length == 0) {
            throw new IllegalArgumentException(command + " needs at least one name");
        }
        var batch = new CommandBatch();
        for (String name : names) { // a command for each, so that an error is one reply too
            batch.append(List.of(Bytes.of(command), Bytes.of(name)));
        }
        var messages = new MessageQueue();
        InProcessConnection subscriber = connection.openSubscriber(messages);
        try {
            sendAndWait(subscriber, batch).forEach(AerieClient::requireSuccess);
        } catch (RuntimeException e) {
            subscriber.disconnect();
            throw e;
        }
        return new Subscription(subscriber, messages);
    }

    /** Returns false once either side has closed the connection. */
    public boolean isOpen() {
        return connection.isOpen();
    }

    /** Closes the connection, which discards an open transaction and ends a blocked command. */
    @Override
    public void close() {
        connection.disconnect();
    }

    @SuppressWarnings("ThreadPriorityCheck") // yielding affects only the latency
    private static List<Result> sendAndWait(InProcessConnection connection, CommandBatch batch) {
        if (connection.isServerThread()) {
            throw new IllegalStateException("The server's own thread cannot wait for the server");
        }
        var replies = connection.send(batch.getResp(), batch.getCommandCount());
        long startNanos = System.nanoTime();
        while (!replies.isDone() && System.nanoTime() - startNanos < SPIN_NANOS) {
            Thread.yield(); // the server's thread may be waiting for this core
        }
        try {
            return replies.get();
        } catch (ExecutionException e) {
            throw new IllegalStateException(
                    Objects.requireNonNull(e.getCause()).getMessage(), e.getCause());
        } catch (InterruptedException e) {
            connection.disconnect();
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for a reply", e);
        }
    }

    static Result requireSuccess(Result reply) {
        if (reply instanceof Result.Failure(String text)) {
            throw new CommandException(text);
        }
        return reply;
    }
}
