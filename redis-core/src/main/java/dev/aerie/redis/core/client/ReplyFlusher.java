package dev.aerie.redis.core.client;

import dev.aerie.redis.core.net.IoThreads;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.propagation.PropagationSink;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Flushes all pending output once per iteration, as Redis's {@code handleClientsWithPendingWrites}
 * does. No reply is sent until the propagation sinks hold every write that it could depend on.
 */
public final class ReplyFlusher {
    /**
     * The {@code bytes} of output that may be sent once the sink is durable up to {@code offset}.
     */
    private record HeldOutput(long offset, long bytes) {}

    private final IoThreads ioThreads;
    private final FailureHandler failureHandler;
    private final Map<Connection, HeldOutput> heldOutputs = new HashMap<>();
    private final Propagation propagation;

    private final ArrayDeque<Connection> pending = new ArrayDeque<>();
    private Predicate<Client> independenceCheck = _ -> false;

    public ReplyFlusher(
            Propagation propagation, IoThreads ioThreads, FailureHandler failureHandler) {
        this.ioThreads = ioThreads;
        this.propagation = propagation;
        this.failureHandler = failureHandler;
    }

    /**
     * Sets the test of whether a client's output is known not to depend on the writes that a
     * lagging sink does not hold yet.
     */
    public void setIndependenceCheck(Predicate<Client> check) {
        independenceCheck = check;
    }

    void add(Connection connection) {
        pending.add(connection);
    }

    /** Flushes in a nested iteration, except for {@code running}, whose reply is incomplete. */
    public void flushExcept(@Nullable Client running) {
        Connection runningConnection = running == null ? null : running.connection();
        boolean wasPending = runningConnection != null && pending.remove(runningConnection);
        flush();
        if (runningConnection != null && wasPending) {
            pending.add(runningConnection);
        }
    }

    public void flush() {
        PropagationSink laggingSink = propagation.commit();
        if (laggingSink == null) {
            if (!heldOutputs.isEmpty()) {
                heldOutputs.clear();
            }
            for (Connection connection; (connection = pending.poll()) != null; ) {
                flushConnection(connection);
            }
        } else {
            for (int remainingCount = pending.size(); remainingCount > 0; remainingCount--) {
                flushDurablePart(pending.remove(), laggingSink);
            }
        }
        ioThreads.flush();
    }

    /** Sends the output whose writes are durable, so that a pipelining client is not starved. */
    private void flushDurablePart(Connection connection, PropagationSink sink) {
        Client client = connection.getClient();
        HeldOutput heldOutput = heldOutputs.remove(connection);
        boolean isDue = heldOutput != null && heldOutput.offset() <= sink.safeOffset();
        long size = connection.getUnsentBytes();
        if ((connection.getOutputSource() == null && independenceCheck.test(client))
                || client.is(Client.Mode.CLOSED)
                || size <= (isDue && heldOutput != null ? heldOutput.bytes() : 0)) {
            flushConnection(connection);
            return;
        }
        if (isDue && heldOutput != null) {
            connection.send(heldOutput.bytes());
        }
        heldOutputs.put(
                connection,
                isDue || heldOutput == null
                        ? new HeldOutput(sink.offset(), connection.getUnsentBytes())
                        : heldOutput);
        pending.add(connection);
    }

    private void flushConnection(Connection connection) {
        try {
            connection.flush();
        } catch (RuntimeException | VirtualMachineError e) {
            failureHandler.closeClient(connection.getClient(), e);
        }
    }
}
