package dev.aerie.ae.net;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Records each callback as an event, for the test's thread to take. */
class RecordingReceiver implements Receiver {
    final CompletableFuture<Connection> openedConnection = new CompletableFuture<>();
    final BlockingQueue<String> events = new LinkedBlockingQueue<>();
    volatile @Nullable Throwable closeCause;

    @Override
    public void opened(Connection connection) {
        events.add("opened");
        openedConnection.complete(connection);
    }

    @Override
    public int receive(Connection connection, MemorySegment bytes, int offset, int length) {
        events.add(new String(bytes.asSlice(offset, length).toArray(JAVA_BYTE), US_ASCII));
        return length;
    }

    @Override
    public void writabilityChanged(Connection connection) {
        events.add(connection.isWritable() ? "writable" : "unwritable");
    }

    @Override
    public void inputShutdown(Connection connection) {
        events.add("EOF");
    }

    @Override
    public void closed(Connection connection, @Nullable Throwable cause) {
        closeCause = cause;
        events.add(cause == null ? "closed" : "failed");
    }

    /** Waits for the next events, and asserts that they are {@code expectedEvents}. */
    void expectEvents(String... expectedEvents) throws InterruptedException {
        for (String expected : expectedEvents) {
            assertThat(events.poll(20, TimeUnit.SECONDS)).isEqualTo(expected);
        }
    }

    /** Runs {@code action} on the connection's loop, and waits for it. */
    void runOnLoop(Consumer<Connection> action) {
        Connection connection = openedConnection.join();
        CompletableFuture.runAsync(() -> action.accept(connection), connection.loop()).join();
    }
}
