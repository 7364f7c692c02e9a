package dev.aerie.bench.load;

import dev.aerie.bench.client.PollingConnection;
import dev.aerie.bench.client.RequestBuffer;
import dev.aerie.bench.common.BenchException;
import dev.aerie.bench.common.ServerTimeout;
import dev.aerie.bench.workload.PubSubChannel;
import java.io.IOException;
import java.util.List;

/**
 * The subscriber connections of a PUBLISH workload. All messages are identical, so only bytes are
 * counted: scanning 100 copies of each would make the load generator the bottleneck.
 */
public final class SubscriberGroup {

    /** A message has the framing of a request; in RESP3 only its type byte differs. */
    private static final int MESSAGE_FRAME_BYTES =
            new RequestBuffer()
                    .add("message", PubSubChannel.NAME, PubSubChannel.MESSAGE)
                    .getSizeBytes();

    private final List<PollingConnection> connections;
    private long receivedBytes;

    SubscriberGroup(List<PollingConnection> connections) throws IOException {
        this.connections = connections;
        for (PollingConnection connection : connections) {
            connection.sendAndAwaitReplies(
                    new RequestBuffer().add("SUBSCRIBE", PubSubChannel.NAME));
        }
    }

    /** Reads all available bytes, and returns whether there were any. */
    boolean drain() throws IOException {
        long initialBytes = receivedBytes;
        for (int i = 0; i < connections.size(); i++) {
            for (int length; (length = connections.get(i).read()) > 0; ) {
                receivedBytes += length;
            }
        }
        return receivedBytes > initialBytes;
    }

    /** Waits until each subscriber has received {@code messageCount} messages in total. */
    void awaitMessages(long messageCount) throws IOException {
        long expectedBytes = messageCount * MESSAGE_FRAME_BYTES * connections.size();
        long startNanos = System.nanoTime();
        while (receivedBytes < expectedBytes) {
            drain();
            ServerTimeout.checkElapsed(startNanos);
        }
        if (receivedBytes > expectedBytes) {
            throw new BenchException(
                    "subscribers received %d bytes, expected %d"
                            .formatted(receivedBytes, expectedBytes));
        }
    }
}
