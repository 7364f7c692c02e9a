package dev.aerie.bench.load;

import dev.aerie.bench.client.OutputSource;
import dev.aerie.bench.client.PollingConnection;
import dev.aerie.bench.client.RequestBuffer;
import dev.aerie.bench.common.ServerTimeout;
import dev.aerie.bench.data.DataGenerator;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;

/**
 * Sends PINGs back to back and records the maximum latency. It runs on the load generator's thread,
 * so the two never compete for a core.
 */
public final class LatencyProbe implements AutoCloseable {
    /** Small enough that executing one batch does not register as a stall. */
    private static final int ITEMS_PER_BATCH = 32;

    private final PollingConnection pingConnection;
    private final PollingConnection loadConnection;
    private final ByteBuffer ping = new RequestBuffer().add("PING").createView();
    private final OutputSource pingOutput = OutputSource.of(ping);
    private final RequestBuffer batch = new RequestBuffer();
    private long sentNanos;
    private long maxLatencyNanos;

    public LatencyProbe(InetSocketAddress server) throws IOException {
        pingConnection = new PollingConnection(server);
        loadConnection = new PollingConnection(server);
    }

    /** Discards the latencies recorded so far, such as those of a warm-up. */
    public void reset() {
        maxLatencyNanos = 0;
    }

    public Duration getMaxLatency() {
        return Duration.ofNanos(maxLatencyNanos);
    }

    /** Sends {@code requests} on a second connection, and probes until all replies have arrived. */
    public void probeDuringRequests(RequestBuffer requests) throws IOException {
        loadConnection.send(requests);
        long startNanos = System.nanoTime();
        while (!loadConnection.hasAllReplies()) {
            sendPing();
            awaitPong();
            loadConnection.poll();
            ServerTimeout.checkElapsed(startNanos);
        }
    }

    /** Creates items in small batches. Rendering happens between PINGs, so it is never timed. */
    public void probeDuringDataLoad(DataGenerator generator, int from, int to) throws IOException {
        for (int next = from; next < to; next += ITEMS_PER_BATCH) {
            batch.clear();
            generator.render(batch, next, Math.min(to, next + ITEMS_PER_BATCH));
            probeDuringRequests(batch);
        }
    }

    public void probeFor(Duration duration) throws IOException {
        long endNanos = System.nanoTime() + duration.toNanos();
        while (System.nanoTime() < endNanos) {
            sendPing();
            awaitPong();
        }
    }

    /** Sends a PING whose latency {@link #poll} or {@link #awaitPong} records. */
    public void sendPing() throws IOException {
        sentNanos = System.nanoTime();
        ping.rewind();
        pingConnection.send(pingOutput, 1);
    }

    /** If the in-flight PING has completed, records its latency and sends another. */
    public void poll() throws IOException {
        pingConnection.poll();
        if (pingConnection.hasAllReplies()) {
            awaitPong();
            sendPing();
        }
    }

    /** Waits for the reply to the in-flight PING, and records its latency. */
    public void awaitPong() throws IOException {
        pingConnection.awaitReplies();
        maxLatencyNanos = Math.max(maxLatencyNanos, System.nanoTime() - sentNanos);
    }

    @Override
    public void close() throws IOException {
        try (loadConnection) {
            pingConnection.close();
        }
    }
}
