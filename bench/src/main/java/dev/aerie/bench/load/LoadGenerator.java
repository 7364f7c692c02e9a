package dev.aerie.bench.load;

import dev.aerie.bench.client.OutputSource;
import dev.aerie.bench.client.PollingConnection;
import dev.aerie.bench.client.RequestBuffer;
import dev.aerie.bench.common.ServerTimeout;
import dev.aerie.bench.server.ProcessStats;
import dev.aerie.bench.server.ServerProcess;
import dev.aerie.bench.workload.RenderedWorkload;
import dev.aerie.bench.workload.Workload;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.HdrHistogram.Histogram;

/**
 * Sends a rendered workload to one server from one thread. The default is a closed loop: each
 * connection sends its next batch when all replies to the previous one have arrived.
 */
public final class LoadGenerator implements AutoCloseable {
    /** The number of connections and their protocol version. */
    public record ClientOptions(int connectionCount, boolean resp3) {
        public static final ClientOptions DEFAULT = new ClientOptions(50, false);
    }

    /**
     * The result of one timed interval of load.
     *
     * @param idleNanos the time spent in polls that transferred no bytes
     */
    public record Round(
            long commandCount, long elapsedNanos, long idleNanos, ProcessStats.CpuTime serverCpu) {
        public double getCommandsPerSecond() {
            return commandCount * 1e9 / elapsedNanos;
        }
    }

    public static final int DEFAULT_WARM_UP_SECONDS = 10;

    private static final Duration WARM_UP_INTERVAL = Duration.ofMillis(80);
    private static final Duration OPEN_LOOP_START_DELAY = Duration.ofMillis(1);

    /** One connection and its in-flight batch. */
    private static final class Sender {
        final PollingConnection connection;
        final ByteBuffer window;
        final OutputSource output;
        long sentNanos;

        Sender(PollingConnection connection, RenderedWorkload rendered) {
            this.connection = connection;
            window = rendered.newWindow();
            output = rendered.createOutputSource(window);
        }
    }

    private final ServerProcess server;
    private final RenderedWorkload rendered;
    private final Workload.ExpectedReplies expectedReplies;
    private final List<PollingConnection> connections = new ArrayList<>();
    private final Sender[] senders;
    private final SubscriberGroup subscribers;
    private final Histogram latencyNanos = new Histogram(3);
    private ArrivalSchedule schedule = ArrivalSchedule.CLOSED_LOOP;
    private int nextBatch;
    private int batchesInFlight;
    private long completedCommands;
    private long idleNanos;

    public LoadGenerator(
            ServerProcess server,
            Workload workload,
            RenderedWorkload rendered,
            ClientOptions clientOptions)
            throws IOException {
        this.server = server;
        this.rendered = rendered;
        expectedReplies = workload.expectedReplies();
        ByteBuffer input = PollingConnection.newInputBuffer();
        int senderCount = workload.connectionCount().orElse(clientOptions.connectionCount());
        for (int i = 0; i < senderCount + workload.subscriberCount(); i++) {
            var connection = server.connect(input);
            connections.add(connection);
            RequestBuffer setup =
                    clientOptions.resp3()
                            ? new RequestBuffer().add("HELLO", 3)
                            : new RequestBuffer().add("PING");
            workload.dataset().generator().renderConnectionSetup(setup);
            connection.sendAndAwaitReplies(setup);
            connection.getReplyScanner().resetCounts();
        }
        senders =
                connections.stream()
                        .limit(senderCount)
                        .map(connection -> new Sender(connection, rendered))
                        .toArray(Sender[]::new);
        subscribers =
                new SubscriberGroup(
                        List.copyOf(connections.subList(senders.length, connections.size())));
    }

    /**
     * Runs load until steady state, and returns whether that was reached within {@code timeout}.
     */
    public boolean warmUp(Duration timeout) throws IOException {
        boolean isSteady =
                Warmup.runUntilSteady(
                        server, timeout, () -> run(WARM_UP_INTERVAL).getCommandsPerSecond());
        latencyNanos.reset();
        return isSteady;
    }

    /**
     * Runs an open loop for {@code duration}, then waits for the replies to every scheduled batch.
     */
    public Round runOpenLoop(double batchesPerSecond, Duration duration) throws IOException {
        // Delay the first batch until run() has read the server's CPU time.
        schedule =
                ArrivalSchedule.createPoisson(
                        batchesPerSecond, System.nanoTime() + OPEN_LOOP_START_DELAY.toNanos());
        try {
            return run(duration);
        } finally {
            schedule = ArrivalSchedule.CLOSED_LOOP;
        }
    }

    public Round run(Duration duration) throws IOException {
        long commandsBefore = completedCommands;
        idleNanos = 0;
        ProcessStats.CpuTime cpuBefore = server.getStats().readCpuTime();
        long startNanos = System.nanoTime();
        long endNanos = startNanos + duration.toNanos();
        do {
            pollConnections(true);
            ServerTimeout.checkElapsed(endNanos);
        } while (schedule.getScheduledNanos(System.nanoTime()) < endNanos);
        drainAndVerify();
        long elapsedNanos = System.nanoTime() - startNanos;
        return new Round(
                completedCommands - commandsBefore,
                elapsedNanos,
                idleNanos,
                server.getStats().readCpuTime().minus(cpuBefore));
    }

    /**
     * Polls each connection once. If {@code sendBatches} is set, sends a batch on each idle one.
     */
    public void pollConnections(boolean sendBatches) throws IOException {
        long nowNanos = System.nanoTime();
        for (Sender sender : senders) {
            PollingConnection connection = sender.connection;
            if (!connection.hasAllReplies()) {
                boolean transferred = connection.poll();
                long polledNanos = System.nanoTime();
                if (!transferred) {
                    idleNanos += polledNanos - nowNanos;
                } else if (connection.hasAllReplies()) {
                    latencyNanos.recordValue(polledNanos - sender.sentNanos);
                    completedCommands += rendered.getCommandsPerBatch();
                    batchesInFlight--;
                }
                nowNanos = polledNanos;
            }
            if (sendBatches
                    && connection.hasAllReplies()
                    && schedule.getScheduledNanos(nowNanos) <= nowNanos) {
                sender.sentNanos = schedule.getScheduledNanos(nowNanos);
                schedule.advance();
                rendered.selectBatch(sender.window, nextBatch);
                connection.send(sender.output, rendered.getCommandsPerBatch());
                nextBatch = nextBatch + 1 == rendered.getBatchCount() ? 0 : nextBatch + 1;
                batchesInFlight++;
                nowNanos = System.nanoTime();
            }
        }
        if (!subscribers.drain()) {
            idleNanos += System.nanoTime() - nowNanos;
        }
    }

    /**
     * Waits for all in-flight batches, then verifies the replies against {@code expectedReplies}.
     */
    public void drainAndVerify() throws IOException {
        long startNanos = System.nanoTime();
        while (batchesInFlight > 0) {
            pollConnections(false);
            ServerTimeout.checkElapsed(startNanos);
        }
        subscribers.awaitMessages(completedCommands);
        long nullCount = 0;
        long zeroCount = 0;
        for (Sender sender : senders) {
            nullCount += sender.connection.getReplyScanner().getNullCount();
            zeroCount += sender.connection.getReplyScanner().getZeroCount();
        }
        expectedReplies.verifyCounts(completedCommands, nullCount, zeroCount);
    }

    /** Returns the round-trip times of the batches completed since the warm-up. */
    public Histogram getLatencyNanos() {
        return latencyNanos;
    }

    @Override
    public void close() throws IOException {
        for (PollingConnection connection : connections) {
            connection.close();
        }
    }
}
