package dev.aerie.redis.persistence.aof;

import java.io.IOException;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jctools.queues.atomic.SpscUnboundedAtomicArrayQueue;

/** A thread that runs blocking file operations for the event loop, in order. It starts lazily. */
final class DiskWorker implements AutoCloseable {
    @FunctionalInterface
    interface Task {
        void run() throws IOException;
    }

    private final Queue<Runnable> queue = new SpscUnboundedAtomicArrayQueue<>(16);
    private final Thread thread;
    private boolean started;
    private volatile boolean closed;

    DiskWorker(String name) {
        thread = Thread.ofPlatform().name(name).unstarted(this::runTasks);
    }

    /** Queues {@code task}. The future completes with its failure, if any. */
    CompletableFuture<Optional<IOException>> submit(Task task) {
        var outcome = new CompletableFuture<Optional<IOException>>();
        queue.add(() -> outcome.complete(runCatching(task)));
        if (!started) {
            started = true;
            thread.start();
        }
        LockSupport.unpark(thread);
        return outcome;
    }

    /** Blocks until all submitted tasks have run. */
    void awaitTasks() {
        if (started) {
            submit(() -> {}).join();
        }
    }

    static Optional<IOException> runCatching(Task task) {
        try {
            task.run();
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of(e);
        } catch (RuntimeException | VirtualMachineError e) {
            return Optional.of(new IOException(e.toString(), e));
        }
    }

    private void runTasks() {
        while (!closed) {
            Runnable next = queue.poll();
            if (next == null) {
                LockSupport.park();
            } else {
                next.run();
            }
        }
    }

    @Override
    public void close() {
        awaitTasks();
        closed = true;
        LockSupport.unpark(thread);
    }
}
