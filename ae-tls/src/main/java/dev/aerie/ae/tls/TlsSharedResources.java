package dev.aerie.ae.tls;

import dev.aerie.ae.EventLoop;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * What the TLS connections of one loop share: record buffers, so that an idle connection holds
 * none, and threads for the public-key operations of handshakes, so that they do not block the
 * loop.
 */
final class TlsSharedResources implements AutoCloseable {
    /** A pooled chunk of plaintext, and one more record. */
    private static final int BUFFER_BYTES = 96 * 1024;

    private static final int MAX_THREADS = 4;
    private static final long THREAD_KEEP_ALIVE_SECONDS = 10;

    private final ByteBuffer inputBuffer = ByteBuffer.allocate(BUFFER_BYTES);
    private final ByteBuffer outputBuffer = ByteBuffer.allocate(BUFFER_BYTES);
    final MemorySegment inputSegment = MemorySegment.ofBuffer(inputBuffer);
    final MemorySegment outputSegment = MemorySegment.ofBuffer(outputBuffer);

    private final EventLoop loop;
    private final ThreadPoolExecutor executor;
    private final Queue<Runnable> pendingTasks = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean isScheduled = new AtomicBoolean();
    private final Runnable loopTask = this::runScheduledTasks;

    private TlsSharedResources(EventLoop loop) {
        this.loop = loop;
        int threadCount =
                Math.clamp(Runtime.getRuntime().availableProcessors() / 2, 1, MAX_THREADS);
        executor =
                new ThreadPoolExecutor(
                        threadCount,
                        threadCount,
                        THREAD_KEEP_ALIVE_SECONDS,
                        TimeUnit.SECONDS,
                        new LinkedBlockingQueue<>(),
                        Thread.ofPlatform().name("ae-tls-", 0).daemon().factory());
        executor.allowCoreThreadTimeOut(true);
    }

    static TlsSharedResources of(EventLoop loop) {
        return loop.getAttachment(TlsSharedResources.class, TlsSharedResources::new);
    }

    /** Returns the cleared buffer, which must not be in use while a listener runs. */
    ByteBuffer getInputBuffer() {
        return inputBuffer.clear();
    }

    /** As {@link #getInputBuffer}. */
    ByteBuffer getOutputBuffer() {
        return outputBuffer.clear();
    }

    /** Runs {@code work} on another thread, and then {@code continuation} on the loop. */
    void delegate(Runnable work, Runnable continuation) {
        executor.execute(() -> {
            try {
                work.run();
            } finally {
                execute(continuation);
            }
        });
    }

    /** Runs {@code task} on the loop, or earlier in {@link #runPendingTasks}. Thread-safe. */
    void execute(Runnable task) {
        pendingTasks.add(task);
        if (!isScheduled.getAndSet(true)) {
            try {
                loop.execute(loopTask);
            } catch (RejectedExecutionException _) {
                // The loop is closed, and closes the task's socket.
            }
        }
    }

    private void runScheduledTasks() {
        isScheduled.set(false);
        runPendingTasks();
    }

    /** Runs the tasks that are queued now, but not those that they add. */
    void runPendingTasks() {
        Runnable task;
        for (int count = pendingTasks.size();
                count > 0 && (task = pendingTasks.poll()) != null;
                count--) {
            try {
                task.run();
            } catch (RuntimeException | Error e) {
                loop.reportError(e);
            }
        }
    }

    @Override
    public void close() {
        executor.shutdownNow();
        executor.close();
    }
}
