package dev.aerie.redis.core;

import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;

/** Runs a server on its own thread, and executes tasks there for other threads. */
public final class ServerThread {
    @FunctionalInterface
    public interface Factory {
        Server create() throws IOException;
    }

    private final CompletableFuture<Server> started = new CompletableFuture<>();
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();

    /** A closing loop drops its tasks, so these are failed explicitly when the server stops. */
    private final Set<CompletableFuture<?>> pendingResults = ConcurrentHashMap.newKeySet();

    private final Thread thread;

    private ServerThread(Factory factory) {
        thread = Thread.ofPlatform().name("aerie-server").unstarted(() -> runServer(factory));
    }

    /** Returns once the server is ready. */
    public static ServerThread start(Factory factory) throws IOException {
        var created = new ServerThread(factory);
        created.thread.start();
        try {
            created.started.join();
        } catch (CompletionException e) {
            created.join();
            if (e.getCause() instanceof IOException cause) {
                throw new IOException(cause.getMessage(), cause);
            }
            throw unwrapCause(e);
        }
        return created;
    }

    private void runServer(Factory factory) {
        try {
            Server server = factory.create();
            var _ = server.whenReady().thenRun(() -> started.complete(server));
            server.run();
            started.complete(server); // if it was shut down before it was ready
            stopped.complete(null);
        } catch (Throwable failure) {
            started.completeExceptionally(failure);
            stopped.completeExceptionally(failure);
        }
        pendingResults.forEach(result -> result.completeExceptionally(createStoppedException()));
    }

    public boolean isRunning() {
        return !stopped.isDone();
    }

    public int port() {
        return started.join().getPort();
    }

    public <T> T call(Supplier<T> task) {
        var result = new CompletableFuture<T>();
        return await(result, () -> result.complete(task.get()));
    }

    public void run(Runnable task) {
        call(() -> {
            task.run();
            return true;
        });
    }

    /** Timers run in the order of their deadlines, so those that are due run before a new one. */
    public void awaitDueTimers() {
        var passed = new CompletableFuture<Boolean>();
        await(
                passed,
                () ->
                        started.join()
                                .getLoop()
                                .createTimeEvent(
                                        Duration.ZERO,
                                        _ -> {
                                            passed.complete(true);
                                            return null;
                                        }));
    }

    @SuppressWarnings("UndefinedEquals") // a CompletableFuture equals only itself
    private <T> T await(CompletableFuture<T> result, Runnable task) {
        if (Thread.currentThread() == thread) {
            throw new IllegalStateException("The server's own thread cannot wait for the server");
        }
        Server server = started.join();
        pendingResults.add(result);
        try {
            server.getLoop()
                    .execute(() -> {
                        try {
                            task.run();
                        } catch (RuntimeException | Error failure) {
                            result.completeExceptionally(failure);
                        }
                    });
            return result.join();
        } catch (RejectedExecutionException _) {
            throw createStoppedException();
        } catch (CompletionException e) {
            throw unwrapCause(e);
        } finally {
            pendingResults.remove(result);
        }
    }

    public void stop() {
        if (!stopped.isDone()) {
            started.join().stop();
        }
        if (Thread.currentThread() != thread) {
            join();
            stopped.join();
        }
    }

    private void join() {
        try {
            thread.join();
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt(); // the server's thread is already terminating
        }
    }

    private static RuntimeException unwrapCause(CompletionException e) {
        return e.getCause() instanceof RuntimeException cause ? cause : e;
    }

    private static IllegalStateException createStoppedException() {
        return new IllegalStateException("The server has stopped");
    }
}
