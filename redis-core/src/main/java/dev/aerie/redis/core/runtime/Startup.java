package dev.aerie.redis.core.runtime;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Supplier;

/**
 * The asynchronous tasks that must complete before the server is ready, such as loading its data.
 */
public final class Startup {
    private final Lifecycle lifecycle;
    private final List<Supplier<CompletableFuture<?>>> tasks = new ArrayList<>();
    private final CompletableFuture<Void> ready = new CompletableFuture<>();

    public Startup(Lifecycle lifecycle) {
        this.lifecycle = lifecycle;
    }

    /**
     * Adds a task, which begins once everything is installed and the tasks before it are done. The
     * loop runs meanwhile. A task that fails ends the server.
     */
    public void addTask(Supplier<CompletableFuture<?>> task) {
        tasks.add(task);
    }

    /** Completes on the loop's thread. It fails if a task does, or the server stops before. */
    public CompletableFuture<Void> whenReady() {
        return ready;
    }

    /**
     * Starts the tasks. If all succeed, {@code readyAction} runs before {@link #ready} completes.
     */
    public void runTasks(Runnable readyAction) {
        lifecycle.onStop(() -> ready.cancel(false));
        CompletableFuture<?> all = CompletableFuture.completedFuture(null);
        for (var task : tasks) {
            all = all.thenCompose(_ -> task.get());
        }
        var _ =
                all.whenComplete((_, failure) -> {
                    if (failure == null) {
                        readyAction.run();
                        ready.complete(null);
                    } else {
                        lifecycle.stop();
                        ready.completeExceptionally(failure);
                    }
                });
    }

    /** Throws what has kept the server from becoming ready, if anything. */
    public void throwIfFailed() throws IOException {
        if (ready.state() == Future.State.FAILED) {
            Throwable cause = ready.exceptionNow();
            throw new IOException(cause.getMessage(), cause);
        }
    }
}
