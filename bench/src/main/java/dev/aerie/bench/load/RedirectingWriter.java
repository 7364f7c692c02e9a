package dev.aerie.bench.load;

import dev.aerie.bench.client.BlockingClient;
import dev.aerie.bench.common.BenchException;
import dev.aerie.bench.common.Sleeper;
import dev.aerie.bench.server.ServerProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * A thread that sends a batch of writes to a source node each millisecond, and repeats on the
 * target those that get MOVED. It sleeps in between, so that it can share a core with a server.
 */
public final class RedirectingWriter implements AutoCloseable {
    private static final Duration BATCH_INTERVAL = Duration.ofMillis(1);

    private final BlockingClient source;
    private final BlockingClient target;
    private final Supplier<List<String>> batches;
    private final AtomicLong maxLatencyNanos = new AtomicLong();
    private final AtomicLong writeCount = new AtomicLong();
    private final FutureTask<Boolean> task = new FutureTask<>(this::writeUntilClosed);
    private volatile boolean isClosed;

    /** Starts to write. Each of {@code batches} is a list of inline commands. */
    public RedirectingWriter(
            ServerProcess source, ServerProcess target, Supplier<List<String>> batches)
            throws IOException {
        this.source = source.openClient();
        this.target = target.openClient();
        this.batches = batches;
        Thread.ofPlatform().daemon().start(task);
    }

    /** Discards what has been recorded so far, such as during a warm-up. */
    public void reset() {
        maxLatencyNanos.set(0);
        writeCount.set(0);
    }

    /** Returns the longest time that a batch has taken, with its redirections. */
    public Duration getMaxLatency() {
        return Duration.ofNanos(maxLatencyNanos.get());
    }

    public long getWriteCount() {
        return writeCount.get();
    }

    private boolean writeUntilClosed() throws IOException {
        while (!isClosed) {
            List<String> batch = batches.get();
            long startNanos = System.nanoTime();
            List<String> redirected = sendBatch(source, batch);
            if (!redirected.isEmpty() && !sendBatch(target, redirected).isEmpty()) {
                throw new BenchException("both nodes redirected a write");
            }
            maxLatencyNanos.accumulateAndGet(System.nanoTime() - startNanos, Math::max);
            writeCount.addAndGet(batch.size());
            Sleeper.sleep(BATCH_INTERVAL);
        }
        return true;
    }

    /** Returns the commands that got MOVED, and throws on any other error. */
    private static List<String> sendBatch(BlockingClient client, List<String> commands)
            throws IOException {
        List<String> replies = client.callForLines(commands);
        List<String> redirected = new ArrayList<>();
        for (int i = 0; i < commands.size(); i++) {
            if (replies.get(i).startsWith("-MOVED")) {
                redirected.add(commands.get(i));
            } else if (replies.get(i).startsWith("-")) {
                throw new BenchException("a write got the error " + replies.get(i));
            }
        }
        return redirected;
    }

    /** Stops the thread, and throws if a write has failed. */
    @Override
    public void close() throws IOException {
        isClosed = true;
        try (source;
                target) {
            task.get();
        } catch (ExecutionException | InterruptedException e) {
            throw new BenchException(String.valueOf(e.getMessage()), e);
        }
    }
}
